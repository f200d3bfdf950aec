import type { Catalog } from '../../catalog/catalog.js'
import type { ForeignKey } from '../../catalog/model.js'
import { foreignKeysTo } from '../../catalog/references.js'
import { allEdits, type Edit } from '../../changes/draft/reshape.js'

/**
 * The tables to rebuild, referring ones first. Inside a migrator's transaction foreign keys cannot be switched
 * off, and dropping a table would then delete its children's rows. So all that refer to a rebuilt table,
 * however indirectly, are rebuilt with it: only old copies are ever left for a drop to cascade into.
 */
export function rebuildOrder(catalog: Catalog, edits: readonly Edit[]): Edit[] {
  const all = allEdits(catalog, edits)
  const left = new Set(edits)
  for (const parent of left) {
    for (const child of all) if (foreignKeysTo(parent.before, [child.before]).length > 0) left.add(child)
  }
  const order: Edit[] = []
  while (left.size > 0) {
    const rest = [...left]
    const incoming = (parent: Edit): ForeignKey[] =>
      rest.flatMap((child) => (child === parent ? [] : foreignKeysTo(parent.before, [child.before])))
    // In a cycle, a cascade must not reach a table whose own parents are gone already.
    const next =
      rest.find((edit) => incoming(edit).length === 0) ??
      rest.find((edit) => incoming(edit).every((key) => key.onDelete !== 'cascade')) ??
      (rest.at(-1) as Edit)
    order.push(next)
    left.delete(next)
  }
  return order
}
