import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { createClient } from '@libsql/client'
import { eq, sql } from 'drizzle-orm'
import { drizzle as onLibsql } from 'drizzle-orm/libsql'
import { drizzle as onMysql } from 'drizzle-orm/mysql2'
import { drizzle as onPg } from 'drizzle-orm/node-postgres'
import { drizzle as onProxy } from 'drizzle-orm/pg-proxy'
import { drizzle as onPostgresJs } from 'drizzle-orm/postgres-js'
import { flake53, hilo, tsid, uuidv7 } from 'keywright'
import { keywright } from 'keywright/drizzle'
import mysql from 'mysql2/promise'
import oldMysql from 'mysql2-3.14/promise'
import pg from 'pg'
// @ts-expect-error This copy has no types.
import oldPg from 'pg-8.16'
import postgres from 'postgres'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { type Database, root } from '../harness/index.ts'
import { rejectionOf } from '../harness/rejection.ts'
import { connect, failure, handle, on, type Setup, scratch, signal } from './drivers.ts'

const ITEMS = 'create table items (id bigint not null primary key, version int not null default 1)'

const itemsOf = ({ kit }: Setup, strategy: any = hilo({ blockSize: 2 })) =>
  kit.table('items', { id: kit.key(strategy).primaryKey(), version: kit.version() })

/** Drizzle on one connection, without a pool. */
async function connectOne(setup: Setup, database: Database, old = false): Promise<any> {
  if (setup.driver === 'mysql2') {
    const client = await ((old ? oldMysql : mysql) as typeof mysql).createConnection(database.url)
    onTestFinished(() => client.end())
    return onMysql({ client })
  }
  if (setup.driver !== 'node-postgres') return connect(setup, database)
  const client: pg.Client = new (old ? oldPg : pg).Client(database.url)
  await client.connect()
  onTestFinished(() => client.end())
  return onPg({ client })
}

describe.each(on('node-postgres', 'mysql2', 'pglite', 'libsql'))('one connection of $name', (setup) => {
  it("waits for another caller's transaction, whose rollback then takes nothing along", async () => {
    const database = await scratch(setup, ITEMS)
    const [db, items] = [await connectOne(setup, database), itemsOf(setup)]
    const kw = await handle(db, { schema: { items } })
    const [[begun, begin], [released, release]] = [signal(), signal()]
    const rolledBack = failure(() =>
      db.transaction(async (tx: any) => {
        await tx.insert(items).values(Array(9).fill({}))
        begin()
        await released
        await tx.select().from(items)
        tx.rollback()
      }),
    )
    await begun
    const legacy = kw.keyMap('legacy', uuidv7())
    const outside = Promise.all([kw.put(items, { id: 1000n }), legacy.resolve('A')])
    await new Promise(setImmediate)
    release()
    await Promise.all([rolledBack, outside])
    expect(await db.select().from(items)).toEqual([{ id: 1000n, version: 1 }])
    expect(await database.query('select origin from keywright_key_maps')).toHaveLength(1)
  })

  it('ends the wait of a call that lacks its { tx }', async () => {
    const [db, items] = [
      await connectOne(setup, await scratch(setup, ITEMS)),
      itemsOf(setup, tsid({ node: 1 })),
    ]
    const kw = await handle(db, { schema: { items } })
    const error = await failure(() =>
      db.transaction(async () => {
        vi.useFakeTimers({ toFake: ['setTimeout'] })
        const forgotten = failure(() => kw.put(items, {}))
        await vi.advanceTimersByTimeAsync(30_000)
        vi.useRealTimers()
        throw await forgotten
      }),
    )
    expect(error.message).toContain('pass { tx }')
    expect(await kw.put(items, {})).toMatchObject({ version: 1 })
  })
})

describe.each([
  ...on('node-postgres', 'mysql2', 'pglite').map((setup) => ({ ...setup, old: false })),
  ...on('node-postgres', 'mysql2').map((setup) => ({ ...setup, name: `an old ${setup.name}`, old: true })),
])('a bare BEGIN on $name', (setup) => {
  it('is not mistaken for a commit, and its rollback takes back no lease', async () => {
    const database = await scratch(setup, ITEMS)
    const [db, items] = [await connectOne(setup, database, setup.old), itemsOf(setup)]
    const legacy = (await handle(db, { schema: { items } })).keyMap('legacy', uuidv7())
    await db.execute(sql`begin`)
    expect(await failure(() => legacy.resolve('A'))).toMatchObject({ code: 'UNSUPPORTED' })
    const beyondStock = () => db.insert(items).values(Array(9).fill({}))
    // PGlite has no second connection for the lease.
    if (setup.driver === 'pglite') await failure(beyondStock)
    else await beyondStock()
    await db.execute(sql`rollback`)

    const { key, created } = await legacy.resolve('A')
    expect(created).toBe(true)
    const other = await connect(setup, database)
    expect(
      await (await handle(other, { schema: { items } })).keyMap('legacy', uuidv7()).resolve('A'),
    ).toEqual({
      key,
      created: false,
    })
    for (const each of [other, db, other, db]) await each.insert(items).values(Array(9).fill({}))
    expect(await db.$count(items)).toBe(36)
  })
})

