import type { KeyValue, Strategy } from '@keywright/core'
import type { Application } from './lease/apps.js'

/**
 * How one ORM types its entities. An adapter extends this and writes each member in terms of
 * `this['subject']`, which the handle's methods set to the entity at hand.
 */
export interface OrmTypes {
  readonly subject: unknown
  /** Whatever names an entity. */
  readonly entity: unknown
  readonly tx: unknown
  /** A row as it is read. */
  readonly row: unknown
  /** A row as it is inserted: keys and version are optional. */
  readonly input: unknown
  readonly changes: unknown
  /** An object that holds the primary key. */
  readonly locator: unknown
  /** The primary key and the version. */
  readonly written: unknown
  /** The value of the entity's generated key. */
  readonly key: unknown
}

type OrmTypeOf<Types extends OrmTypes, Entity, Member extends keyof OrmTypes> = (Types & {
  readonly subject: Entity
})[Member]

type CallMode = 'async' | 'sync'
type CallResult<M extends CallMode, T> = M extends 'async' ? Promise<T> : T

export interface CallOptions<Tx> {
  /** The ORM's own transaction object. */
  readonly tx?: Tx | undefined
}

export interface ModifyOptions<Tx> extends CallOptions<Tx> {
  /** How often to try before `STALE_VERSION` is thrown. The default is 100. */
  readonly attempts?: number
}

export interface AppendOptions<Tx> extends CallOptions<Tx> {
  /** Append only if this is the latest version, or 0 for no revision yet; else throw `STALE_VERSION`. */
  readonly expectedVersion?: number
}

/** Another system's id: a string, or a tuple such as `[source, id]`. Compared byte for byte. */
export type ExternalId = string | readonly string[]

export interface Resolved<Key> {
  readonly key: Key
  /** True for the one call that made the mapping. */
  readonly created: boolean
}

/** Gives each external id exactly one key, for good. */
export interface KeyMap<Key, Tx = unknown, M extends CallMode = 'async'> {
  /** The id's key, made now if it has none. */
  resolve(id: ExternalId, options?: CallOptions<Tx>): CallResult<M, Resolved<Key>>
  /** `resolve` for any number of ids, in input order. */
  resolveMany(ids: Iterable<ExternalId>, options?: CallOptions<Tx>): CallResult<M, Resolved<Key>[]>
  /** The id's key, if it has one. Never creates. */
  find(id: ExternalId, options?: CallOptions<Tx>): CallResult<M, Key | undefined>
  /** The ids that map to a key; the one that it was made for comes first. */
  externalIds(key: Key, options?: CallOptions<Tx>): CallResult<M, ExternalId[]>
  /** Maps a further id to an existing key. Throws `ALREADY_EXISTS` if the id has another key. */
  link(id: ExternalId, key: Key, options?: CallOptions<Tx>): CallResult<M, Resolved<Key>>
}

type Revision<Input> = Omit<Input, 'version'> | Partial<Input>

/** The append-only rows of an entity whose primary key is (id, version). */
export interface Revisions<Types extends OrmTypes, Entity, M extends CallMode = 'async'> {
  /** Stores a row under its id's next version: 1, 2, 3, ... without gaps. */
  append(
    row: Revision<OrmTypeOf<Types, Entity, 'input'>>,
    options?: AppendOptions<Types['tx']>,
  ): CallResult<M, OrmTypeOf<Types, Entity, 'written'>>
  /** Appends all rows or none. Rows of one id get their versions in input order. */
  appendMany(
    rows: Iterable<Revision<OrmTypeOf<Types, Entity, 'input'>>>,
    options?: CallOptions<Types['tx']>,
  ): CallResult<M, OrmTypeOf<Types, Entity, 'written'>[]>
  /** The newest revision. An id of several columns is given as an object. */
  latest(
    id: KeyValue | object,
    options?: CallOptions<Types['tx']>,
  ): CallResult<M, OrmTypeOf<Types, Entity, 'row'> | undefined>
  /** Every revision, oldest first. */
  history(
    id: KeyValue | object,
    options?: CallOptions<Types['tx']>,
  ): CallResult<M, OrmTypeOf<Types, Entity, 'row'>[]>
}

