/**
 * A database's generator holds more than its column shows: a ceiling of its own, the keys of deleted rows that it
 * must not give out again, and other columns that draw from it.
 */

import type { Strategy } from '@keywright/core'
import { counterName } from '@keywright/sql/internal'
import type { Catalog } from '../../catalog/catalog.js'
import { label, placesIn, sameTable } from '../../catalog/lookup.js'
import type { Column, Place, Sequence, Table } from '../../catalog/model.js'
import { placeLabel } from '../../catalog/references.js'
import type { Syntax } from '../../catalog/syntax.js'
import { familyOf, integerRange, isWide } from '../../catalog/types.js'
import { refusal } from '../../refusal.js'
import type { Draft } from '../draft/draft.js'
import type { Step } from '../draft/step.js'
import { counterOf, highestCounted, highestOf, raiseCounter } from './counters.js'

const MAX_INT64: bigint = 2n ** 63n - 1n

function sequenceOf(catalog: Catalog, column: Column): Sequence | undefined {
  const name = catalog.capabilities.generators.sequenceOf(column, catalog)
  return name && catalog.sequences?.find((sequence) => sameTable(sequence, name))
}

/** The other columns that take their values from this column's sequence. */
function otherUsers(catalog: Catalog, place: Place): Place[] {
  const { generators } = catalog.capabilities
  const own = generators.sequenceOf(place.column, catalog)
  if (!own) return []
  const shares = ({ column }: Place): boolean => {
    const other = generators.sequenceOf(column, catalog)
    return column !== place.column && !column.inherited && other !== undefined && sameTable(other, own)
  }
  return placesIn(catalog.tables).filter(shares)
}

/** Lifts the ceiling of a key's sequence, and names its users that stay narrow. Returns whether there was one. */
export function widenSequence(draft: Draft, key: Place): boolean {
  const { catalog } = draft
  const sequence = sequenceOf(catalog, key.column)
  if (!sequence) return false
  const name = label(sequence)
  const others = otherUsers(catalog, key)
  for (const other of others) {
    const column = draft.currentColumn(other)
    if (familyOf(column) !== 'integer' || isWide(column)) continue
    draft.warnings.push(['narrow-sequence-user', placeLabel(other), name, column.type])
  }
  const statements = catalog.capabilities.generators.widen(sequence)
  if (!statements) return false
  const up = generatorStep(`Lets the sequence ${name} count past ${sequence.end}.`, statements.up)
  if (draft.up.closing.some(({ sql }) => sql[0] === up.sql[0])) return true
  draft.up.closing.push(up)
  const { generator } = key.column
  if (others.length > 0 || (generator && 'owned' in generator && !generator.owned)) {
    draft.notes.push(['sequence-stays-wide', name])
    // An identity's sequence shrinks with its column.
    if (generator?.kind === 'identity') draft.down.closing.push(up)
  } else {
    draft.down.closing.push(
      generatorStep(`Ends the sequence ${name} at ${sequence.end} again.`, statements.down),
    )
  }
  return true
}

/** The step that keeps in a counter how far an integer key's generator has got. It runs before that is dropped, with `table`. */
export function keepHighMark(
  syntax: Syntax,
  key: Place,
  strategy: Strategy,
  table: Table = key.table,
): Step | undefined {
  const issued = familyOf(key.column) === 'integer' && syntax.highestIssued(table, key.column)
  if (!issued) return undefined
  return raiseCounter(syntax, counterOf(strategy, key) ?? counterName(key.table, key.column.name), issued)
}

/**
 * On the way back: the highest keys that were ever given out for this column, each as SQL. They come from the
 * counters, and from a sequence that has stayed. One that the column's old type cannot reach is null.
 */
export function highMarks(draft: Draft, key: Place, strategy: Strategy): string[] {
  const { catalog, syntax } = draft
  const { table, column } = key
  const counters = new Set([counterName(table, column.name), counterOf(strategy, key) ?? []].flat())
  const isOwned = column.generator && 'owned' in column.generator && column.generator.owned
  const isDropped = isOwned && !draft.currentColumn(key).generator
  const drawn = sequenceOf(catalog, column) && !isDropped ? syntax.highestIssued(table, column) : undefined
  return [...[...counters].map((counter) => highestCounted(syntax, counter)), ...(drawn ? [drawn] : [])].map(
    (mark) =>
      `(select mark from (select ${mark} as mark) as marks where mark < ${ceilingOf(catalog, [key])})`,
  )
}

/** The way back's last step for a column with a generator, which goes on above every key in use or given out. */
export function resumeGenerator(draft: Draft, place: Place, strategy: Strategy | undefined): Step[] {
  const { catalog, syntax } = draft
  const { table, column } = place
  const sequence = sequenceOf(catalog, column)
  if (!column.generator && !sequence) return []
  const [from, key] = [syntax.table(table), syntax.quote(column.name)]
  const others = otherUsers(catalog, place).filter((other) => familyOf(other.column) === 'integer')
  // A key beyond its reach is no danger, and a jump to a time-based one would ruin a sequence for its other users.
  const limits = [
    ...(sequence ? [BigInt(sequence.end)] : []),
    ...(others.length > 0 ? [BigInt(Number.MAX_SAFE_INTEGER)] : []),
  ]
  const ceiling = ceilingOf(catalog, [place, ...others], limits)
  const used = [`select ${key} as used from ${from}`]
  if (strategy) used.push(...highMarks(draft, place, strategy).map((mark) => `select ${mark}`))
  const last = sequence?.falls
    ? `(select min(${key}) from ${from})`
    : highestOf(syntax, [
        `(select max(used) from (${used.join(' union all ')}) as all_used where used < ${ceiling})`,
      ])
  const sql = catalog.capabilities.generators.resume(place, last, sequence)
  return [
    generatorStep(
      `Lets the database count ${placeLabel(place)} on from the highest key that was ever used.`,
      sql,
    ),
  ]
}

/** The highest value that all the columns hold, and that passes none of `limits`. */
function ceilingOf(catalog: Catalog, places: readonly Place[], limits: readonly bigint[] = []): bigint {
  const ends = [...places.map(({ column }) => integerRange(column, catalog)[1]), ...limits]
  return ends.reduce((lowest, end) => (end < lowest ? end : lowest), MAX_INT64)
}

function generatorStep(reason: string, sql: readonly string[]): Step {
  return { kind: 'schema', reason, sql, lock: 'metadata', repeatable: true }
}

/** Notes who else draws from a key's sequence, or refuses if it would go with the key's identity. */
export function nameOtherUsers(draft: Draft, root: Place): void {
  const { generator } = root.column
  const sequence = sequenceOf(draft.catalog, root.column)
  if (!sequence) return
  const others = otherUsers(draft.catalog, root).map(placeLabel).join(', ')
  if (generator?.kind === 'identity' && !generator.owned) {
    throw refusal(
      `${others || 'Something else'} uses ${label(sequence)}, which would go with the identity of ${placeLabel(root)}. Give it a sequence of its own first.`,
    )
  }
  if (others === '') return
  draft.notes.push(['sequence-stays', label(sequence), others, placeLabel(root)])
}
