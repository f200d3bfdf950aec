import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Plan } from '@keywright/migrate/internal'
import { filesUnder } from '../../project/files.js'
import { refusal } from '../../terminal/refusal.js'
import { readMigratorRecord, writeScripts } from '../history.js'
import { findTable } from '../names.js'
import { nextInTextOrder } from '../numbering.js'
import type { OrmContext, OrmMigrations, PastMigration } from '../orm.js'
import { DIALECTS } from './dialects.js'
import { validateSchema } from './migrations/validate.js'
import { joinTablesOf, type PrismaSchema } from './schema.js'

const LEDGER = { name: '_prisma_migrations' }
const UNFINISHED = 'finished_at is null or rolled_back_at is not null'

const NO_BASELINE =
  'The project has no earlier migration, so Prisma will not run this one on a database that has tables (P3005). Baseline the database, or run the file with "prisma db execute --file". Do not use "prisma db push" or accept a reset: they would not keep the rows.'

export function migrationsOf(context: OrmContext, schema: PrismaSchema): OrmMigrations {
  const { draft, catalog } = context
  const { files, folder, models, isJoinTable } = schema
  const past = filesUnder(folder, /^migration\.sql$/).map((path) => ({ path, name: basename(dirname(path)) }))
  const assertSafe = ({ tables }: Plan): void => {
    const joins = joinTablesOf(models()).map(({ table }) => table)
    const grown = tables.find(
      ({ before, after }) =>
        after.columns.length > before.columns.length &&
        isJoinTable(after) &&
        joins.some((join) => findTable(catalog, [join], after)),
    )
    if (!grown) return
    throw refusal(
      `Prisma's implicit many-to-many relation in ${grown.after.name} needs a key of one column on both sides. Declare that table as a model of its own, then run this again.`,
    )
  }
  return {
    migrateCommand: 'npx prisma migrate deploy && npx prisma generate',
    assertSafe,
    review(plan): string[] {
      assertSafe(plan)
      const isEmpty = catalog.tables.every(({ name }) => /^(_prisma|keywright)_/.test(name))
      return past.length > 0 || isEmpty ? [] : [NO_BASELINE]
    },
    firstRoute: () => ({ command: 'npx prisma migrate dev' }),
    async history(database): Promise<PastMigration[]> {
      const done = await readMigratorRecord(database, catalog, LEDGER, 'migration_name', UNFINISHED)
      return past.map(({ name, path }) => ({
        name,
        text: draft.read(path) ?? '',
        applied: done?.includes(name),
      }))
    },
    async writeMigration(migration): Promise<string[]> {
      if (draft.changes().length > 0) await validateSchema(context, files, migration.manual)
      const earlier = past.map(({ name }) => name)
      const base = join(folder, nextInTextOrder(earlier, migration.name))
      const { provider, transaction } = DIALECTS[catalog.dialect]
      const [up, down] = [join(base, 'migration.sql'), join(base, 'down.sql')]
      const written = writeScripts(draft, migration, up, down, transaction)
      const lock = join(folder, 'migration_lock.toml')
      if (!existsSync(lock)) draft.write(lock, `provider = "${provider}"\n`)
      draft.save()
      return written
    },
  }
}
