/**
 * TypeORM knows only of the transactions that it began itself. One that was begun with `query('begin')` must
 * be noticed too: its rollback would take back a lease whose keys are in use, or a write that `kw` reported as
 * committed, and a transaction of ours would commit it. The text of a statement only raises the question; the
 * database answers it.
 */
import type { DataSource, EntitySubscriberInterface, ObjectLiteral, QueryRunner } from 'typeorm'
import { dialectOf } from './dialect.js'

/** Sends one statement on the connection in question, and returns TypeORM's raw result. */
export type SendOnConnection = (sql: string) => Promise<unknown>

const MAY_BEGIN = /(?<!["`.])\b(?:begin|start\s+transaction|savepoint|and\s+chain|xa\s+start)\b/i
const MAY_END = /\b(?:commit|rollback|end|abort|release)\b/i
const MYSQL_IN_TRANSACTION = 1

export function mayBegin(sql: string): boolean {
  return MAY_BEGIN.test(sql)
}

export function mayEnd(sql: string): boolean {
  return MAY_END.test(sql)
}

/** Each leaves an open transaction as it is, without taking its snapshot. */
const QUESTIONS: Record<'postgres' | 'mysql' | 'sqlite', (send: SendOnConnection) => Promise<boolean>> = {
  async postgres(send) {
    await send(`SET LOCAL keywright.in_transaction = 'yes'`)
    const [setting] = (await send('SHOW keywright.in_transaction')) as ObjectLiteral[]
    return setting?.['keywright.in_transaction'] === 'yes'
  },
  async mysql(send) {
    const { serverStatus = MYSQL_IN_TRANSACTION } = (await send('DO 0')) as { serverStatus?: number }
    return (serverStatus & MYSQL_IN_TRANSACTION) !== 0
  },
  async sqlite(send) {
    await send('BEGIN')
    await send('END')
    return false
  },
}

/** better-sqlite3 says it without a statement. */
export function knownIfOpen({ driver }: DataSource): boolean | undefined {
  return Reflect.get(driver, 'databaseConnection')?.inTransaction
}

/** Whether the connection is in a transaction. A question that fails was asked in one, or cannot rule one out. */
export function askIfOpen(dataSource: DataSource, send: SendOnConnection): Promise<boolean> {
  const known = knownIfOpen(dataSource)
  if (known !== undefined) return Promise.resolve(known)
  return QUESTIONS[dialectOf(dataSource).name](send).catch(() => true)
}

/** The pooled connections that were sent a statement which may have begun a transaction. */
const doubtful = new WeakSet<object>()

export const poolWatcher: EntitySubscriberInterface = {
  beforeQuery({ query, queryRunner }) {
    if (queryRunner.isTransactionActive || !mayBegin(query)) return undefined
    return queryRunner.connect().then((connection) => doubtful.add(connection))
  },
}

/** Whether the runner's pooled connection is in a transaction that TypeORM does not know of. */
export async function inRawTransaction(runner: QueryRunner): Promise<boolean> {
  const connection: object = await runner.connect()
  if (!doubtful.has(connection)) return false
  const open = await askIfOpen(runner.connection, (sql) => runner.query(sql))
  if (!open) doubtful.delete(connection)
  return open
}
