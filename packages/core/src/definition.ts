import { KeywrightError } from './errors.js'
import type { KeyRange, KeyValue, Strategy } from './strategy.js'

export type ValueType = 'string' | 'bigint' | 'number'

/** What a key's column must hold. Dialects turn this into a SQL type. */
export type ColumnSpec =
  | { readonly kind: 'uuid' }
  /** Canonical text of at most `length` characters. If `caseSensitive`, two keys may differ only in letter case. */
  | { readonly kind: 'text'; readonly length: number; readonly caseSensitive?: true }
  | { readonly kind: 'int64' }
  | { readonly kind: 'int32' }

/** Where time, node and counter sit in an integer key. A shift counts the bits to a field's right. */
export interface TimeLayout {
  readonly epochMs: number
  /** The length of one tick. */
  readonly unitMs: number
  readonly timeBits: number
  readonly timeShift: number
  readonly nodeBits: number
  readonly nodeShift: number
  readonly counterBits: number
  readonly counterShift: number
  /** Gives the random bits that each tick's counter starts at, as in TSID; `false` to start at zero. */
  readonly randomCounter: false | (() => number)
}

/** Where a strategy's keys come from. */
export type KeySource =
  /** `next()` needs nothing. */
  | { readonly kind: 'local' }
  | { readonly kind: 'fixed-node'; readonly layout: TimeLayout; readonly node: number }
  | {
      readonly kind: 'leased-node'
      readonly layout: TimeLayout
      /** The nodes that may be leased, both ends included. */
      readonly nodes: readonly [number, number]
      readonly clock: () => number
    }
  | { readonly kind: 'hilo'; readonly name?: string; readonly blockSize?: number }
  | { readonly kind: 'partitioned'; readonly name?: string; readonly size: number }
  | { readonly kind: 'pooled'; readonly name?: string; readonly size: number; readonly lowWater: number }
  | { readonly kind: 'app-id'; readonly label?: string }
  | { readonly kind: 'local-id' }
  /** Computed from the named fields of the row. */
  | {
      readonly kind: 'derived'
      readonly fields: readonly string[]
      /** The text after each field but the last, where `prefix` ranges end. */
      separators?(): string[]
      /** The range that `prefix` gives for keys that begin with `start`. */
      rangeFrom?(start: string): KeyRange<string>
      of(row: Readonly<Record<string, unknown>>): KeyValue
    }
  /** The database's own sequence. */
  | { readonly kind: 'database' }

/** What the other packages need to know of a strategy. The journal of changes stores its JSON, so add only methods. */
export interface Definition {
  readonly valueType: ValueType
  readonly column: ColumnSpec
  readonly source: KeySource
  /** Set for ULIDs and TypeIDs, whose keys are this text and then 128 bits in base 32. */
  readonly base32Head?: string
  /** Set for keys that are random text as long as their column: the characters that each place may hold. */
  readonly alphabets?: { readonly first: string; readonly rest: string }
}

export const DEFINITION: unique symbol = Symbol.for('keywright.definition')

/** The definition of a strategy from any copy of this package. `where` names the caller's field in the error. */
export function definitionOf(strategy: Strategy, where = 'A key'): Definition {
  const definition = (strategy as { [DEFINITION]?: Definition } | null | undefined)?.[DEFINITION]
  if (definition) return definition
  const hint =
    typeof strategy === 'function' ? 'Call the function, as in tsid().' : 'Pass one such as uuidv7().'
  throw new KeywrightError('INVALID_OPTION', `${where} needs a Keywright strategy. ${hint}`)
}
