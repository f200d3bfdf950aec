/** `items` in order, in groups of at most `size`. */
export function groupsOf<T>(items: readonly T[], size: number): T[][] {
  const length = Math.ceil(items.length / size)
  return Array.from({ length }, (_, at) => items.slice(at * size, (at + 1) * size))
}
