import { dialects, setupStatements } from '@keywright/sql/internal'
import { drizzle } from 'drizzle-orm/better-sqlite3'
import { sqliteTable } from 'drizzle-orm/sqlite-core'
import { type Strategy, tsid } from 'keywright'
import { keywright } from 'keywright/drizzle'
import { key } from 'keywright/drizzle/sqlite'
import type { Case } from './harness/case-process.ts'
import { compare } from './harness/measure.ts'

/** The call that Drizzle makes for each inserted row. Lease renewals fall inside the measurement. */
function columnDefault(strategy: Strategy<bigint>): Case {
  return async () => {
    const users = sqliteTable('users', { id: key(strategy).primaryKey() })
    const db = drizzle(':memory:')
    db.$client.exec(
      [...setupStatements(dialects.sqlite), 'create table users (id bigint primary key)'].join(';'),
    )
    await keywright(db, { schema: { users } })
    return users.id.defaultFn as () => unknown
  }
}

// Four node bits leave a counter that this loop cannot fill, so that no time is borrowed.
await compare(
  import.meta.url,
  [
    {
      name: 'A leased TSID',
      target: 1 / 1.1,
      ours: columnDefault(tsid({ nodeBits: 4 })),
      peers: { 'with a given node': columnDefault(tsid({ nodeBits: 4, node: 5 })) },
    },
  ],
  { starts: 5 },
)
