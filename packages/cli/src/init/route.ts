// How Keywright's tables get into the database: by the project's own migrator where that would work, and else by
// `keywright apply setup`. A setup migration that runs after that does nothing.
import type { CommonOptions } from '../commands/command.js'
import type { OpenDatabase } from '../databases/connect.js'
import { createsOwnTables } from '../orms/marker.js'
import type { Orm, OrmContext, SetupRoute } from '../orms/orm.js'
import type { OrmTooling } from '../orms/tooling.js'
import { scriptsOf, shown } from '../project/project.js'
import { commandLine, configFlag, shellWord } from '../terminal/command-line.js'

const NEVER_MIGRATED =
  "The database has tables, and the project's migrator has never run there, so it would fail on them."
const NO_SCRIPT =
  'No script of the package runs its migrations. Once the tables are there, the new one does nothing.'
const PUSHES =
  'The project pushes its schema, so no migration is written. Make later changes with "keywright apply".'

export async function routeOf(
  tooling: OrmTooling,
  orm: Orm,
  { project, catalog, loaded }: OrmContext,
  database: OpenDatabase,
): Promise<SetupRoute> {
  const theirs = (await orm.history(database)).filter((migration) => !createsOwnTables(migration))
  const hasTables = catalog.tables.some(({ name }) => !/^(keywright_|_|migrations$)/.test(name))
  const scripts = Object.entries(scriptsOf(project))
  const { pushes, migrates, migrateWith } = tooling.migrator
  if (theirs.length === 0) {
    const texts = scripts.map(([, text]) => text).join('\n')
    const onlyPushes = pushes?.test(texts) && !/migrat/.test(texts)
    if (onlyPushes || (pushes && hasTables)) return { skipsMigration: true, whyApply: PUSHES }
  } else if (hasTables && !theirs.some(({ applied }) => applied)) return { whyApply: NEVER_MIGRATED }

  const config = loaded && shown({ ...project, cwd: project.root }, loaded.path)
  const isForConfig = (text: string): boolean => project.config === undefined || text.includes(config ?? '')
  const script = scripts.find(
    ([name, text]) => /migrat/.test(name) && migrates.test(text) && isForConfig(text),
  )
  const command = script ? `npm run ${shellWord(script[0])}` : migrateWith?.(project, config)
  const usual = command === undefined ? { whyApply: NO_SCRIPT } : { command }
  return { ...usual, ...(theirs.length === 0 && orm.firstRoute?.()) }
}

/** A `keywright` command for the same configuration and database, as it is typed in the package's folder. */
export function ownCommand({ project }: OrmContext, args: readonly string[], { url }: CommonOptions): string {
  const config = project.config && shown(project, project.config)
  return `npx ${commandLine([...args, ...configFlag(config)], url)}`
}
