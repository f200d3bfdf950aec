import { type Task, wait } from './task.js'

/** Runs tasks that share a name in the order in which they were asked for. One that is alone never waits. */
export class Turns<Name> {
  readonly #last: Map<Name, Promise<void>> = new Map();

  *take<T>(names: readonly Name[], work: () => Task<T>): Task<T> {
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
