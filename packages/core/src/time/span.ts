import { invalidOption } from '../options.js'

export function msOf(date: Date): number {
  const ms = date instanceof Date ? date.getTime() : Number.NaN
  if (Number.isNaN(ms)) throw invalidOption('A time must be a valid Date.')
  return ms
}

/** A half-open span in Unix milliseconds. */
export function spanOf(from: Date, to: Date): [fromMs: number, toMs: number] {
  if (msOf(from) > msOf(to)) throw invalidOption('A time span ends before it starts. Swap the two dates.')
  return [msOf(from), msOf(to)]
}

/** A strategy's `range`, from the lowest key of each millisecond. Times outside `[minMs, maxMs]` are clamped. */
export function rangeBy<Key>(
  minMs: number,
  maxMs: number,
  lowestAt: (ms: number) => Key,
): (from: Date, to: Date) => { start: Key; end: Key } {
  const bound = (ms: number): Key => lowestAt(Math.min(Math.max(ms, minMs), maxMs))
  return (from, to) => {
    const [fromMs, toMs] = spanOf(from, to)
    return { start: bound(fromMs), end: bound(toMs) }
  }
}
