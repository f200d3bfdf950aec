/** One unit of work. It is awaited if it returns a promise. */
export type Work = () => unknown

export interface Turn {
  readonly calls: number
  readonly elapsedMs: number
}

/** Repeats some work for about `ms`. */
export type Timer = (ms: number) => Promise<Turn>

/** Reading a character flattens a string, as a driver would; keeping the result stops its being optimised away. */
const sink: { sum: number; last: unknown } = { sum: 0, last: undefined }
function consume(result: unknown): void {
  if (typeof result === 'string') sink.sum ^= result.charCodeAt(result.length >> 1)
  else if (Array.isArray(result)) for (const item of result) consume(item)
  sink.last = result
}

function repeat(work: Work, calls: number): void {
  for (let call = 0; call < calls; call++) consume(work())
}

export async function timerOf(work: Work): Promise<Timer> {
  const first = work()
  const waits = first instanceof Promise
  await first
  return async (ms: number): Promise<Turn> => {
    const start = performance.now()
    let calls = 0
    let elapsedMs = 0
    for (let batch = 16; elapsedMs < ms; batch = Math.min(2 * batch, 4096)) {
      if (waits) consume(await work())
      else repeat(work, batch)
      calls += waits ? 1 : batch
      elapsedMs = performance.now() - start
    }
    return { calls, elapsedMs }
  }
}

export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.round(share * (values.length - 1))] as number
}
