/**
 * An object of the same class, with the same fields. One that inherited from the original would do as well, but V8
 * is slow with each object that becomes a prototype.
 */
export function shallowCopy<T extends object>(original: T): T {
  return Object.assign(Object.create(Object.getPrototypeOf(original)), original)
}
