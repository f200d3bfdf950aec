// Ends a command's connection from the server's side, as a kill of its process or a broken network does.
import type { MigrationConnection } from '@keywright/migrate/internal'
import { connectionOf } from '../../support/session.ts'
import { type Online, until } from './online.ts'

type Command = (connection: MigrationConnection) => Promise<unknown>

/** The statements that change something for good, how a session ends itself, and a query that finds it until it has gone. */
const SERVERS = {
  postgres: {
    changes: /^do |into keywright_changes|^update keywright_changes|^create .*index|^drop index .*_old_/,
    ownId: 'select pg_backend_pid() as id',
    end: 'select pg_terminate_backend(?)',
    find: 'select 1 from pg_stat_activity where pid = ?',
  },
  mysql: {
    changes: /^(create|alter|drop|rename|lock|unlock|insert|replace|update|delete|commit)\b/i,
    ownId: 'select connection_id() as id',
    end: 'kill ?',
    find: 'select 1 from information_schema.processlist where id = ?',
  },
}

const serverOf = ({ dialect }: Online) => SERVERS[dialect as keyof typeof SERVERS]

/**
 * Runs a command on a new connection, which is lost as soon as a statement that `picks` takes has changed something,
 * and before the command hears of it. Gives that statement, or `undefined` if the command got to its end.
 */
export async function loseAfter(db: Online, picks: (sql: string) => boolean, command: Command) {
  const { changes, ownId, end, find } = serverOf(db)
  const raw = await db.database.connect()
  const { id } = (await raw.query(ownId))[0]!
  let lostAt: string | undefined
  const execute = async (sql: string) => {
    await raw.query(sql)
    if (!changes.test(sql) || !picks(sql)) return
    lostAt = sql
    await raw.query(end, [id])
    throw new Error('The connection was lost.')
  }
  await command({ ...connectionOf(db.database, raw), execute }).catch((error) => {
    if (lostAt === undefined) throw error
  })
  await raw.close().catch(() => {})
  // Until then the session holds the lock against a second run.
  await until(async () => (await db.database.query(find, [id])).length === 0)
  return lostAt
}

/** Picks each statement the first time only. A command may repeat its first steps, and has to get past them. */
export function eachOnce(): (sql: string) => boolean {
  const seen = new Set<string>()
  return (sql) => seen.size < seen.add(sql).size
}

/** Runs a command again and again, and loses its connection after each statement once. Gives the number of losses. */
export async function withLosses(db: Online, command: Command): Promise<number> {
  const picks = eachOnce()
  for (let losses = 0; losses < 1000; losses++) if (!(await loseAfter(db, picks, command))) return losses
  throw new Error('The command gets no further.')
}
