import { invalidOption } from '../options.js'
import { isDate } from '../realms.js'

/** Checks a half-open span. An invalid Date fails the comparison. */
export function checkSpan(from: Date, to: Date): void {
  if (isDate(from) && isDate(to) && from <= to) return
  throw invalidOption('from and to must be valid Dates, in order.')
}

/** A strategy's `range`, from the lowest key of each millisecond. Times outside `[minMs, maxMs]` are clamped. */
export function rangeBy<Key>(
  minMs: number,
  maxMs: number,
  lowestAt: (ms: number) => Key,
): (from: Date, to: Date) => { start: Key; end: Key } {
  const bound = (time: Date): Key => lowestAt(Math.min(Math.max(+time, minMs), maxMs))
  return (from, to) => {
    checkSpan(from, to)
    return { start: bound(from), end: bound(to) }
  }
}
