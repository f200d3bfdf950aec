import { and, eq, gt, or, sql } from 'drizzle-orm'
import * as pg from 'drizzle-orm/pg-core'
import { derived, tsid } from 'keywright'
import { describe, expect, it } from 'vitest'
import {
  codeOf,
  connect,
  failure,
  handle,
  on,
  recorder,
  type Setup,
  scratch,
  setups,
  upsert,
} from './drivers.ts'

const NOTES = `create table notes (id bigint not null primary key, version int not null default 1,
  slug varchar(50) unique, title varchar(50));
  insert into notes values (1, 1, 'one', 'first'), (2, 1, 'two', 'first')`

const FIRST = { id: 1n, version: 1, slug: 'one', title: 'first' }

const notesOf = ({ kit }: Setup) =>
  kit.table('notes', {
    id: kit.key(tsid({ node: 1 })).primaryKey(),
    version: kit.version(),
    slug: kit.text('slug').unique(),
    title: kit.text('title'),
  })

async function open(setup: Setup, wired = true) {
  const [notes, { sent, logger }] = [notesOf(setup), recorder()]
  const db = await connect(setup, await scratch(setup, NOTES), { logger })
  if (wired) await handle(db, { schema: { notes } })
  return {
    db,
    notes,
    sent,
    read: async (id = 1n) => (await db.select().from(notes).where(eq(notes.id, id)))[0],
    update: (row: any, on = db) => on.update(notes).set(row).where(eq(notes.id, row.id)),
    put: (row: any, on = db) => upsert(setup, on.insert(notes).values(row), notes.id, row),
  }
}

const PLACEHOLDERS = Object.fromEntries(Object.keys(FIRST).map((name) => [name, sql.placeholder(name)]))

