import { basename, join } from 'node:path'
import { renderScript } from '@keywright/migrate/internal'
import { filesUnder } from '../../project/files.js'
import { nextStamp } from '../history.js'
import type { Orm, OrmContext } from '../orm.js'

/** Plain files that run in name order, each with a `.down.sql`. */
export function plainSql({ project, draft, out }: OrmContext): Orm {
  const folder = out ?? join(project.root, 'migrations')
  const files = filesUnder(folder, /(?<!\.down)\.sql$/)
  return {
    migrateCommand: 'run the .sql files in name order, leaving out .down.sql',
    relations: () => [],
    review: ({ dialect, steps, down }) =>
      dialect === 'mysql' && [...steps, ...down].some(({ sql }) => sql.some(isCompoundTrigger))
        ? [
            'This migration restores a trigger whose body holds semicolons, at which the mysql and mariadb clients would split it and stop half-way. Send each file whole, through a driver or with "mysql --delimiter=@@@@", or use "keywright apply".',
          ]
        : [],
    history: async () =>
      files.map((path) => ({ name: basename(path), text: draft.read(path) ?? '', applied: undefined })),
    async writeMigration({ name, plan, marker }): Promise<string[]> {
      const base = join(folder, `${nextNumber(files.map((path) => basename(path)))}_${name}`)
      const up = files.some((path) => path.endsWith('.up.sql')) ? `${base}.up.sql` : `${base}.sql`
      draft.write(up, `-- ${marker}\n${renderScript(plan, { transaction: 'own' })}`)
      draft.write(`${base}.down.sql`, renderScript(plan, { transaction: 'own', direction: 'down' }))
      draft.save()
      return [up, `${base}.down.sql`]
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
