import type { KeySchema } from '../strategy.js'

/** A 64-bit key may be given in either type, because TypeORM holds it as a decimal string. */
export type Accepted<Key> = Key extends bigint ? Key | string : Key

/** Turns keys into the text that outsiders see, and back. */
export interface KeyCodec<Key, Given = Accepted<Key>> {
  encode(key: Given): string
  /** The key, or throws `INVALID_KEY`. */
  decode(text: unknown): Key
  /** A Standard Schema over `decode`. */
  readonly schema: KeySchema<Key>
}