describe.each(setups)("Drizzle's own writes with a version, through $name", (setup) => {
  const returns = setup.dialect !== 'mysql'

  it('are checked in one statement: plain, prepared, with returning and in a transaction', async () => {
    const { db, notes, sent, read, update, put } = await open(setup)
    const inTransaction = (write: (tx: any) => any) =>
      db.transaction((tx: any) => (setup.driver === 'better-sqlite3' ? write(tx).run() : write(tx).execute()))
    const ways: Record<string, (row: any) => Promise<unknown>> = {}
    for (const [name, write] of Object.entries({ update, put })) {
      const prepared = write(PLACEHOLDERS).prepare(name)
      ways[name] = (row) => write(row)
      ways[`prepared ${name}`] = (row) => prepared.execute(row)
      ways[`${name} in a transaction`] = (row) => inTransaction((tx) => write(row, tx))
      if (!returns) continue
      ways[`${name} with returning`] = async (row) =>
        expect(await write(row).returning()).toEqual([{ ...row, version: row.version + 1 }])
    }

    for (const [title, write] of Object.entries(ways)) {
      const row = await read()
      sent.length = 0
      await write({ ...row, title })
      const statements = sent.filter((text) => !/^(begin|commit)/.test(text))
      expect(statements, title).toHaveLength(1)
      expect(await failure(() => write({ ...row, title: 'lost' })), title).toMatchObject({
        code: 'STALE_VERSION',
        key: { id: 1n },
        expectedVersion: row.version,
        currentVersion: row.version + 1,
      })
      expect(await codeOf(() => write({ ...row, id: 9n, slug: 'nine' })), title).toBe('NOT_FOUND')
      expect(await read(), title).toEqual({ ...row, title, version: row.version + 1 })
    }
    expect(Number(await db.$count(notes))).toBe(2)
  })

  it('find their row by a unique key, create by version 0, and let a filter win', async () => {
    const { db, notes, read, put } = await open(setup)
    const set = (values: object, where: unknown) => db.update(notes).set(values).where(where)
    const bySlug = (row: object) => upsert(setup, db.insert(notes).values(row), notes.slug, row)
    await set({ version: 1, title: 'a' }, eq(notes.slug, 'one'))
    await bySlug({ slug: 'one', version: 2, title: 'b' })
    expect(await codeOf(() => bySlug({ slug: 'one', version: 2, title: 'lost' }))).toBe('STALE_VERSION')
    for (const title of ['c', 'lost'])
      await set({ version: 77, title }, and(eq(notes.id, 1n), eq(notes.version, 3)))
    expect(await read()).toEqual({ ...FIRST, version: 4, title: 'c' })

    await put({ id: 3n, version: 0, title: 'new' })
    expect(await codeOf(() => put({ id: 3n, version: 0, title: 'lost' }))).toBe('STALE_VERSION')
    expect(await read(3n)).toEqual({ id: 3n, version: 1, slug: null, title: 'new' })
  })

  it('do not take a later row with the same unique value for the one that was read', async () => {
    const { db, notes, read } = await open(setup)
    const writes = [
      (row: any) => db.update(notes).set(row).where(eq(notes.slug, 'one')),
      (row: any) => upsert(setup, db.insert(notes).values(row), notes.slug, { title: row.title }),
    ]
    await db.delete(notes)
    await db.insert(notes).values({ id: 3n, slug: 'one', title: 'later' })
    for (const write of writes) expect(await codeOf(() => write(FIRST)), String(write)).toBe('NOT_FOUND')
    expect(await read(3n)).toMatchObject({ version: 1, title: 'later' })
    for (const write of writes) await write({ ...(await read(3n)), title: 'kept' })
    expect(await read(3n)).toMatchObject({ version: 3, title: 'kept' })
    if (!returns) return
    await upsert(setup, db.insert(notes).values({ id: 4n, slug: 'one' }), notes.slug, { version: 3 })
    expect(await read(3n)).toMatchObject({ version: 4 })
  })

  it('see a version that stands alone in a template', async () => {
    const { read, update, put } = await open(setup)
    for (const [name, write] of Object.entries({ update, put })) {
      const row = await read()
      const prepared = write({ ...PLACEHOLDERS, version: sql`${sql.placeholder('version')}` }).prepare(name)
      await prepared.execute({ ...row, title: name })
      expect(await codeOf(() => prepared.execute(row))).toBe('STALE_VERSION')
      expect(await codeOf(() => write({ ...row, version: sql`${row.version}` }))).toBe('STALE_VERSION')
      expect(await read()).toEqual({ ...row, title: name, version: row.version + 1 })
    }
  })

  it('upsert a row that is stored with version 0', async () => {
    const { db, notes, read, put } = await open(setup)
    const row = { id: 3n, version: 0, slug: 'three', title: 'first' }
    await db.insert(notes).values(row)
    await put({ ...row, title: 'kept' })
    expect(await codeOf(() => put(row))).toBe('STALE_VERSION')
    expect(await read(3n)).toEqual({ ...row, version: 1, title: 'kept' })
  })

  it('make the key that a prepared write is not given', async () => {
    const { db, notes, put } = await open(setup)
    const insert = db.insert(notes).values(PLACEHOLDERS).prepare('insert')
    await insert.execute({ id: undefined, version: 1, slug: 'inserted', title: 'new' })
    await put(PLACEHOLDERS).prepare('put').execute({ id: null, version: 0, slug: 'upserted', title: 'new' })
    expect(Number(await db.$count(notes, gt(notes.id, 2n)))).toBe(2)
  })

  if (returns) {
    it('show the given version to a filter that compares with "excluded"', async () => {
      const { db, notes, read, update } = await open(setup)
      await update(FIRST)
      const setWhere = sql`${notes.version} = excluded.version`
      await db
        .insert(notes)
        .values(await read())
        .onConflictDoUpdate({ target: notes.id, set: { title: 'kept' }, setWhere })
      expect(await read()).toMatchObject({ version: 3, title: 'kept' })
    })

    it('do not bring a deleted row back through an upsert whose filter has the version', async () => {
      const { db, notes, read } = await open(setup)
      const put = (id: bigint, version: number) =>
        db
          .insert(notes)
          .values({ id })
          .onConflictDoUpdate({
            target: notes.id,
            set: { title: 'new' },
            setWhere: eq(notes.version, version),
          })
          .returning({ version: notes.version })
      const alone = (write: unknown) => write
      const batched = async (write: unknown) => (await db.batch([write]))[0]
      for (const [at, send] of (db.batch ? [alone, batched] : [alone]).entries()) {
        const id = BigInt(10 + at)
        expect(await codeOf(() => send(put(id, 1)))).toBe('NOT_FOUND')
        expect(await send(put(id, 0))).toEqual([{ version: 1 }])
        expect(await send(put(id, 1))).toEqual([{ version: 2 }])
        for (const stale of [0, 1]) expect(await send(put(id, stale))).toEqual([])
        expect(await read(id)).toMatchObject({ version: 2, title: 'new' })
      }
    })
  }

  it('are refused where they cannot be checked', async () => {
    const { db, notes, read, update } = await open(setup)
    const set = () => db.update(notes).set({ version: 1, title: 'lost' })
    const writes = [
      () => set(),
      () => set().where(gt(notes.id, 0n)),
      () => set().where(or(eq(notes.id, 1n), eq(notes.id, 2n))),
      () => set().where(sql`${notes.id} = ${1} or 1 = 1`),
      () =>
        upsert(setup, db.insert(notes).values([FIRST, { ...FIRST, id: 2n }]), notes.id, { title: 'lost' }),
      () => upsert(setup, db.insert(notes).values({ id: sql`1`, version: 1 }), notes.id, { title: 'lost' }),
      () => db[setup.dialect === 'sqlite' ? 'run' : 'execute'](update(FIRST)),
    ]
    for (const write of writes) expect(await codeOf(write), String(write)).toBe('UNSAFE_WRITE')
    expect(await read()).toEqual(FIRST)
  })

  it('are refused until there is a handle, and checked from then on', async () => {
    const { db, notes, read, update, put } = await open(setup, false)
    const prepared = [update(PLACEHOLDERS).prepare('update'), put(PLACEHOLDERS).prepare('put')]
    for (const write of [() => update(FIRST), () => put(FIRST), () => prepared[0].execute(FIRST)]) {
      expect(await codeOf(write)).toBe('NOT_CONNECTED')
    }
    await handle(db, { schema: { notes } })
    for (const statement of prepared) {
      const row = await read()
      await statement.execute(row)
      expect(await codeOf(() => statement.execute(row))).toBe('STALE_VERSION')
    }
    expect(await read()).toEqual({ ...FIRST, version: 3 })
  })

  it('do not include an upsert of what withKeys returns', async () => {
    const { kit } = setup
    const pages = kit.table('notes', {
      slug: kit.key(derived('{title}-page')).primaryKey(),
      id: kit.int('id'),
      version: kit.version(),
      title: kit.text('title'),
    })
    const db = await connect(setup, await scratch(setup, NOTES))
    const [row] = await (await handle(db, { schema: { pages } })).withKeys(pages, [{ id: 3, title: 'a' }])
    await upsert(setup, db.insert(pages).values(row), pages.slug, row)
    const [stored] = await db.select().from(pages).where(eq(pages.slug, row.slug))
    expect(stored.version).toBeGreaterThanOrEqual(2 ** 20)
  })
})

