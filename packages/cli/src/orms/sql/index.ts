import { basename, join } from 'node:path'
import { filesUnder } from '../../project/files.js'
import { nextStamp, writeScripts } from '../history.js'
import type { Orm, OrmContext } from '../orm.js'
import { SPLIT_TRIGGER } from './dialects.js'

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
      const base = join(folder, `${nextNumber(files.map((path) => basename(path)))}_${migration.name}`)
      const up = files.some((path) => path.endsWith('.up.sql')) ? `${base}.up.sql` : `${base}.sql`
      const written = writeScripts(draft, migration, up, `${base}.down.sql`)
      draft.save()
      return written
    },
  }
}

function isCompoundTrigger(statement: string): boolean {
  return /^create (definer = .*? )?trigger .*;/s.test(statement)
}

/** Continues the numbers of the files that are there, so that the new one sorts last. */
function nextNumber(names: readonly string[]): string {
  const numbers = names.flatMap((name) => /^\d+/.exec(name) ?? []).sort((a, b) => Number(a) - Number(b))
  const last = numbers.at(-1)
  if (last === undefined || last.length === 14) return nextStamp(names)
  return String(BigInt(last) + 1n).padStart(last.length, '0')
}
