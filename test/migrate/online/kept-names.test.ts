import { type ChangeRequest, prepareChange } from '@keywright/migrate/internal'
import { hilo, tsid, uuidv7 } from 'keywright'
import pg from 'pg'
import { describe, expect, it, onTestFinished } from 'vitest'
import { refused } from '../support/shop.ts'
import { ROWS, TABLES } from './support/books.ts'
import { type Online, openOnline, postgres } from './support/online.ts'

const tables = ['author']
const BOOKS = `${TABLES}; ${ROWS}; insert into author (name) select 'a' || n from generate_series(2, 300) as n`
const toHilo: ChangeRequest = { kind: 'rekey', tables, to: hilo() }
const CLASH = refused(/a new key of author is another row's old key/)

/** Each holds the old key of an author, as `$1`. */
const STALE_WRITES = [
  "update author set name = 'stale' where id = $1",
  'delete from author where id = $1',
  "insert into book (author_id, title) values ($1, 'stale')",
  'update book set author_id = $1',
  'delete from book where author_id = $1',
]

const state = (db: Online) =>
  db.rows('select name, title from author left join book on author.id = author_id order by 1, 2')

async function connect({ database }: Online) {
  const client = new pg.Client(database.url)
  await client.connect()
  client.on('error', () => {})
  onTestFinished(() => client.end())
  return client
}

describe.each(postgres)('an online re-key that keeps the names, on %s', () => {
  it.each([hilo(), tsid(), uuidv7()])(
    'lets no write with an old key reach a row with a $name key, prepared or waiting at the cut-over',
    async (to) => {
      const db = await openOnline(BOOKS)
      const [app, waiter, holder] = [await connect(db), await connect(db), await connect(db)]
      const write = (text: string, key: number, client = app) =>
        client.query({ name: `write ${STALE_WRITES.indexOf(text)}`, text, values: [key] }).then(
          ({ rowCount }) => rowCount,
          () => 0,
        )
      await db.online({ kind: 'rekey', tables, to })
      await db.run("insert into author (name) values ('late')")
      const before = await state(db)
      for (const text of STALE_WRITES) {
        await app.query('begin')
        expect(await write(text, 1)).toBe(1)
        await app.query('rollback')
      }

      await holder.query('begin; select from author')
      const finishing = db.finish({ lockTimeoutMs: 600_000 })
      await db.blocked('^do ')
      const waiting = write(STALE_WRITES[0]!, 1, waiter)
      await db.blocked('^update author')
      await holder.query('commit')
      await finishing

      expect(await waiting).toBe(0)
      for (const text of STALE_WRITES)
        for (const key of [1, 2, 300, 301]) expect(await write(text, key), text).toBe(0)
      await expect(app.query("insert into author (name) values ('old')")).rejects.toMatchObject({
        code: '23502',
      })
      expect(await state(db)).toEqual(before)
      expect(await db.oldKey('author', '301')).toBe(
        await db.value("select id from author where name = 'late'"),
      )
    },
  )

  it('hands the counter over above every key, and leaves it alone until then', async () => {
    const db = await openOnline(BOOKS)
    const counters = () => db.rows('select name, next_value from keywright_counters')
    await db.online(toHilo)
    expect(await counters()).toEqual([])
    await db.run("insert into author values (2000000000, 'by hand')")
    await db.finish()
    expect(await counters()).toEqual([['author.id', '2000000001']])
  })

  it('starts counted keys above old ones that were digits in a text column', async () => {
    const db = await openOnline(
      "create table author (id text primary key); insert into author values ('2'), ('01'), ('x')",
    )
    await db.online(toHilo)
    await db.finish()
    expect(await db.value("select count(*) from author where id in ('2', '01')")).toBe('0')
  })

  it.each(['before finish', 'after its last check'])(
    'refuses to cut over if an old key has risen into the new ones %s',
    async (when) => {
      const db = await openOnline(BOOKS)
      await db.online(toHilo)
      const rise = `insert into author values (${await db.oldKey('author', '7')}, 'risen')`
      const { query } = db.migrator
      if (when === 'before finish') await db.run(rise)
      else {
        db.migrator.query = async (sql, ...rest) => {
          if (/rename column/.test(sql)) await db.run(rise)
          return query(sql, ...rest)
        }
      }
      await expect(db.finish()).rejects.toMatchObject(CLASH)
      db.migrator.query = query
      await db.abort()
      await db.online(toHilo)
      expect((await db.finish()).verification?.ok).toBe(true)
    },
  )

  it('refuses keys from times that would give a row the key of its neighbour', async () => {
    const db = await openOnline(`${BOOKS}; alter table author add made timestamptz default '2024-05-06'`)
    const change: ChangeRequest = { kind: 'rekey', tables, to: tsid(), timeColumn: 'made' }
    await db.apply(change)
    await db.run("delete from author where name = 'a2'")
    await expect(db.online(change, { again: true })).rejects.toMatchObject(CLASH)
  })

  it('needs no edit to triggers, views and raw SQL, and undoes a write to the hidden column', async () => {
    const db = await openOnline(`${BOOKS}; create view titles as select author_id, title from book;
      create function stamp() returns trigger language plpgsql as $$ begin new.title := left(new.author_id::text, 20); return new; end $$;
      create trigger stamped before update of author_id on book for each row execute function stamp()`)
    await db.online({ kind: 'rekey', tables, to: tsid(), leave: ['book.title'] })
    const move = (name: string) =>
      db.value(`update book set author_id = (select id from author where name = '${name}') returning title`)
    expect(await move('a2')).toBe('2')
    await db.run('update book set keywright_online_new_author_id = null')
    await db.finish()
    expect(await db.value('select name from titles join author on id = author_id')).toBe('a2')
    expect(await move('a3')).toBe(await db.oldKey('author', '3'))
  })

  it('keeps the name of a not-null constraint, where the server has one', async () => {
    const db = await openOnline(BOOKS)
    const constraints = () =>
      db.rows(
        "select conname from pg_constraint where conrelid in ('author'::regclass, 'book'::regclass) order by 1",
      )
    const before = await constraints()
    await db.online(toHilo)
    await db.finish()
    expect(await constraints()).toEqual(before)
  })

  it('replaces the keys once, whether apply or the migration comes first', async () => {
    const change: ChangeRequest = { kind: 'rekey', tables, to: tsid() }
    const [migrated, locked] = [await openOnline(BOOKS), await openOnline(BOOKS)]
    const { plan } = await prepareChange(migrated.connection, change, { online: true })
    const migration = { ...plan, ...plan.online?.migration }
    await migrated.migrate(migration)
    expect(await migrated.online(change)).toMatchObject({ outcome: 'unchanged' })
    await locked.apply(change)
    const keys = await locked.rows('select id from author order by 1')
    await locked.migrate(migration)
    expect(await locked.rows('select id from author order by 1')).toEqual(keys)
  })
})
