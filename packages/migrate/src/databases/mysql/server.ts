import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../../catalog/catalog.js'
import { type MigrationConnection, readRows } from '../../connection.js'
import { refusal } from '../../refusal.js'

export interface Server extends Pick<Catalog, 'product' | 'version' | 'schema' | 'lowersTableNames'> {
  readonly connection: MigrationConnection
  readonly user: string
  readonly sqlMode: string
}

/** Throws `MIGRATION_REFUSED` if the connection has no default database. */
export async function readServer(connection: MigrationConnection): Promise<Server> {
  const [row] = await readRows(
    connection,
    `select database() as db, version() as version, current_user() as user, @@session.sql_mode as mode,
      @@lower_case_table_names as lowers`,
  )
  if (!row?.db) throw refusal('The URL names no database. End it with one, as in mysql://host/shop.')
  const [major = 0, minor = 0] = (row.version ?? '').split('.').map(Number)
  const product = /mariadb/i.test(row.version ?? '') ? 'MariaDB' : 'MySQL'
  const [user, sqlMode] = [row.user ?? '', row.mode ?? '']
  const lowersTableNames = row.lowers === '1'
  return { connection, schema: row.db, product, version: [major, minor], lowersTableNames, user, sqlMode }
}

/** A name as the catalog holds it: without the default database. */
export function inSchema(
  server: Pick<Server, 'schema'>,
  schema: string | undefined,
  name: string,
): TableName {
  return { schema: schema === server.schema ? undefined : schema, name }
}
