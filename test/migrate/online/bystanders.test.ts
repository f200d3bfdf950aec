import { applyChange, type ChangeRequest, finishChange } from '@keywright/migrate/internal'
import { hilo, tsid, uuidv4, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { connectionOf } from '../support/session.ts'
import { refused } from '../support/shop.ts'
import { openOnline, openSideBySide, postgres } from './support/online.ts'

const tables = ['users']
const widen: ChangeRequest = { kind: 'widen', tables }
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
      const change: ChangeRequest = { kind: 'adopt', tables, to }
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
    const db = await openSideBySide(`${users()}; create table posts (user_id serial references users)`)
    await db.online({ kind: 'rekey', tables, to: uuidv7() })
    await db.run("insert into posts (user_id_new) select id_new from users where tag = 'bob'")
    expect(await db.value('select user_id from posts')).toBe('2')
    await db.finish()
  })

  it.each<[string, ChangeRequest]>([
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

  it("backfills under Keywright's version trigger without a privilege, and raises no version", async () => {
    const db = await openOnline('grant create on schema public to pg_monitor')
    await db.run(`grant create on database ${db.database.name} to pg_monitor`)
    await db.migrator.exec(`set role pg_monitor; ${users()}`)
    await applyChange(connectionOf(db.database, db.migrator), { kind: 'add-version', tables })
    await db.online(widen)
    await db.run("update users set tag = 'Bob' where id = 2")
    await db.finish()
    expect((await db.rows('select version from users order by id')).flat()).toEqual(['1', '2'])
    expect(await db.value("select count(*) from pg_trigger where tgname ~ 'online'")).toBe('0')
  })

  it('leaves plain indexes and old columns to the cleanup, and lets neither refuse a row', async () => {
    const db = await openSideBySide(`${users()};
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
    const change: ChangeRequest = { kind: 'rekey', tables, to: uuidv4() }
    await expect(db.online(change)).rejects.toMatchObject(refused(/The check ordered /))
    await db.run('alter table friends drop constraint ordered')
    expect(await db.online(change)).toMatchObject({ outcome: 'applied' })
  })

  it('lets a transaction defer a foreign key by its name, and leaves it as it was', async () => {
    const db = await openOnline(
      `${users()}; create table posts (user_id integer constraint author references users deferrable)`,
    )
    await db.online(widen)
    await db.database.exec(
      'begin; set constraints author deferred; insert into posts (user_id) values (9); insert into users (id) values (9); commit',
    )
    await db.finish()
    expect(
      await db.value("select pg_get_constraintdef(oid) from pg_constraint where conname = 'author'"),
    ).toMatch(/DEFERRABLE$/)
  })

  it('refuses a whole row that was read before its backfill, and lets either application clear a link', async () => {
    const db =
      await openSideBySide(`${users()}; create table posts (id integer, user_id integer references users);
      insert into posts values (1, 1), (2, 1), (3, 1)`)
    await db.online({ kind: 'rekey', tables, to: uuidv7() })
    await expect(db.run('update posts set user_id = 1, user_id_new = null where id = 1')).rejects.toThrow(
      'keeps posts.user_id and clears user_id_new',
    )
    await db.run(
      'update posts set user_id = null where id = 2',
      'update posts set user_id_new = null where id = 3',
    )
    expect(
      await db.rows('select id from posts where user_id is not null or user_id_new is not null'),
    ).toEqual([['1']])
  })

  it('keeps a second key when a row that was read before its backfill is written back', async () => {
    const db = await openOnline(users())
    await db.upTo(
      { kind: 'add-key', table: 'users', column: 'uid', to: uuidv7() },
      ({ phase }) => phase === 'validate',
    )
    const key = await db.value('select uid from users where id = 1')
    expect(key).toHaveLength(36)
    expect(await db.value("update users set tag = 'Ada', uid = null where id = 1 returning uid")).toBe(key)
  })

  it('warns of views and policies on the old keys, and keeps the second ones that it advises', async () => {
    const policy = (key: string) =>
      `create policy by_${key} on users using (${key}::text = current_setting('app.user'))`
    const db =
      await openSideBySide(`${users()}; create view tags as select id, tag from users; ${policy('id')};
      alter table users enable row level security; grant select on users to pg_monitor`)
    const { plan } = await db.online({ kind: 'rekey', tables, to: uuidv7() })
    for (const what of ['view tags', 'policy by_id'])
      expect(plan?.warnings).toContainEqual(
        expect.stringContaining(`The ${what} sees the old keys in users.id`),
      )
    await db.run(policy('id_new'), 'create view tags_new as select id_new as id, tag from users')
    const app = await db.database.connect()
    await app.exec(
      `set role pg_monitor; set "app.user" = '${await db.value("select id from tags_new where tag = 'bob'")}'`,
    )
    expect(await app.query('select tag from users')).toEqual([{ tag: 'bob' }])
    await db.finish()
    expect(await app.query('select tag from users')).toEqual([{ tag: 'bob' }])
    expect(await db.value('select count(*) from tags join tags_new using (id)')).toBe('2')
  })

  it('never scans the map of a table that was small when the change began', async () => {
    const db = await openSideBySide(users())
    await db.online({ kind: 'rekey', tables, to: uuidv4() })
    const app = await db.database.connect()
    await app.exec("begin; insert into users (tag) select 'x' from generate_series(1, 50)")
    await app.exec('insert into users (id_new) select gen_random_uuid() from generate_series(1, 50)')
    expect(
      await app.query("select seq_scan::integer from pg_stat_xact_user_tables where relname = 'map_1'"),
    ).toEqual([{ seq_scan: 0 }])
  })

  it("lifts an identity's own maximum, and keeps its other options", async () => {
    const db = await openOnline(users('integer generated by default as identity (maxvalue 1000 cycle)'))
    await db.online(widen)
    await db.finish()
    expect(
      await db.rows("select max_value, cycle from pg_sequences where sequencename = 'users_id_seq'"),
    ).toEqual([['9223372036854775807', 'true']])
  })

  it('refuses a shared identity, and rows that a check keeps from being updated', async () => {
    const db = await openOnline(`${users('integer generated by default as identity')};
      create table tickets (n bigint default nextval('users_id_seq'));
      alter table users add constraint no_bob check (tag <> 'bob') not valid`)
    await expect(db.online(widen)).rejects.toMatchObject(refused(/Something else uses users_id_seq/))
    await db.run('drop table tickets')
    await expect(db.online(widen)).rejects.toMatchObject(refused(/break the check no_bob.*id = 2/s))
    await db.run('delete from users where id = 2')
    expect(await db.online(widen)).toMatchObject({ outcome: 'applied' })
  })

  it.each(["check (value <> '')", 'not null', "default 'main'"])(
    'refuses to give children a column whose domain has %s',
    async (rule) => {
      const db = await openOnline(`create domain slug as text ${rule};
        create table users (id serial primary key, tenant slug not null); create table posts (user_id integer references users)`)
      await expect(
        db.online({ kind: 'composite-key', table: 'users', columns: ['tenant', 'id'] }),
      ).rejects.toMatchObject(refused(/The domain of users.tenant/))
    },
  )

  it('finishes once a child that came before its parent has been updated', async () => {
    const db = await openOnline(`${users()}; create table posts (user_id integer references users)`)
    await db.online({ kind: 'composite-key', table: 'users', columns: ['tag', 'id'] })
    await db.run("with later as (insert into users values (9, 'cy')) insert into posts (user_id) values (9)")
    await expect(db.finish()).rejects.toThrow('any update of the row fills it')
    await db.run('update posts set user_id = user_id')
    await db.finish()
    expect(await db.value('select tag from posts')).toBe('cy')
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
