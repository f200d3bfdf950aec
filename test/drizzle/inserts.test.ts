import { sql } from 'drizzle-orm'
import { derived, hilo, tsid } from 'keywright'
import { keywright } from 'keywright/drizzle'
import { describe, expect, it, onTestFinished } from 'vitest'
import { codeOf, connect, failure, handle, on, type Setup, scratch, setups } from './drivers.ts'

const ITEMS =
  'create table items (id bigint not null primary key, version int not null default 1, n int unique)'

const itemsOf = ({ kit }: Setup, strategy: any = hilo({ blockSize: 2 })) =>
  kit.table('items', { id: kit.key(strategy).primaryKey(), version: kit.version(), n: kit.int('n') })

const numbered = (count: number) => Array.from({ length: count }, (_, n) => ({ n }))

describe.each(setups)('a plain insert through $name', (setup) => {
  it('waits for start-up and for leases, also in a transaction', async () => {
    const [db, items] = [await connect(setup, await scratch(setup, ITEMS), {}, 1), itemsOf(setup)]
    const starting = keywright(db, { schema: { items } })
    onTestFinished(async () => (await starting).close())
    const insert = (on: any) => on.insert(items).values(Array(7).fill({}))
    await db.transaction((tx: any) =>
      setup.driver === 'better-sqlite3' ? insert(tx).run() : insert(tx).execute(),
    )
    await Promise.all([insert(db), insert(db)])
    expect(Number(await db.$count(items))).toBe(21)
  })

  it('takes more rows than one statement can, and stores all or none', async () => {
    const { kit } = setup
    // With 200 values in each row, 330 rows are beyond the limit of every database.
    const filler = Array.from({ length: 198 }, (_, at) => `c${at}`)
    const wide = kit.table('wide', {
      id: kit.key(hilo()).primaryKey(),
      n: kit.int('n'),
      ...Object.fromEntries(filler.map((name) => [name, kit.int(name).default(0)])),
    })
    const script = `create table wide (id bigint primary key, n int unique, ${filler.join(' int, ')} int)`
    const db = await connect(setup, await scratch(setup, script))
    await handle(db, { schema: { wide } })
    const zeros = Object.fromEntries(filler.map((name) => [name, 0]))
    const rows = numbered(330).map((row) => ({ ...row, ...zeros }))
    const clashing = (on: any) => on.insert(wide).values([...rows, { n: 0 }])
    await failure(() => clashing(db))
    // A caller may catch the error and commit. On PostgreSQL that commit is a rollback.
    if (setup.driver === 'better-sqlite3')
      db.transaction((tx: any) => void expect(() => clashing(tx).run()).toThrow(/UNIQUE|Failed query/))
    else if (setup.dialect !== 'postgres') {
      // The calls overlap, and going back from the failed one must spare the others' rows.
      const insertBeside = async (tx: any) => {
        for (let n = 1; n <= 10; n++) await tx.insert(wide).values({ n: -n })
      }
      await db.transaction((tx: any) => Promise.all([failure(() => clashing(tx)), insertBeside(tx)]))
      expect(Number(await db.$count(wide))).toBe(10)
      await db.delete(wide)
    }
    expect(Number(await db.$count(wide))).toBe(0)

    // No statement fails here, so on PostgreSQL too the transaction commits.
    if (setup.dialect === 'postgres') {
      await db.transaction((tx: any) => failure(() => tx.insert(wide).values([...rows, { id: 'no key' }])))
      expect(Number(await db.$count(wide))).toBe(0)
    }

    const insert = db.insert(wide).values(rows)
    const reported = await (setup.dialect === 'mysql'
      ? insert.$returningId()
      : insert.returning({ id: wide.id }))
    expect(reported).toHaveLength(330)
    expect(await db.select({ id: wide.id }).from(wide).orderBy(wide.n)).toEqual(reported)
  })

  it("derives a key from the row's values and defaults, and draws its first version", async () => {
    const { kit } = setup
    const id = derived('{kind}-{name}')
    const pages = kit.table('pages', {
      id: kit.key(id).primaryKey(),
      version: kit.version(),
      kind: kit.text('kind').default('page'),
      name: kit.text('name'),
    })
    const script = `create table pages (id varchar(191) primary key, version int not null default 1,
      kind varchar(20), name varchar(20))`
    const db = await connect(setup, await scratch(setup, script))
    await handle(db, { schema: { pages } })
    await db.insert(pages).values([{ name: 'a' }, { name: 'b', kind: 'post' }])
    await db
      .insert(pages)
      .values({ name: sql.placeholder('name') })
      .prepare('add')
      .execute({ name: 'c' })
    expect(await codeOf(() => db.insert(pages).values({ name: sql`'d'` }))).toBe('INVALID_KEY')
    const stored = await db.select().from(pages).orderBy(pages.name)
    expect(stored.map((row: any) => row.kind)).toEqual(['page', 'post', 'page'])
    for (const row of stored) {
      expect(row.id).toBe(id.of(row))
      expect(row.version).toBeGreaterThanOrEqual(2 ** 20)
    }
  })

  it('draws on its own database where one schema serves two, and never guesses', async () => {
    const items = itemsOf(setup, hilo())
    const databases = [
      await scratch(setup, ITEMS),
      await scratch(setup, `${ITEMS}; insert into items (id) values (500)`),
    ]
    const [first, second] = [await connect(setup, databases[0]!), await connect(setup, databases[1]!)]
    for (const db of [first, second]) await handle(db, { schema: { items } })
    for (const db of [first, second]) await db.insert(items).values({})
    const keysIn = (db: any) => db.select({ id: items.id }).from(items).orderBy(items.id)
    expect(await keysIn(first)).toEqual([{ id: 1n }])
    expect(await keysIn(second)).toEqual([{ id: 500n }, { id: 501n }])
    const unknown = await connect(setup, databases[0]!)
    expect(await codeOf(() => unknown.insert(items).values({}))).toBe('NOT_CONNECTED')
  })

  it('works on the tables of a reloaded schema, with the db and the handle of the first load', async () => {
    const db = await connect(setup, await scratch(setup, ITEMS))
    const kw = await handle(db, { schema: { items: itemsOf(setup) } })
    for (const strategy of [hilo({ blockSize: 2 }), hilo({ blockSize: 2 }), tsid()]) {
      const reloaded = itemsOf(setup, strategy)
      await db.insert(reloaded).values([{}, {}, {}])
      await kw.put(reloaded, {})
    }
    expect(Number(await db.$count(itemsOf(setup)))).toBe(12)
  })
})

