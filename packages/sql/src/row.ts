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

/** A copy that may get more properties. See `merged` for why it is no spread. */
export function copyRow(row: Row): Row {
  const copy: Row = {}
  for (const name of Object.keys(row)) if (name !== '__proto__') copy[name] = row[name]
  return copy
}

/** A copy with one property set. */
export function copyWith(row: Row, property: string, value: unknown): Row {
  const copy = copyRow(row)
  copy[property] = value
  return copy
}

/**
 * `{ ...original, ...changes }`, for our own objects in code that runs on each call. On Node 20, adding a property
 * to what a spread made gives each such object a hidden class of its own, which slows down all code that reads it.
 */
export function merged<T extends object, Changes extends object>(original: T, changes: Changes): T & Changes {
  return Object.assign({}, original, changes)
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
