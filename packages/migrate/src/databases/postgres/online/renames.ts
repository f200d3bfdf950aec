import type { TableName } from '@keywright/sql/internal'
import { label, nameOf, sameList, sameTable } from '../../../catalog/lookup.js'
import { elementOf, familyOf } from '../../../catalog/types.js'
import type { TableChange } from '../../../changes/draft/draft.js'
import type { NamedPart } from '../../../changes/request.js'
import { type Part, unlessDropped } from './originals.js'
import { finalColumnName, pairsIn, type Shape } from './shape.js'
import { renaming } from './step.js'

/** From the schema that the locking change leaves to the one in which new columns have names of their own. */
export interface Renames {
  readonly tables: readonly TableChange[]
  readonly formerNames: Readonly<Record<string, string>>
  /** What an index or a constraint is called in the end. */
  newName(table: TableName, name: string): string
  readonly up: readonly string[]
  readonly down: readonly string[]
}

export function renamesOf(shape: Shape, tables: readonly TableChange[]): Renames {
  const up: string[] = []
  const down: string[] = []
  const formerNames: Record<string, string> = {}
  const newNames = new Map<string, string>()
  const rename = (kind: Part['kind'] | 'column', table: TableName, from: string, to: string): string => {
    if (from !== to) {
      const statement = renaming(kind, table, from, to)
      up.push(kind === 'column' ? statement : unlessDropped({ kind, table, name: from }, [statement]))
      down.unshift(renaming(kind, table, to, from))
      formerNames[label(table, to)] = from
      if (kind !== 'column') newNames.set(label(table, from), to)
    }
    return to
  }
  const finalName = (table: TableName, column: string): string => finalColumnName(shape, table, column)
  const renamed = tables.map(({ before, after, roles }): TableChange => {
    const table = nameOf(after)
    const follow = <Key extends Omit<NamedPart, 'kind' | 'table' | 'name'> & { name?: string | undefined }>(
      kind: NamedPart['kind'],
      key: Key,
    ): Key => {
      const old: NamedPart = { ...key, kind, table, name: key.name as string }
      const { target } = key
      const columns = key.columns.map((name) => finalName(table, name))
      const targets = target && {
        targetColumns: key.targetColumns?.map((name) => finalName(target, name)) ?? [],
      }
      if (sameList(columns, key.columns) && sameList(targets?.targetColumns ?? [], key.targetColumns ?? []))
        return key
      const wanted = shape.draft.naming.renamed?.(old, { ...old, columns, ...targets }) ?? old.name
      const name = rename(kind === 'foreign' ? 'constraint' : 'index', table, old.name, wanted)
      return { ...key, columns, ...targets, name }
    }
    return {
      before,
      after: {
        ...after,
        columns: after.columns.map((column) => ({
          ...column,
          name: column.inherited
            ? finalName(table, column.name)
            : rename('column', table, column.name, finalName(table, column.name)),
        })),
        primaryKey: after.primaryKey && follow('primary', after.primaryKey),
        indexes: after.indexes.map((each) => follow(each.unique ? 'unique' : 'index', each)),
        foreignKeys: after.foreignKeys.map((key) => follow('foreign', key)),
      },
      roles: Object.fromEntries(Object.entries(roles).map(([name, role]) => [finalName(table, name), role])),
    }
  })
  const newName: Renames['newName'] = (table, name) => newNames.get(label(table, name)) ?? name
  return { tables: renamed, formerNames, newName, up, down }
}

/** The tables that the change edits, and those that only get a column of another name. */
export function allTables(shape: Shape): TableChange[] {
  return shape.edits.map(
    ({ before }) =>
      shape.draft.changes.find((each) => sameTable(each.before, before)) ?? {
        before,
        after: before,
        roles: Object.fromEntries(
          pairsIn(shape, before)
            .filter(({ old, held }) => held.length === 0 || familyOf(elementOf(old)) !== 'text')
            .map(({ old, map }) => [old.name, map?.root.column === old ? 'key' : 'reference']),
        ),
      },
  )
}
