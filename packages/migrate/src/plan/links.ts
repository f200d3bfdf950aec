// The links that a change has to keep, and how they are counted.
import { columnOf, findColumn, sameTable, tableAt } from '../catalog/lookup.js'
import type { Table } from '../catalog/model.js'
import type { Link } from '../catalog/references.js'
import type { Syntax } from '../catalog/syntax.js'
import type { Draft } from '../changes/draft/draft.js'
import { isSet, refersTo } from '../changes/draft/guards.js'
import { type Edit, isLight, workColumn } from '../changes/draft/reshape.js'
import { meets, readKey, rowAs, valuesIn } from '../changes/references/held-keys.js'
import type { CountedLink, Plan } from './model.js'

/** The references that lead to or from a table whose rows or keys change. */
export function linksToVerify(draft: Draft, edits: readonly Edit[]): Plan['links'] {
  const edited = edits.filter((edit) => !isLight(edit)).map(({ before }) => before)
  return draft.links.flatMap((link) => {
    const [table, target] = [tableAt(draft.catalog, link.table), tableAt(draft.catalog, link.target)]
    const concerned = edited.some((each) => sameTable(each, link.table) || sameTable(each, link.target))
    if (!concerned || !table || !target || link.columns.length !== link.targetColumns.length) return []
    const after = { ...link, ...draft.relinked.get(link) }
    return {
      before: counted(link, table, target),
      after: counted(after, draft.current(table), draft.current(target)),
    }
  })
}

function counted(link: Link, owner: Table, parent: Table): CountedLink {
  const { table, columns, target, targetColumns, where } = link
  const reference = { table, columns, target, targetColumns }
  const holder = columnOf(owner, columns[0] as string)
  if (link.constraint || columns.length > 1 || !holder) return reference
  const key = findColumn(parent, targetColumns[0] as string)
  return {
    ...reference,
    where: where && { ...where, column: workColumn(where.column.name, where.column) },
    types: { holder: workColumn(holder.name, holder), key: workColumn(key.name, key) },
  }
}

/** A query for one row: the `total` of the values that refer to something, and how many are `intact`, by a join. */
export function countQuery(syntax: Syntax, link: CountedLink): string {
  const key = rowAs(syntax, 'p')(link.targetColumns[0] as string)
  const query = (rows: string | undefined, on: string, conditions: readonly string[]): string =>
    `select count(*) as total, count(${key}) as intact
    from ${syntax.table(link.table)} as t${rows ? ` cross join ${rows}` : ''}
    left join ${syntax.table(link.target)} as p on ${on} where ${conditions.join(' and ')}`
  if (!link.types) return query(undefined, refersTo(syntax, link), [isSet(syntax, link)])
  const holder = { ...link.types.holder, name: link.columns[0] as string }
  const { value, rows } = valuesIn(syntax, holder)
  return query(rows, `${key} = ${readKey(syntax, value, holder, link.types.key)}`, [
    `${value} is not null`,
    ...(link.where ? [meets(syntax, link.where, rowAs(syntax, 't'))] : []),
  ])
}
