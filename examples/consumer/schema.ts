import { createClient } from '@libsql/client'
import { drizzle, type LibSQLDatabase } from 'drizzle-orm/libsql'
import { integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core'
import { uuidv7 } from 'keywright'
import { key } from 'keywright/drizzle/sqlite'

export const shipments = sqliteTable(
  'shipments',
  { id: key(uuidv7()), version: integer().notNull(), route: text().notNull() },
  (table) => [primaryKey({ columns: [table.id, table.version] })],
)

/** A record as the other system sends it. */
export interface Message {
  readonly externalId: string
  readonly route: string
}

export function connect(url: string): LibSQLDatabase {
  // Workers share one SQLite file, so each waits for the others' writes.
  return drizzle({ client: createClient({ url, timeout: 30_000 }) })
}
