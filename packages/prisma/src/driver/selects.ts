import { KeywrightError } from '@keywright/core'
import { type DialectName, MAX_VERSION } from '@keywright/sql/internal'
import { QUOTED_NAME, type SqlQuery } from './adapter-types.js'
import { LOCKING_ROWS, LOCKING_TAKE, type Sighting } from './marks.js'
import { Refusal } from './refusal.js'

/**
 * The select that Prisma sends before a checked write. It locks its rows, so that a loser stops here,
 * before any nested write, and so that a snapshot cannot hide the row's version.
 */
export function selectToWrite(
  query: SqlQuery,
  sightings: readonly Sighting[],
  dialect: DialectName,
): SqlQuery {
  const args = [...query.args]
  for (const { mark, at } of sightings) {
    // Else a stale upsert would find no row, and create a second one.
    if (mark.kind === 'upsert' || mark.kind === 'found-row') args.splice(at + 2, 2, 0, MAX_VERSION)
  }
  // MySQL locks the gap where an absent row would be, and two upserts that create would deadlock.
  const locked = sightings.find(({ mark }) => mark.kind !== 'watch' && mark.kind !== 'upsert')
  return { ...query, args, sql: locked ? query.sql + lockClause(query.sql, locked.at, dialect) : query.sql }
}

function lockClause(sql: string, signatureAt: number, dialect: DialectName): string {
  // SQLite fails a transaction that writes after another has changed what it read.
  if (dialect === 'sqlite') return ''
  if (dialect === 'mysql') return ' FOR UPDATE'
  const table = new RegExp(`(${QUOTED_NAME})\\.${QUOTED_NAME} > \\$${signatureAt + 1}\\b`).exec(sql)?.[1]
  if (table) return ` FOR NO KEY UPDATE OF ${table}`
  throw new Refusal(
    new KeywrightError(
      'UNSUPPORTED',
      'This version of Prisma writes a query in a way that Keywright cannot check. Upgrade Keywright.',
    ),
  )
}

/** Turns a MySQL select whose `take` asks for it into a locking read. */
export function currentRead(query: SqlQuery): SqlQuery {
  const at = query.args.length - 2
  const rows = Number(query.args[at]) - LOCKING_TAKE
  if (!(rows > 0 && rows <= LOCKING_ROWS) || !query.sql.includes(' LIMIT ? OFFSET ?')) return query
  return { ...query, sql: `${query.sql} FOR UPDATE`, args: query.args.with(at, String(rows)) }
}
