import type { Session } from '../connection.js'
import type { Host } from '../host.js'
import type { HandleKeys } from '../keys/keys.js'
import { retryingConflicts } from '../retry.js'
import type { Task } from '../task.js'

/** Reads what has committed, and leaves no transaction open, whatever the server's autocommit is. */
export function readAlone<Tx, T>(
  host: Host<Tx>,
  keys: HandleKeys<Tx>,
  read: (session: Session<Tx>) => Task<T>,
): Task<T> {
  const outside = host.session(undefined)
  return retryingConflicts(host, outside, () => keys.autocommit.ensure(host, outside, read))
}
