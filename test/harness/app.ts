import { isThenable, run, type Task } from '@keywright/sql/internal'
import type { DatabaseAddress } from './databases/database.ts'
import type { App, Fixture, OpenOptions, TargetInfo, TransactionOptions } from './fixture.ts'
import { resolveSchema, type Schema } from './schema.ts'
import type { SchemaSpec } from './spec.ts'

/** A transaction's body that says `yield` for `await`, and so also runs on a synchronous driver. */
export type Steps<T> = (tx: any, kw: any) => Generator<unknown, T, any>

export interface OpenApp extends App {
  readonly target: TargetInfo
  readonly schema: Schema
  /** `transaction` for every target. The body's `kw` is `kw.sync` where it must be. */
  inTransaction<T>(steps: Steps<T>, options?: TransactionOptions): Promise<T>
  /** The statements that the ORM sends while `work` runs. Needs the option `recordStatements`. */
  statementsOf(work: () => unknown): Promise<string[]>
}

export interface AppOptions extends Omit<OpenOptions, 'onStatement'> {
  readonly recordStatements?: boolean
  /** The spec, resolved already. A Worker may evaluate the text of its strategies only while it loads. */
  readonly schema?: Schema
}

export async function openApp(
  fixture: Fixture,
  target: TargetInfo,
  database: DatabaseAddress,
  spec: SchemaSpec,
  { recordStatements, ...options }: AppOptions = {},
): Promise<OpenApp> {
  const schema = options.schema ?? resolveSchema(spec, options.runtime)
  let recorded: string[] | undefined
  const app = await fixture.open(target, database, schema, {
    poolSize: 10,
    ...options,
    ...(recordStatements && { onStatement: (sql: string) => void recorded?.push(sql) }),
  })
  const close = app.close.bind(app)
  let closed: Promise<void> | undefined
  return Object.assign(app, {
    target,
    schema,
    inTransaction: <T>(steps: Steps<T>, transaction?: TransactionOptions) =>
      app.transaction<T>(
        (tx) => run(asTask(steps(tx, target.synchronous ? app.kw.sync : app.kw))),
        transaction,
      ),
    statementsOf: async (work: () => unknown) => {
      if (!recordStatements) throw new Error('Open the app with recordStatements: true.')
      const statements: string[] = []
      recorded = statements
      try {
        await work()
      } finally {
        recorded = undefined
      }
      return statements
    },
    close: () => {
      closed ??= close()
      return closed
    },
  })
}

function* asTask<T>(steps: Generator<unknown, T, any>): Task<T> {
  let step = steps.next()
  while (!step.done) {
    let value = step.value
    try {
      if (isThenable(value)) value = yield value
    } catch (error) {
      step = steps.throw(error)
      continue
    }
    step = steps.next(value)
  }
  return step.value
}
