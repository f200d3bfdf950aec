import type { ConfigReading, ImportFile } from '../loading/loaded-config.js'
import { connectionOf, type KitLayout, type KitSettings } from './dialects.js'

export async function readConfigFile(path: string, importFile: ImportFile): Promise<ConfigReading> {
  const exported = await importFile(path)
  const settings = ((await exported.default) ?? exported) as KitSettings
  const { dialect, driver, schema, out, migrations } = settings
  const details: KitLayout & { driver: string | undefined } = { dialect, driver, schema, out, migrations }
  return { connection: connectionOf(settings), details }
}
