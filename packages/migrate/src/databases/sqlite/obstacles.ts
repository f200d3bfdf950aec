import type { Catalog } from '../../catalog/catalog.js'
import type { Edit } from '../../changes/draft/reshape.js'
import { keyIsRowid } from './create-table.js'

/** A search index with external content finds rows by their rowids, and so by any key that is one. */
export function obstacles({ before, after, values }: Edit, catalog: Catalog): string[] {
  const counted = before.columns.find(({ generator }) => generator)
  const newRowid = keyIsRowid(after) && after.primaryKey?.columns[0] !== counted?.name
  if (!newRowid && !(counted && values.has(counted.name))) return []
  return catalog.dependents
    .filter(({ kind, text }) => kind === 'virtual table' && contentOf(text) === before.name.toLowerCase())
    .map(({ name }) => `The virtual table ${name} indexes ${before.name} by its old keys.`)
}

function contentOf(sql: string): string | undefined {
  return /\bcontent\s*=\s*['"`[]?([^'"`\],)]+)/i.exec(sql)?.[1]?.trim().toLowerCase()
}
