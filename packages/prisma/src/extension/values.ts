import { isRecord, listOf, type Row } from '@keywright/sql/internal'
import type { BoundModel } from '../client/models.js'

export const JUNCTIONS: readonly string[] = ['AND', 'OR', 'NOT']

/** `undefined`, or `Prisma.skip`, which stands for it. */
export function isAbsent(value: unknown): boolean {
  return value === undefined || typeof (value as { ifUndefined?: unknown } | null)?.ifUndefined === 'function'
}

/** The value that a field of a write's data is set to. An expression has none. */
export function plainValue(given: unknown): unknown {
  const value = isRecord(given) ? given.set : given
  return isAbsent(value) || value === null ? undefined : value
}

/** Prisma takes one object wherever it takes a list. It reports whatever is neither. */
export function recordsOf(value: unknown): Row[] {
  return listOf(value).filter(isRecord)
}

/** The filter and those that it joins with `AND`. */
export function conjuncts(where: Row): Row[] {
  return where.AND === undefined ? [where] : [where, ...recordsOf(where.AND).flatMap(conjuncts)]
}

/** A filter with its compound selectors, such as `tenantId_id`, spelled as their fields. */
export function flatten(model: BoundModel, where: Row): Row {
  const flat: Row = {}
  for (const name of Object.keys(where)) {
    const value = where[name]
    if (model.info.compounds.includes(name)) Object.assign(flat, value)
    else if (!isAbsent(value)) flat[name] = value
  }
  return flat
}

/** The fields that a filter sets to one value each. */
export function pinnedFields(model: BoundModel, where: unknown): Row {
  const pinned: Row = {}
  const parts = isRecord(where) ? conjuncts(where) : []
  for (const [name, condition] of parts.flatMap((part) => Object.entries(flatten(model, part)))) {
    const value = isRecord(condition) ? exactValue(condition) : condition
    if (Object.hasOwn(model.info.columns, name) && !isAbsent(value) && value !== null) pinned[name] = value
  }
  return pinned
}

function exactValue({ equals, mode }: Row): unknown {
  return mode === 'insensitive' ? undefined : equals
}

/** A to-one update is `{ where, data }` or just the data, and a model may have a field named `data`. */
export function isWrapped({ info }: BoundModel, update: Row): boolean {
  const isField = (name: string): boolean => name in info.columns || name in info.relations
  if (!isRecord(update.data) || Object.keys(update).some((name) => name !== 'data' && name !== 'where')) {
    return false
  }
  return !isField('data') || 'where' in update || Object.keys(update.data).every(isField)
}
