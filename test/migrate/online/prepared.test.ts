import { applyChange, finishChange } from '@keywright/migrate/internal'
import { PrismaPg } from '@prisma/adapter-pg'
import { drizzle } from 'drizzle-orm/node-postgres'
import { pgTable, serial } from 'drizzle-orm/pg-core'
import { drizzle as drizzleOnPostgresJs } from 'drizzle-orm/postgres-js'
import pg from 'pg'
import postgresJs from 'postgres'
import { describe, expect, it, onTestFinished } from 'vitest'
import { type Database, type SchemaSpec, targets } from '../../harness/index.ts'
import { connectionOf } from '../support/session.ts'
import { openOnline, postgres } from './support/online.ts'

const spec: SchemaSpec = { Item: { columns: { id: { kind: 'serial' }, name: { kind: 'text' } } } }

/** Widens `item`, and calls `use` before, between and after the two commands. */
async function widen(database: Database, use: () => Promise<unknown>) {
  const connection = connectionOf(database)
  await use()
  await applyChange(connection, { kind: 'widen', tables: ['item'] }, { online: true })
  await use()
  await finishChange(connection)
  expect(await database.query('select distinct pg_typeof(id)::text as type from item')).toEqual([
    { type: 'bigint' },
  ])
}

describe.each(targets.filter(({ kind }) => kind === 'postgres'))('widen under $name', (target) => {
  it('lets an open connection write and read on, as the ORM names no statement', async () => {
    const { app, database, stop } = await target.start(spec, { poolSize: 1, wired: false })
    onTestFinished(stop)
    const use = async () => {
      const { id } = await app.insert('Item', { name: 'x' })
      return (await app.find('Item', { id })).map((row) => row.id)
    }
    await widen(database, use)
    expect(await use()).toEqual([3])
  }, 120_000)
})

describe.each(postgres)('widen under named prepared statements on %s', () => {
  const item = pgTable('item', { id: serial().primaryKey() })
  const open = () => openOnline('create table item (id serial primary key); insert into item default values')

  it("fails Drizzle's .prepare() on node-postgres until the pool has dropped the connection", async () => {
    const { database } = await open()
    const client = new pg.Pool({ connectionString: database.url, max: 1, idleTimeoutMillis: 0 })
    onTestFinished(() => client.end())
    const statement = drizzle({ client }).select().from(item).prepare('items')
    await widen(database, () => statement.execute())
    await expect(statement.execute()).rejects.toMatchObject({ cause: { code: '0A000' } })
    // Unlike `integer()`, `serial()` passes on the text that the driver gives for a bigint.
    expect(await statement.execute()).toEqual([{ id: '1' }])
  })

  it("fails Prisma's adapter likewise, if it is told to name its statements", async () => {
    const { database } = await open()
    const config = { connectionString: database.url, max: 1, idleTimeoutMillis: 0 }
    const adapter = await new PrismaPg(config, { statementNameGenerator: () => 'items' }).connect()
    onTestFinished(() => adapter.dispose())
    const read = () => adapter.queryRaw({ sql: 'select id from item', args: [], argTypes: [] })
    await widen(database, read)
    await expect(read()).rejects.toMatchObject({ cause: { originalCode: '0A000' } })
    expect((await read()).rows).toHaveLength(1)
  })

  it('lets postgres.js prepare again by itself, but not inside a transaction', async () => {
    const { database } = await open()
    const client = postgresJs(database.url, { max: 1 })
    onTestFinished(() => client.end())
    const statement = drizzleOnPostgresJs({ client }).select().from(item).prepare('items')
    const both = async () => [(await statement.execute()).length, (await client`select id from item`).length]
    const inTransaction = () => client.begin((tx) => tx`select id as inside from item`)
    await widen(database, () => both().then(inTransaction))
    expect(await both()).toEqual([1, 1])
    await expect(inTransaction()).rejects.toThrow(/cached plan must not change result type/)
    expect(await inTransaction()).toHaveLength(1)
  })
})
