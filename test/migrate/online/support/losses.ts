// Ends a command's connection from the server's side, as a kill of its process or a broken network does.
import type { MigrationConnection, OnlineStep, RunOptions } from '@keywright/migrate/internal'
import { connectionOf } from '../../support/session.ts'
import { type Online, until } from './online.ts'

/** It may pass `onProgress` on, so that statements can be picked by their step. */
export type Command = (
  connection: MigrationConnection,
  onProgress: NonNullable<RunOptions['onProgress']>,
) => Promise<unknown>

/** Whether the connection is lost after this statement. Before the first step there is none, and `index` is -1. */
export type Picks = (statement: { sql: string; step?: OnlineStep; index: number }) => boolean

/** The statements that change something for good, how a session ends itself, and a query that finds it until it has gone. */
const SERVERS = {
  postgres: {
    changes: /^do |into keywright_changes|^update keywright_changes|^create .*index|^drop index .*_old_/,
    ownId: 'select pg_backend_pid() as id',
    end: 'select pg_terminate_backend(?)',
    find: 'select 1 from pg_stat_activity where pid = ?',
  },
  mysql: {
    changes:
      /^(set statement .*? for )?(create|alter|drop|rename|execute|insert|replace|update|delete|commit)\b/i,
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
export async function loseAfter(db: Online, picks: Picks, command: Command) {
  const { changes, ownId, end, find } = serverOf(db)
  const raw = await db.database.connect()
  const { id } = (await raw.query(ownId))[0]!
  let lostAt: string | undefined
  let position: { step?: OnlineStep; index: number } = { index: -1 }
  const onProgress: RunOptions['onProgress'] = ({ step, index }) => {
    position = { step: step as OnlineStep, index }
  }
  const execute = async (sql: string) => {
    await raw.query(sql)
    if (!changes.test(sql) || !picks({ sql, ...position })) return
    lostAt = sql
    await raw.query(end, [id])
    throw new Error('The connection was lost.')
  }
  await command({ ...connectionOf(db.database, raw), execute }, onProgress).catch((error) => {
    if (lostAt === undefined) throw error
  })
  await raw.close().catch(() => {})
  // Until then the session holds the lock against a second run.
  await until(async () => (await db.database.query(find, [id])).length === 0)
  return lostAt
}

/** The journal's counts of links differ in each run while the application writes. */
const withoutCounts = (sql: string): string => sql.replace(/"linksAtCutOver".*/s, '')

/** Picks each statement the first time only. A command may repeat its first steps, and has to get past them. */
export function eachStatement(): Picks {
  const seen = new Set<string>()
  return ({ sql }) => seen.size < seen.add(withoutCounts(sql)).size
}

/** Picks each step's first change, and both sides of the swap. */
export function eachStep(): Picks {
  const seen = new Set<string | number>()
  return ({ sql, step, index }) =>
    seen.size < seen.add(step?.action.kind === 'cut-over' ? sql.split(' ')[0]! : index).size
}

/** Runs a command again and again, until `picks` lets it end. Gives the number of losses. */
export async function withLosses(db: Online, command: Command, picks = eachStatement()): Promise<number> {
  for (let losses = 0; losses < 1000; losses++) if (!(await loseAfter(db, picks, command))) return losses
  throw new Error('The command gets no further.')
}
