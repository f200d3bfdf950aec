import type { OpenApp } from '../harness/app.ts'
import type { Row } from '../harness/fixture.ts'
import type { EntitySpec, SchemaSpec } from '../harness/spec.ts'

const keyed = (strategy: string): EntitySpec => ({
  columns: { id: { kind: 'key', strategy }, writer: { kind: 'int' } },
})

/** An entity for each leased strategy. Stocks are small and nodes scarce, so that holders keep meeting. */
export const spec: SchemaSpec = {
  Tsid: keyed('tsid({ clock })'),
  Snowflake: keyed('snowflake({ clock, nodes: [600, 602] })'),
  Flake: keyed('flake53({ clock })'),
  Hilo: keyed('hilo()'),
  Tiny: keyed('hilo({ blockSize: 2 })'),
  Part: keyed('partitioned({ size: 10 })'),
  Pool: keyed('pooled({ size: 8 })'),
  Pair: {
    columns: {
      app: { kind: 'key', strategy: 'appId()' },
      id: { kind: 'key', strategy: 'localId()' },
      writer: { kind: 'int' },
    },
    primaryKey: ['app', 'id'],
  },
}

export const names = Object.keys(spec)

/** The ORM's plain insert. Drizzle's cannot wait, so beyond the stock it goes through `withKeys`. */
export function* insertSteps(
  app: OpenApp,
  name: string,
  row: Row,
  tx?: any,
  kw = app.kw,
): Generator<unknown, Row, any> {
  try {
    return yield app.insert(name, { ...row }, tx)
  } catch (error: any) {
    if (app.target.orm !== 'drizzle' || error.code !== 'KEYS_EXHAUSTED') throw error
    const [filled] = yield kw.withKeys(app.entity(name), [row], { tx })
    return yield app.insert(name, filled, tx)
  }
}

export async function insert(app: OpenApp, name: string, row: Row = {}): Promise<Row> {
  const steps = insertSteps(app, name, row)
  let step = steps.next()
  while (!step.done) {
    step = await Promise.resolve(step.value).then(
      (value) => steps.next(value),
      (error) => steps.throw(error),
    )
  }
  return step.value
}

export class RolledBack extends Error {}

/** Inserts rows in a transaction that then rolls back. */
export function insertAndRollBack(app: OpenApp, name: string, count: number): Promise<void> {
  return app
    .inTransaction(function* (tx, kw) {
      for (let at = 0; at < count; at++) yield* insertSteps(app, name, {}, tx, kw)
      throw new RolledBack()
    })
    .catch((error) => {
      if (!(error instanceof RolledBack)) throw error
    })
}