/** The methods that `kw` and `kw.sync` share. */
export interface Operations<Types extends OrmTypes, M extends CallMode> {
  /**
   * Creates a row that has no version, or overwrites the given fields of the row that has this version.
   * Throws `ALREADY_EXISTS`, `STALE_VERSION` or `NOT_FOUND`, and then changes nothing.
   */
  put<Entity extends Types['entity']>(
    entity: Entity,
    row:
      | OrmTypeOf<Types, Entity, 'input'>
      | (OrmTypeOf<Types, Entity, 'written'> & OrmTypeOf<Types, Entity, 'changes'>),
    options?: CallOptions<Types['tx']>,
  ): CallResult<M, OrmTypeOf<Types, Entity, 'written'>>
  /** Changes the row if it still has this version. Throws `STALE_VERSION` or `NOT_FOUND`. */
  update<Entity extends Types['entity']>(
    entity: Entity,
    expected: OrmTypeOf<Types, Entity, 'written'>,
    changes: OrmTypeOf<Types, Entity, 'changes'>,
    options?: CallOptions<Types['tx']>,
  ): CallResult<M, OrmTypeOf<Types, Entity, 'written'>>
  /** Deletes the row if it still has this version, and returns the key and version that it had. */
  remove<Entity extends Types['entity']>(
    entity: Entity,
    expected: OrmTypeOf<Types, Entity, 'written'>,
    options?: CallOptions<Types['tx']>,
  ): CallResult<M, OrmTypeOf<Types, Entity, 'written'>>
  /** Reads the row, asks `change` what to write, and starts over if another writer came between. */
  modify<Entity extends Types['entity']>(
    entity: Entity,
    key: OrmTypeOf<Types, Entity, 'locator'>,
    change: (
      row: OrmTypeOf<Types, Entity, 'row'>,
    ) => OrmTypeOf<Types, Entity, 'changes'> | CallResult<M, OrmTypeOf<Types, Entity, 'changes'>>,
    options?: ModifyOptions<Types['tx']>,
  ): CallResult<M, OrmTypeOf<Types, Entity, 'written'>>
  /** A key for a row that does not exist yet. */
  next<Entity extends Types['entity']>(
    entity: Entity,
    options?: CallOptions<Types['tx']>,
  ): CallResult<M, OrmTypeOf<Types, Entity, 'key'>>
  /** Copies of the rows, with every missing key filled in. */
  withKeys<Entity extends Types['entity'], Input extends OrmTypeOf<Types, Entity, 'input'>>(
    entity: Entity,
    rows: Iterable<Input>,
    options?: CallOptions<Types['tx']>,
  ): CallResult<M, (Input & OrmTypeOf<Types, Entity, 'locator'>)[]>
  /** The key map of this name, whose new keys come from a strategy or from an entity's own supply. */
  keyMap<Key extends KeyValue>(name: string, strategy: Strategy<Key>): KeyMap<Key, Types['tx'], M>
  keyMap<Entity extends Types['entity']>(
    name: string,
    entity: Entity,
  ): KeyMap<OrmTypeOf<Types, Entity, 'key'>, Types['tx'], M>
  revisions<Entity extends Types['entity']>(entity: Entity): Revisions<Types, Entity, M>
  /** When an application id was issued, and under which label: where a key came from. */
  application(appId: number, options?: CallOptions<Types['tx']>): CallResult<M, Application | undefined>
  /** Gives back what is left of this handle's leases. A process also exits without it. */
  close(): CallResult<M, void>
}

/** What every adapter returns. */
export type Handle<Types extends OrmTypes> = Operations<Types, 'async'>

/** The same methods without promises, for synchronous drivers. */
export type SyncHandle<Types extends OrmTypes> = Operations<Types, 'sync'>
