// The application that wrote each `in-use` fixture. Stored data depends on it: add to it, but change nothing.
import {
  appId,
  identity,
  localId,
  partitioned,
  pooled,
  publicId,
  tsid,
  typeid,
  ulid,
  uuidv7,
} from 'keywright'
import { type IdFactory, idFactory, type OfflineStore, offlineClient } from 'keywright/offline'
import type { EntitySpec, OpenApp, SchemaSpec } from '../harness/index.ts'

const columns: EntitySpec['columns'] = { version: { kind: 'version' }, name: { kind: 'text' } }
const keyed = (strategy: string): EntitySpec => ({ columns: { id: { kind: 'key', strategy }, ...columns } })

/** Entities that were created with their strategies. */
export const leased: SchemaSpec = {
  Flake: keyed('snowflake({ nodes: [600, 600] })'),
  Block: keyed('hilo({ blockSize: 10 })'),
  Part: keyed('partitioned({ size: 8 })'),
  Pool: keyed('pooled({ size: 8 })'),
  Pair: {
    columns: {
      app: { kind: 'key', strategy: 'appId()' },
      id: { kind: 'key', strategy: 'localId()' },
      ...columns,
    },
    primaryKey: ['app', 'id'],
  },
}

/** `users` had auto-increment keys until it was re-keyed. */
export const spec: SchemaSpec = {
  ...leased,
  User: { table: 'users', columns: { id: { kind: 'key', strategy: 'tsid()' }, name: { kind: 'text' } } },
}

const fields = { name: 'string' } as const
const entities = {
  Part: { key: { id: partitioned({ size: 8 }) }, fields },
  Pool: { key: { id: pooled({ size: 8 }) }, fields },
  Pair: { key: { app: appId(), id: localId() }, fields },
} as const

export const factoryOf = (app: OpenApp) =>
  idFactory<string>(app.kw, {
    entities: Object.fromEntries(
      Object.keys(entities).map((name) => [name, { entity: app.entity(name), fields }]),
    ),
    authenticate: (request) => request.headers.get('authorization'),
    authorize: () => true,
  })

export const clientOf = (store: OfflineStore, send: IdFactory) =>
  offlineClient({
    url: 'http://factory.test/',
    store,
    entities,
    headers: { authorization: 'ada' },
    fetch: (url, init) => send(new Request(url, init)),
  })

/** Made for these fixtures. It guards nothing. */
const secrets = ['fd02e47180bf7ed271a0c9c98605360ab7ad921db61f45d9b4eb171000019ce4']

export const publicIds = {
  serial: publicId(identity(), { prefix: 'invoice', secrets }),
  tsid: publicId(tsid(), { prefix: 'user', secrets }),
  uuid: publicId(uuidv7(), { prefix: 'event', secrets }),
  ulid: publicId(ulid(), { prefix: 'note', secrets }),
  typeid: publicId(typeid('task'), { prefix: 'job', secrets }),
  pair: publicId({ app: appId(), id: localId() }, { prefix: 'order', secrets }),
}
