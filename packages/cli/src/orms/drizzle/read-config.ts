import type { ConfigReading, ImportFile } from '../loading/loaded-config.js'
import { connectionOf, type KitSettings } from './dialects.js'

export async function readConfigFile(path: string, importFile: ImportFile): Promise<ConfigReading> {
  const exported = await importFile(path)
  return { connection: connectionOf(((await exported.default) ?? exported) as KitSettings) }
}
