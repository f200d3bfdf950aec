import { shellWord } from '@keywright/sql/internal'
import { packageManager } from '../project/package-manager.js'
import { scriptsOf, shown } from '../project/project.js'
import type { OrmContext } from './orm.js'
import type { OrmTooling } from './tooling.js'

/** How the project runs this configuration's migrations: by its own script, else by the ORM's command if it has one. */
export function migrateCommandOf(
  { migrator }: OrmTooling,
  { project, loaded }: OrmContext,
): string | undefined {
  const config = loaded && shown({ ...project, cwd: project.root }, loaded.path)
  const isForConfig = (text: string): boolean => project.config === undefined || text.includes(config ?? '')
  const script = Object.entries(scriptsOf(project)).find(
    ([name, text]) => /migrat/.test(name) && migrator.migrates.test(text) && isForConfig(text),
  )
  return script
    ? `${packageManager(project)} run ${shellWord(script[0])}`
    : migrator.migrateWith(project, config)
}
