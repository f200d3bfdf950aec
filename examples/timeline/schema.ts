import { integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core'
import { derived, reverseTicks } from 'keywright'
import { key } from 'keywright/drizzle/sqlite'

/** The partition key: a user's month. A request can compute it, so no index on user or time is needed. */
export const buckets = derived('{userId}-{at:MMyyyy}-Tweets')

/** The row key: ascending order is newest first. */
export const positions = reverseTicks()

export const tweets = sqliteTable(
  'tweets',
  {
    bucket: key(buckets),
    position: key(positions),
    userId: text('user_id').notNull(),
    at: integer({ mode: 'timestamp_ms' }).notNull(),
    body: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.bucket, table.position] })],
)

export const createTweets = `create table if not exists tweets (
  bucket text not null, position text not null, user_id text not null, at integer not null, body text not null,
  primary key (bucket, position)
)`
