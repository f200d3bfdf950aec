import type { Awaitable } from '@keywright/sql/internal'
import type { DatabaseAddress } from './databases/database.ts'
import type { Entity, Schema } from './schema.ts'
import type { AdapterName, DatabaseKind } from './selection.ts'
import type { Runtime } from './spec.ts'

/** Values by property name, in the ORM's own types. */
export type Row = Record<string, any>

/** One ORM on one database through one driver. */
export interface TargetInfo {
  readonly name: string
  readonly orm: AdapterName
  readonly kind: DatabaseKind
  /** On SQLite only. */
  readonly driver: 'better-sqlite3' | 'libsql' | 'sqlite3' | undefined
  /** Whether transactions are synchronous, and go through `kw.sync`. */
  readonly synchronous: boolean
}

export interface OpenOptions {
  /** The most connections in the ORM's pool. Fixtures are given 10 by default. */
  readonly poolSize?: number
  readonly runtime?: Runtime
  /** `false` declares the same entities but never calls `keywright(...)`: the stock ORM, without `kw`. */
  readonly wired?: boolean
  /** Called with each statement that the ORM sends, `begin` and `commit` included if it can see them. */
  readonly onStatement?: (sql: string) => void
  /** A PostgreSQL server that the ORM is to use as a read replica. */
  readonly replicaUrl?: string
  /** Opens a driver that the harness lacks: a `Connected` for Drizzle's `config`, or an adapter for Prisma. */
  readonly connect?: (config: Record<string, unknown>) => Promise<any>
  /** Passed on to the adapter's `keywright(...)`. */
  readonly keywright?: Readonly<Record<string, unknown>>
}

export interface TransactionOptions {
  /** Ignored on SQLite. */
  readonly isolation?: 'read committed' | 'repeatable read' | 'serializable'
}

/** An application. On a synchronous target, `insert` and `find` answer without a promise. */
export interface App<Orm = any> {
  readonly kw: any
  /** The Drizzle database, the TypeORM data source or the Prisma client. */
  readonly orm: Orm
  /** What `kw` takes for this entity. */
  entity(name: string): any
  /** The ORM's ordinary insert of one row. Returns at least the keys that it made. */
  insert(name: string, row: Row, tx?: any): Awaitable<Row>
  /** The rows that equal `where`, as plain objects without relations, in the order of the primary key. */
  find(name: string, where?: Row, tx?: any): Awaitable<Row[]>
  /**
   * The ORM's own transaction, which rolls back if `work` throws. On a synchronous target `work` must
   * not wait: `inTransaction` runs one body on both kinds.
   */
  transaction<T>(work: (tx: any) => Awaitable<T>, options?: TransactionOptions): Promise<T>
  /** Closes `kw`, then the ORM's connections, but never a PGlite instance. */
  close(): Promise<void>
}

/** Loads what the write needs, given a row from `find`, and returns the write. Racers all prepare first. */
export type PreparedWrite<A> = (
  app: A,
  entity: Entity,
  row: Row,
) => Awaitable<(changes: Row) => Awaitable<unknown>>

/**
 * The ORM's ways to write and read, by name. Every entity that they are given has a parent, so that nested
 * forms apply; that parent has the single key `id`, and can be created from `{}`.
 */
export interface Paths<A = App> {
  /**
   * Inserts several rows, which name no parent: a nested or cascading path creates one for them.
   * Resolves to the rows or keys that the ORM reports, in order, or to undefined where it reports none.
   */
  readonly inserts: Record<string, (app: A, entity: Entity, rows: Row[]) => Awaitable<Row[] | undefined>>
  /** Reads all rows, each of which has a parent: plainly, through the parent's list, with a join, ... */
  readonly reads: Record<string, (app: A, entity: Entity) => Awaitable<Row[]>>
  /** Updates that check `row`'s version. The suite adds `kw.update` and `kw.put`. */
  readonly checkedUpdates: Record<string, PreparedWrite<A>>
  /** Deletes that check `row`'s version. The suite adds `kw.remove`. */
  readonly checkedRemoves: Record<string, PreparedWrite<A>>
  /** Updates of `row`, upserts too, that name no version and must raise it. The first is the plainest. */
  readonly uncheckedUpdates: Record<string, PreparedWrite<A>>
  /** The stock ORM's read, change and write, run with `wired: false`. Several racers must succeed. */
  readonly stockUpdate: PreparedWrite<A>
}

/**
 * What orms/<orm>.ts exports as `fixture`. It is also bundled for worker processes, so it must not import
 * Vitest, and finds files through folders.ts and not `import.meta.url`.
 */
export interface Fixture<A extends App = App> {
  /** The tables exist already. SQLite files are in WAL mode and shared by processes: set a long busy timeout. */
  open(
    target: TargetInfo,
    database: DatabaseAddress,
    schema: Schema,
    options: OpenOptions & { readonly poolSize: number },
  ): Promise<A>
  /** Only the paths that exist on this target. */
  paths(target: TargetInfo): Paths<A>
}
