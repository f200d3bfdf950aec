import { KeywrightError } from '@keywright/core'
import type { Session } from './connection.js'
import type { CallOptions, Handle, OrmTypes, SyncHandle } from './handle.js'
import type { Host } from './host.js'
import { MapMemory } from './key-map/key-map.js'
import { HandleKeys } from './keys/keys.js'
import { OfflineBackend } from './offline/backend.js'
import { type DatabaseState, operations, type TaskRunner } from './operations.js'
import { AppendQueues } from './revisions/queues.js'
import { TableAccess } from './tables/access.js'
import { runAsync, runSync, type Task } from './task.js'

/** Marks a handle with its engine, for Keywright's other packages. */
const ENGINE: unique symbol = Symbol.for('keywright.engine')

/** Everything that Keywright keeps for one ORM instance on one database. Making one does no I/O. */
export class Engine<Tx = unknown> {
  readonly host: Host<Tx>
  readonly tables: TableAccess<Tx>
  readonly keys: HandleKeys<Tx>
  readonly memory: MapMemory
  readonly queues: AppendQueues<Tx>
  readonly #operations: (call: TaskRunner<Tx>) => object

  /** A `sibling` serves the same database through another client, and shares its leases and caches. */
  constructor(host: Host<Tx>, sibling?: DatabaseState<Tx>) {
    this.host = host
    this.tables = sibling?.tables ?? new TableAccess(host)
    this.keys = sibling?.keys ?? new HandleKeys(host, this.tables)
    this.memory = sibling?.memory ?? new MapMemory()
    this.queues = sibling?.queues ?? new AppendQueues(host)
    this.#operations = operations(host, this)
  }

  handle<Types extends OrmTypes>(): Handle<Types> {
    const { host } = this
    const call: TaskRunner<Tx> = (options, task, own) => {
      // Thrown, not rejected: a synchronous transaction would commit before anyone saw a rejection.
      if (host.synchronous && options?.tx !== undefined) {
        throw new KeywrightError(
          'UNSUPPORTED',
          "This driver's transactions are synchronous and cannot wait for a promise. Inside one, use kw.sync.",
        )
      }
      return runAsync(inSession(host, options, task, own))
    }
    return Object.defineProperty(this.#operations(call), ENGINE, { value: this }) as Handle<Types>
  }

  /** What the id factory needs of this database. */
  offline(): OfflineBackend<Tx> {
    return new OfflineBackend(this.host, this.keys)
  }

  /** Only for a host that is `synchronous`. */
  syncHandle<Types extends OrmTypes>(): SyncHandle<Types> {
    return this.#operations((options, task, own) =>
      runSync(inSession(this.host, options, task, own)),
    ) as SyncHandle<Types>
  }
}

function* inSession<Tx>(
  host: Host<Tx>,
  options: CallOptions<Tx> | undefined,
  task: (session: Session<Tx>) => Task<unknown>,
  own: string | undefined,
): Task<unknown> {
  // A transaction passed bare, or a version that this method does not check, would be ignored without a word.
  const known = (name: string): boolean => name === 'tx' || name === own
  if (options !== undefined && (typeof options !== 'object' || !Object.keys(options ?? {}).every(known))) {
    throw new KeywrightError(
      'INVALID_OPTION',
      `This method's last argument takes only ${own ? `tx and ${own}` : 'tx'}. Pass a transaction as { tx }.`,
    )
  }
  return yield* task(host.session(options?.tx))
}
