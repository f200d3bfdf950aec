import { quantile } from './timing.ts'

/** How a table puts its ratios: ours is so many times as fast as the peer, or takes so many times as long. */
export type Sense = 'fast' | 'long'

export const VERDICT_HEADS: Readonly<Record<Sense, string>> = {
  fast: 'Times as fast (quartiles) | Target',
  long: 'Times as long (quartiles) | At most',
}

/** A row's last two cells. `timesAsLong` has our time over the peer's in each round, and `target` is in `sense`. */
export function verdictOf(timesAsLong: readonly number[], sense: Sense, target: number | undefined): string {
  const ratios = sense === 'long' ? timesAsLong : timesAsLong.map((ratio) => 1 / ratio)
  const [low, middle, high] = [0.25, 0.5, 0.75].map((share) => quantile(ratios, share).toFixed(2))
  const figures = `${middle} (${low} to ${high})`
  if (target === undefined) return `${figures} | `
  const median = quantile(ratios, 0.5)
  const met = sense === 'long' ? median <= target : median >= target
  return `${figures} | ${target.toFixed(2)}, ${met ? 'met' : 'missed'}`
}
