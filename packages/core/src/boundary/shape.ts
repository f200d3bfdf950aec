import type { Strategy } from '../strategy.js'
import type { Accepted, KeyCodec } from './codec.js'

/** Where keys are: a codec or strategy for a key, an object for fields, and a list of one shape for a list. */
export type BoundaryShape =
  KeyCodec<unknown, never> | Strategy | readonly [BoundaryShape] | { readonly [field: string]: BoundaryShape }

type Absent = null | undefined

/** What `encode` takes. Any field may be left out, as by a narrower select. */
export type Inside<S> =
  | Absent
  | (S extends KeyCodec<unknown, infer Given>
      ? Given
      : S extends Strategy<infer Key>
        ? Accepted<Key>
        : S extends readonly [infer Item]
          ? readonly Inside<Item>[]
          : object & { readonly [Field in keyof S]?: Inside<S[Field]> })

/** `Value` with each key turned into text. */
export type Encoded<S, Value> = Value extends Absent
  ? Value
  : S extends KeyCodec<unknown, never> | Strategy
    ? string
    : S extends readonly [infer Item]
      ? Value extends readonly (infer Each)[]
        ? Encoded<Item, Each>[]
        : never
      : { [Field in keyof Value]: Field extends keyof S ? Encoded<S[Field], Value[Field]> : Value[Field] }

/** `Value` with each text turned into its key. Of an unknown value, any field may be absent. */
export type Decoded<S, Value> = unknown extends Value
  ? Present<S, unknown> | Absent
  : Value extends Absent
    ? Value
    : Present<S, Value>

type Present<S, Value> =
  S extends KeyCodec<infer Key, never>
    ? Key
    : S extends Strategy<infer Key>
      ? Key
      : S extends readonly [infer Item]
        ? Decoded<Item, Value extends readonly (infer Each)[] ? Each : unknown>[]
        : unknown extends Value
          ? { -readonly [Field in keyof S]?: Decoded<S[Field], unknown> } & Record<string, unknown>
          : { [Field in keyof Value]: Field extends keyof S ? Decoded<S[Field], Value[Field]> : Value[Field] }
