import { dirname } from 'node:path'
import type { ConfigReading, ImportFile } from '../loading/loaded-config.js'

interface PrismaSettings {
  readonly datasource?: { readonly url?: string; readonly directUrl?: string }
}

export async function readConfigFile(path: string, importFile: ImportFile): Promise<ConfigReading> {
  const exported = await importFile(path)
  const { datasource } = ((await exported.default) ?? exported) as PrismaSettings
  const url = datasource?.directUrl || datasource?.url
  return { connection: url ? { url, folder: dirname(path) } : undefined }
}
