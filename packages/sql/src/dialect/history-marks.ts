// A failover or a restore gives a database another history, which may lack the last commits of the old one. A mark
// is a value that any role can read, that stays the same through a restart, and that differs in another history.
import type { Connection } from '../connection.js'
import { raw, type Statement, sql } from '../statement.js'
import { type Task, wait } from '../task.js'
import type { DialectName } from './dialect.js'

export interface HistoryMarks {
  /** By name. Null or empty means that the server cannot tell just now. */
  readonly expressions: Readonly<Record<string, Statement>>
  /** False where replicas run each write again, and would find other marks in its condition. */
  readonly safeInWrites: boolean
}

/** The mark that is a hexadecimal number, and rises by at least one with each new history. */
export const TIMELINE = 'timeline'

type Finder = (connection: Connection, table: string) => Task<HistoryMarks>

/** Asks which marks a server offers to this role. `table` is the quoted name of one of Keywright's tables. */
export function* findHistoryMarks(
  dialect: DialectName,
  connection: Connection,
  table: string,
): Task<HistoryMarks> {
  const find = FINDERS[dialect]
  return find ? yield* find(connection, table) : { expressions: {}, safeInWrites: true }
}

const FINDERS: Readonly<Partial<Record<DialectName, Finder>>> = { postgres: postgresMarks, mysql: mysqlMarks }

function* postgresMarks(connection: Connection, table: string): Task<HistoryMarks> {
  // Aurora and YugabyteDB have a log of their own, and these functions fail there or differ between nodes.
  const rows = yield* wait(
    connection.query(sql`
      select cast(proname as text) as name from pg_proc
      where proname in ('pg_control_system', 'pg_is_in_recovery', 'pg_current_wal_lsn', 'pg_walfile_name')
        and has_function_privilege(oid, 'execute')
        and version() like 'PostgreSQL %' and version() not like '%-YB-%'
        and not exists (select 1 from pg_proc where proname = 'aurora_version')`),
  )
  const mayCall = (...names: string[]): boolean =>
    names.every((name) => rows.some((row) => row.name === name))
  const expressions: Record<string, Statement> = {
    // Loading a dump makes the tables anew.
    table: sql`cast(cast(cast(${table} as text) as regclass) as oid)`,
    // Neon restores a database by branching it, and leaves PostgreSQL's own timeline at 1.
    branch: sql`current_setting('neon.timeline_id', true)`,
  }
  if (mayCall('pg_control_system'))
    expressions.system = sql`(select system_identifier from pg_control_system())`
  // Not pg_control_checkpoint(), which shows the old timeline until the first checkpoint after a promotion.
  if (mayCall('pg_is_in_recovery', 'pg_current_wal_lsn', 'pg_walfile_name')) {
    expressions[TIMELINE] =
      sql`(select left(pg_walfile_name(pg_current_wal_lsn()), 8) where not pg_is_in_recovery())`
  }
  return { expressions, safeInWrites: true }
}

function* mysqlMarks(connection: Connection): Task<HistoryMarks> {
  // Selecting a variable that a server lacks is an error, and this is not.
  const rows = yield* wait(
    connection.query(sql`
      show global variables where Variable_name in
        ('version', 'binlog_format', 'server_uuid', 'group_replication_group_name', 'wsrep_on', 'wsrep_provider')`),
  )
  const variables = new Map(rows.map((row) => [row.Variable_name, row.Value ?? '']))
  const writer = writerOf((name) => variables.get(name) ?? '')
  return {
    expressions: writer ? { writer: raw(writer) } : {},
    safeInWrites: variables.get('binlog_format') !== 'STATEMENT',
  }
}

/** What names the one that takes writes: a server, or a whole cluster in which each node may. */
function writerOf(variable: (name: string) => string): string | undefined {
  // These only speak MySQL's protocol, and answer for whichever server is behind them.
  if (/vitess|planetscale|tidb/i.test(variable('version'))) return undefined
  const isMariaDb = /mariadb/i.test(variable('version'))
  const isGalera = /galera/.test(variable('wsrep_provider')) && variable('wsrep_on') !== 'OFF'
  if (isGalera && isMariaDb) {
    return `(select variable_value from information_schema.global_status
      where variable_name = 'wsrep_cluster_state_uuid')`
  }
  if (isGalera) return '@@global.wsrep_cluster_name'
  if (variable('group_replication_group_name')) return '@@global.group_replication_group_name'
  // MariaDB's server_uid would change whenever a container gets another network address.
  return variable('server_uuid') ? '@@global.server_uuid' : '@@global.server_id'
}
