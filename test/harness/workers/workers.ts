import { type ChildProcess, fork } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import type { AppOptions } from '../app.ts'
import type { DatabaseAddress } from '../databases/database.ts'
import type { TargetInfo } from '../fixture.ts'
import { NODE_FLAGS } from '../node-flags.ts'
import type { SchemaSpec } from '../spec.ts'
import { fixtureFile } from '../targets.ts'
import { workerBundle } from './bundle.ts'
import type { Assignment, Envelope } from './child.ts'
import { Mailbox } from './mailbox.ts'

type PerWorker<T> = T | ((index: number) => T)

export interface WorkerOptions {
  readonly count: number
  readonly target: TargetInfo
  readonly database: DatabaseAddress
  readonly spec: SchemaSpec
  /** A module that exports jobs, which are functions of a `JobContext`. It must not import Vitest. */
  readonly module: URL
  /** The name of the export to run. */
  readonly job: string
  readonly input?: PerWorker<object | string | number | undefined>
  /** A worker's pool has 4 connections by default. */
  readonly options?: PerWorker<AppOptions>
}

export interface Worker<Result = any> {
  readonly pid: number
  /** What the job returned. Rejects if it threw, with the error's `code`, or if the process died. */
  readonly result: Promise<Result>
  send(message: unknown): void
  receive(): Promise<any>
  /** Freezes the process. */
  stop(): void
  continue(): void
  /** Ends the process without warning, and waits until it has gone. */
  kill(): Promise<void>
}

/** Starts processes that each open the target and run one job. End them with `killAll` in any case. */
export async function startWorkers<Result = any>(options: WorkerOptions): Promise<Worker<Result>[]> {
  const { name, orm, kind, driver, synchronous } = options.target
  const { database, spec, job } = options
  if (database.pglite) throw new Error('PGlite lives in one process: filter the targets by multiProcess.')
  const bundle = await workerBundle(fixtureFile(orm), fileURLToPath(options.module))
  const barrier = new Barrier()
  return Array.from({ length: options.count }, (_, index) => {
    const own = <T>(value: PerWorker<T>): T => (value instanceof Function ? value(index) : value)
    return startWorker(bundle, barrier, {
      job,
      index,
      spec,
      input: own(options.input),
      options: { poolSize: 4, ...own(options.options) },
      target: { name, orm, kind, driver, synchronous },
      database: { kind, name: database.name, url: database.url, file: database.file },
    })
  })
}

export async function killAll(workers: readonly Worker[]): Promise<void> {
  await Promise.all(workers.map((worker) => worker.kill()))
}

/** Runs a job to its end in every worker, and returns the results in order. */
export async function runWorkers<Result = any>(options: WorkerOptions): Promise<Result[]> {
  const workers = await startWorkers<Result>(options)
  return Promise.all(workers.map((worker) => worker.result)).finally(() => killAll(workers))
}

class Barrier {
  readonly #waiting = new Map<ChildProcess, boolean>()

  set(child: ChildProcess, state: 'running' | 'waiting' | 'gone'): void {
    if (state === 'gone') this.#waiting.delete(child)
    else this.#waiting.set(child, state === 'waiting')
    if (![...this.#waiting.values()].every(Boolean)) return
    for (const each of this.#waiting.keys()) {
      this.#waiting.set(each, false)
      post(each, { type: 'barrier' })
    }
  }
}

/** A message to a process that has died is dropped: its `result` reports the death. */
function post(child: ChildProcess, envelope: Envelope): void {
  child.send(envelope, () => {})
}

function startWorker(bundle: string, barrier: Barrier, assignment: Assignment): Worker {
  const child = fork(bundle, { execArgv: NODE_FLAGS, serialization: 'advanced' })
  const inbox = new Mailbox()
  const closed = new Promise<void>((resolve) => child.once('close', () => resolve()))
  const result = new Promise((resolve, reject) => {
    const fail = (message: string, code?: string) => {
      const error = Object.assign(new Error(`Worker ${assignment.index} ${message}`), { code })
      inbox.fail(error)
      reject(error)
    }
    child.on('message', ({ type, value }: Envelope) => {
      if (type === 'barrier') barrier.set(child, 'waiting')
      else if (type === 'message') inbox.put(value)
      else if (type === 'result') resolve(value)
      else fail(`threw ${value.text}`, value.code)
    })
    child.once('close', (status, signal) => {
      barrier.set(child, 'gone')
      fail(`ended with ${signal ?? `status ${status}`}.`)
    })
  })
  // Nobody awaits the result of a worker that the test kills.
  result.catch(() => {})
  barrier.set(child, 'running')
  post(child, { type: 'assignment', value: assignment })
  return {
    pid: child.pid!,
    result,
    send: (value) => post(child, { type: 'message', value }),
    receive: () => inbox.take(),
    stop: () => void child.kill('SIGSTOP'),
    continue: () => void child.kill('SIGCONT'),
    kill: () => {
      child.kill('SIGKILL')
      return closed
    },
  }
}
