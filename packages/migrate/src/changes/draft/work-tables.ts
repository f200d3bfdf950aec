// SQL for the work tables that hold a `Lookup` while a locking change runs.
import { nameOf } from '../../catalog/lookup.js'
import type { Syntax } from '../../catalog/syntax.js'
import { rewritten } from '../references/held-keys.js'
import type { Edit, Lookup } from './reshape.js'
import type { Step } from './step.js'

/** The parenthesised part of a work table's `create table`. */
export function lookupBody(syntax: Syntax, { keys, fields }: Lookup, keyed = true): string {
  const lines = [...keys, ...fields].map((column) => `${column.name} ${syntax.typeOf(column)} not null`)
  if (keyed) lines.push(`primary key (${keys.map((key) => key.name).join(', ')})`)
  return `(${lines.join(', ')})`
}

export function fillLookup({ name, keys, fields, select }: Lookup): string {
  const columns = [...keys, ...fields].map((column) => column.name).join(', ')
  return `insert into ${name} (${columns})\n${select}`
}

/**
 * A join that gives every row of a lookup's query one `value`, as `ONCE`. Written among the selected columns, its
 * subqueries would run again for each row on MySQL and MariaDB, which cache none that reads a server variable.
 */
export function joinOnce(value: string): string {
  return `cross join (select ${value} as amount) as once`
}

export const ONCE: string = 'once.amount'

export function lookupStep(lookup: Lookup, sql: readonly string[], lock: string): Step {
  return { kind: 'schema', sql, reason: lookup.reason, lock, table: nameOf(lookup.source), repeatable: true }
}

/** The new values of a table's rows as expressions over the alias `t`, with the joins that they need. */
export function joinValues(syntax: Syntax, edit: Edit): { joins: string; values: Map<string, string> } {
  const column = (name: string): string => `t.${syntax.quote(name)}`
  const joins = new Map<string, string>()
  const join = (lookup: Lookup, by: readonly string[]): string => {
    const id = JSON.stringify([lookup.name, by])
    const alias = `m${(joins.has(id) ? [...joins.keys()].indexOf(id) : joins.size) + 1}`
    const match = lookup.keys.map((key, at) => `${alias}.${key.name} = ${column(by[at] as string)}`)
    joins.set(id, `\nleft join ${lookup.name} as ${alias} on ${match.join(' and ')}`)
    return alias
  }
  const values = new Map<string, string>()
  for (const [name, value] of edit.values) {
    if (value.kind === 'expression') values.set(name, value.sql(column))
    else if (value.kind === 'keys') values.set(name, rewritten(syntax, value, column))
    else values.set(name, firstOf(value.by.map((by) => `${join(value.lookup, by)}.${value.field}`)))
  }
  return { joins: [...joins.values()].join(''), values }
}

export function firstOf(values: readonly string[]): string {
  return values.length === 1 ? (values[0] as string) : `coalesce(${values.join(', ')})`
}
