import { type Task, wait } from '../task.js'

/** Runs work that shares a name in the order in which it was asked for. */
export class Turns {
  readonly #last: Map<string, Promise<void>> = new Map();

  *take<T>(names: readonly string[], work: () => Task<T>): Task<T> {
    const earlier = new Set(names.flatMap((name) => this.#last.get(name) ?? []))
    let finish: () => void = () => {}
    const finished = new Promise<void>((resolve) => {
      finish = resolve
    })
    for (const name of names) this.#last.set(name, finished)
    try {
      if (earlier.size > 0) yield* wait(Promise.all(earlier))
      return yield* work()
    } finally {
      for (const name of names) if (this.#last.get(name) === finished) this.#last.delete(name)
      finish()
    }
  }
}
