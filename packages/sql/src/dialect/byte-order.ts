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
