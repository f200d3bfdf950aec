import type { Catalog } from '../catalog/catalog.js'
import { columnOf, label, tableAt } from '../catalog/lookup.js'
import { conditionLabel } from '../catalog/references.js'
import { readRows } from '../connection.js'
import type { LinkCount, StoredLink } from '../journal-format.js'
import { countQuery } from '../plan/links.js'
import type { Journal } from './journal.js'
import type { Verification } from './model.js'

export async function countLinks(journal: Journal, link: StoredLink): Promise<LinkCount> {
  const [count] = await countTogether(journal, [link])
  return count as LinkCount
}

/** Counts in one statement, so that no write comes between them. */
export async function countTogether(
  { connection, syntax }: Journal,
  links: readonly StoredLink[],
): Promise<LinkCount[]> {
  const queries = links.map(
    (link, at) => `select ${at} as place, total, intact from (${countQuery(syntax, link)}) as counted`,
  )
  const rows = await readRows(connection, `${queries.join(' union all ')} order by place`)
  return rows.map(({ total, intact }) => ({ intact: Number(intact), broken: Number(total) - Number(intact) }))
}

/** Whether the tables and columns of a reference still exist. */
export function isCountable(catalog: Catalog, link: StoredLink): boolean {
  const ends = [
    { table: link.table, columns: [...link.columns, ...(link.where ? [link.where.column.name] : [])] },
    { table: link.target, columns: link.targetColumns },
  ]
  return ends.every(({ table, columns }) => {
    const found = tableAt(catalog, table)
    return found && columns.every((name) => columnOf(found, name))
  })
}

/** It fails at any new orphan, and unless `kept` accepts the two numbers of links. */
export function linkCheck(
  link: StoredLink,
  was: LinkCount,
  is: LinkCount,
  kept: (was: number, is: number) => boolean,
): Verification['checks'][number] {
  const { columns, where } = link
  const what = `${label(link.table)} (${columns.join(', ')})${conditionLabel(where)}`
  const orphaned = is.broken - was.broken
  const orphans = orphaned > 0 ? ` and ${orphaned} new orphans` : ''
  return {
    kind: 'links',
    table: label(link.table),
    ok: kept(was.intact, is.intact) && orphaned <= 0,
    message: `${what} had ${was.intact} links to ${label(link.target)}, and has ${is.intact}${orphans}.`,
    columns,
    where: where && { column: where.column.name, value: where.value },
    target: label(link.target),
    before: was.intact,
    after: is.intact,
  }
}
