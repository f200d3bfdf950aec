import type { Catalog } from '../../catalog/catalog.js'
import { findColumn, findTable, label, matchColumn } from '../../catalog/lookup.js'
import type { Column, Place } from '../../catalog/model.js'
import { is, tokenizeAnyQuotes } from '../../catalog/sql-text/tokens.js'
import { MAPS } from '../../changes/draft/own-tables.js'
import type { AnyRequest } from '../../changes/request.js'
import { MAP_ENTRY } from '../../changes/user-maps/choices.js'
import { refusal } from '../../refusal.js'
import type { Plan } from '../model.js'

interface Left {
  readonly entries: NonNullable<Plan['left']>
  covers(place: Place): boolean
}

/** Reads `--leave`: `table.column`, with `*` for any table or any column, or `map:<name>`. Throws `MIGRATION_REFUSED`. */
export function readLeave(catalog: Catalog, request: AnyRequest): Left {
  const entries: { table: string; column: string }[] = []
  const covered = new Set<Column>()
  for (const typed of new Set(request.leave)) {
    if (typed.startsWith(MAP_ENTRY)) {
      entries.push({ table: MAPS, column: typed })
      continue
    }
    const [tablePart, columnPart] = partsOf(typed)
    if (tablePart === '*') {
      const columns = catalog.tables.flatMap((table) => matchColumn(table, columnPart) ?? [])
      if (columns.length === 0) throw refusal(`--leave ${typed}: no table has a column "${columnPart}".`)
      for (const column of columns) covered.add(column)
      entries.push({ table: '*', column: columnPart })
      continue
    }
    const table = findTable(catalog, tablePart)
    const column = columnPart === '*' ? undefined : findColumn(table, columnPart)
    for (const each of column ? [column] : table.columns) covered.add(each)
    entries.push({ table: label(table), column: column?.name ?? '*' })
  }
  return { entries, covers: ({ column }) => covered.has(column) }
}

/** Splits at the last dot outside quotes. */
function partsOf(typed: string): [table: string, column: string] {
  const dot = tokenizeAnyQuotes(typed).findLast((token) => is(token, '.'))?.start ?? typed.lastIndexOf('.')
  if (dot < 0) throw refusal(`"${typed}" names no column. Write --leave table.column, or --leave map:<name>.`)
  return [typed.slice(0, dot).trim(), typed.slice(dot + 1).trim()]
}
