// When a primary key gains columns, each table that refers to it must gain them too. This file adds them, fills them
// from the rows that are referred to, and extends the foreign keys.

import { columnOf, findColumn, findColumns, label, nameOf, sameTable, tableAt } from '../../catalog/lookup.js'
import type { Column, ForeignKey, Reference, Table } from '../../catalog/model.js'
import type { Link } from '../../catalog/references.js'
import { familyOf, sameType } from '../../catalog/types.js'
import { refusal } from '../../refusal.js'
import { addUnique, isUniqueKey } from '../draft/constraints.js'
import type { Draft } from '../draft/draft.js'
import { noOrphans, parentExists, refersTo } from '../draft/guards.js'
import { keyColumns, type Lookup, lookupValue, workColumn } from '../draft/reshape.js'

/** A primary key that has gained columns. `constants` holds the SQL value of those that are new to the table. */
interface GrownKey {
  readonly table: Table
  readonly columns: readonly string[]
  readonly constants: ReadonlyMap<string, string>
}

/** A table with its references to that key. `shared` are the gained columns that have more than one use in it. */
interface Referrer {
  readonly child: Table
  readonly links: readonly Link[]
  readonly shared: Set<string>
}

/** Gives each referring table the key's new columns, filled from the row it refers to, and widens its foreign keys. */
export function extendReferences(draft: Draft, key: GrownKey, links: readonly Link[]): void {
  const { table, columns } = key
  const old = table.primaryKey?.columns ?? []
  const gained = columns
    .filter((name) => !old.includes(name))
    .map((name) => findColumn(draft.current(table), name))
  const children = [...new Set(links.map((link) => tableAt(draft.catalog, link.table) as Table))]
  let lookup: Lookup | undefined
  for (const child of children) {
    const own = links.filter((link) => sameTable(link.table, child))
    const referrer: Referrer = { child, links: own, shared: new Set() }
    for (const [at, column] of gained.entries()) {
      const existing = columnOf(draft.current(child), column.name)
      if (existing || own.length > 1) referrer.shared.add(column.name)
      if (existing) checkExisting(draft, key, referrer, column)
      else {
        lookup ??= parentLookup(draft, key, gained)
        const nullable = own.every((link) => link.columns.some((name) => findColumn(child, name).nullable))
        draft.addColumn(child, { ...workColumn(column.name, column), nullable })
        const by = own.map((link) =>
          old.map((name) => link.columns[link.targetColumns.indexOf(name)] as string),
        )
        draft.up.valuesOf(child).set(column.name, lookupValue(lookup, `value_${at + 1}`, ...by))
        if (!key.constants.has(column.name)) checkAgreement(draft, referrer, column)
        draft.notes.push(['set-with-reference', label(child, column.name), label(table)])
        if (nullable) draft.notes.push(['null-without-reference', label(child, column.name), label(table)])
      }
    }
    for (const link of own) {
      draft.up.guards.push(noOrphans(draft.syntax, child, link))
      relink(draft, referrer, link, columns)
      warnOfNarrowKeys(draft, child, link, gained)
      if (draft.naming.uniqueRelations && isUniqueKey(child, link.columns))
        addUnique(draft, child, draft.relinked.get(link)?.columns ?? link.columns)
    }
  }
  const nodes = links.map((link) => ({
    table: link.table,
    columns: draft.relinked.get(link)?.columns ?? [],
    declared: !link.constraint,
    children: [],
  }))
  draft.tree.push({ table: nameOf(table), columns, declared: false, children: nodes })
}

function parentLookup(draft: Draft, { table, constants }: GrownKey, gained: readonly Column[]): Lookup {
  const { syntax } = draft
  const old = findColumns(table, table.primaryKey?.columns ?? [])
  const values = [...old, ...gained].map(({ name }) => constants.get(name) ?? syntax.quote(name))
  return draft.up.addLookup({
    keys: keyColumns(old),
    fields: gained.map((column, at) => workColumn(`value_${at + 1}`, column)),
    select: `select ${values.join(', ')} from ${syntax.table(table)}`,
    source: table,
    reason: `Lists the new key of each row of ${label(table)}, in a work table.`,
  })
}

