import type { OpenApp } from '../harness/app.ts'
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

export class RolledBack extends Error {}

/** Inserts rows in a transaction that then rolls back. */
export function insertAndRollBack(app: OpenApp, name: string, count: number): Promise<void> {
  return app
    .inTransaction(function* (tx) {
      for (let at = 0; at < count; at++) yield app.insert(name, {}, tx)
      throw new RolledBack()
    })
    .catch((error) => {
      if (!(error instanceof RolledBack)) throw error
    })
}
