import type { StandardSchemaV1 } from '@standard-schema/spec'
import type { NotInferred } from './not-inferred.js'

/** The JavaScript types that a key can have. */
export type KeyValue = string | bigint | number

/** A Standard Schema, as Zod, Valibot, tRPC and Hono take it, whose output is a key. */
export interface KeySchema<Key> extends StandardSchemaV1<unknown, Key> {}

/** A declaration of how an entity's keys are made, written and read. */
export interface Strategy<Key extends KeyValue = KeyValue> {
  /** The function that made this strategy, such as `'tsid'`. */
  readonly name: string
  /** A new key. Throws `NOT_CONNECTED` if the strategy needs a database: use `kw.next` then. */
  next(): Key
  /** The key's canonical text. */
  format(key: NotInferred<Key>): string
  /** The key that `input` spells. Throws `INVALID_KEY`, and never generates. */
  parse(input: unknown): Key
  /** A Standard Schema over `parse`. */
  readonly schema: KeySchema<Key>
}

/** The type of a strategy's keys. */
export type KeyOf<S> = S extends Strategy<infer Key> ? Key : never

/** A key that the type checker will not mix up with another entity's. It costs nothing at run time. */
export type Branded<Key extends KeyValue, Name extends string> = Key & { readonly '~keywright': Name }

/** Keys from `start`, included, up to `end`, excluded. */
export interface KeyRange<Key extends KeyValue = KeyValue> {
  readonly start: Key
  readonly end: Key
}

/** A strategy whose keys hold their time, and sort by it. */
export interface TimeStrategy<Key extends KeyValue = KeyValue, Parts = { readonly time: Date }>
  extends Strategy<Key> {
  /** What the key holds. Throws `INVALID_KEY`. */
  inspect(key: NotInferred<Key> | string): Parts
  /** The keys whose time is in `[from, to)`, for a query on the key's index. */
  range(from: Date, to: Date): KeyRange<Key>
}

/** What a key that was made on a node holds. */
export interface NodeKeyParts {
  readonly time: Date
  readonly node: number
  readonly counter: number
}
