// What an online change must know of the server, besides its catalog.
import { createHash } from 'node:crypto'
import { failureOf } from '@keywright/sql/internal'
import { type MigrationConnection, readRows, readValue } from '../../../connection.js'
import { showCreate } from '../create-table.js'
import { type Privileges, readPrivileges } from '../privileges.js'
import { literal } from '../syntax.js'
import { FENCE_PREFIX } from '../triggers.js'
import { isWorkName } from './names.js'

export interface ServerFacts {
  /** By name: the global settings that matter here. One that the server lacks is absent. */
  readonly settings: Readonly<Record<string, string | undefined>>
  readonly privileges: Privileges | undefined
  readonly seesTransactions: boolean
  /** By table of the default database. */
  readonly engines: ReadonlyMap<string, string>
}

const SETTINGS = [
  'log_bin',
  'binlog_format',
  'wsrep_on',
  'group_replication_group_name',
  'innodb_autoinc_lock_mode',
  'innodb_snapshot_isolation',
  'innodb_native_foreign_keys',
  'enable_cascade_triggers',
]

export async function readServerFacts(connection: MigrationConnection, schema: string): Promise<ServerFacts> {
  const variables = await readRows(
    connection,
    `show global variables where variable_name in (${SETTINGS.map(literal).join(', ')})`,
  )
  const settings = Object.fromEntries(variables.map((row) => [row.Variable_name, row.Value]))
  const tables = await readRows(
    connection,
    'select table_name as name, engine as engine from information_schema.tables where table_schema = database()',
  )
  return {
    settings,
    privileges: await readPrivileges(connection, schema),
    seesTransactions: await mayRun(connection, 'select count(*) from information_schema.innodb_trx'),
    engines: new Map(tables.map(({ name, engine }) => [name ?? '', engine ?? ''])),
  }
}

export async function mayRun(connection: MigrationConnection, query: string): Promise<boolean> {
  try {
    await connection.query(query)
    return true
  } catch (error) {
    if (failureOf(error) === 'denied' || Number((error as { errno?: unknown }).errno) === 1227) return false
    throw error
  }
}

/**
 * A digest of what a copy was made from: a table's definition, its triggers, and the foreign keys that lead to it.
 * Of a table that is not copied, only its own foreign keys matter. The journal stores these.
 */
export async function readDefinition(
  connection: MigrationConnection,
  name: string,
  isCopied: boolean,
): Promise<string> {
  const lines = await readLines(connection, name)
  if (!isCopied) return digestOf(lines.filter((line) => line.includes(' FOREIGN KEY ')))
  return digestOf([lines, ...(await readAttached(connection, name))])
}

/** The same digest without what a rename changes: the names of tables and constraints, and the order of those. */
export async function readShape(connection: MigrationConnection, name: string): Promise<string> {
  const lines = (await readLines(connection, name)).slice(1)
  const isConstraint = (line: string): boolean => line.trimStart().startsWith('CONSTRAINT ')
  const constraints = lines.filter(isConstraint).map((line) => line.replace(NAMED_IN_CONSTRAINT, '$1'))
  const others = lines.filter((line) => !isConstraint(line))
  return digestOf([others, constraints.sort(), ...(await readAttached(connection, name))])
}

const NAMED_IN_CONSTRAINT = /(CONSTRAINT|REFERENCES) (?:`(?:[^`]|``)*`\.?)+/g

async function readLines(connection: MigrationConnection, name: string): Promise<string[]> {
  await connection.execute("set @keywright_mode = @@session.sql_mode, session sql_mode = ''")
  const created = await showCreate(connection, { name }).finally(() =>
    connection.execute('set session sql_mode = @keywright_mode'),
  )
  return created.replace(/ AUTO_INCREMENT=\d+/, '').split(/,?\n/)
}

/** A table's triggers, and how many foreign keys lead to it. */
async function readAttached(connection: MigrationConnection, name: string): Promise<unknown[]> {
  const triggers = await readRows(
    connection,
    `select trigger_name, action_timing, event_manipulation, action_statement, sql_mode, definer from information_schema.triggers
    where event_object_schema = database() and event_object_table = ${literal(name)} and not (${isWorkName('trigger_name')})
      and instr(trigger_name, '${FENCE_PREFIX}') <> 1 order by action_timing, event_manipulation, action_order`,
  )
  const incoming = await readValue(
    connection,
    `select count(*) from information_schema.referential_constraints
    where unique_constraint_schema = database() and referenced_table_name = ${literal(name)}`,
  )
  return [triggers.map(Object.values), incoming]
}

function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, 16)
}

/** InnoDB's number for a table, which `truncate` changes. It means something only on this server, whose id comes first. */
export async function readStorageId(connection: MigrationConnection, name: string): Promise<string> {
  const ids = await readInnoDb(connection, 'group_concat(table_id order by table_id)', 'tables', 'name', name)
  return `${await readValue(connection, 'select @@server_id')}:${ids}`
}

/** How many foreign keys lead to a table, also from tables that this account cannot see. */
export async function countReferrers(connection: MigrationConnection, name: string): Promise<number> {
  return Number(await readInnoDb(connection, 'count(*)', 'foreign', 'ref_name', name))
}

/** Reads from one of InnoDB's own lists, in which `column` names a table of the default database. */
async function readInnoDb(
  connection: MigrationConnection,
  value: string,
  list: 'tables' | 'foreign',
  column: string,
  table: string,
): Promise<string | undefined> {
  const [server] = await readRows(connection, "select version() like '%MariaDB%' as maria, database() as db")
  // InnoDB may spell any other character as a code.
  const coded = (text: string): string => text.replace(/\W/gu, '(@[0-9a-zA-Z]{2}|@[0-9a-f]{4}|[^0-9a-zA-Z_])')
  const view = `innodb_${server?.maria === '1' ? 'sys_' : ''}${list}`
  // Only a server that keeps the case of names can have two tables that differ in it.
  const pattern = `concat(if(@@lower_case_table_names = 0, '(?-i)', '(?i)'), '^${coded(server?.db ?? '')}/${coded(table)}$')`
  return readValue(
    connection,
    `select ${value} from information_schema.${view} where ${column} regexp ${pattern}`,
  )
}
