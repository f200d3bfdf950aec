// Plain SQL cannot catch a lock timeout and try again. But `repair table` asks for a lock that every open transaction
// on its table holds up, tells of a timeout in its result and not by an error, and leaves an InnoDB table as it is.
// So a generated migration repeats that, before its first lock, until it no longer has to wait. Other queries queue
// for one short attempt at most. If the tables never come free, it stops with nothing changed. `apply` asks in the
// same way before it stops any writes, so that one table does not refuse them while it waits for another.
import { failureOf, type TableName } from '@keywright/sql/internal'
import type { Step } from '../../changes/draft/step.js'
import { type MigrationConnection, readRows, readValue } from '../../connection.js'
import type { Pace } from '../online.js'
import { when } from './conditional.js'
import { lockAttempts, OLDEST_TRANSACTION, secondsOf } from './lock-waits.js'
import { failWith, isTable, literal, standard } from './syntax.js'

const ATTEMPTS = 8

/** So many tables that are free take well under a second. */
const TABLES_PER_SECOND = 100

const PROBE = '@keywright_probe'
const IS_BLOCKED = `${PROBE} <> 'do 0'`
const SEES_TRANSACTIONS = `exists (select 1 from information_schema.user_privileges where privilege_type = 'PROCESS'
  and cast(replace(grantee, '''', '') as binary) = cast(current_user() as binary))`

/** `steps`, with a wait for the tables of `locking` before the first that takes a lock. */
export function awaitingLocks(
  steps: readonly Step[],
  locking: readonly Step[] | undefined,
  lockTimeoutMs: number,
): Step[] {
  const tables = lockedTables(locking ?? [])
  const first = steps.findIndex(({ lock }) => lock !== 'none')
  if (tables.length === 0 || first < 0) return [...steps]
  return steps.toSpliced(first, 0, awaitLocks(tables, lockTimeoutMs))
}

/** Returns once no transaction holds a table of these steps. */
export async function awaitFreeTables(
  connection: MigrationConnection,
  steps: readonly Pick<Step, 'kind' | 'table'>[],
  pace: Pace,
): Promise<void> {
  const names = await readValue(connection, `select ${innoDbNames(lockedTables(steps))} as names`)
  if (!names) return
  const { briefly, giveWay } = lockAttempts(connection, pace)
  const isHeld = async (): Promise<boolean> => {
    const rows = await readRows(connection, `repair no_write_to_binlog table ${names}`)
    return rows.some((row) => /lock wait timeout|deadlock/i.test(row.Msg_text ?? ''))
  }
  try {
    while (await briefly(isHeld)) await giveWay()
  } catch (error) {
    // Asking takes the INSERT privilege, which the change may not need. Each of its statements still gives way.
    if (failureOf(error) !== 'denied') throw error
  }
}

function lockedTables(steps: readonly Pick<Step, 'kind' | 'table'>[]): TableName[] {
  const named = steps.flatMap(({ kind, table }) => (kind === 'schema' && table) || [])
  return [...new Map(named.map((table) => [standard.table(table), table])).values()]
}

/** An expression that lists those of the tables that are InnoDB's. Another engine would really be repaired. */
function innoDbNames(tables: readonly TableName[]): string {
  const names = tables.map(
    (table) =>
      `(select ${literal(standard.table(table))} from information_schema.tables where ${isTable(table)} and engine = 'InnoDB' limit 1)`,
  )
  return `concat_ws(', ',\n  ${names.join(',\n  ')})`
}

function awaitLocks(tables: readonly TableName[], lockTimeoutMs: number): Step {
  const seconds = Math.max(secondsOf(lockTimeoutMs), Math.ceil(tables.length / TABLES_PER_SECOND))
  const hadNoWait = `timestampdiff(microsecond, @keywright_since, utc_timestamp(6)) < ${seconds * 900_000}`
  const attempt = [
    'set @keywright_since = utc_timestamp(6)',
    `prepare keywright_probe from ${PROBE}`,
    'execute keywright_probe',
    `set ${PROBE} = if(${hadNoWait} or sleep(${seconds}), 'do 0', ${PROBE})`,
  ]
  const blocker = `concat('The oldest is that of connection ', id, ' (', account, ') and has been open for ', seconds, ' s.')`
  return {
    kind: 'guard',
    lock: 'metadata',
    reason: `Waits until no transaction holds the tables, in ${ATTEMPTS} attempts of ${seconds} s. The "repair" statement only waits, and alters nothing.`,
    sql: [
      `set ${PROBE} = ${innoDbNames(tables)}`,
      `set ${PROBE} = if(${PROBE} = '', 'do 0', concat('repair no_write_to_binlog table ', ${PROBE}))`,
      `set @keywright_wait = @@session.lock_wait_timeout, @keywright_blocker = null, session lock_wait_timeout = ${seconds}`,
      ...Array.from({ length: ATTEMPTS }, () => attempt).flat(),
      'set session lock_wait_timeout = @keywright_wait',
      ...when(
        `${IS_BLOCKED} and ${SEES_TRANSACTIONS}`,
        `set @keywright_blocker = (select ${blocker} from (${OLDEST_TRANSACTION}) as oldest)`,
      ),
      failWith(
        IS_BLOCKED,
        "concat('Keywright: a transaction holds a table. Nothing was changed. ', coalesce(@keywright_blocker, 'See SHOW PROCESSLIST.'))",
      ),
    ],
  }
}
