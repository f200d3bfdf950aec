import { dirname, resolve } from 'node:path'
import type { ConfigReading, ImportFile } from '../loading/loaded-config.js'

interface PrismaSettings {
  readonly datasource?: { readonly url?: string; readonly directUrl?: string }
  readonly schema?: string
  readonly migrations?: { readonly path?: string }
}

/** The absolute paths that a configuration names. */
export interface PrismaLayout {
  readonly schema?: string | undefined
  readonly migrations?: string | undefined
}

export async function readConfigFile(path: string, importFile: ImportFile): Promise<ConfigReading> {
  const exported = await importFile(path)
  const { datasource, schema, migrations } = ((await exported.default) ?? exported) as PrismaSettings
  const folder = dirname(path)
  const url = datasource?.directUrl || datasource?.url
  const details: PrismaLayout = {
    schema: schema && resolve(folder, schema),
    migrations: migrations?.path && resolve(folder, migrations.path),
  }
  return { connection: url ? { url, folder } : undefined, details }
}
