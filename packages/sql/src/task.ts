import { KeywrightError } from '@keywright/core'
import { inWorkerd, outlastRequest } from './workerd.js'

export type Awaitable<T> = T | PromiseLike<T>

/**
 * Work that may wait for a database. Algorithms are written once as tasks, and run with or without
 * promises: a synchronous driver's transaction cannot span an `await`.
 */
export type Task<T> = Generator<PromiseLike<unknown>, T, unknown>

export function isThenable<T>(value: Awaitable<T>): value is PromiseLike<T> {
  return typeof (value as PromiseLike<T> | null | undefined)?.then === 'function'
}

/** The `await` of tasks: `yield* wait(value)`. */
export function* wait<T>(value: Awaitable<T>): Task<T> {
  return isThenable(value) ? ((yield value) as T) : value
}

/** Runs a task as far as it goes at once, and returns a promise only if it had to wait. */
export function run<T>(task: Task<T>): T | Promise<T> {
  const first = task.next()
  const result = first.done ? first.value : finish(task, first.value)
  if (inWorkerd && isThenable(result)) outlastRequest(result as Promise<T>)
  return result
}

async function finish<T>(task: Task<T>, awaited: PromiseLike<unknown>): Promise<T> {
  for (;;) {
    let value: unknown
    let failed = false
    try {
      value = await awaited
    } catch (error) {
      value = error
      failed = true
    }
    const step = failed ? task.throw(value) : task.next(value)
    if (step.done) return step.value
    awaited = step.value
  }
}

/** Not `async`, which would put a second promise around that of `run`. */
export function runAsync<T>(task: Task<T>): Promise<T> {
  try {
    return Promise.resolve(run(task))
  } catch (error) {
    return Promise.reject(error)
  }
}

/** Runs a task that must not wait. Throws `UNSUPPORTED` if it does. */
export function runSync<T>(task: Task<T>): T {
  let step = task.next()
  while (!step.done) {
    // Nobody awaits this promise any more; the error below reports the mistake.
    step.value.then(undefined, () => {})
    step = task.throw(
      new KeywrightError(
        'UNSUPPORTED',
        'kw.sync met a promise. Give it synchronous callbacks, or use the asynchronous method on kw.',
      ),
    )
  }
  return step.value
}
