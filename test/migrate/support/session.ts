import {
  type ApplyOptions,
  applyChange,
  type ChangeRequest,
  type MigrationConnection,
  type Plan,
  type PlanOptions,
  prepareChange,
  renderScript,
  renderStatements,
} from '@keywright/migrate/internal'
import { onTestFinished } from 'vitest'
import {
  createDatabase,
  type Database,
  type DatabaseKind,
  databaseKinds,
  type RawConnection,
} from '../../harness/index.ts'
import { isManaged } from '../../harness/selection.ts'

/** PGlite is PostgreSQL again, and has a test of its own. */
export const kinds = databaseKinds.filter((kind) => kind !== 'pglite')

export function connectionOf(
  database: Database,
  raw: Pick<RawConnection, 'query'> = database,
): MigrationConnection {
  return {
    dialect: database.dialect.name,
    query: (sql) => raw.query(sql),
    execute: (sql) => raw.query(sql),
    async another() {
      const further = await database.connect()
      return { ...connectionOf(database, further), close: () => further.close() }
    },
  }
}

export type Session = Awaited<ReturnType<typeof open>>

/** A new database that goes with the test. In `run` and `rows`, names are in double quotes and `SERIAL` is a generated key. */
export async function open(kind: DatabaseKind, ...statements: string[]) {
  const database = await createDatabase(kind)
  onTestFinished(database.drop)
  const dialect = database.dialect.name
  const serial = {
    postgres: 'serial primary key',
    mysql: 'int auto_increment primary key',
    sqlite: 'integer primary key autoincrement',
  }
  const portable = (sql: string) =>
    sql
      .replaceAll('SERIAL', serial[dialect])
      .replace(/"((?:[^"]|"")*)"/g, (_, name) => database.dialect.quote(name.replaceAll('""', '"')))
  const connection = connectionOf(database)
  const run = async (...all: string[]) => {
    for (const sql of all) await database.query(portable(sql))
  }
  /** Under a managed server's `autocommit = 0`. What `work` has not committed is lost, as when its process ends. */
  const asNewClient = async <T>(work: () => Promise<T>) => {
    if (!isManaged || dialect !== 'mysql') return work()
    await database.query('set autocommit = 0')
    return work().finally(() => database.exec('rollback; set autocommit = 1').catch(() => {}))
  }
  await run(...statements)
  return {
    database,
    dialect,
    connection,
    run,
    rows: async (sql: string) =>
      (await database.query(portable(sql))).map((row) => Object.values(row).map(text)),
    apply: (change: ChangeRequest, options?: ApplyOptions) =>
      asNewClient(() => applyChange(connection, change, options)),
    plan: async (change: ChangeRequest, options?: PlanOptions) =>
      (await asNewClient(() => prepareChange(connection, change, options))).plan,
    /** As Drizzle's and TypeORM's migrators do: statement by statement, in a transaction, with foreign keys enforced. */
    migrate: (plan: Plan, direction: 'up' | 'down' = 'up') =>
      asNewClient(async () => {
        await database.query('begin')
        try {
          for (const { sql } of renderStatements(plan, { transaction: 'inherited', direction }))
            await database.query(sql)
          await database.query('commit')
        } catch (error) {
          await database.query('rollback')
          throw error
        }
      }),
    /** As Prisma's migrator does: one script. */
    script: (plan: Plan, direction: 'up' | 'down' = 'up') =>
      asNewClient(() => database.exec(renderScript(plan, { transaction: 'own', direction }))),
    async oldKey(table: string, key: string) {
      const found = await database.query(
        'select internal_key from keywright_key_maps where map = ? and external_id = ?',
        [`rekey:${table}`, key],
      )
      return found[0] && String(found[0].internal_key)
    },
  }
}

export function text(value: unknown): string | null {
  if (value === null) return null
  return value instanceof Date ? value.toISOString() : String(value)
}
