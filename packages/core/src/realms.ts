/*
 * A test runner such as Jest runs code in a realm with built-in classes of its own. `instanceof` then fails for a
 * value that Node made, such as a driver's Buffer or a Date from `structuredClone`. These checks hold in any realm.
 */

export function isDate(value: unknown): value is Date {
  return {}.toString.call(value) === '[object Date]'
}

/** Whether a value is a Uint8Array, as a Buffer is. */
export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag] === 'Uint8Array'
}
