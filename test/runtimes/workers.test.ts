// A Worker as applications write it: one handle, made while the module loads, serves every request.
import { describe, expect, it, onTestFinished } from 'vitest'
import { createTables, databaseKinds, orms, type SchemaSpec } from '../harness/index.ts'
import { load } from './runtimes.ts'
import { reachOf, statementsOf } from './site.ts'

const spec: SchemaSpec = {
  Item: {
    columns: {
      id: { kind: 'key', strategy: 'hilo()' },
      flake: { kind: 'key', strategy: 'flake53()', unique: true },
      uuid: { kind: 'key', strategy: 'uuidv7()', unique: true },
    },
  },
}

const schemaFor = (dialect: string, table: string) => `
  import { ${table} } from 'drizzle-orm/${dialect}-core'
  import { flake53, hilo, tsid, uuidv7 } from 'keywright'
  import { keywright } from 'keywright/drizzle'
  import { key } from 'keywright/drizzle/${dialect}'
  import { runInWorker } from './worker-sql.ts'
  const item = ${table}('item', {
    id: key(hilo({ blockSize: 2, as: 'number' })).primaryKey(),
    flake: key(flake53()).unique(),
    uuid: key(uuidv7()).unique(),
  })`

const SQLITE = schemaFor('sqlite', 'sqliteTable')

/** Each block has two keys, so many a request ends while the next block is on its way. */
async function insertInTurn(call: (input: object) => Promise<any>): Promise<void> {
  const ids = []
  for (let request = 0; request < 8; request++) ids.push(await call({}))
  ids.push(...(await Promise.all(ids.map(() => call({})))))
  expect(new Set(ids).size).toBe(16)
}

async function sqliteTables(): Promise<string[]> {
  const database = await createTables('sqlite', spec)
  onTestFinished(database.drop)
  return statementsOf(database)
}

if (orms.includes('drizzle')) {
  describe('a handle that outlives its requests', () => {
    it('leases keys with D1, and refuses those that D1 would round', async () => {
      const source = `${SQLITE}
        import { env } from 'cloudflare:workers'
        import { drizzle } from 'drizzle-orm/d1'
        const db = drizzle(env.DB)
        await keywright(db, { schema: { item } })
        const wide = sqliteTable('wide', { id: key(tsid()).primaryKey() })
        const refusal = await keywright(drizzle(env.DB), { schema: { wide } }).catch((error) => error)
        async function main({ tables }) {
          if (tables) return runInWorker(env.DB, tables).then(() => refusal.code)
          return (await db.insert(item).values({}).returning())[0].id
        }`
      const call = await load('worker', source, true)
      expect(await call({ tables: await sqliteTables() })).toBe('UNSAFE_NUMBER')
      await insertInTurn(call)
    })

    if (databaseKinds.includes('postgres')) {
      it('leases keys with Neon over HTTP', async () => {
        const database = await createTables('postgres', spec)
        onTestFinished(database.drop)
        const source = `${schemaFor('pg', 'pgTable')}
          import { neonHttp } from './clients.ts'
          const { db } = await neonHttp(${JSON.stringify(await reachOf(database, 'neon'))}, {})
          await keywright(db, { schema: { item } })
          async function main() {
            return (await db.insert(item).values({}).returning())[0].id
          }`
        await insertInTurn(await load('worker', source, true))
      })
    }
  })

  it("keeps no lease of a transaction that a Durable Object's storage rolls back", async () => {
    const source = `${SQLITE}
      import { drizzle } from 'drizzle-orm/durable-sqlite'
      async function main({ tables }, storage) {
        await runInWorker(storage, tables)
        const ids = []
        for (const method of ['transactionSync', 'transaction']) {
          const [db, other] = [drizzle(storage), drizzle(storage)]
          for (const each of [db, other]) await keywright(each, { schema: { item } })
          const insert = (on) => on.insert(item).values({}).returning().get().id
          try {
            await storage[method](() => {
              insert(db)
              throw new Error('Rolled back.')
            })
          } catch {}
          ids.push(insert(other), insert(other), insert(db), insert(db))
        }
        return ids
      }`
    const call = await load('durableObject', source, true)
    expect(new Set(await call({ tables: await sqliteTables() })).size).toBe(8)
  })
}
