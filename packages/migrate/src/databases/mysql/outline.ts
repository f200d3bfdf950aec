// The tables of a database as `information_schema` describes them, in a few statements however many there are.
// An outline has no definitions, checks or referential actions. Only `show create table` tells those.

import type { TextRow } from '@keywright/sql/internal'
import { append } from '../../catalog/lists.js'
import type { CatalogDepth, Column, ForeignKey, Index, Table } from '../../catalog/model.js'
import { readRows } from '../../connection.js'
import { inSchema, type Server } from './server.js'
import { literal } from './syntax.js'

const TABLES = `table_type as type, table_rows as estimate, table_collation as collation, create_options as options,
  data_length as bytes, cast(nullif(auto_increment, 0) - 1 as char) as last from information_schema.tables`

const COLUMNS = `column_name as name, column_type as type, is_nullable as nullable, collation_name as collation,
  column_default as fallback, generation_expression as computed, extra as extra from information_schema.columns`

const INDEX_PARTS = `index_name as name, column_name as part, non_unique as repeats, sub_part as prefix,
  index_type as method from information_schema.statistics`

const KEY_PARTS = `constraint_name as name, column_name as part, referenced_table_schema as home,
  referenced_table_name as target, referenced_column_name as referred from information_schema.key_column_usage`

/** For a full catalog the tables have only their columns, as their definitions will give the keys. */
export async function readOutlines(server: Server, schema: string, depth: CatalogDepth): Promise<Table[]> {
  const keys = depth === 'quick'
  const where = `where table_schema = ${literal(schema)}`
  const read = (source: string, rest: string): Promise<TextRow[]> =>
    readRows(server.connection, `select table_name as owner, ${source} ${where} ${rest}`)
  const tables = await read(
    TABLES,
    "and table_type in ('BASE TABLE', 'SYSTEM VERSIONED') order by table_name",
  )
  const columnsOf = groupBy(await read(COLUMNS, 'order by ordinal_position'), 'owner')
  const indexesOf = groupBy(keys ? await read(INDEX_PARTS, 'order by seq_in_index') : [], 'owner')
  const referring = 'and referenced_table_name is not null order by ordinal_position'
  const keysOf = groupBy(keys ? await read(KEY_PARTS, referring) : [], 'owner')

  return tables.map((row) => {
    const name = row.owner as string
    const columns = (columnsOf.get(name) ?? []).map(toColumn)
    const indexes = [...groupBy(indexesOf.get(name), 'name').values()].map(toIndex)
    const primary = indexes.find((index) => index.name === 'PRIMARY')
    // A system-versioned table's key ends in a hidden column.
    const isVisible = (part: string): boolean => columns.some((column) => column.name === part)
    const versioned = row.type === 'SYSTEM VERSIONED' ? 'system-versioned' : undefined
    const obstacle = row.options?.includes('partitioned') ? 'partitioned' : versioned
    return {
      ...inSchema(server, schema, name),
      columns,
      primaryKey: primary && { ...primary, columns: primary.columns.filter(isVisible) },
      indexes: indexes.filter((index) => index !== primary && index.columns.every(isVisible)),
      foreignKeys: [...groupBy(keysOf.get(name), 'name').values()].map((parts) =>
        toForeignKey(server, parts),
      ),
      checks: [],
      triggers: [],
      estimatedRows: Number(row.estimate ?? 0),
      keyIndexBytes: Number(row.bytes ?? 0),
      lastGenerated: row.last ?? undefined,
      collation: row.collation ?? undefined,
      obstacle: obstacle && { kind: obstacle },
    }
  })
}

function groupBy(rows: readonly TextRow[] | undefined, field: string): Map<string, TextRow[]> {
  const groups = new Map<string, TextRow[]>()
  for (const row of rows ?? []) append(groups, row[field] ?? '', row)
  return groups
}

function toColumn({ name, type, nullable, collation, fallback, computed, extra }: TextRow): Column {
  return {
    name: name as string,
    type: type ?? '',
    nullable: nullable === 'YES',
    default: fallback === 'NULL' ? undefined : (fallback ?? undefined),
    generator: extra?.includes('auto_increment') ? { kind: 'auto-increment' } : undefined,
    computed: computed || undefined,
    collation: collation ?? undefined,
  }
}

function toIndex(parts: readonly TextRow[]): Index {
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

function toForeignKey(server: Server, parts: readonly TextRow[]): ForeignKey {
  const { name, home, target } = parts[0] as TextRow
  return {
    name: name as string,
    columns: parts.map(({ part }) => part as string),
    target: inSchema(server, home as string, target as string),
    targetColumns: parts.map(({ referred }) => referred as string),
    onDelete: 'no action',
    onUpdate: 'no action',
  }
}
