import { keywright } from 'keywright/drizzle'
import { onTestFinished } from 'vitest'
import {
  createDatabase,
  type Database,
  type DatabaseKind,
  DIALECT_OF,
  databaseKinds,
  orms,
} from '../harness/index.ts'
import { connectDrizzle, type DriverName } from '../harness/orms/drizzle-clients.ts'
import { kits } from '../harness/orms/drizzle-tables.ts'

const DRIVERS: Record<DatabaseKind, DriverName[]> = {
  postgres: ['node-postgres', 'postgres-js'],
  pglite: ['pglite'],
  mariadb: ['mysql2'],
  mysql: ['mysql2'],
  sqlite: ['better-sqlite3', 'libsql'],
}

/** Every driver on every database of this run. */
export const setups = (orms.includes('drizzle') ? databaseKinds : []).flatMap((kind) =>
  DRIVERS[kind].map((driver) => {
    const dialect = DIALECT_OF[kind]
    return { name: `${driver} on ${kind}`, kind, driver, dialect, kit: kits[dialect] }
  }),
)

export type Setup = (typeof setups)[number]

export const on = (...drivers: DriverName[]) => setups.filter(({ driver }) => drivers.includes(driver))

/** A database with Keywright's tables and the script's, dropped when the test ends. */
export async function scratch({ kind }: Setup, script: string): Promise<Database> {
  const database = await createDatabase(kind)
  onTestFinished(database.drop)
  await database.setUp()
  await database.exec(script)
  return database
}

export async function connect({ driver }: Setup, database: Database, config = {}, poolSize?: number) {
  const { db, end } = await connectDrizzle(driver, database, config, poolSize)
  onTestFinished(async () => void (await end()))
  return db
}

export async function handle(db: any, options?: any): Promise<any> {
  const kw = await keywright(db, options)
  onTestFinished(() => kw.close())
  return kw
}

/** The error that a query or a function ends in, whether it is thrown or a rejection. */
export async function failure(work: () => unknown): Promise<any> {
  try {
    await work()
  } catch (error) {
    return error
  }
  throw new Error('The call succeeded.')
}

/** A promise and the function that resolves it. */
export function signal(): [Promise<void>, () => void] {
  let fire = () => {}
  return [new Promise<void>((resolve) => (fire = resolve)), () => fire()]
}

/** Adds the dialect's update half to an insert. MySQL takes no `target`. */
export const upsert = ({ dialect }: Setup, insert: any, target: any, set: object) =>
  dialect === 'mysql' ? insert.onDuplicateKeyUpdate({ set }) : insert.onConflictDoUpdate({ target, set })

/** The code of the error that a query or a function ends in. */
export const codeOf = async (work: () => unknown): Promise<string> => (await failure(work)).code

/** A `logger` for `drizzle()`, and the statements that it has seen. */
export function recorder() {
  const sent: string[] = []
  return { sent, logger: { logQuery: (text: string) => void sent.push(text) } }
}
