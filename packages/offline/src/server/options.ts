import type { FieldTypes } from '../protocol/fields.js'

/** Who sent a request: an id, or your own object with one. */
export type Caller = string | { readonly id: string | number | bigint }

// biome-ignore lint/suspicious/noExplicitAny: each entity's rows have their own type
type AnyRow = Readonly<Record<string, any>>

/** What a caller is about to do. `entity` is the name in `entities`. */
export interface Access<C extends Caller = Caller> {
  readonly caller: C
  /** `read` comes before a stored row is shown in a conflict. */
  readonly operation: 'lease' | 'create' | 'update' | 'remove' | 'read'
  /** Absent for the lease of an application id, which serves every entity. */
  readonly entity?: string
  /** The whole row in the database, for `update`, `remove` and `read`. */
  readonly stored?: AnyRow
  /** The key and the values that the client sent, for `create` and `update`. */
  readonly values?: AnyRow
}

export interface FactoryEntity<C extends Caller = Caller> {
  /** A Drizzle table, a TypeORM entity or a Prisma model's name. */
  readonly entity: unknown
  /** What clients may write, and see in a conflict. Without it they get keys, and write nothing. */
  readonly fields?: FieldTypes
  /** Values that the server adds to a new row, such as its owner. They win over the client's. */
  readonly onCreate?: (caller: C) => AnyRow | Promise<AnyRow>
  /** `false` accepts a new key that was not issued to the client that sends it. */
  readonly checkKeys?: boolean
}

/** A token bucket for each caller, in each instance. */
export interface Rate {
  readonly burst: number
  readonly perMinute: number
}

export interface FactoryOptions<C extends Caller = Caller> {
  /** By the name that clients use. */
  readonly entities?: Readonly<Record<string, FactoryEntity<C>>>
  /** Says who sent the request, from its headers. Nobody means 401. */
  authenticate(request: Request): C | null | undefined | Promise<C | null | undefined>
  /** Only `true` allows. It runs outside the write's transaction, so it may query the database. */
  authorize(access: Access<C>): boolean | Promise<boolean>
  /** By default a burst of 60, then 60 a minute. */
  readonly leaseRate?: Rate
  /** By default a burst of 60, then 600 a minute. */
  readonly syncRate?: Rate
  /** Gets the errors that callers see only as 500 or 503. The default is `console.error`. */
  onError?(error: unknown): void
}
