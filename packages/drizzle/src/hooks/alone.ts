/** Keeps a transaction's other statements out of a savepoint, as going back to it would undo them too. */
import { type Awaitable, Lock } from '@keywright/sql/internal'

type Send = (...args: unknown[]) => unknown
type Client = Record<string, Send | undefined>

/** The methods by which Drizzle sends a statement to an asynchronous client of MySQL or SQLite. */
const SENDING: readonly string[] = ['query', 'execute']

const locks = new WeakMap<object, Lock>()

export function canRunAlone(session: object): boolean {
  return sendersOf(clientOf(session).client).length > 0
}

/** Runs `work` on a session like this one. Whatever else is sent to its client waits until `work` has ended. */
export function runAlone<T>(session: object, work: (own: object) => Awaitable<T>): Promise<T> {
  const { field, client } = clientOf(session)
  const lock = locks.get(client) ?? new Lock()
  locks.set(client, lock)
  return lock.during(async () => {
    const direct: Client = Object.create(client)
    const restorers = sendersOf(client).map((name) => {
      const send = (client[name] as Send).bind(client)
      direct[name] = send
      // The answer comes wrapped, so that the turn ends once the statement is sent.
      return replace(client, name, async (...args) => (await lock.during(() => [send(...args)]))[0])
    })
    try {
      return await work(Object.create(session, { [field]: { value: direct } }))
    } finally {
      for (const restore of restorers) restore()
    }
  })
}

/** A session of libSQL holds its transaction beside its client. */
function clientOf(session: object): { field: string; client: Client } {
  const { tx, client = {} } = session as { tx?: Client; client?: Client }
  return tx ? { field: 'tx', client: tx } : { field: 'client', client }
}

function sendersOf(client: Client): string[] {
  return SENDING.filter((name) => typeof client[name] === 'function')
}

/** Returns what puts the method back. */
function replace(client: Client, name: string, method: Send): () => void {
  const own = Object.getOwnPropertyDescriptor(client, name)
  client[name] = method
  return () => (own ? Object.defineProperty(client, name, own) : delete client[name])
}
