// The shapes that mend a finding of doctor's where no command does. Like a change, each fills a draft in.
import { findColumn, label, matchColumn, sameTable, tableAt } from '../catalog/lookup.js'
import type { Column, Place, Reference, Table } from '../catalog/model.js'
import { setPrimaryKey } from './draft/constraints.js'
import type { Draft } from './draft/draft.js'
import { guard, refersTo } from './draft/guards.js'
import type { Step } from './draft/step.js'

export type Retyping = Partial<Pick<Column, 'type' | 'collation'>>

/** Adds a column that the database counts up, as the primary key of a table that has none. */
export function addCountedKey(draft: Draft, table: Table): void {
  let name = 'id'
  while (matchColumn(table, name)) name = `row_${name}`
  const type = draft.catalog.capabilities.integersHave64Bits ? 'integer' : 'bigint'
  const column = draft.addColumn(table, { name, type, nullable: false })
  setPrimaryKey(draft, table, [name])
  draft.setColumn({ table, column }, { generator: { kind: 'auto-increment' } })
}

/** The references with an end in one of these columns. */
export function linksAt<Link extends Reference>(links: readonly Link[], places: readonly Place[]): Link[] {
  const touches = (link: Link, { table, column }: Place): boolean =>
    (sameTable(link.table, table) && link.columns.includes(column.name)) ||
    (sameTable(link.target, table) && link.targetColumns.includes(column.name))
  return links.filter((link) => places.some((place) => touches(link, place)))
}

/**
 * Stops at a reference that finds its row only because the collation is lenient.
 * There is no such guard between two collations, unless the database `comparesAny`.
 */
export function exactMatches({ catalog, syntax }: Draft, link: Reference, comparesAny: boolean): Step[] {
  const table = tableAt(catalog, link.table)
  const target = tableAt(catalog, link.target)
  if (!table || !target) return []
  const differences: string[] = []
  for (const [at, name] of link.columns.entries()) {
    const child = findColumn(table, name)
    const parent = findColumn(target, link.targetColumns[at] ?? '')
    if (child.collation !== parent.collation && !comparesAny) return []
    const parentText = syntax.toText(`p.${syntax.quote(parent.name)}`, parent)
    differences.push(`${parentText} <> ${syntax.toText(`t.${syntax.quote(name)}`, child)}`)
  }
  const joined = `${syntax.table(table)} as t join ${syntax.table(target)} as p on ${refersTo(syntax, link)}`
  return [
    guard(
      syntax,
      `Checks that ${label(table)} spells each key of ${label(target)} exactly.`,
      `${label(table)} spells a key of ${label(target)} differently. Mend those rows first.`,
      `select 1 from ${joined} where ${differences.join(' or ')}`,
    ),
  ]
}
