import type { KeyUse } from '@keywright/sql/internal'
import { type Column, is, Placeholder, SQL } from 'drizzle-orm'
import { declarationOf } from '../columns/declaration.js'
import { drizzleChanged } from './changed.js'
import { chunksOf, type ValueChunk } from './chunks.js'
import { OWN_PLACEHOLDER } from './prepared.js'

/** A parameter of a statement that holds a key. */
export interface KeySlot {
  readonly position: number
  readonly column: Column
  readonly use: KeyUse
  /** The value as it was given, or its placeholder. */
  readonly value: unknown
}

/** The text between a column and the first value that it is compared with. */
const COMPARISON = /^\s*(=|<>|!=|<=?|>=?|(not\s+)?(between|in\s*\())\s*$/i

export function isCallersPlaceholder(value: unknown): boolean {
  return is(value, Placeholder) && !value.name.startsWith(OWN_PLACEHOLDER)
}

/**
 * Finds the keys among a statement's `count` parameters. Drizzle ties a value to its column, but does not
 * do so for a placeholder in a filter. So that one belongs to the column that it is compared with.
 */
export function keySlotsOf(statement: SQL, count: number): KeySlot[] {
  const slots: KeySlot[] = []
  let position = 0
  let compared: Column | undefined
  /** The text since the last column or value, and what it has to be for the comparison to reach a value. */
  let text = ''
  let link = COMPARISON
  for (const chunk of chunksOf(statement)) {
    if (chunk.kind === 'text') {
      text += chunk.text
      continue
    }
    if (chunk.kind === 'value') {
      if (!link.test(text)) compared = undefined
      const width = parametersOf(chunk)
      const column =
        keyColumn(chunk.encoder) ?? (is(chunk.value, Placeholder) ? keyColumn(compared) : undefined)
      if (column && width === 1) {
        slots.push({ position, column, use: compared ? 'filter' : 'value', value: chunk.value })
      }
      position += width
      if (/between/i.test(text)) link = /^\s*and\s*$/i
      else if (/[(,]/.test(text)) link = /^\s*,\s*$/
      else compared = undefined
    } else {
      compared = chunk.kind === 'column' ? chunk.column : undefined
      link = COMPARISON
    }
    text = ''
  }
  if (position !== count) throw drizzleChanged('how it numbers parameters')
  return slots
}

function keyColumn(column: unknown): Column | undefined {
  const role = declarationOf(column)?.role
  return role === 'key' || role === 'keyRef' ? (column as Column) : undefined
}

/** A custom column may turn its value into SQL, which has any number of parameters. */
function parametersOf({ value, encoder, inline }: ValueChunk): number {
  if (is(value, Placeholder)) return 1
  const encoded = encoder && value !== null && !is(value, SQL) ? encoder.mapToDriverValue(value) : value
  if (inline) return 0
  if (!is(encoded, SQL)) return 1
  return chunksOf(encoded).reduce((sum, chunk) => sum + (chunk.kind === 'value' ? parametersOf(chunk) : 0), 0)
}
