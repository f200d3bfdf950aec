// What `init` writes: a database that is wired at once, with nothing to await.
import { createServer, connect as dial, type Socket } from 'node:net'
import { tsid } from 'keywright'
import { keywrightOf, withKeywright } from 'keywright/drizzle'
import { describe, expect, it, onTestFinished } from 'vitest'
import type { Database } from '../harness/index.ts'
import { codeOf, connect, failure, on, type Setup, scratch, setups } from './drivers.ts'

const ITEMS = 'create table items (id bigint not null primary key, version int not null default 1)'
const LARGE = 2n ** 62n + 1n

const itemsOf = ({ kit }: Setup) =>
  kit.table('items', { id: kit.key(tsid()).primaryKey(), version: kit.version() })

/** A port in front of the database, which drops every connection until it is opened. */
async function gateTo(database: Database) {
  const { hostname, port } = new URL(database.url)
  const gate = { isOpen: false, knocks: 0, url: '' }
  const server = createServer((socket: Socket) => {
    gate.knocks++
    if (!gate.isOpen) return void socket.destroy()
    const onward = dial(Number(port), hostname).on('error', () => socket.destroy())
    socket
      .on('error', () => onward.destroy())
      .pipe(onward)
      .pipe(socket)
  })
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve))
  onTestFinished(() => void server.close())
  const ownPort = String((server.address() as { port: number }).port)
  gate.url = Object.assign(new URL(database.url), { hostname: '127.0.0.1', port: ownPort }).href
  return gate
}

describe.each(setups)('withKeywright on $name', (setup) => {
  it('reads keys exactly before any insert, then inserts and checks versions', async () => {
    const database = await scratch(setup, `${ITEMS}; insert into items (id) values (${LARGE})`)
    const [bare, items] = [await connect(setup, database), itemsOf(setup)]
    expect(await codeOf(() => keywrightOf(bare))).toBe('NOT_CONNECTED')
    const db: any = withKeywright(bare, { schema: { items } })
    const kw: any = keywrightOf(db)
    onTestFinished(() => kw.close())
    expect(await db.select().from(items)).toEqual([{ id: LARGE, version: 1 }])
    await Promise.all([db.insert(items).values({}), db.insert(items).values({}), kw.put(items, {})])
    expect(await db.select().from(items)).toHaveLength(4)
    expect(await codeOf(() => kw.update(items, { id: LARGE, version: 7 }, {}))).toBe('STALE_VERSION')
  })
})

describe.each(on('node-postgres', 'mysql2'))('withKeywright on $name', (setup) => {
  it('leaves an outage to the first query, and recovers inside a transaction on a pool of one', async () => {
    const database = await scratch(setup, ITEMS)
    const [gate, items] = [await gateTo(database), itemsOf(setup)]
    const bare = await connect(setup, { ...database, url: gate.url }, {}, 1)
    const db: any = withKeywright(bare, { schema: { items } })
    onTestFinished(() => keywrightOf(db).close())
    await database.query('select 1')
    expect(gate.knocks).toBe(0)
    expect(await failure(() => db.insert(items).values({}))).toBeInstanceOf(Error)
    expect(gate.knocks).toBeGreaterThan(0)
    gate.isOpen = true
    await db.transaction((tx: any) => tx.insert(items).values({}))
    expect(await database.query('select id from items')).toHaveLength(1)
  })
})
