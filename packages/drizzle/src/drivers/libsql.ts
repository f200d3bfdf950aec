import { KeywrightError } from '@keywright/core'
import { causesOf, type Task, wait } from '@keywright/sql/internal'
import { sql } from 'drizzle-orm'
import type { Database } from '../database.js'
import type { Driver } from './driver.js'

export function libsql(client: object): Driver {
  // A local client would stop the event loop while it waits for a transaction of the same process.
  const local = (client as { protocol?: string }).protocol === 'file'
  return { dialect: 'sqlite', beside: local ? 'blocks' : 'apart', private: !local, keepIntegersExact }
}

/** By default the client throws on a large integer, which after `returning` is too late for the insert. */
function* keepIntegersExact(db: Database, large: boolean): Task<void> {
  if (!large) return
  try {
    yield* wait(db.all(sql`select 9007199254740993`))
  } catch (cause) {
    if (!causesOf(cause).some((link) => link.name === 'RangeError')) throw cause
    throw new KeywrightError(
      'UNSAFE_NUMBER',
      "This libsql client cannot return 64-bit keys. Create it with intMode: 'bigint', or use flake53(), whose keys fit in a number.",
      { cause },
    )
  }
}
