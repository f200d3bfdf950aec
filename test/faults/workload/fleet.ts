import { onTestFinished } from 'vitest'
import type { AppOptions } from '../../harness/app.ts'
import type { DatabaseAddress } from '../../harness/databases/database.ts'
import type { TargetInfo } from '../../harness/fixture.ts'
import { type OrmName, orms } from '../../harness/selection.ts'
import { killAll, startWorkers, type Worker } from '../../harness/workers/workers.ts'
import { sized } from '../form.ts'
import type { Event } from '../history.ts'
import { until } from '../until.ts'
import type { Command, Pace, Report } from './jobs.ts'
import { spec } from './spec.ts'

export interface Member extends Pace {
  readonly orm: OrmName
  readonly database: DatabaseAddress
  readonly options?: AppOptions
}

export const targetOf = (orm: OrmName, { kind }: DatabaseAddress): TargetInfo => ({
  name: `${orm} on ${kind}`,
  orm,
  kind,
  driver: undefined,
  synchronous: false,
})

/** One process for each ORM, or two in the full form. */
export const everyOrm = (member: (index: number) => Omit<Member, 'orm'>): Member[] =>
  Array.from({ length: sized(3, 6) }, (_, index) => ({ orm: orms[index % orms.length]!, ...member(index) }))

/** Which of three nodes a process of `everyOrm` writes to. An ORM's second has another than its first. */
export const nodeOf = (index: number) => (index + Math.floor(index / 3)) % 3

interface Process {
  readonly worker: Worker
  readonly heapBytes: number[]
  answered: number
  paused: boolean
  ended?: unknown
}

let writers = 0

/** Processes that run the workload until they are told to stop. They are killed when the test ends. */
export class Fleet {
  readonly history: Event[] = []
  readonly #processes: Process[] = []

  /** Resolves once every process has done a round. */
  static async start(members: readonly Member[]): Promise<Fleet> {
    const fleet = new Fleet()
    onTestFinished(() => killAll(fleet.#processes.map(({ worker }) => worker)))
    for (const { orm, database, options, ...pace } of members) {
      const [worker] = await startWorkers({
        count: 1,
        target: targetOf(orm, database),
        database,
        spec,
        module: new URL('./jobs.ts', import.meta.url),
        job: 'work',
        input: { ...pace, writer: (writers++).toString(36) },
        options,
      })
      const process: Process = { worker: worker!, heapBytes: [], answered: 0, paused: false }
      fleet.#processes.push(process)
      fleet.#listen(process).catch((error) => {
        process.ended = error
      })
    }
    // Together, so that the quick starters do not keep the slow ones from the CPU.
    await fleet.pause()
    await fleet.resume(1)
    return fleet
  }

  /** Waits until each chosen process has done this many more rounds in which each operation got an answer. */
  rounds(count: number = sized(3, 15), chosen: (index: number) => boolean = () => true): Promise<void> {
    const goals = this.#processes.map(({ answered }, at) => (chosen(at) ? answered + count : 0))
    return this.until(() => this.#processes.every(({ answered }, at) => answered >= goals[at]!))
  }

  /** Fails at once if a process dies. */
  until(condition: () => unknown): Promise<void> {
    const lastErrors = () => this.history.filter(({ type }) => type === 'error').slice(-5)
    return until(() => {
      for (const { ended } of this.#processes) if (ended) throw ended
      return condition()
    }, lastErrors)
  }

  pause(): Promise<void> {
    this.#tell('pause')
    return this.until(() => this.#processes.every(({ paused }) => paused))
  }

  resume(rounds?: number): Promise<void> {
    this.#tell('run')
    return this.rounds(rounds)
  }

  /** Each process's live heap, in bytes. */
  async measure(): Promise<number[]> {
    this.#tell('measure')
    await this.until(() => this.#processes.every(({ heapBytes }) => heapBytes.length > 0))
    return this.#processes.map(({ heapBytes }) => heapBytes.pop()!)
  }

  /** Closes every application, and returns the whole history. */
  async finish(): Promise<Event[]> {
    await this.pause()
    this.#tell('finish')
    await Promise.all(this.#processes.map(({ worker }) => worker.result))
    return this.history
  }

  #tell(command: Command) {
    for (const process of this.#processes) {
      process.paused = false
      process.worker.send(command)
    }
  }

  async #listen(process: Process) {
    for (;;) {
      const report: Report = await process.worker.receive()
      if ('paused' in report) process.paused = true
      else if ('heapBytes' in report) process.heapBytes.push(report.heapBytes)
      else {
        this.history.push(...report.events)
        if (report.answered) process.answered++
      }
    }
  }
}
