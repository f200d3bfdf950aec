import { type DialectName, raw, type Task, wait } from '@keywright/sql/internal'
import type { Sessions } from './sessions.js'

/** The same for all connections to one database and schema, and different for a copy of it. */
const IDENTITY: Readonly<Record<DialectName, string>> = {
  postgres: `select concat_ws(' ', extract(epoch from pg_postmaster_start_time()), inet_server_port(),
    current_database(), current_schema()) as name`,
  mysql: `select concat_ws(' ', hex(@@hostname), @@port, hex(@@datadir), hex(database())) as name`,
  sqlite: `select file as name from pragma_database_list where name = 'main'`,
}

/** A value that is equal only for handles on the same database. */
export function* identityOf(sessions: Sessions): Task<unknown> {
  const { driver, db } = sessions
  if (driver.private) return db
  const [row] = yield* wait(sessions.session(undefined).query(raw(IDENTITY[driver.dialect])))
  // A SQLite database in memory has no file.
  return row?.name || db
}
