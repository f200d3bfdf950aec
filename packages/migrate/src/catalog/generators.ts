import type { TableName } from '@keywright/sql/internal'
import type { CatalogData, Column, Place, Sequence } from './model.js'

/** The statements that change how a database counts a column up. */
export interface Generators {
  /** The sequence from which a column takes its values, named as in the catalog. */
  sequenceOf(column: Column, catalog: CatalogData): TableName | undefined
  /** Lets a sequence count through all 64-bit integers, and takes that back. `undefined` if it does already. */
  widen(sequence: Sequence): { readonly up: string[]; readonly down: string[] } | undefined
  /** Has a column's generator go on after `last`, an integer expression. It never moves one back. */
  resume(place: Place, last: string, sequence: Sequence | undefined): string[]
}

/** No sequence counts this far ahead: at a thousand keys a second it would take 34 years. Time-based keys lie beyond. */
export const SEQUENCE_REACH: bigint = 2n ** 40n