describe.each(on('libsql'))('a batch on $name', (setup) => {
  it('is taken back whole if one of its writes is stale', async () => {
    const { db, notes, read, update, put } = await open(setup)
    const second = await read(2n)
    const results = await db.batch([update(FIRST).returning(), put(second).returning({ id: notes.id })])
    expect(results).toEqual([[{ ...FIRST, version: 2 }], [{ id: 2n }]])
    for (const stale of [update(second), put(second)]) {
      const batch = () => db.batch([db.insert(notes).values({}), update({ ...FIRST, version: 2 }), stale])
      expect(await failure(batch)).toMatchObject({ code: 'STALE_VERSION', key: { id: 2n } })
    }
    expect(await db.select({ version: notes.version }).from(notes)).toEqual([{ version: 2 }, { version: 2 }])
  })
})

describe.each(on('node-postgres', 'postgres-js'))('a checked upsert on $name', (setup) => {
  it('keeps the types and defaults of its columns, and the meaning of "excluded"', async () => {
    const { kit } = setup
    const things = pg.pgTable('things', {
      id: kit.key(tsid({ node: 1 })).primaryKey(),
      version: kit.version(),
      mood: pg.pgEnum('mood', ['good', 'bad'])().notNull(),
      data: pg.jsonb(),
      tags: pg.text().array(),
      at: pg.timestamp({ withTimezone: true }).notNull().defaultNow(),
      done: pg.boolean().notNull().default(false),
      hits: pg.integer(),
    }) as any
    const script = `create type mood as enum ('good', 'bad');
      create table things (id bigint primary key, version int not null default 1, mood mood not null, data jsonb,
        tags text[], at timestamptz not null default now(), done boolean not null default false, hits int)`
    const db = await connect(setup, await scratch(setup, script))
    await handle(db, { schema: { things } })
    const [row] = await db.insert(things).values({ mood: 'good', hits: 1 }).returning()
    const changed = {
      ...row,
      mood: 'bad',
      data: { a: [1] },
      tags: ['x'],
      at: new Date(0),
      done: true,
      hits: 2,
    }
    const excluded = Object.keys(changed).map((name) => [name, sql.raw(`excluded.${name}`)])
    const put = (values: object) =>
      upsert(setup, db.insert(things).values(values), things.id, Object.fromEntries(excluded))
    expect(await put(changed).returning()).toEqual([{ ...changed, version: 2 }])
    const [defaults] = await put({ id: row.id, version: 2, mood: 'good' }).returning()
    expect(defaults).toMatchObject({ version: 3, done: false, data: null })
  })
})

describe.each(on('node-postgres'))('an update from another schema on $name', (setup) => {
  it("does not take the version of a table of the same name for its own filter's", async () => {
    const tableIn = (schema: string) =>
      pg.pgSchema(schema).table('notes', { id: pg.integer('id').primaryKey(), version: setup.kit.version() })
    const [live, archived]: any[] = [tableIn('live'), tableIn('archive')]
    const script = `create schema live; create table live.notes as select 1 as id, 2 as version;
      create schema archive; create table archive.notes as select 1 as id, 1 as version`
    const db = await connect(setup, await scratch(setup, script))
    await handle(db, { schema: { live, archived } })
    const filter = and(eq(live.id, 1), eq(archived.version, 1))
    expect(await codeOf(() => db.update(live).set({ version: 1 }).from(archived).where(filter))).toBe(
      'STALE_VERSION',
    )
  })
})

describe.each(on('mysql2'))('an upsert on $name', (setup) => {
  it('never changes another row than the one whose version it carries', async () => {
    const { db, notes, read } = await open(setup)
    const put = (row: object) =>
      db
        .insert(notes)
        .values(row)
        .onDuplicateKeyUpdate({ set: { title: 'new' } })
    await put({ ...FIRST, slug: 'two' })
    expect([await read(), await read(2n)]).toMatchObject([{ title: 'new' }, { version: 1, title: 'first' }])
  })
})
