import type { Strategy } from '@keywright/core'
import type { FieldTypes, FieldValues } from '../protocol/fields.js'
import type { ConflictCode } from '../protocol/messages.js'
import type { OfflineStore } from '../stores/store.js'

export interface ClientEntity {
  /** The primary key as the server declares it: `{ id: pooled() }`, or `{ app: appId(), id: localId() }`. */
  readonly key: Readonly<Record<string, Strategy>>
  readonly fields?: FieldTypes
}

export type Entities = Readonly<Record<string, ClientEntity>>

type Key<E extends ClientEntity> = { -readonly [P in keyof E['key']]: ReturnType<E['key'][P]['next']> }
type FieldChanges<E extends ClientEntity> = E extends { readonly fields: infer F extends FieldTypes }
  ? { -readonly [P in keyof F]?: FieldValues[F[P]] | null | undefined }
  : unknown
type WrittenRow<E extends ClientEntity> = Key<E> & { version: number }

/** A row as a client holds it. A field that was never given is absent. */
export type OfflineRow<E extends ClientEntity> = WrittenRow<E> & FieldChanges<E>

/** A write that the server did not apply. It stays until it is resolved, and its row's later edits join it. */
export interface Conflict<E extends ClientEntity = ClientEntity, Name extends string = string> {
  readonly entity: Name
  readonly key: Key<E>
  /** The local version that `resolve` expects. */
  readonly version: number
  readonly code: ConflictCode
  readonly message: string
  /** Absent if the row was removed here. */
  readonly mine: OfflineRow<E> | undefined
  /** Absent if the server has no such row, or does not show it to this caller. */
  readonly theirs: OfflineRow<E> | undefined
}

type EntityNameOf<S extends Entities> = keyof S & string
type ConflictIn<S extends Entities> = { [N in EntityNameOf<S>]: Conflict<S[N], N> }[EntityNameOf<S>]
type PendingIn<S extends Entities> = {
  [N in EntityNameOf<S>]: { entity: N; key: Key<S[N]>; operation: 'create' | 'update' | 'remove' }
}[EntityNameOf<S>]

export interface StoreOptions<S extends Entities> {
  readonly store: OfflineStore
  readonly entities: S
}

export interface ClientOptions<S extends Entities> extends StoreOptions<S> {
  /** Where the id factory is mounted. */
  readonly url: string | URL
  /**
   * The user whose store this is, as the factory's `authenticate` names them. Without it, the store belongs to
   * whoever is signed in when it first reaches the factory.
   */
  readonly caller?: string | number | bigint | undefined
  /** Sent with each request, such as `authorization`. A function is asked each time. */
  readonly headers?: Record<string, string> | (() => Record<string, string> | Promise<Record<string, string>>)
  readonly fetch?: (url: string, init: RequestInit) => Promise<Response>
  /** How long one request may take. By default 10 seconds for keys, and 60 for writes. */
  readonly timeoutMs?: number | undefined
}

/** Rows under the five rules. Each write is one transaction of the store, so tabs need no lock. */
export interface VersionedStore<S extends Entities> {
  /**
   * Creates a row that has no version, or overwrites the given fields of the row that has this version.
   * Throws `ALREADY_EXISTS`, `STALE_VERSION`, `NOT_FOUND` or `KEYS_EXHAUSTED`, and then changes nothing.
   */
  put<N extends EntityNameOf<S>>(
    entity: N,
    row: Partial<WrittenRow<S[N]>> & FieldChanges<S[N]>,
  ): Promise<WrittenRow<S[N]>>
  update<N extends EntityNameOf<S>>(
    entity: N,
    expected: WrittenRow<S[N]>,
    changes: FieldChanges<S[N]>,
  ): Promise<WrittenRow<S[N]>>
  remove<N extends EntityNameOf<S>>(entity: N, expected: WrittenRow<S[N]>): Promise<WrittenRow<S[N]>>
  /** Reads the row, asks `change` what to write, and starts over if another writer came between. */
  modify<N extends EntityNameOf<S>>(
    entity: N,
    key: Key<S[N]>,
    change: (row: OfflineRow<S[N]>) => FieldChanges<S[N]> | Promise<FieldChanges<S[N]>>,
  ): Promise<WrittenRow<S[N]>>
  get<N extends EntityNameOf<S>>(entity: N, key: Key<S[N]>): Promise<OfflineRow<S[N]> | undefined>
  /** Every row, in the order of the key. */
  list<N extends EntityNameOf<S>>(entity: N): Promise<OfflineRow<S[N]>[]>
  /** A key, before its row exists. It is never handed out again. */
  nextKey<N extends EntityNameOf<S>>(entity: N): Promise<Key<S[N]>>
  /** Calls `listener` after each change, here or in another tab. Returns what stops that. */
  subscribe(listener: () => void): () => void
  close(): Promise<void>
}

/** A versioned store that takes its keys from an id factory, and queues its writes for it. */
export interface OfflineClient<S extends Entities> extends VersionedStore<S> {
  /** How many rows can be created without a connection; `Infinity` for UUIDs. */
  keysLeft(entity: EntityNameOf<S>): Promise<number>
  /** Fills every stock now, as before a journey. Throws `NOT_CONNECTED` or `NOT_AUTHORIZED`. */
  topUp(): Promise<void>
  /** The queued writes, oldest first. */
  pending(): Promise<PendingIn<S>[]>
  /**
   * Sends the queued writes, and returns every open conflict. Throws `NOT_CONNECTED`, `NOT_AUTHORIZED` or
   * `FORMAT_TOO_NEW`, and then keeps whatever was not answered. Any number of tabs may call it at once.
   */
  sync(): Promise<ConflictIn<S>[]>
  conflicts(): Promise<ConflictIn<S>[]>
  /**
   * Ends a conflict with the server's row, with this client's changes, or with those and more. The last two
   * queue a write, under a new key where the old one is lost. Returns the key and version of what remains.
   * Throws `STALE_VERSION` if either side has changed since `conflict` was read.
   */
  resolve<N extends EntityNameOf<S>>(
    conflict: Conflict<S[N], N>,
    choice: 'mine' | 'theirs' | FieldChanges<S[N]>,
  ): Promise<WrittenRow<S[N]> | undefined>
  /**
   * Stores rows that your own API read from the server. A row with queued writes is left alone, and of a
   * conflict only `theirs` changes.
   */
  receive(entity: EntityNameOf<S>, rows: Iterable<object>): Promise<void>
  /** Says that the server has deleted a row. It is dropped like an evicted one, or its conflict loses `theirs`. */
  receiveRemoval<N extends EntityNameOf<S>>(entity: N, key: Key<S[N]>): Promise<void>
  /** Drops the local copy of a row, unless it has queued writes or a conflict. Returns whether it is gone. */
  evict<N extends EntityNameOf<S>>(entity: N, key: Key<S[N]>): Promise<boolean>
}
