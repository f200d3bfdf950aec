import { label, nameOf } from '../../catalog/lookup.js'
import type { Reference, Table } from '../../catalog/model.js'
import type { Syntax } from '../../catalog/syntax.js'
import type { Step } from './step.js'

/** A step that stops the migration if `query` finds a row. `expected` says what holds if it finds none. */
export function guard(syntax: Syntax, expected: string, problem: string, query: string): Step {
  return {
    kind: 'guard',
    sql: [syntax.guard(query, `Keywright: ${problem}`)],
    reason: expected,
    lock: 'none',
  }
}

/** A guard on the tables as they are before the change, which can therefore be tried while planning. */
export function dataGuard(syntax: Syntax, expected: string, problem: string, query: string): Step {
  return { ...guard(syntax, expected, problem, query), offenders: { query, problem } }
}

/** A test of each row of a table, which its SQL calls `t`. A row for which `where` holds fails it. */
export interface RowGuard {
  readonly expected: string
  readonly problem: string
  readonly where: string
}

/** Stops at the rows of `table` that fail a check. Examples show their key and `columns`. */
export function rowGuard(syntax: Syntax, table: Table, columns: readonly string[], check: RowGuard): Step {
  const shown = [...new Set([...(table.primaryKey?.columns ?? []), ...columns])]
  const query = `select ${asText(syntax, table, shown)} from ${syntax.table(table)} as t where ${check.where}`
  return { ...dataGuard(syntax, check.expected, check.problem, query), table: nameOf(table) }
}

export function noDuplicates(syntax: Syntax, table: Table, columns: readonly string[]): Step {
  const what = `${label(table)} (${columns.join(', ')})`
  const groups = columns.map((column) => `t.${syntax.quote(column)}`).join(', ')
  return dataGuard(
    syntax,
    `Checks that ${what} is unique.`,
    `${what} is not unique. Remove or renumber the duplicates first.`,
    `select ${asText(syntax, table, columns)} from ${syntax.table(table)} as t group by ${groups} having count(*) > 1`,
  )
}

export function noOrphans(syntax: Syntax, table: Table, link: Reference, advice = ''): Step {
  const what = label(table, link.columns.join(', '))
  return rowGuard(syntax, table, link.columns, {
    expected: `Checks that every ${what} finds its row in ${label(link.target)}.`,
    problem: `${what} has orphans: rows that refer to no row of ${label(link.target)}. Fix or delete them first.${advice}`,
    where: `${isSet(syntax, link)} and not ${parentExists(syntax, link)}`,
  })
}

/** Whether the row `t` refers to anything. */
export function isSet(syntax: Syntax, { columns }: Reference): string {
  return columns.map((column) => `t.${syntax.quote(column)} is not null`).join(' and ')
}

/** Whether `parent` is the row that the row `t` refers to. */
export function refersTo(syntax: Syntax, link: Reference, parent = 'p'): string {
  const pair = (column: string, at: number): string =>
    `${parent}.${syntax.quote(link.targetColumns[at] as string)} = t.${syntax.quote(column)}`
  return link.columns.map(pair).join(' and ')
}

export function parentExists(syntax: Syntax, link: Reference, further = ''): string {
  return `exists (select 1 from ${syntax.table(link.target)} as p where ${refersTo(syntax, link)}${further})`
}

function asText(syntax: Syntax, table: Table, names: readonly string[]): string {
  return names
    .flatMap((name) => table.columns.filter((column) => column.name === name))
    .map(
      (column) =>
        `${syntax.toText(`t.${syntax.quote(column.name)}`, column)} as ${syntax.quote(column.name)}`,
    )
    .join(', ')
}
