/** One value for all copies of this package in a process: `initial`, unless another copy came first. */
export function processWide<T>(name: string, initial: T): T {
  const shared = globalThis as Record<symbol, unknown>
  const key = Symbol.for(`keywright.${name}`)
  shared[key] ??= initial
  return shared[key] as T
}
