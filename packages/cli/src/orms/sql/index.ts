import { basename, join } from 'node:path'
import { filesUnder } from '../../project/files.js'
import { writeScripts } from '../history.js'
import { nextInNumberOrder, wayBackBeside } from '../numbering.js'
import type { Orm, OrmContext } from '../orm.js'
import { SPLIT_TRIGGER } from './dialects.js'

/** Flyway would take a `.down.sql` for a second migration of the same version. */
const FLYWAY_NAME = /^V\d+__/

/** Plain files that run in name order, each with a `.down.sql`. */
export function plainSql({ project, draft, out }: OrmContext): Orm {
  const folder = out ?? join(project.root, 'migrations')
  const files = filesUnder(folder, /(?<!\.down)\.sql$/)
  return {
    migrateCommand: 'run the .sql files in name order, leaving out .down.sql',
    relations: () => [],
    review({ dialect, steps, down }): string[] {
      const warning = SPLIT_TRIGGER[dialect]
      return warning && [...steps, ...down].some(({ sql }) => sql.some(isCompoundTrigger)) ? [warning] : []
    },
    history: async () =>
      files.map((path) => ({ name: basename(path), text: draft.read(path) ?? '', applied: undefined })),
    async writeMigration(migration): Promise<string[]> {
      const earlier = files.map((path) => basename(path, '.sql'))
      const name = nextInNumberOrder(earlier, migration.name)
      const base = join(folder, name)
      const up = files.some((path) => path.endsWith('.up.sql')) ? `${base}.up.sql` : `${base}.sql`
      const down = FLYWAY_NAME.test(name) ? wayBackBeside(folder, name) : `${base}.down.sql`
      const written = writeScripts(draft, migration, up, down)
      draft.save()
      return written
    },
  }
}

function isCompoundTrigger(statement: string): boolean {
  return /^create (definer = .*? )?trigger .*;/s.test(statement)
}
