import { appId, localId, partitioned, pooled, tsid, uuidv7 } from 'keywright'
import { type FactoryOptions, idFactory } from 'keywright/offline'
import type { OpenApp } from '../harness/app.ts'
import type { EntitySpec, SchemaSpec } from '../harness/spec.ts'

const columns: EntitySpec['columns'] = {
  version: { kind: 'version' },
  name: { kind: 'text', nullable: false },
  email: { kind: 'text', unique: true },
  age: { kind: 'int' },
  big: { kind: 'bigint' },
  seen: { kind: 'timestamp' },
  owner: { kind: 'text' },
}
const keyed = (strategy: string): EntitySpec => ({ columns: { id: { kind: 'key', strategy }, ...columns } })

export const spec: SchemaSpec = {
  Pair: {
    columns: {
      app: { kind: 'key', strategy: 'appId()' },
      id: { kind: 'key', strategy: 'localId()' },
      ...columns,
    },
    primaryKey: ['app', 'id'],
  },
  Part: keyed('partitioned({ size: 8 })'),
  Pool: keyed('pooled({ size: 8 })'),
  Uuid: keyed('uuidv7()'),
  Tsid: keyed('tsid()'),
}

/** All but `owner`, which the server sets. */
export const fields = {
  name: 'string',
  email: 'string',
  age: 'integer',
  big: 'bigint',
  seen: 'date',
} as const

export const entities = {
  Pair: { key: { app: appId(), id: localId() }, fields },
  Part: { key: { id: partitioned({ size: 8 }) }, fields },
  Pool: { key: { id: pooled({ size: 8 }) }, fields },
  Uuid: { key: { id: uuidv7() }, fields },
  Tsid: { key: { id: tsid() }, fields },
} as const

const UNLIMITED = { burst: 1e9, perMinute: 1e9 }

/** A factory on which callers own the rows that they create, and `auditor` may read all and write none. */
export function factoryOf(app: OpenApp, options: Partial<FactoryOptions<string>> = {}) {
  const served = (name: string) => ({
    entity: app.entity(name),
    fields,
    onCreate: (owner: string) => ({ owner }),
  })
  return idFactory<string>(app.kw, {
    entities: Object.fromEntries(Object.keys(spec).map((name) => [name, served(name)])),
    authenticate: (request) => request.headers.get('authorization'),
    authorize: async ({ caller, operation, stored }) =>
      caller === 'auditor' ? operation === 'read' : !stored || stored.owner === caller,
    leaseRate: UNLIMITED,
    syncRate: UNLIMITED,
    ...options,
  })
}