describe.each(on('node-postgres', 'mysql2'))("Keywright's own transaction on a pool of $name", (setup) => {
  /** A pool of one, and an insert that is too large for one statement. */
  async function openPool() {
    const database = await scratch(setup, ITEMS)
    const pool: any =
      setup.driver === 'mysql2'
        ? mysql.createPool({ uri: database.url, connectionLimit: 1, waitForConnections: false })
        : new pg.Pool({ connectionString: database.url, max: 1, connectionTimeoutMillis: 5000 })
    const db: any = setup.driver === 'mysql2' ? onMysql({ client: pool }) : onPg({ client: pool })
    const items = itemsOf(setup, tsid({ node: 1 }))
    onTestFinished(() => pool.end())
    await handle(db, { schema: { items } })
    const insert = async (...last: object[]) =>
      db.insert(items).values([...Array.from({ length: 33_000 }, () => ({ version: 1 })), ...last])
    return { pool, db, items, insert }
  }

  it('gives its connection back when begin fails', async () => {
    const { pool, db, items, insert } = await openPool()
    pool.once('acquire', (connection: any) => {
      const query = connection.query.bind(connection)
      connection.query = (statement: any, ...rest: unknown[]) => {
        const isBegin = (statement.sql ?? statement.text) === 'begin'
        return query(isBegin ? 'refused begin' : statement, ...rest)
      }
    })
    expect(await rejectionOf(insert)).toContain('refused')
    expect(await db.$count(items)).toBe(0)
  })

  it('stores all or nothing when a library has bound a method of the session', async () => {
    const { db, items, insert } = await openPool()
    await db.insert(items).values({ id: 1n })
    db.session.prepareQuery = db.session.prepareQuery.bind(db.session)
    expect(await rejectionOf(() => insert({ id: 1n }))).toMatch(/duplicate/i)
    expect(await db.$count(items)).toBe(1)
  })
})

describe.each(on('mysql2'))('a pool of $name as leaseConnection', (setup) => {
  it('lends one connection to a lease, so that it commits also without autocommit', async () => {
    const database = await scratch(setup, ITEMS)
    const pool = mysql.createPool({ uri: database.url, connectionLimit: 3 })
    onTestFinished(() => pool.end())
    // The pool hands out its free connections in turn.
    const connections = await Promise.all([1, 2, 3].map(() => pool.getConnection()))
    for (const connection of connections) await connection.query('set autocommit = 0')
    for (const connection of connections) connection.release()
    const [db, items] = [await connect(setup, database), itemsOf(setup)]
    await handle(db, { schema: { items }, leaseConnection: onMysql({ client: pool }) })
    expect(await database.query('select name from keywright_counters')).toHaveLength(1)
    await db.insert(items).values(Array(9).fill({}))
    expect(await db.$count(items)).toBe(9)
  })
})

describe.each(on('node-postgres', 'postgres-js', 'mysql2'))('leases through $name', (setup) => {
  it.each(['its own connection', 'leaseConnection'])('refill past a busy pool of one, on %s', async (way) => {
    const database = await scratch(setup, ITEMS)
    const [db, items] = [await connect(setup, database, {}, 1), itemsOf(setup)]
    const sent: string[] = []
    const logger = { logQuery: (text: string) => sent.push(text) }
    const leaseConnection = way === 'leaseConnection' ? await connect(setup, database, { logger }) : undefined
    await handle(db, { schema: { items }, leaseConnection })
    const insert = async (tx: any) => tx.insert(items).values(Array(5).fill({}))
    await Promise.all(Array.from({ length: 5 }, () => db.transaction(insert)))
    expect(await db.$count(items)).toBe(25)
    expect(sent.some((text) => text.includes('keywright_counters'))).toBe(way === 'leaseConnection')
    expect((await failure(() => keywright(db, { schema: {}, leaseConnection: db }))).message).toContain(
      'of its own',
    )
  })

  it('let a CommonJS program insert at once, and exit without kw.close()', async () => {
    const database = await scratch(setup, ITEMS)
    const folder = setup.dialect === 'mysql' ? 'mysql' : 'pg'
    const client =
      setup.driver === 'postgres-js'
        ? "{ client: (require('postgres').default ?? require('postgres'))(process.argv[1]) }"
        : 'process.argv[1]'
    const program = `
      const { key } = require('keywright/drizzle/${folder}')
      const items = require('drizzle-orm/${folder}-core').${folder}Table('items', { id: key(require('keywright').tsid()) })
      const db = require('drizzle-orm/${setup.driver}').drizzle(${client})
      require('keywright/drizzle').keywright(db, { schema: { items } })
      const insert = db.insert(items).values({}).prepare('add')
      insert.execute().then(async () => {
        await insert.execute()
        await db.$client.end()
      })`
    await promisify(execFile)(process.execPath, ['-e', program, database.url], {
      cwd: root,
      timeout: 100_000,
    })
    expect(await database.query('select id from items')).toHaveLength(2)
  })
})

