// The shapes that mend a finding of doctor's where no command does. Like a change, each fills a draft in.
// They look their tables up by name, as the draft's catalog may describe them more fully than doctor's did.

import { findColumn, label, matchColumn, sameTable, tableAt } from '../catalog/lookup.js'
import type { Column, Place, Reference, Table } from '../catalog/model.js'
import { setPrimaryKey } from './draft/constraints.js'
import type { Draft } from './draft/draft.js'
import { guard, refersTo } from './draft/guards.js'
import type { Step } from './draft/step.js'
import { widenSequence } from './keys/generators.js'

export type Retyping = Partial<Pick<Column, 'type' | 'collation'>>

/** Adds a column that the database counts up, as the primary key of a table that has none. */
export function addCountedKey(draft: Draft, keyless: Table): void {
  const table = tableAt(draft.catalog, keyless) as Table
  let name = 'id'
  while (matchColumn(table, name)) name = `row_${name}`
  const type = draft.catalog.capabilities.integersHave64Bits ? 'integer' : 'bigint'
  const column = draft.addColumn(table, { name, type, nullable: false })
  setPrimaryKey(draft, table, [name])
  draft.setColumn({ table, column }, { generator: { kind: 'auto-increment' } })
}

/** Gives columns another type or collation, and changes no value. `links` are the references that they are in. */
export function retypeColumns(
  draft: Draft,
  places: readonly Place[],
  parts: Retyping,
  links: readonly Reference[],
): void {
  const { catalog, up } = draft
  for (const old of places) {
    const { name, collation } = old.column
    const table = tableAt(catalog, old.table) as Table
    const place = { table, column: findColumn(table, name) }
    const column = draft.setColumn(place, parts)
    if (column.type === 'bigint') widenSequence(draft, place)
    if (column.collation !== collation && catalog.capabilities.collatesByRewrite)
      up.valuesOf(table).set(name, { kind: 'expression', sql: (spell) => spell(name) })
  }
  if ('collation' in parts) up.guards.push(...links.flatMap((link) => exactMatches(draft, link)))
}

/** The references with an end in one of these columns. */
export function linksAt(links: readonly Reference[], places: readonly Place[]): Reference[] {
  const touches = (link: Reference, { table, column }: Place): boolean =>
    (sameTable(link.table, table) && link.columns.includes(column.name)) ||
    (sameTable(link.target, table) && link.targetColumns.includes(column.name))
  return links.filter((link) => places.some((place) => touches(link, place)))
}

/** Stops at a reference that finds its row only because the collation is lenient. */
function exactMatches({ catalog, syntax }: Draft, link: Reference): Step[] {
  const table = tableAt(catalog, link.table)
  const target = tableAt(catalog, link.target)
  if (!table || !target) return []
  const differences: string[] = []
  for (const [at, name] of link.columns.entries()) {
    const child = findColumn(table, name)
    const parent = findColumn(target, link.targetColumns[at] ?? '')
    // Such a pair cannot be joined.
    if (child.collation !== parent.collation && !catalog.capabilities.usesTargetCollation) return []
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
