import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import type { TextRow } from '@keywright/sql/internal'
import { type MigrationConnection, readRows } from '../../../../connection.js'
import { executeAll } from '../../../executor.js'
import { pauseAfter } from '../../../pacing.js'
import { type CopyingSession, errnoOf } from './session.js'

/** InnoDB lists its transactions anew only if nobody has asked for 100 ms. */
export const LIST_AGE_MS = 105
const REPORT_AFTER_MS = 1000

/** MySQL cannot list transactions while a running statement has a character of four bytes, such as an emoji. */
const CANNOT_CONVERT = 3854

/** Returns once every transaction that may have a snapshot from before this call has ended. */
export async function outwaitSnapshots(session: CopyingSession): Promise<void> {
  const startedAt = performance.now()
  let waiting: TextRow[] | undefined
  for (let attempt = 0; ; attempt++) {
    const open = await freshTransactions(session.connection)
    if (open)
      waiting = (waiting ?? open).filter(
        (old) => old.keeps_snapshot === '1' && open.some((now) => isSame(old, now)),
      )
    if (waiting?.length === 0) return
    const reason = waiting
      ? `Waiting for the transaction of connection ${waiting[0]?.connection} to end.`
      : 'Waiting for a new list of transactions. Another client reads information_schema.innodb_trx too often, or runs a long statement with an emoji.'
    if (performance.now() - startedAt > REPORT_AFTER_MS) await session.reports.tell(() => reason)
    // Two runs that ask at the same pace would keep each other's list old.
    await sleep(LIST_AGE_MS + pauseAfter(attempt, LIST_AGE_MS / 2))
  }
}

/** Starts are counted in seconds. A transaction gets its id with its first write, and has a made-up one until then. */
function isSame(old: TextRow, now: TextRow): boolean {
  const mayHaveNewId = old.wrote === '0'
  return (
    old.connection === now.connection && old.started === now.started && (mayHaveNewId || old.id === now.id)
  )
}

/** The others' transactions, oldest first. `undefined` if there is no list, or an old one that lacks the statement that reads it. */
export async function freshTransactions(connection: MigrationConnection): Promise<TextRow[] | undefined> {
  const mark = randomUUID()
  await executeAll(connection, [
    'set transaction isolation level repeatable read',
    'start transaction with consistent snapshot',
  ])
  const rows = await readRows(
    connection,
    `select instr(t.trx_query, '${mark}') > 0 as is_this, t.trx_mysql_thread_id as connection, t.trx_id as id,
      cast(t.trx_started as char) as started, t.trx_rows_modified > 0 as wrote,
      t.trx_isolation_level not like 'READ %' and not t.trx_autocommit_non_locking as keeps_snapshot,
      p.db <=> database() and not t.trx_autocommit_non_locking as is_here
    from information_schema.innodb_trx as t left join information_schema.processlist as p on p.id = t.trx_mysql_thread_id
    where t.trx_mysql_thread_id > 0 order by t.trx_started`,
  )
    .catch((error: unknown) => (errnoOf(error) === CANNOT_CONVERT ? [] : Promise.reject(error)))
    .finally(() => connection.execute('commit'))
  const others = rows.filter((row) => row.is_this !== '1')
  return others.length < rows.length ? others : undefined
}
