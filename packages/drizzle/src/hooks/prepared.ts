/**
 * Drizzle builds a statement without waiting, and runs it through a "prepared query", also when it runs only
 * once. Keywright puts its own work around a statement by handing back a prepared query with a plan.
 */

import { runAsync, runSync, type Task, wait } from '@keywright/sql/internal'
import { fillPlaceholders } from 'drizzle-orm'

/** The values of a statement's placeholders, by name. */
export type Values = Record<string, unknown>

export type RunMethod = 'execute' | 'run' | 'all' | 'get' | 'values' | 'iterator'

/** One run of a prepared query. `rest` holds further arguments, such as a token. */
export interface PreparedCall {
  readonly method: RunMethod
  readonly values: Values
  readonly rest: readonly unknown[]
}

export interface BuiltQuery {
  readonly sql: string
  readonly params: unknown[]
}

const PLAN: unique symbol = Symbol.for('keywright.drizzle.plan')

export type Prepared = { [M in RunMethod]?: (values?: Values, ...rest: unknown[]) => unknown } & {
  getQuery?: () => BuiltQuery
  [PLAN]?: WritePlan
}

/** What one of the application's statements becomes inside `db.batch`. */
export interface BatchPart {
  readonly statements: readonly Prepared[]
  /** The application's result, from those of `statements`. */
  result(results: readonly unknown[]): unknown
  /** A better error, if it was this part that made the batch fail. */
  explain?(error: unknown): Task<Error | undefined>
}

/** A plan for each statement of a common kind is a class: V8 is slow to make a generator function anew. */
export interface WritePlan {
  run(call: PreparedCall): Task<unknown>
  batch(values: Values): Task<BatchPart>
  /** The statement, for code that sends it by itself. */
  query(): BuiltQuery
  /** Whether `run` takes the method `iterator`. A write has no rows to iterate over. */
  readonly streams?: boolean
}

const SQLITE_METHODS: readonly RunMethod[] = ['run', 'all', 'get', 'values']
const OTHER_METHODS: readonly RunMethod[] = ['execute', 'all', 'values']

/** The start of the names of Keywright's own placeholders. */
export const OWN_PLACEHOLDER = 'keywright:'

/** A prepared query like `base`, which runs by `plan`. */
export function withPlan(base: Prepared, plan: WritePlan): Prepared {
  const { mode, resultKind } = base as { mode?: string; resultKind?: string }
  const finish = mode === 'sync' || resultKind === 'sync' ? runSync : runAsync
  const planned: Prepared = {}
  planned[PLAN] = plan
  planned.getQuery = () => plan.query()
  // On SQLite `execute` calls one of the others.
  for (const method of base.run ? SQLITE_METHODS : OTHER_METHODS) {
    if (base[method]) planned[method] = (values = {}, ...rest) => finish(plan.run({ method, values, rest }))
  }
  if (base.iterator) planned.iterator = (values = {}) => iterate(plan, values)
  return new Proxy(base, new Overlay(planned))
}

/** Lays some members over a prepared query. The settings that Drizzle gives it later still reach the query itself. */
class Overlay implements ProxyHandler<Prepared> {
  readonly #members: Prepared

  constructor(members: Prepared) {
    this.#members = members
  }

  get(base: Prepared, name: PropertyKey): unknown {
    return this.#holderOf(base, name)[name]
  }

  set(base: Prepared, name: PropertyKey, value: unknown): boolean {
    this.#holderOf(base, name)[name] = value
    return true
  }

  #holderOf(base: Prepared, name: PropertyKey): Record<PropertyKey, unknown> {
    return Object.hasOwn(this.#members, name) ? this.#members : base
  }
}

async function* iterate(plan: WritePlan, values: Values): AsyncGenerator<unknown> {
  const method = plan.streams ? 'iterator' : 'execute'
  const result = await runAsync(plan.run({ method, values, rest: [] }))
  if (plan.streams) yield* result as AsyncIterable<unknown>
  else yield Array.isArray(result) ? result[0] : result
}

export function hasPlan(prepared: Prepared): boolean {
  return prepared[PLAN] !== undefined
}

/** For an asynchronous driver, whose callers expect a rejection: a prepared query that fails when it runs. */
export function failing(error: Error): Prepared {
  const fail = (): never => {
    throw error
  }
  const reject = async (): Promise<never> => fail()
  const base = { execute: reject, run: reject, all: reject, get: reject, values: reject, iterator: reject }
  const failed = (): Task<never> => wait(reject())
  return withPlan(base, { run: failed, batch: failed, query: fail })
}

export function send(prepared: Prepared, { method, values, rest }: PreparedCall): Task<unknown> {
  return wait((prepared as Required<Prepared>)[method](values, ...rest))
}

export function queryOf(prepared: Prepared): BuiltQuery {
  return (prepared as Required<Prepared>).getQuery()
}

/** A prepared query as a part of a batch, which takes no placeholders. */
export function* batchPartOf(prepared: Prepared, values: Values): Task<BatchPart> {
  const plan = prepared[PLAN]
  if (plan) return yield* plan.batch(values)
  const query = queryOf(prepared)
  const filled = { ...query, params: fillPlaceholders(query.params, values) }
  const statement: Prepared = Object.create(prepared, { getQuery: { value: () => filled } })
  return { statements: [statement], result: ([result]) => result }
}

/** Several parts as one, whose result is the list of theirs. */
export function joinParts(parts: readonly BatchPart[]): Required<BatchPart> {
  return {
    statements: parts.flatMap((part) => part.statements),
    result(results): unknown[] {
      let end = 0
      return parts.map((part) => {
        const start = end
        end += part.statements.length
        return part.result(results.slice(start, end))
      })
    },
    *explain(error): Task<Error | undefined> {
      for (const part of parts) {
        const better = part.explain && (yield* part.explain(error))
        if (better) return better
      }
      return undefined
    },
  }
}
