import { setTimeout } from 'node:timers/promises'
import { KeywrightError } from '@keywright/core'
import type { DriverSession } from '../driver.js'

/** Which of the two connections asks next. Uneven, so that no rotation of server sessions can follow it. */
const TURNS = [0, 1, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0] as const
/** A pooler in session mode makes the second connection wait if it has no session to spare. */
const SECOND_CONNECTION_TIMEOUT_MS = 10_000

/**
 * Whether a PostgreSQL connection leads through a pooler in transaction mode: it changes its server
 * session, or shares it with a second connection. Leaves nothing behind in those sessions.
 */
export async function sharesSessions(
  link: DriverSession,
  openAnother: () => Promise<DriverSession>,
): Promise<boolean> {
  const waiting = new AbortController()
  const opening = openAnother()
  const givenUp = setTimeout(SECOND_CONNECTION_TIMEOUT_MS, undefined, { signal: waiting.signal }).catch(
    () => undefined,
  )
  // A role may be limited to one connection. The first then has to tell by itself.
  const another = (): Promise<string | undefined> =>
    Promise.race([opening.then(sessionOf).catch(() => undefined), givenUp])
  try {
    const own = await sessionOf(link)
    for (const turn of TURNS) {
      if (turn === 0 ? (await sessionOf(link)) !== own : (await another()) === own) return true
    }
    return false
  } finally {
    await Promise.race([opening.then((second) => second.close()).catch(() => {}), givenUp])
    waiting.abort()
  }
}

async function sessionOf(link: DriverSession): Promise<string> {
  const { rows } = await link.run('select pg_backend_pid() as pid', [])
  return String(rows[0]?.pid)
}

/** `what` starts the message. */
export function needsDirectConnection(what: string, description: string): KeywrightError {
  return new KeywrightError(
    'UNSUPPORTED',
    `${what} needs a direct connection, but ${description} is behind a pooler in transaction mode, such as PgBouncer, where its locks and settings would reach other clients. Pass the server's own address, or a pooler's in session mode, as --url. Nothing was changed.`,
  )
}
