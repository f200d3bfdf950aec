import type { Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import type { DialectName } from './dialect.js'

/**
 * Whether a strategy's usual column has the collation "C". These keys are made to be scanned in order, and
 * PostgreSQL's linguistic collations skip their punctuation.
 */
export function needsByteOrder(strategy: Strategy, dialect: DialectName): boolean {
  const { column, source } = definitionOf(strategy)
  const ordered = source.kind === 'derived' || strategy.name === 'reverseTicks'
  return ordered && column.kind === 'text' && dialect === 'postgres'
}

/** Whether two of a strategy's keys may differ only in letter case, so that its column must compare byte by byte. */
export function isCaseSensitive(strategy: Strategy | undefined): boolean {
  const column = strategy && definitionOf(strategy).column
  return column?.kind === 'text' && column.caseSensitive === true
}
