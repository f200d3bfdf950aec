import type { Column, ForeignKey, Index, Table } from '../../catalog/model.js'
import { type MigrationConnection, type Row, readRows } from '../../connection.js'
import { showCreate } from '../../mysql/introspect.js'
import { refusal } from '../../refusal.js'
import { firstGroup, is, itemsOf, tokenize } from '../../text/tokens.js'
import type { Schema, Storage } from './schema.js'

/**
 * The catalog of the default database from four queries, where the planner's costs one for each table.
 * It lacks definitions, referential actions, checks, triggers and views.
 */
export async function mysqlSchema(connection: MigrationConnection): Promise<Schema> {
  const read = (query: string): Promise<Row[]> => readRows(connection, query)
  const [server] = await read('select database() as db, version() as version')
  if (!server?.db) throw refusal('The URL names no database. End it with one, as in mysql://host/shop.')
  const mariadb = /mariadb/i.test(server.version ?? '')
  const [major = 0, minor = 0] = (server.version ?? '').split('.').map(Number)
  // MySQL otherwise answers with the auto_increment of up to a day ago.
  if (!mariadb) await connection.execute('set session information_schema_stats_expiry = 0')
  await connection.execute("set session sql_mode = ''")
  const own = async (view: string, fields: string, order: string): Promise<Map<string, Row[]>> =>
    groupBy(
      await read(`select table_name as owner, ${fields} from information_schema.${view}
        where table_schema = database() order by ${order}`),
      'owner',
    )
  const found = await read(`select table_name as name, table_type as type, table_rows as estimate,
      table_collation as collation, create_options as options, data_length as bytes,
      cast(auto_increment as char) as next from information_schema.tables
    where table_schema = database() and table_type in ('BASE TABLE', 'SYSTEM VERSIONED') order by table_name`)
  const columns = await own(
    'columns',
    `column_name as name, column_type as type, is_nullable as nullable, collation_name as collation,
      column_default as fallback, extra as extra`,
    'ordinal_position',
  )
  const indexes = await own(
    'statistics',
    'index_name as name, column_name as part, non_unique as repeats, sub_part as prefix, index_type as method',
    'seq_in_index',
  )
  const references = await own(
    'key_column_usage',
    `constraint_name as name, column_name as part, referenced_table_schema as home,
      referenced_table_name as target, referenced_column_name as referred`,
    'ordinal_position',
  )
  const storage = new Map<string, Storage>()
  const tables = found.map((row): Table => {
    const name = row.name as string
    const parts = groupBy(indexes.get(name) ?? [], 'name')
    const all = [...parts.values()].map(toIndex)
    const primary = all.find((index) => index.name === 'PRIMARY')
    const versioned = row.type === 'SYSTEM VERSIONED' ? 'is system-versioned' : undefined
    storage.set(name, {
      unreadable: primary?.computed ? 'its primary key is a prefix or a hash, and has no order' : undefined,
      keyIndexBytes: Number(row.bytes ?? 0),
      next: row.next ? BigInt(row.next) : undefined,
    })
    const own = (columns.get(name) ?? []).map(toColumn)
    // A system-versioned table's key ends in a hidden column.
    const visible = (part: string): boolean => own.some((column) => column.name === part)
    return {
      name,
      columns: own,
      primaryKey: primary && { name: primary.name, columns: primary.columns.filter(visible) },
      indexes: all.filter((index) => index !== primary && index.columns.every(visible)),
      foreignKeys: [
        ...groupBy(references.get(name)?.filter(({ target }) => target) ?? [], 'name').values(),
      ].map((rows) => toForeignKey(rows, server.db as string)),
      checks: [],
      triggers: [],
      estimatedRows: Number(row.estimate ?? 0),
      collation: row.collation ?? undefined,
      obstacle: row.options?.includes('partitioned') ? 'is partitioned' : versioned,
    }
  })
  return {
    catalog: {
      dialect: 'mysql',
      mariadb,
      version: [major, minor],
      schema: server.db,
      tables,
      dependents: [],
    },
    storage,
    sequences: new Map(),
    collations: new Map(),
  }
}

/** The table with the definitions of its columns and foreign keys. */
export async function withDefinitions(connection: MigrationConnection, table: Table): Promise<Table> {
  const sql = await showCreate(connection, table)
  const items = itemsOf(firstGroup(tokenize(sql, 'mysql')))
  const textOf = (at: number, name: string | undefined): string | undefined => {
    const item = items.find(
      ({ tokens }) =>
        tokens[at]?.kind === 'name' && tokens[at].text === name && (at === 0 || is(tokens[2], 'foreign')),
    )
    return item && sql.slice(item.from, item.to).trim()
  }
  return {
    ...table,
    columns: table.columns.map((column) => ({ ...column, definition: textOf(0, column.name) })),
    foreignKeys: table.foreignKeys.map((key) => ({ ...key, definition: textOf(1, key.name) })),
  }
}

function groupBy(rows: readonly Row[], field: string): Map<string, Row[]> {
  const groups = new Map<string, Row[]>()
  for (const row of rows) {
    const group = groups.get(row[field] ?? '') ?? []
    group.push(row)
    groups.set(row[field] ?? '', group)
  }
  return groups
}

function toColumn({ name, type, nullable, collation, fallback, extra }: Row): Column {
  return {
    name: name as string,
    type: type ?? '',
    nullable: nullable === 'YES',
    default: fallback === 'NULL' ? undefined : (fallback ?? undefined),
    generator: extra?.includes('auto_increment') ? { kind: 'auto-increment' } : undefined,
    collation: collation ?? undefined,
  }
}

function toIndex(parts: readonly Row[]): Index {
  return {
    name: parts[0]?.name as string,
    columns: parts.flatMap(({ part }) => part ?? []),
    unique: parts[0]?.repeats === '0',
    constraint: false,
    computed: parts.some(
      ({ part, prefix, method }) => part === null || prefix !== null || method !== 'BTREE',
    ),
  }
}

function toForeignKey(parts: readonly Row[], schema: string): ForeignKey {
  const { name, home, target } = parts[0] as Row
  return {
    name: name as string,
    columns: parts.map(({ part }) => part as string),
    target: { schema: home === schema ? undefined : (home as string), name: target as string },
    targetColumns: parts.map(({ referred }) => referred as string),
    onDelete: 'no action',
    onUpdate: 'no action',
  }
}
