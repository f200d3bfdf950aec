import type { Catalog } from '../../catalog/catalog.js'
import { resolveForeignKeys } from '../../catalog/foreign-keys.js'
import { sameTable } from '../../catalog/lookup.js'
import type { Column, ForeignKey, Index, Table } from '../../catalog/model.js'
import { type MigrationConnection, type Row, readRows } from '../../connection.js'
import { catalogOf } from '../../databases/index.js'
import { parseCreateTable, showCreate } from '../../databases/mysql/create-table.js'
import { readTriggerObstacle } from '../../databases/mysql/privileges.js'
import { inSchema, listTables, readServer, tableFacts } from '../../databases/mysql/server.js'
import type { Schema, Storage } from './schema.js'

/**
 * The catalog of the default database from a few queries, where the planner's costs one for each table.
 * It lacks definitions, referential actions, checks, views and all triggers but Keywright's.
 */
export async function mysqlSchema(connection: MigrationConnection): Promise<Schema> {
  const { product, version, schema } = await readServer(connection)
  // MySQL otherwise answers with the auto_increment of up to a day ago.
  if (product === 'MySQL') await connection.execute('set session information_schema_stats_expiry = 0')
  await connection.execute("set session sql_mode = ''")
  const byTable = async (view: string, fields: string, order: string): Promise<Map<string, Row[]>> =>
    groupBy(
      await readRows(
        connection,
        `select table_name as owner, ${fields} from information_schema.${view}
        where table_schema = database() order by ${order}`,
      ),
      'owner',
    )
  const found = await listTables(connection, schema)
  const columns = await byTable(
    'columns',
    `column_name as name, column_type as type, is_nullable as nullable, collation_name as collation,
      column_default as fallback, extra as extra`,
    'ordinal_position',
  )
  const indexes = await byTable(
    'statistics',
    'index_name as name, column_name as part, non_unique as repeats, sub_part as prefix, index_type as method',
    'seq_in_index',
  )
  const references = await byTable(
    'key_column_usage',
    `constraint_name as name, column_name as part, referenced_table_schema as home,
      referenced_table_name as target, referenced_column_name as referred`,
    'ordinal_position',
  )
  const triggers = groupBy(
    await readRows(
      connection,
      `select event_object_table as owner, trigger_name as name, action_statement as body
      from information_schema.triggers where event_object_schema = database() and left(trigger_name, 10) = 'keywright_'`,
    ),
    'owner',
  )
  const storage = new Map<string, Storage>()
  const tables = found.map((row): Table => {
    const name = row.name as string
    const parts = groupBy(indexes.get(name) ?? [], 'name')
    const all = [...parts.values()].map(toIndex)
    const primary = all.find((index) => index.name === 'PRIMARY')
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
      ].map((rows) => toForeignKey(rows, schema)),
      checks: [],
      triggers: (triggers.get(name) ?? []).map((each) => ({
        name: each.name as string,
        definition: each.body ?? '',
      })),
      ...tableFacts(row),
    }
  })
  return {
    catalog: catalogOf({
      dialect: 'mysql',
      product,
      version,
      schema,
      tables: resolveForeignKeys(tables, sameTable),
      dependents: [],
      triggerObstacle: await readTriggerObstacle(connection, schema),
    }),
    storage,
    sequences: new Map(),
    collations: new Map(),
  }
}

/** The table with the definitions of its columns and foreign keys. */
export async function withDefinitions(
  connection: MigrationConnection,
  catalog: Catalog,
  table: Table,
): Promise<Table> {
  const parsed = parseCreateTable(catalog, catalog.schema, await showCreate(connection, table), () => ({}))
  const columns = table.columns.map((column) => {
    return { ...column, definition: parsed.columns.find(({ name }) => name === column.name)?.definition }
  })
  return { ...table, columns, foreignKeys: parsed.foreignKeys }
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
    target: inSchema({ schema }, home as string, target as string),
    targetColumns: parts.map(({ referred }) => referred as string),
    onDelete: 'no action',
    onUpdate: 'no action',
  }
}
