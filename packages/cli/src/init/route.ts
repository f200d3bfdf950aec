// How Keywright's tables get into the database: by the project's own migrator where that would work, and else by
// `keywright apply setup`. A setup migration that runs after that does nothing.
import type { CommonOptions } from '../commands/command.js'
import type { OpenDatabase } from '../databases/connect.js'
import { createsOwnTables } from '../orms/marker.js'
import { migrateCommandOf } from '../orms/migrate-command.js'
import type { Orm, OrmContext, SetupRoute } from '../orms/orm.js'
import type { OrmTooling } from '../orms/tooling.js'
import { scriptsOf, shown } from '../project/project.js'
import { commandLine, configFlag } from '../terminal/command-line.js'

const NEVER_MIGRATED =
  "The database has tables, and the project's migrator has never run there, so it would fail on them."
const NO_SCRIPT =
  'No script in package.json runs the migrations, so "keywright apply setup" creates the tables. The new migration does nothing where they exist.'
const PUSHES =
  'The project pushes its schema, so no migration is written. Make later changes with "keywright apply".'

export async function routeOf(
  tooling: OrmTooling,
  orm: Orm,
  context: OrmContext,
  database: OpenDatabase,
): Promise<SetupRoute> {
  const { project, catalog } = context
  const theirs = (await orm.history(database)).filter((migration) => !createsOwnTables(migration))
  const hasTables = catalog.tables.some(({ name }) => !/^(keywright_|_|migrations$)/.test(name))
  const { pushes } = tooling.migrator
  if (theirs.length === 0) {
    const texts = Object.values(scriptsOf(project)).join('\n')
    const onlyPushes = pushes?.test(texts) && !/migrat/.test(texts)
    if (onlyPushes || (pushes && hasTables)) return { skipsMigration: true, whyApply: PUSHES }
  } else if (hasTables && !theirs.some(({ applied }) => applied)) return { whyApply: NEVER_MIGRATED }

  const command = migrateCommandOf(tooling, context)
  const usual = command === undefined ? { whyApply: NO_SCRIPT } : { command }
  return { ...usual, ...(theirs.length === 0 && orm.firstRoute?.()) }
}

/** A `keywright` command for the same configuration and database, as it is typed in the package's folder. */
export function ownCommand({ project }: OrmContext, args: readonly string[], { url }: CommonOptions): string {
  const config = project.config && shown(project, project.config)
  return `npx ${commandLine([...args, ...configFlag(config)], url)}`
}