describe.each(on('node-postgres', 'libsql'))(
  'after a start-up that failed, an insert through $name',
  (setup) => {
    it('reports the cause, and works once that is mended', async () => {
      const database = await scratch(setup, `${ITEMS}; alter table keywright_counters rename to away`)
      const [db, items] = [await connect(setup, database), itemsOf(setup)]
      expect(await codeOf(() => keywright(db, { schema: { items } }))).toBe('NOT_SET_UP')
      expect(await codeOf(() => db.insert(items).values({}))).toBe('NOT_SET_UP')
      await database.exec('alter table away rename to keywright_counters')
      await db.transaction((tx: any) => tx.insert(items).values({}).execute())
      expect(Number(await db.$count(items))).toBe(1)
    })
  },
)

describe.each(on('mysql2'))('a plain insert through $name', (setup) => {
  it('takes more bytes than one packet can', async () => {
    const { kit } = setup
    const files = kit.table('files', { id: kit.key(hilo()).primaryKey(), body: kit.text('body') })
    const sizes: number[] = []
    const logger = { logQuery: (_text: string, values: unknown[]) => void sizes.push(values.join().length) }
    const database = await scratch(setup, 'create table files (id bigint primary key, body mediumtext)')
    const db = await connect(setup, database, { logger })
    await handle(db, { schema: { files } })
    const [result] = await db.insert(files).values(Array(50).fill({ body: 'x'.repeat(100_000) }))
    expect(result.affectedRows).toBe(50)
    expect(Math.max(...sizes)).toBeLessThan(4 * 1024 * 1024)
  })
})
