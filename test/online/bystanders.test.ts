import { type Change, finishChange } from '@keywright/migrate/internal'
import { hilo, tsid, uuidv4, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { connectionOf } from '../migrate/support/session.ts'
import { refused } from '../migrate/support/shop.ts'
import { openOnline, postgres } from './support/online.ts'

const tables = ['users']
const widen: Change = { kind: 'widen', tables }
const users = (key = 'serial') =>
  `create table users (id ${key} primary key, tag text); insert into users (tag) values ('ada'), ('bob')`

describe.each(postgres)('what else an application has, in an online change on %s', () => {
  it("keeps a trigger that reads the key working in open connections, from widen's cut-over on", async () => {
    const db = await openOnline(`${users()}; create table log (user_id bigint);
      create function note() returns trigger language plpgsql as $$ begin insert into log values (new.id); return new; end $$;
      create trigger noted after insert on users for each row execute function note()`)
    await db.online(widen)
    const app = await db.database.connect()
    const insert = () => app.exec('insert into users default values')
    await insert()
    await db.upToCleanup()
    await insert()
    expect((await db.rows('select user_id from log order by 1')).flat()).toEqual(['3', '4'])
  })

  it.each([tsid(), hilo()])(
    'lets the new application write $name keys to a "generated always" column',
    async (to) => {
      const db = await openOnline(users('bigint generated always as identity'))
      const before = await db.schema()
      const change: Change = { kind: 'adopt', tables, to }
      await db.online(change)
      await db.run('insert into users (id) values (70)', 'insert into users default values')
      await db.abort()
      expect(await db.schema()).toEqual(before)
      await db.online(change)
      await db.finish()
      expect((await db.rows('select id from users order by 1')).flat()).toEqual(['1', '2', '3', '70'])
    },
  )

  it('links the rows of the new application through a reference that was declared serial', async () => {
    const db = await openOnline(`${users()}; create table posts (user_id serial references users)`)
    await db.online({ kind: 'rekey', tables, to: uuidv7() })
    await db.run("insert into posts (user_id_new) select id_new from users where tag = 'bob'")
    expect(await db.value('select user_id from posts')).toBe('2')
    await db.finish()
  })

  it.each<[string, Change]>([
    ['rekey to uuidv7', { kind: 'rekey', tables, to: uuidv7() }],
    ['add-key to hilo', { kind: 'add-key', table: 'users', column: 'uid', to: hilo() }],
  ])(
    '%s leaves lastval() the key of the inserted row, and makes no writer wait for another',
    async (_, change) => {
      const db = await openOnline(`${users()}; select setval('users_id_seq', 70)`)
      await db.online(change)
      const apps = [await db.database.connect(), await db.database.connect()]
      const last = []
      for (const app of apps) {
        await app.exec("begin; set lock_timeout = '1ms'; insert into users default values")
        last.push(...(await app.query('select lastval()::integer as id')))
      }
      expect(last).toEqual([{ id: 71 }, { id: 72 }])
    },
  )

  it('leaves plain indexes and old columns to the cleanup, and lets neither refuse a row', async () => {
    const db = await openOnline(`${users()};
      create table posts (user_id integer not null references users, tag text); create index by_user on posts (user_id);
      create unique index once on posts (coalesce(user_id, 0), tag)`)
    const file = await db.value("select pg_relation_filenode('by_user')")
    const kept = () => db.value(`select count(*) from pg_class where relfilenode = ${file}`)
    await db.online({ kind: 'adopt', tables, to: tsid() })
    await db.upToCleanup()
    expect(await kept()).toBe('1')
    expect(await db.value("select to_regclass('users_id_seq')")).toBeNull()
    await db.run("insert into posts (user_id_new, tag) values (1, 'same'), (2, 'same')")
    await expect(db.run('insert into posts (user_id) values (1)')).rejects.toMatchObject({ code: '42703' })
    await db.finish()
    expect(await kept()).toBe('0')
    expect(await db.database.query('select * from posts limit 1')).toEqual([
      { tag: 'same', user_id_new: expect.anything() },
    ])
  })

  it('refuses a check on the order of two keys, which the two shapes would not agree on', async () => {
    const db = await openOnline(`${users()};
      create table friends (a integer references users, "B" integer references users, n integer,
        constraint ordered check (a < "B"), constraint apart check (a <> "B" and n > 0))`)
    const change: Change = { kind: 'rekey', tables, to: uuidv4() }
    await expect(db.online(change)).rejects.toMatchObject(refused(/The check ordered /))
    await db.run('alter table friends drop constraint ordered')
    expect(await db.online(change)).toMatchObject({ outcome: 'applied' })
  })

  it('cuts over at the first attempt while a view is being queried', async () => {
    const db = await openOnline(`${users()}; create view tags as select id, tag from users`)
    await db.online(widen)
    const [holder, reader] = [await db.database.connect(), await db.database.connect()]
    // If the two deadlock, the cut-over is the one to notice.
    await reader.exec("set deadlock_timeout = '10min'")
    await holder.exec('begin; select from users')
    const failures: unknown[] = []
    const execute = (sql: string) =>
      db.migrator.exec(sql).catch((error) => {
        failures.push(error.code)
        throw error
      })
    const finishing = finishChange(
      { ...connectionOf(db.database, db.migrator), execute },
      { lockTimeoutMs: 600_000 },
    )
    await db.blocked('^do ')
    const reading = reader.query('select tag from tags')
    await db.blocked('^select tag')
    await holder.exec('commit')
    await finishing
    expect(await reading).toHaveLength(2)
    expect(failures).toEqual([])
  })
})
