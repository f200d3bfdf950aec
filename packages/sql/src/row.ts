import { KeywrightError } from '@keywright/core'

/** An entity's values by property name, in the ORM's own types. */
export type Row = Record<string, unknown>

export function assertRow(
  model: { readonly name: string },
  row: unknown,
  what = 'A row',
): asserts row is Row {
  if (typeof row === 'object' && row !== null && !Array.isArray(row)) return
  throw new KeywrightError(
    'INVALID_OPTION',
    `${what} of "${model.name}" must be an object of its properties.`,
  )
}

/** A plain object. */
export function isRecord(value: unknown): value is Row {
  if (typeof value !== 'object' || value === null) return false
  // Not compared with Object.prototype, of which a test runner's sandbox has another.
  const prototype = Object.getPrototypeOf(value)
  return prototype === null || Object.getPrototypeOf(prototype) === null
}

export function isMissing(value: unknown): value is undefined | null {
  return value === undefined || value === null
}

/** A copy with one property set. On Node 20 a spread takes ten times as long. */
export function copyWith(row: Row, property: string, value: unknown): Row {
  const copy: Row = {}
  for (const name of Object.keys(row)) if (name !== '__proto__') copy[name] = row[name]
  copy[property] = value
  return copy
}

/** ORMs take one row wherever they take a list. */
export function listOf<T>(given: T | readonly T[]): readonly T[] {
  return Array.isArray(given) ? given : [given as T]
}

/**
 * An object of the same class, with the same fields. One that inherited from the original would do as well, but V8
 * is slow with each object that becomes a prototype.
 */
export function shallowCopy<T extends object>(original: T): T {
  return Object.assign(Object.create(Object.getPrototypeOf(original)), original)
}
