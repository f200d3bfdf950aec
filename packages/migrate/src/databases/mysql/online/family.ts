// Online, a table is not altered. A copy is built beside it in the new shape, and one `rename table` swaps them.
// A foreign key follows a renamed table, so every table that refers to a copied one must be copied too. Together
// they are the family. This file finds it, and the tables outside it whose writes can cascade into it.
import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../../../catalog/catalog.js'
import { findColumns, sameTable, tableAt, uniqueColumns } from '../../../catalog/lookup.js'
import type { Column, ForeignKey, ReferentialAction, Table } from '../../../catalog/model.js'
import { mentions } from '../../../catalog/sql-text/tokens.js'
import type { DraftedChange } from '../../../changes/change.js'
import type { TableChange } from '../../../changes/draft/draft.js'
import type { Edit } from '../../../changes/draft/reshape.js'
import { tokenize } from '../syntax.js'
import { workName } from './names.js'

/** A table that is copied. Its `after` may be its `before`. */
export interface FamilyMember extends Edit {
  /** Counts from 1, and ends the names of its work objects. */
  readonly number: number
  /** The columns that tell its rows apart, as they are now. Empty if it has none, which is refused. */
  readonly identity: readonly Column[]
  readonly copy: string
  /**
   * What the copy is called while it is filled and indexed. Each write locks the tables that its triggers name, so
   * `copy` is an empty table until then, and becomes `spare`.
   */
  readonly filling: string
  readonly spare: string
  /** What the table is called once the copy has taken its name. */
  readonly retired: string
  /** Holds the identity of each row that has changed since it was copied, and `batch` those that are being replayed. */
  readonly log: string
  readonly batch: string
}

export interface TableFamily extends DraftedChange {
  readonly catalog: Catalog
  readonly members: readonly FamilyMember[]
  /** The tables outside the family from which a delete or an update can cascade into it. */
  readonly ancestors: readonly Table[]
}

export function familyOfChange(change: DraftedChange, changed: readonly TableChange[]): TableFamily {
  const { draft } = change
  const { catalog } = draft
  const tables = new Set(changed.map(({ before }) => before))
  for (const table of tables) {
    for (const child of referrersOf(catalog, table)) tables.add(child)
  }
  const members = [...tables].map((before, at): FamilyMember => {
    const number = at + 1
    const key = before.primaryKey && findColumns(before, before.primaryKey.columns)
    return {
      before,
      after: changed.find((each) => each.before === before)?.after ?? before,
      values: draft.up.valuesOf(before),
      number,
      identity: key ?? uniqueColumns(before) ?? [],
      copy: workName('copy', number),
      filling: workName('filling', number),
      spare: workName('spare', number),
      retired: workName('old', number),
      log: workName('log', number),
      batch: workName('batch', number),
    }
  })
  const reached = new Set(tables)
  for (const table of reached) {
    for (const { target, onDelete, onUpdate } of table.foreignKeys) {
      const parent = tableAt(catalog, target)
      if (parent && (acts(onDelete) || acts(onUpdate))) reached.add(parent)
    }
  }
  return { ...change, catalog, members, ancestors: [...reached].filter((table) => !tables.has(table)) }
}

export function acts(action: ReferentialAction): boolean {
  return action !== 'no action' && action !== 'restrict'
}

function referrersOf({ tables }: Catalog, parent: TableName): Table[] {
  return tables.filter(({ foreignKeys }) => foreignKeys.some(({ target }) => sameTable(target, parent)))
}

export function memberAt({ members }: TableFamily, table: TableName): FamilyMember | undefined {
  return members.find(({ before }) => sameTable(before, table))
}

export function leadsOutside(family: TableFamily, key: ForeignKey): boolean {
  return memberAt(family, key.target) === undefined
}

/** A table with those that share a foreign key with it. The server locks them all to alter one. */
function neighboursOf({ catalog }: TableFamily, table: Table): TableName[] {
  return [table, ...table.foreignKeys.map(({ target }) => target), ...referrersOf(catalog, table)]
}

/**
 * Every table that a write to the family, or to one `further` table, can lock through a foreign key or a trigger. The
 * writers of all must pause while any is locked, as one that went on could take the others on its way.
 */
export function surroundingsOf(family: TableFamily, ...further: readonly Table[]): TableName[] {
  const tables = [...family.members.map(({ before }) => before), ...further]
  const bodies = tables.flatMap(({ triggers }) => triggers.flatMap(({ definition }) => tokenize(definition)))
  const named = family.catalog.tables.filter(({ name }) => mentions(bodies, name))
  const all = [...tables.flatMap((table) => neighboursOf(family, table)), ...named]
  return all.filter((table, at) => all.findIndex((other) => sameTable(other, table)) === at)
}
