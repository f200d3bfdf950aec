import type { Strategy } from '@keywright/core'
import type { ValueType } from '@keywright/core/internal'
import type { DedicatedConnection, Session } from './connection.js'
import type { Dialect, TableName } from './dialect/dialect.js'
import type { Failure } from './failure.js'
import type { Row } from './row.js'
import type { Awaitable } from './task.js'

export interface Field {
  readonly property: string
  readonly column: string
  /** Set on a part of the primary key whose values the ORM would pass to the database unchecked. */
  readonly holds?: 'text' | 'number' | undefined
  /**
   * Set on a part of the primary key that the database or the ORM makes: by counting, as an auto-increment
   * does, or as a new random value each time. A part with neither this nor a strategy is natural.
   */
  readonly generator?: 'counter' | 'random' | undefined
}

/** A column that holds keys of one strategy. */
export interface KeyColumn {
  readonly table: TableName
  readonly column: string
  readonly strategy: Strategy
  readonly valueType: ValueType
  /** Set on a reference: the key that it points at, if the declaration tells. */
  readonly target?: KeyColumn | 'unknown' | undefined
}

export interface KeyField extends Field {
  readonly strategy: Strategy
  /** The type that the ORM holds this key in, which may differ from the strategy's. */
  readonly valueType: ValueType
  readonly target?: KeyColumn['target']
}

export interface VersionField extends Field {
  readonly required: boolean
}

export interface FindOptions {
  readonly orderBy?: { readonly property: string; readonly descending: boolean }
  readonly limit?: number
  /**
   * Read the newest committed rows, past the snapshot of the caller's transaction, by a locking read.
   * Set only inside a transaction on a dialect with `snapshotHidesCommits`.
   */
  readonly current?: boolean
}

/**
 * An entity's rows, reached through the ORM, so that its mappings, defaults, hooks and filters apply.
 * A filter is a conjunction of equalities and never holds `undefined`. Errors may pass untranslated.
 */
export interface RowStore<Tx = unknown> {
  /**
   * Present where the ORM sends an insert as several statements if it has more values than this, or if its rows
   * give different columns. A failure in a transaction then leaves the first of them stored.
   */
  readonly valuesPerStatement?: number | undefined
  /**
   * Inserts rows as given, all or none, and never updates one. Returns each row's primary key;
   * Keywright's keys are filled in already, so only the parts that the database makes are news.
   */
  insert(rows: readonly Row[], session: Session<Tx>): Awaitable<readonly Row[]>
  /**
   * In one statement, sets `changes` (which may be empty, and hold neither key nor version) and raises the
   * version by one. The filter holds the whole primary key and the version.
   * Returns the number of rows that this very statement matched.
   */
  update(filter: Row, changes: Row, session: Session<Tx>): Awaitable<number>
  /** Takes the same filter as `update`, and returns the number of rows that it deleted. */
  remove(filter: Row, session: Session<Tx>): Awaitable<number>
  /** Reads from the primary, past any cache. */
  find(filter: Row, options: FindOptions, session: Session<Tx>): Awaitable<readonly Row[]>
  /** `select group, max(property) where group in (values) group by group`, for at most 500 values unless the host `lacksTransactions`. */
  maxima(
    property: string,
    group: string,
    values: readonly unknown[],
    session: Session<Tx>,
  ): Awaitable<readonly (readonly [group: unknown, max: number])[]>
}

/** What an adapter read from an entity's declaration. */
export interface EntityModel<Tx = unknown> {
  readonly name: string
  readonly table: TableName
  /** Every property that a write can store. */
  readonly properties: readonly string[]
  readonly primaryKey: readonly Field[]
  /** The columns that have a strategy, inside the primary key or beside it. */
  readonly keys: readonly KeyField[]
  /** The columns that refer to such keys. */
  readonly references?: readonly KeyField[] | undefined
  readonly version: VersionField | undefined
  readonly rows: RowStore<Tx>
}

/** What an adapter gives the engine: one ORM instance on one database. */
export interface Host<Tx = unknown> {
  readonly dialect: Dialect
  /** The schema of Keywright's own tables, where the ORM is set to one that the connection would not search. */
  readonly schema?: string | undefined
  /** Whether every method here and in the row stores answers without a promise. */
  readonly synchronous: boolean
  /** Set where `transaction` always throws. A row store's insert is all or none even there. */
  readonly lacksTransactions?: boolean | undefined
  /** The entities that have a key strategy or a version. */
  readonly entities: readonly EntityModel<Tx>[]
  /** The model of what the user passed as an entity, managed or not; always the same object. Throws `INVALID_OPTION`. */
  entity(reference: unknown): EntityModel<Tx>
  /** The session for the caller's `{ tx }`. Does no I/O. Throws `INVALID_OPTION` for anything but a transaction. */
  session(tx: Tx | undefined): Session<Tx>
  /** Runs `work` in a new transaction, which commits unless it throws. */
  transaction<T>(work: (session: Session<Tx>) => Awaitable<T>): Awaitable<T>
  /**
   * Opens a connection for leases; the engine closes it when idle and opens another later. Absent on
   * databases with a single writer (SQLite, PGlite), where leases use the sessions.
   */
  readonly openLeaseConnection?: (() => Promise<DedicatedConnection>) | undefined
  /** Recognises an error of the ORM's own that holds no driver error. */
  failureOf?(error: unknown): Failure | undefined
}
