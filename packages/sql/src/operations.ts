import type { Session } from './connection.js'
import type { AppendOptions, CallOptions, ModifyOptions } from './handle.js'
import type { Host } from './host.js'
import { KeyMapTasks, type MapMemory } from './key-map/key-map.js'
import { mapKeysOf } from './key-map/map-keys.js'
import type { HandleKeys } from './keys/keys.js'
import { refuseWithoutOwnKey } from './keys/no-own-key.js'
import type { AppendQueues } from './revisions/queues.js'
import { RevisionTasks } from './revisions/revisions.js'
import { assertRow, type Row } from './row.js'
import type { TableAccess } from './tables/access.js'
import { type Task, wait } from './task.js'
import { CheckedWrites } from './versions/writes.js'

/** Runs one call's task: with a promise for `kw`, without for `kw.sync`. `own` is its option beside `tx`. */
export type TaskRunner<Tx> = (
  options: CallOptions<Tx> | undefined,
  task: (session: Session<Tx>) => Task<unknown>,
  own?: 'attempts' | 'expectedVersion',
) => unknown

/** What a process keeps for one database. */
export interface DatabaseState<Tx> {
  readonly tables: TableAccess<Tx>
  readonly keys: HandleKeys<Tx>
  readonly memory: MapMemory
  readonly queues: AppendQueues<Tx>
}

/** Returns a maker of handles. Its handles differ in how they run calls, and share all state. */
export function operations<Tx>(
  host: Host<Tx>,
  { tables, keys, memory, queues }: DatabaseState<Tx>,
): (call: TaskRunner<Tx>) => object {
  type Options = CallOptions<Tx>
  const writes = new CheckedWrites(host, keys)

  /** For calls that read or write through the session. */
  function committing(call: TaskRunner<Tx>): TaskRunner<Tx> {
    return (options, task, own) =>
      call(options, (session) => keys.autocommit.ensure(host, session, task), own)
  }

  function* next(entity: unknown, session: Session<Tx>): Task<unknown> {
    const model = host.entity(entity)
    const { draw } = keys.ofEntity(model) ?? (yield* refuseWithoutOwnKey(host, model, session))
    return (yield* draw(1, session))[0]
  }

  function* withKeys(entity: unknown, rows: Iterable<unknown>, session: Session<Tx>): Task<Row[]> {
    const model = host.entity(entity)
    const given = Array.from(rows, (row): Row => {
      assertRow(model, row)
      return row
    })
    const spelled = yield* wait(keys.spellings.ofNewRows(model, given, session))
    const copies = given.map(
      (row, at): Row => Object.assign(Object.create(Object.getPrototypeOf(row)), spelled[at]),
    )
    // The insert gives them their first version. One given here would be the version that an upsert expects.
    yield* keys.fillKeys(model, copies, session)
    return copies
  }

  function keyMap(call: TaskRunner<Tx>, name: string, source: unknown): object {
    const mapKeys = mapKeysOf(host, keys, name, source)
    const tasks = mapKeys && new KeyMapTasks(host, tables, memory, name, mapKeys)
    const use = (
      options: Options | undefined,
      task: (map: KeyMapTasks<Tx>, session: Session<Tx>) => Task<unknown>,
    ): unknown =>
      call(options, (session) =>
        tasks ? task(tasks, session) : refuseWithoutOwnKey(host, host.entity(source), session),
      )
    return {
      resolve: (id: unknown, options?: Options) => use(options, (map, session) => map.resolve(id, session)),
      resolveMany: (ids: Iterable<unknown>, options?: Options) =>
        use(options, (map, session) => map.resolveMany(ids, session)),
      find: (id: unknown, options?: Options) => use(options, (map, session) => map.find(id, session)),
      externalIds: (key: unknown, options?: Options) =>
        use(options, (map, session) => map.externalIds(key, session)),
      link: (id: unknown, key: unknown, options?: Options) =>
        use(options, (map, session) => map.link(id, key, session)),
    }
  }

  function revisions(call: TaskRunner<Tx>, entity: unknown): object {
    const log = new RevisionTasks(host, keys, queues, host.entity(entity))
    return {
      append: (row: unknown, options?: AppendOptions<Tx>) =>
        call(options, (session) => log.append(row, options?.expectedVersion, session), 'expectedVersion'),
      appendMany: (rows: Iterable<unknown>, options?: Options) =>
        call(options, (session) => log.appendMany(rows, session)),
      latest: (id: unknown, options?: Options) => call(options, (session) => log.latest(id, session)),
      history: (id: unknown, options?: Options) => call(options, (session) => log.history(id, session)),
    }
  }

  return (call) => {
    const commit = committing(call)
    return {
      put: (entity: unknown, row: unknown, options?: Options) =>
        commit(options, (session) => writes.put(host.entity(entity), row, session)),
      update: (entity: unknown, expected: unknown, changes: unknown, options?: Options) =>
        commit(options, (session) => writes.update(host.entity(entity), expected, changes, session)),
      remove: (entity: unknown, expected: unknown, options?: Options) =>
        commit(options, (session) => writes.remove(host.entity(entity), expected, session)),
      modify: (entity: unknown, key: unknown, change: (row: Row) => unknown, options?: ModifyOptions<Tx>) =>
        call(
          options,
          (session) => writes.modify(host.entity(entity), key, change, session, options?.attempts),
          'attempts',
        ),
      next: (entity: unknown, options?: Options) => call(options, (session) => next(entity, session)),
      withKeys: (entity: unknown, rows: Iterable<unknown>, options?: Options) =>
        commit(options, (session) => withKeys(entity, rows, session)),
      keyMap: (name: string, source: unknown) => keyMap(commit, name, source),
      revisions: (entity: unknown) => revisions(commit, entity),
      application: (appId: number, options?: Options) =>
        commit(options, (session) => keys.application(appId, session)),
      close: () => call(undefined, () => keys.close()),
    }
  }
}