/** A column that the referring table has already must hold what the row that it refers to holds. */
function checkExisting(draft: Draft, key: GrownKey, { child, links }: Referrer, column: Column): void {
  const { syntax } = draft
  const existing = columnOf(child, column.name)
  if (!existing) return
  const [where, parent] = [label(child, column.name), label(key.table, column.name)]
  const exact = sameType(existing.type, column.type) && existing.collation === column.collation
  const { foreignKeysNeedEqualTypes } = draft.catalog.capabilities
  const fits = foreignKeysNeedEqualTypes ? exact : familyOf(existing) === familyOf(column)
  if (!fits || links.some((link) => link.columns.includes(column.name))) {
    throw refusal(
      `${where} (${existing.type}) is in the way of the column that refers to ${parent} (${column.type}). Rename it, or give it that type and meaning.`,
    )
  }
  const quoted = syntax.quote(column.name)
  const differs = syntax.differ(key.constants.get(column.name) ?? `p.${quoted}`, `t.${quoted}`)
  for (const link of links) {
    draft.up.guardRows(child, [...link.columns, column.name], {
      expected: `Checks that ${where} agrees with ${parent}.`,
      problem: `${where} differs from ${parent} in the row that it refers to. Make them agree first.`,
      where: parentExists(syntax, link, ` and ${differs}`),
    })
  }
}

/** Several references from one row share the new column, so the rows that they refer to must agree on it. */
function checkAgreement(draft: Draft, { child, links }: Referrer, column: Column): void {
  const { syntax } = draft
  const quoted = syntax.quote(column.name)
  for (const [at, link] of links.entries()) {
    for (const other of links.slice(at + 1)) {
      const second = `exists (select 1 from ${syntax.table(other.target)} as q where ${refersTo(syntax, other, 'q')} and q.${quoted} <> p.${quoted})`
      draft.up.guardRows(child, [...link.columns, ...other.columns], {
        expected: `Checks that each row of ${label(child)} has one ${column.name}.`,
        problem: `rows of ${label(child)} refer to rows of ${label(link.target)} that differ in ${column.name}. One column cannot hold both.`,
        where: parentExists(syntax, link, ` and ${second}`),
      })
    }
  }
}

/** Two rows may now share their old key, and a unique key over the old reference alone cannot tell them apart. */
function warnOfNarrowKeys(draft: Draft, child: Table, link: Link, gained: readonly Column[]): void {
  const { primaryKey, indexes } = draft.current(child)
  for (const key of [primaryKey, ...indexes.filter(({ unique }) => unique)]) {
    if (!key || !link.columns.every((name) => key.columns.includes(name))) continue
    const lacking = gained.map(({ name }) => name).filter((name) => !key.columns.includes(name))
    if (lacking.length === 0) continue
    draft.warnings.push([
      'unique-without-new-columns',
      label(child),
      key.columns.join(', '),
      lacking.join(', '),
    ])
  }
}

function relink(draft: Draft, referrer: Referrer, link: Link, key: readonly string[]): void {
  const { child } = referrer
  const columns = key.map((name) => link.columns[link.targetColumns.indexOf(name)] ?? name)
  const reference: Reference = { table: link.table, columns, target: link.target, targetColumns: key }
  draft.relinked.set(link, reference)
  const constraints = link.constraints ?? (link.constraint ? [{ table: child, key: link.constraint }] : [])
  for (const { table, key: constraint } of constraints) {
    const wanted = table === child ? draft.naming.foreignKey?.(reference, constraint.name) : undefined
    const widened: ForeignKey = {
      ...constraint,
      name: wanted ?? constraint.name,
      columns,
      targetColumns: key,
      definition: undefined,
      clears: clearedColumns(draft, referrer, constraint),
    }
    const foreignKeys = draft.current(table).foreignKeys.map((each) => (each === constraint ? widened : each))
    draft.update(table, { foreignKeys })
  }
}

/** `set null` and `set default` write to all of a foreign key's columns, and must spare one that has other uses. */
function clearedColumns(draft: Draft, { child, shared }: Referrer, key: ForeignKey): ForeignKey['clears'] {
  const { foreignKeysCanClearSomeColumns } = draft.catalog.capabilities
  const [onDelete, onUpdate] = [key.onDelete.startsWith('set'), key.onUpdate.startsWith('set')]
  const partlyNull = key.matchFull && key.columns.some((name) => findColumn(child, name).nullable)
  if (shared.size === 0 || !(onDelete || onUpdate || partlyNull)) return key.clears
  if (!onUpdate && !partlyNull && foreignKeysCanClearSomeColumns) return key.clears ?? key.columns
  throw refusal(
    `The foreign key ${key.name ?? `(${key.columns.join(', ')})`} of ${label(child)} could only be cleared together with ${[...shared].join(', ')}, which has other uses. Change its action or match type first.`,
  )
}
