import type { Strategy } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import { counterName, counterTable, raw, seedCounter } from '@keywright/sql/internal'
import type { Place } from '../../catalog/model.js'
import type { Syntax } from '../../catalog/syntax.js'
import { isNamed } from '../draft/own-names.js'
import { inline, recordStep } from '../draft/own-tables.js'
import type { Step } from '../draft/step.js'

/** The counter from which a strategy takes this column's keys, if it uses one. */
export function counterOf(strategy: Strategy, { table, column }: Place): string | undefined {
  const { source } = definitionOf(strategy)
  const counts = source.kind === 'hilo' || source.kind === 'pooled' || source.kind === 'partitioned'
  return counts ? (source.name ?? counterName(table, column.name)) : undefined
}

/** The highest key that a counter has given out, or null. */
export function highestCounted(syntax: Syntax, counter: string): string {
  return `(select max(next_value) - 1 from ${counterTable.name} where ${isNamed(syntax, 'name', [counter])})`
}

export function highestStored(syntax: Syntax, { table, column }: Place): string {
  return `(select max(${syntax.quote(column.name)}) from ${syntax.table(table)})`
}

/** The highest of some integers, which may be null, and 0. */
export function highestOf(syntax: Syntax, values: readonly (string | undefined)[]): string {
  const known = values.flatMap((value) => (value === undefined ? [] : `coalesce(${syntax.int64(value)}, 0)`))
  return syntax.greatest([...known, '0'])
}

/** Raises a counter above `highest`. It never lowers it. */
export function raiseCounter(syntax: Syntax, counter: string, highest: string): Step {
  const statements = seedCounter(
    { dialect: syntax.dialect, schema: undefined },
    counter,
    raw(`${highestOf(syntax, [highest])} + 1`),
  )
  return recordStep(
    `Raises the counter ${counter} above the keys in use, so that none is given out again.`,
    statements.map((statement) => inline(syntax, statement)),
  )
}

/** Takes the keys of a lookup from a counter. It fails if a process has leased any of them since they were made. */
export function claimKeys(syntax: Syntax, counter: string, lookup: string, field: string): Step {
  const raise = raiseCounter(syntax, counter, `(select max(${field}) from ${lookup})`)
  const row = isNamed(syntax, 'name', [counter])
  const unmoved = syntax.guard(
    `select 1 from ${counterTable.name} where ${row} and next_value > (select min(${field}) from ${lookup})`,
    `Keywright: the counter ${counter} was used during the change. Stop the application and try again.`,
  )
  const hold = `update ${counterTable.name} set next_value = next_value where ${row}`
  return { ...raise, sql: raise.sql.toSpliced(-1, 0, hold, unmoved) }
}

/** Raises a counter above `highest`, but does not create it. */
export function raiseIfCounted(syntax: Syntax, counter: string, highest: string): string {
  return `update ${counterTable.name} set next_value = ${highest} + 1 where ${isNamed(syntax, 'name', [counter])} and next_value <= ${highest}`
}
