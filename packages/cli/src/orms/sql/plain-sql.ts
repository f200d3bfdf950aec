import { basename, join } from 'node:path'
import { renderScript } from '@keywright/migrate/internal'
import { filesUnder } from '../../project/project.js'
import type { Orm, OrmContext } from '../orm.js'
import { nextStamp } from '../pending.js'

/** Plain files that run in name order, each with a `.down.sql`. */
export function plainSql({ project, draft, out }: OrmContext): Orm {
  const folder = out ?? join(project.root, 'migrations')
  const files = filesUnder(folder, /(?<!\.down)\.sql$/)
  return {
    migrateCommand: 'run the .sql files in name order, leaving out .down.sql',
    relations: () => [],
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

/** Continues the numbers of the files that are there, so that the new one sorts last. */
function nextNumber(names: readonly string[]): string {
  const numbers = names.flatMap((name) => /^\d+/.exec(name) ?? []).sort((a, b) => Number(a) - Number(b))
  const last = numbers.at(-1)
  if (last === undefined || last.length === 14) return nextStamp(names)
  return String(BigInt(last) + 1n).padStart(last.length, '0')
}
