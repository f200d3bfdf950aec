import { onTestFinished } from 'vitest'
import { type Database, type SchemaSpec, targets } from '../../harness/index.ts'

/** The counters of both tables start at 1, so their keys meet by chance. */
export const CUSTOMERS = [
  'create table customers (id bigint primary key, name varchar(191), seen bigint not null default 1700000000)',
  'create table orders (id bigint primary key, name varchar(191))',
]

/** One ORM for each database. What differs between ORMs is tested in the contract suite. */
export const appTargets = targets.filter(
  (target) => target.kind !== 'pglite' && target === targets.find(({ kind }) => kind === target.kind),
)

/** An application whose customers have keys of this strategy, in this column. */
export async function openShop(database: Database, strategy: string, column = 'id') {
  const name = { kind: 'text' } as const
  const spec: SchemaSpec = {
    Customer: { table: 'customers', columns: { id: { kind: 'key', strategy, column }, name } },
    Order: { table: 'orders', columns: { id: { kind: 'key', strategy: 'hilo()' }, name } },
  }
  const app = await appTargets.find(({ kind }) => kind === database.kind)!.open(database, spec)
  onTestFinished(app.close)
  const mapOf = (map: string, entity = 'Customer') => app.kw.keyMap(map, app.entity(entity))
  return {
    app,
    mapOf,
    crm: mapOf('crm'),
    /** Resolves an id, and inserts a row of that name unless the key has one. */
    async receive(id: string, map = 'crm', entity = 'Customer') {
      const { key } = await mapOf(map, entity).resolve(id)
      if ((await app.find(entity, { id: key })).length === 0) await app.insert(entity, { id: key, name: id })
      return key
    },
    /** The name of the row that an id leads to. */
    async nameOf(id: string, map = 'crm', entity = 'Customer') {
      const key = await mapOf(map, entity).find(id)
      return key === undefined ? undefined : (await app.find(entity, { id: key }))[0]?.name
    },
  }
}