describe.each(on('node-postgres'))('$name', (setup) => {
  it("runs the pool's own set-up on the connection for leases", async () => {
    const move = ['format', 'counters', 'layouts']
      .map((name) => `alter table keywright_${name} set schema shop;`)
      .join('')
    const database = await scratch(
      setup,
      `create schema shop; ${move} ${ITEMS.replace('items', 'shop.items')}`,
    )
    const [db, items] = [await connect(setup, database), itemsOf(setup)]
    db.$client.on('connect', (client: pg.Client) => client.query('set search_path = shop'))
    expect(await (await handle(db, { schema: { items } })).put(items, {})).toEqual({ id: 1n, version: 1 })
  })

  it('opens no transaction of its own on a shared connection', async () => {
    const { kit } = setup
    const db = await connectOne(setup, await scratch(setup, 'create table log (id int, version int)'))
    const table = kit.table('log', { id: kit.int('id'), version: kit.int('version') }, (own: any) => [
      kit.primaryKey({ columns: [own.id, own.version] }),
    ])
    const log = (await handle(db, { schema: {} })).revisions(table)
    expect((await failure(() => log.appendMany([{ id: 1 }]))).message).toContain(
      'Give Drizzle a pool, or pass { tx }',
    )
    expect(await log.append({ id: 1 })).toEqual({ id: 1, version: 1 })
  })

  it('checks versions on a driver that it does not know, and leases there only through leaseConnection', async () => {
    const database = await scratch(setup, ITEMS)
    const known = await connect(setup, database)
    const db = onProxy(async (text, values, method) =>
      known.$client.query({ text, values, ...(method === 'all' && { rowMode: 'array' }) }),
    )
    const local = itemsOf(setup, tsid({ node: 1 }))
    const kw = await handle(db, { schema: { local } })
    const written = await kw.put(local, {})
    await db.update(local).set(written).where(eq(local.id, written.id))
    const stale = await failure(() => db.update(local).set(written).where(eq(local.id, written.id)))
    expect(stale).toMatchObject({ code: 'STALE_VERSION' })
    expect(await failure(() => kw.update(local, written, {}))).toMatchObject({ code: 'STALE_VERSION' })
    expect(await failure(() => kw.keyMap('m', uuidv7()).resolve('A'))).toMatchObject({ code: 'UNSUPPORTED' })

    const leased = itemsOf(setup, tsid())
    expect((await failure(() => keywright(db, { schema: { leased } }))).message).toContain('leaseConnection')
    await handle(db, { schema: { leased }, leaseConnection: known })
    await db.insert(leased).values({})
    expect(await known.$count(leased)).toBe(2)
  })

  it('refuses a transaction of another database, and a database as a transaction', async () => {
    const database = await scratch(setup, ITEMS)
    const [db, other, items] = [
      await connect(setup, database),
      await connect(setup, database),
      itemsOf(setup),
    ]
    const kw = await handle(db, { schema: { items } })
    const put = (tx: unknown) => failure(() => kw.put(items, {}, { tx }))
    expect([await put(db), await other.transaction(put)]).toMatchObject(
      Array(2).fill({ code: 'INVALID_OPTION' }),
    )
  })
})

describe.each(on('postgres-js'))('$name', (setup) => {
  it('works with a client that renames columns', async () => {
    const client = postgres((await scratch(setup, ITEMS)).url, { transform: postgres.camel })
    onTestFinished(() => client.end())
    const [db, items] = [onPostgresJs({ client }), itemsOf(setup, tsid())]
    const open = async () => (await handle(db, { schema: { items } })).keyMap('legacy', items)
    const { key } = await (await open()).resolve('A')
    expect(await (await open()).resolveMany(['A'])).toEqual([{ key, created: false }])
  })
})

describe.each(on('libsql'))('$name with its default integers', (setup) => {
  it('is refused at start-up for 64-bit keys, and serves flake53', async () => {
    const client = createClient({ url: (await scratch(setup, ITEMS)).url })
    onTestFinished(() => client.close())
    const db = onLibsql({ client })
    const error = await failure(() => keywright(db, { schema: { items: itemsOf(setup, tsid()) } }))
    expect(error).toMatchObject({
      code: 'UNSAFE_NUMBER',
      message: expect.stringContaining("intMode: 'bigint'"),
    })
    const items = itemsOf(setup, flake53())
    const written = await (await handle(db, { schema: { items } })).put(items, {})
    expect(await db.select().from(items)).toEqual([written])
    await handle(db, { schema: { items: itemsOf(setup, flake53({ as: 'bigint' })) } })
  })
})
