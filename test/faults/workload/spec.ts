import type { EntitySpec, SchemaSpec } from '../../harness/spec.ts'

const token = { kind: 'text' } as const
const keyed = (strategy: string): EntitySpec => ({ columns: { id: { kind: 'key', strategy }, token } })

/** Stocks are small and nodes scarce, so that leases are frequent and their holders keep meeting. */
const leased: SchemaSpec = {
  Tsid: keyed('tsid()'),
  Snowflake: keyed('snowflake({ nodes: [600, 601] })'),
  Flake: keyed('flake53()'),
  Hilo: keyed('hilo({ blockSize: 5 })'),
  Part: keyed('partitioned({ size: 10 })'),
  Pool: keyed('pooled({ size: 8 })'),
  Pair: {
    columns: { app: { kind: 'key', strategy: 'appId()' }, id: { kind: 'key', strategy: 'localId()' }, token },
    primaryKey: ['app', 'id'],
  },
}

export const LEASED = Object.keys(leased)

export const spec: SchemaSpec = {
  ...leased,
  Doc: { columns: { id: { kind: 'int' }, version: { kind: 'version' }, log: { kind: 'text' } } },
  Revision: {
    columns: { id: { kind: 'key', strategy: 'hilo({ blockSize: 5 })' }, version: { kind: 'int' }, token },
    primaryKey: ['id', 'version'],
  },
}

export const keyOf = (row: Record<string, any>) => (row.app ? `${row.app}/${row.id}` : String(row.id))
export const tokensOf = (log: string) => log.split(' ').filter(Boolean)
