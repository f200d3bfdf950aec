import { inspect } from 'node:util'
import { type AppOptions, type OpenApp, openApp } from '../app.ts'
import type { DatabaseAddress } from '../databases/database.ts'
import type { Fixture, TargetInfo } from '../fixture.ts'
import type { SchemaSpec } from '../spec.ts'
import { Mailbox } from './mailbox.ts'

/** What a job is given. Inputs, messages and results are structured clones, so they can hold a bigint. */
export interface JobContext<Input = any> {
  readonly app: OpenApp
  readonly fixture: Fixture
  readonly database: DatabaseAddress
  /** The worker's number, from 0. */
  readonly index: number
  readonly input: Input
  /** Moves the `clock` of this worker's strategies on, as if that much time had passed. */
  skipTime(ms: number): void
  /** Waits until every worker that is still running has called it too. */
  barrier(): Promise<void>
  send(message: unknown): void
  receive(): Promise<any>
}

export interface Assignment {
  readonly job: string
  readonly index: number
  readonly input: unknown
  readonly target: TargetInfo
  readonly database: DatabaseAddress
  readonly spec: SchemaSpec
  readonly options: AppOptions | undefined
}

export interface Envelope {
  readonly type: 'assignment' | 'barrier' | 'message' | 'result' | 'error'
  readonly value?: any
}

/** The main function of a worker process. */
export async function work(fixture: Fixture, jobs: Record<string, (context: JobContext) => unknown>) {
  const boxes = { assignment: new Mailbox<Assignment>(), barrier: new Mailbox(), message: new Mailbox() }
  process.on('message', ({ type, value }: Envelope) => boxes[type as keyof typeof boxes].put(value))
  process.on('disconnect', () => process.exit(1))
  const post = (envelope: Envelope) => new Promise((resolve) => process.send!(envelope, resolve))
  try {
    const { job, index, input, target, database, spec, options } = await boxes.assignment.take()
    const runtime = { skewMs: 0, ...options?.runtime }
    const app = await openApp(fixture, target, database, spec, { ...options, runtime })
    const value = await jobs[job]!({
      app,
      fixture,
      database,
      index,
      input,
      skipTime: (ms) => {
        runtime.skewMs += ms
      },
      barrier: () => post({ type: 'barrier' }).then(() => boxes.barrier.take()),
      send: (message) => void post({ type: 'message', value: message }),
      receive: () => boxes.message.take(),
    })
    await app.close()
    await post({ type: 'result', value })
  } catch (error) {
    await post({ type: 'error', value: { text: inspect(error), code: (error as any)?.code } })
  }
  process.exit(0)
}
