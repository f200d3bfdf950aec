import type { Row } from '@keywright/sql/internal'
import type { Model } from '../client/models.js'

/** `undefined`, or `Prisma.skip`, which stands for it. */
export function isAbsent(value: unknown): boolean {
  return value === undefined || typeof (value as { ifUndefined?: unknown } | null)?.ifUndefined === 'function'
}

/** A plain object. Prisma hands a hook a deep copy of the arguments, which may be edited. */
export function isRecord(value: unknown): value is Row {
  if (typeof value !== 'object' || value === null) return false
  // Not compared with Object.prototype, of which a test runner's sandbox has another.
  const prototype = Object.getPrototypeOf(value)
  return prototype === null || Object.getPrototypeOf(prototype) === null
}

/** Prisma takes one object wherever it takes a list. It reports whatever is neither. */
export function recordsOf(value: unknown): Row[] {
  return (Array.isArray(value) ? value : [value]).filter(isRecord)
}

/** A filter with its compound selectors, such as `tenantId_id`, spelled as their fields. */
export function flatten(model: Model, where: Row): Row {
  const flat: Row = {}
  for (const [name, value] of Object.entries(where)) {
    if (model.info.compounds.includes(name)) Object.assign(flat, value)
    else if (!isAbsent(value)) flat[name] = value
  }
  return flat
}

/** The fields that a filter sets to one value each. */
export function pinnedFields(model: Model, where: unknown): Row {
  const pinned: Row = {}
  for (const [name, condition] of Object.entries(isRecord(where) ? flatten(model, where) : {})) {
    const value = isRecord(condition) ? condition.equals : condition
    if (Object.hasOwn(model.info.columns, name) && !isAbsent(value) && value !== null) pinned[name] = value
  }
  return pinned
}
