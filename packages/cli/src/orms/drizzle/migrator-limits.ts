import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { PlanOptions } from '@keywright/migrate/internal'
import { readText } from '../../project/read-text.js'
import type { OrmContext } from '../orm.js'
import { CLOUDFLARE_DRIVERS, CLOUDFLARE_STORAGE, type KitSettings } from './dialects.js'

const WRANGLER_FILES: readonly string[] = ['wrangler.toml', 'wrangler.json', 'wrangler.jsonc']

/** A migration for a hosted service is planned on a local file, so only the project tells where it will run. */
export function migratorLimits({ project, loaded }: OrmContext): PlanOptions['migrator'] {
  const { dialect, driver } = (loaded?.details ?? {}) as KitSettings
  if (dialect === 'turso') return { forbidsSettings: true }
  // A project that migrates with Wrangler need not name a driver.
  const wranglerFiles = WRANGLER_FILES.map((name) => join(project.root, name)).filter(existsSync)
  const onCloudflare =
    CLOUDFLARE_DRIVERS.includes(driver) ||
    wranglerFiles.some((file) => CLOUDFLARE_STORAGE.test(readText(file)))
  return onCloudflare ? { forbidsSavepoints: true } : undefined
}
