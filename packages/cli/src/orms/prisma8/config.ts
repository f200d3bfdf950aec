import type { Project } from '../../project/project.js'
import { refusal } from '../../terminal/refusal.js'
import type { ConfigLoad, LoadedConfig } from '../loading/loaded-config.js'
import { runConfig } from '../loading/run-config.js'
import type { OrmContext } from '../orm.js'
import { CONFIG_FILES, firstIn } from '../prisma/detect.js'
import { DATABASE } from './dialects.js'
import type { ContractLayout } from './read-config.js'

export function configFiles(project: Project): string[] {
  const path = firstIn(project, CONFIG_FILES)
  return path === undefined ? [] : [path]
}

export async function loadConfig(load: ConfigLoad): Promise<LoadedConfig> {
  const loaded = await runConfig(new URL('./read-config.js', import.meta.url), load)
  assertNoSchemaParameter(loaded.connection?.url ?? '')
  return loaded
}

/**
 * Prisma 7 and Keywright follow `?schema=`, and Prisma 8 does not. Its migrator would make a second, empty set of
 * Keywright's tables, from which keys would be leased again.
 */
function assertNoSchemaParameter(url: string): void {
  const schema = /[?&]schema=([^&#]+)/.exec(url)?.[1]
  if (schema === undefined || schema === DATABASE.usualSchema) return
  throw refusal(
    `Prisma 8 ignores schema=${schema} in the URL, and would look for Keywright's tables elsewhere. Write options=-csearch_path%3D${schema} in its place, for the application too`,
  )
}

export function layoutOf({ project, loaded }: OrmContext): ContractLayout {
  if (!loaded) throw refusal(`There is no prisma.config.ts in ${project.root}. Name it with --config.`)
  return loaded.details as ContractLayout
}
