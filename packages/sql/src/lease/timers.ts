/** Runs `action` after a while, unless the process has ended by then: the timer does not keep it alive. */
export function whenAlive(delayMs: number, action: () => void): NodeJS.Timeout {
  const timer = setTimeout(action, delayMs)
  // Outside Node a timer may be a plain number.
  timer.unref?.()
  return timer
}

export class Timeout extends Error {
  constructor(limitMs: number) {
    super(`The database did not answer a lease within ${limitMs} ms.`)
  }
}

/** Rejects with a `Timeout` if `work` takes too long. Its later outcome is then ignored. */
export function within<T>(limitMs: number, work: T | PromiseLike<T>): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    const timer = setTimeout(() => reject(new Timeout(limitMs)), limitMs)
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer))
  })
}
