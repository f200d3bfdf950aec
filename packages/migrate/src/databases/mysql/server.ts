import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../../catalog/catalog.js'
import type { Table } from '../../catalog/model.js'
import { type MigrationConnection, type Row, readRows } from '../../connection.js'
import { refusal } from '../../refusal.js'
import { literal } from './syntax.js'

export interface Server extends Pick<Catalog, 'product' | 'version' | 'schema'> {
  readonly user: string
  readonly sqlMode: string
}

/** Throws `MIGRATION_REFUSED` if the connection has no default database. */
export async function readServer(connection: MigrationConnection): Promise<Server> {
  const [row] = await readRows(
    connection,
    'select database() as db, version() as version, current_user() as user, @@session.sql_mode as mode',
  )
  if (!row?.db) throw refusal('The URL names no database. End it with one, as in mysql://host/shop.')
  const [major = 0, minor = 0] = (row.version ?? '').split('.').map(Number)
  const product = /mariadb/i.test(row.version ?? '') ? 'MariaDB' : 'MySQL'
  return { schema: row.db, product, version: [major, minor], user: row.user ?? '', sqlMode: row.mode ?? '' }
}

/** A name as the catalog holds it: without the default database. */
export function inSchema(
  server: Pick<Server, 'schema'>,
  schema: string | undefined,
  name: string,
): TableName {
  return { schema: schema === server.schema ? undefined : schema, name }
}

/** A row for each table of a database, with its `name`, its size in `bytes`, and its `next` auto_increment. */
export function listTables(connection: MigrationConnection, schema: string): Promise<Row[]> {
  return readRows(
    connection,
    `select table_name as name, table_type as type, table_rows as estimate, table_collation as collation,
      create_options as options, data_length as bytes, cast(auto_increment as char) as next
    from information_schema.tables
    where table_schema = ${literal(schema)} and table_type in ('BASE TABLE', 'SYSTEM VERSIONED') order by table_name`,
  )
}

/** What a row of `listTables` adds to the catalog. */
export function tableFacts(row: Row): Pick<Table, 'estimatedRows' | 'collation' | 'obstacle'> {
  const versioned = row.type === 'SYSTEM VERSIONED' ? 'system-versioned' : undefined
  const kind = row.options?.includes('partitioned') ? 'partitioned' : versioned
  return {
    estimatedRows: Number(row.estimate ?? 0),
    collation: row.collation ?? undefined,
    obstacle: kind && { kind },
  }
}
