import {
  applyChange,
  type ChangeRequest,
  finishChange,
  type Plan,
  prepareChange,
  renderStatements,
} from '@keywright/migrate/internal'
import { flake53, hilo, nanoid, partitioned, tsid, typeid, ulid, uuidv4, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { databaseKinds } from '../../harness/index.ts'
import { kinds, open } from '../support/session.ts'
import { refused, SHOP } from '../support/shop.ts'
import { openOnline, openSideBySide, postgres, SUFFIXED } from './support/online.ts'

/** Much of what can hang on a key, under awkward names. */
const RICH = `
  create schema "o'ther";
  create table users (id integer generated always as identity primary key, tag text not null, tenant integer not null default 7,
    "Boss ""id""" integer references users on delete set null, made timestamptz not null default '2024-05-06',
    constraint not_own_boss check (id <> "Boss ""id"""), constraint tagged unique (tag, id));
  create table "o'ther"."po$$ts" (id serial primary key, tag text not null,
    user_id integer not null constraint author references users on delete cascade);
  create table profiles (user_id integer primary key references users, tag text not null);
  create index by_boss on users ("Boss ""id""" desc) include (tag) with (fillfactor = 80) where "Boss ""id""" is not null;
  create index by_text on "o'ther"."po$$ts" ((user_id::text), tag);
  create view authors as select u.id, u.tag, count(p.id) as posts from users u join "o'ther"."po$$ts" p on p.user_id = u.id group by u.id, u.tag;
  create view prolific as select id from authors where posts > 1;
  create policy own on profiles using (user_id::text = current_setting('app.user', true));
  grant select on authors to pg_monitor; grant select (id) on users to pg_monitor;
  comment on column users.id is 'it''s the key'; comment on constraint author on "o'ther"."po$$ts" is 'who';
  comment on constraint not_own_boss on users is 'nobody is';
  alter table users cluster on users_pkey;
  insert into users (tag) values ('ada'), ('bob'), ('cy'); update users set "Boss ""id""" = 3 where id < 3;
  insert into "o'ther"."po$$ts" (tag, user_id) values ('a1', 1), ('a2', 1), ('b1', 2); insert into profiles values (2, 'of bob')`

const tables = ['users']
const CASES: [string, ChangeRequest][] = [
  ['widen', { kind: 'widen', tables }],
  ['adopt to a counter', { kind: 'adopt', tables, to: hilo() }],
  ['adopt to tsid', { kind: 'adopt', tables, to: tsid() }],
  ['rekey with times', { kind: 'rekey', tables, to: tsid(), timeColumn: 'made' }],
  ['rekey all', { kind: 'rekey', tables: 'all', to: typeid('user') }],
  ['add-key', { kind: 'add-key', table: 'users', column: 'uid', to: hilo() }],
  [
    'composite-key with a new column',
    { kind: 'composite-key', table: 'users', columns: ['app', 'id'], fill: { app: '0' } },
  ],
  [
    'composite-key without the old one',
    { kind: 'composite-key', table: 'users', columns: ['tenant', 'tag'] },
  ],
]

/** Those whose new application starts only after the cut-over, unless it has columns of its own. */
const LATE = ['adopt to tsid', 'rekey with times', 'rekey all']
const SIDE_BY_SIDE = CASES.filter(([name]) => LATE.includes(name)).map(
  ([name, change]): (typeof CASES)[number] => [`${name} and a suffix`, change],
)

const migrationOf = (plan: Plan): Plan => ({ ...plan, ...plan.online?.migration })
const small = (key = 'serial') => `create table users (id ${key} primary key, tag text)`

describe.each(postgres)('the schema after an online change on %s', () => {
  it.each([...CASES, ...SIDE_BY_SIDE])(
    '%s: is that of the generated migration, which does nothing afterwards',
    async (name, change) => {
      const options = { online: true, ...(/suffix/.test(name) && SUFFIXED) }
      const [db, fresh] = [await openOnline(RICH, options), await openOnline(RICH)]
      const before = await db.schema()
      const early = migrationOf((await prepareChange(db.connection, change, options)).plan)
      await db.upTo(
        change,
        ({ phase }, index) => phase === 'validate' || (change.kind === 'composite-key' && index === 2),
      )
      await expect(db.migrate(early)).rejects.toThrow('is under way online')
      await db.abort()
      expect(await db.schema()).toEqual(before)
      await db.online(change)
      const ready = await db.schema()
      if (LATE.includes(name)) await expect(db.migrate(early)).rejects.toThrow('Run "keywright finish"')
      else await db.migrate(early)
      expect(await db.schema()).toEqual(ready)
      await db.finish()
      await db.migrate(early)
      const late = migrationOf((await prepareChange(db.connection, change, options)).plan)
      const sqlOf = (plan: Plan) => renderStatements(plan, { transaction: 'own' })
      expect(sqlOf(late)).toEqual(sqlOf(early))
      await fresh.script(early)
      expect(await db.unordered()).toEqual(await fresh.unordered())
      if (!options.suffix) {
        const locked = await openOnline(RICH)
        await locked.apply(change)
        expect(await db.unordered()).toEqual(await locked.unordered())
      }
      for (const each of [db, fresh]) {
        expect(await each.rows('select tag, posts from authors order by 1')).toEqual([
          ['ada', '2'],
          ['bob', '1'],
        ])
        await each.migrate(early, 'down')
      }
      expect(await db.unordered()).toEqual(await fresh.unordered())
      expect(await db.rows('select id, tag from users order by 1')).toEqual([
        ['1', 'ada'],
        ['2', 'bob'],
        ['3', 'cy'],
      ])
    },
    120_000,
  )

  it.each(['serial', 'integer generated by default as identity'])(
    'widen lets %s count on, past the old limit',
    async (key) => {
      const db = await openOnline(`${small(key)}; select setval('users_id_seq', 2147483646)`)
      await db.online({ kind: 'widen', tables })
      await db.run('insert into users default values')
      await db.finish()
      expect(await db.value('insert into users default values returning id')).toBe('2147483648')
    },
  )

  it.each([tsid(), flake53(), uuidv4(), uuidv7(), ulid(), typeid('user'), nanoid(), hilo()])(
    "gives the old application's rows valid, distinct $name keys",
    async (to) => {
      const many = "insert into users (tag) select 'x' from generate_series(1, 300)"
      const db = await openOnline(`${small()}; ${many}`)
      await db.online({ kind: 'rekey', tables, to }, { suffix: '_v2' })
      await db.run(many)
      const keys = (await db.rows('select id_v2 from users order by id')).flat() as string[]
      const parsed = keys.map((key) => to.parse(/^\d+$/.test(key) && to.name === 'tsid' ? BigInt(key) : key))
      expect(new Set(parsed).size).toBe(600)
      expect(await db.oldKey('users', '600')).toBe(keys[599])
      const inOrder = (await db.rows('select id_v2 from users where id <= 300 order by 1')).flat()
      expect(inOrder.join() === keys.slice(0, 300).join()).toBe(!['uuidv4', 'nanoid'].includes(to.name))
      if (to.name === 'hilo')
        expect(
          await db.value("select next_value > 1000000600 from keywright_counters where name = 'users.id_v2'"),
        ).toBe('true')
    },
  )

  it.each([0, 3])('keeps the hilo keys of %i rows and later ones apart from every old key', async (count) => {
    const db = await openSideBySide(
      `${small()}; insert into users (tag) select 'x' from generate_series(1, ${count})`,
    )
    await db.online({ kind: 'rekey', tables, to: hilo() })
    await db.run("insert into users (tag) values ('late')")
    expect(await db.value('select max(id) < min(id_new) from users')).toBe('true')
    expect(await db.oldKey('users', `${count + 1}`)).toBe(
      await db.value("select id_new from users where tag = 'late'"),
    )
  })

  it('starts hilo keys above those from before an earlier re-key', async () => {
    const db = await openSideBySide(`${small()}; insert into users values (2), (3)`)
    await db.apply({ kind: 'rekey', tables, to: uuidv7() })
    await db.online({ kind: 'rekey', tables, to: hilo() })
    expect((await db.rows('select id_new from users order by 1')).flat()).toEqual(['4', '5'])
  })

  it('re-keys twice, giving the second new application negative old keys, and resolves both earlier keys', async () => {
    const db = await openSideBySide(`${small()}; insert into users (tag) values ('ada')`)
    await db.online({ kind: 'rekey', tables, to: tsid() })
    await db.finish()
    const second = (await db.value('select id_new from users'))!
    await db.online({ kind: 'rekey', tables, to: uuidv7() }, { suffix: '2' })
    expect(await db.value('insert into users (id_new2) values (gen_random_uuid()) returning id_new')).toBe(
      '-1',
    )
    await db.finish()
    const third = await db.value("select id_new2 from users where tag = 'ada'")
    expect([await db.oldKey('users', '1'), await db.oldKey('users', second)]).toEqual([third, third])
  })

  it('adopts UUIDs that were text under their old names, and a wide key without a new column', async () => {
    const db =
      await openOnline(`${small('text')}; create table posts (id bigserial primary key, user_id text references users);
      insert into users values (upper(gen_random_uuid()::text)); insert into posts (user_id) select id from users`)
    await db.online({ kind: 'adopt', tables, to: uuidv7(), type: 'uuid' })
    await db.finish()
    expect(await db.value('select pg_typeof(user_id) from posts join users on users.id = user_id')).toBe(
      'uuid',
    )
    await db.online({ kind: 'adopt', tables: ['posts'], to: hilo() })
    await db.run('insert into posts default values')
    await db.finish()
    await expect(db.run('insert into posts default values')).rejects.toMatchObject({ code: '23502' })
    expect(await db.value("select next_value from keywright_counters where name = 'posts.id'")).toBe('3')
  })

  it('restores views as they are at the cut-over, and stops at an index that would be lost', async () => {
    const db = await openOnline(`${small()}; create view early as select id from users`)
    await db.online({ kind: 'widen', tables })
    await db.run(
      'drop view early',
      'create view late as select id from users',
      'create index stray on users (tag, id)',
      'alter table users add twice integer generated always as (2 * id) stored',
    )
    await expect(db.finish()).rejects.toMatchObject(
      refused(/column twice .*index stray came after this change began/),
    )
    await db.run('drop index stray', 'alter table users drop twice')
    await db.finish()
    expect(await db.rows("select viewname from pg_views where schemaname = 'public'")).toEqual([['late']])
  })

  it('finishes only what is ready, aborts only what has not cut over, and runs one change at a time', async () => {
    const db = await openOnline(small())
    const change: ChangeRequest = { kind: 'rekey', tables, to: tsid() }
    await db.upTo(change, ({ phase }) => phase === 'backfill')
    await expect(db.finish()).rejects.toMatchObject(refused(/is not ready/))
    await expect(db.apply(change)).rejects.toMatchObject(refused(/is unfinished/))
    await expect(db.online(change, { suffix: '_2' })).rejects.toMatchObject(refused(/is unfinished/))
    await db.online(change)
    await db.upToCleanup()
    expect((await db.status()).online?.phase).toBe('cleanup')
    await expect(db.abort()).rejects.toMatchObject(refused(/has swapped/))
    await expect(db.online(change)).rejects.toMatchObject(refused(/has swapped/))
    await db.database.query(
      `update keywright_changes set record = replace(record, '{"format":2', '{"format":3')`,
    )
    await expect(db.finish()).rejects.toMatchObject({ code: 'FORMAT_TOO_NEW' })
  })

  it('drops the version trigger when its column joins the key', async () => {
    const db = await openOnline(`${small()}; insert into users (tag) values ('ada')`)
    await db.apply({ kind: 'add-version', tables, trigger: true })
    await db.online({ kind: 'composite-key', table: 'users', columns: ['id', 'version'] })
    await db.finish()
    expect(await db.value("update users set tag = 'Ada' returning version")).toBe('1')
  })

  it('takes inserts between the cut-over and the cleanup, whatever the old indexes make of a null', async () => {
    const db =
      await openOnline(`${small()}; create table posts (user_id integer not null references users, n integer);
      create index partial on posts ((1 / n)) where user_id is null; create index sum on posts ((1 / coalesce(user_id, 0)));
      insert into users default values`)
    await db.online({ kind: 'widen', tables })
    await db.upToCleanup()
    expect(await db.value('insert into posts (user_id, n) values (1, 0) returning user_id')).toBe('1')
  })

  it("lets a routine that an open connection has compiled hold the new key's type", async () => {
    const db = await openOnline(`${small()}; create function added() returns bigint language plpgsql as $$
      declare made users.id%type; begin insert into users default values returning id into made; return made; end $$`)
    const open = await db.database.connect()
    await open.query('select added()')
    await db.online({ kind: 'widen', tables })
    await db.finish()
    await db.run("select setval('users_id_seq', 2147483647)")
    expect(await open.query('select added()::text as id')).toEqual([{ id: '2147483648' }])
  })

  it('leaves no index behind that rows have made fail, and goes on once they are mended', async () => {
    const db = await openOnline(`${small()}; insert into users (tag) values ('ada')`)
    const change: ChangeRequest = { kind: 'composite-key', table: 'users', columns: ['tag'] }
    await db.upTo(change, (_, index) => index === 1)
    await db.run("insert into users (tag) values ('ada')")
    await expect(db.online(change)).rejects.toThrow(/Key \(tag\)=\(ada\) is duplicated/)
    expect(await db.value('select count(*) from pg_index where not indisvalid')).toBe('0')
    await db.run('delete from users where id = 2')
    expect(await db.online(change)).toMatchObject({ outcome: 'resumed' })
  })

  it('warns of a view that groups by the old key, and finishes once it groups by the new one', async () => {
    const view = (key: string) => `create or replace view tags as select id, tag from users group by ${key}`
    const db = await openOnline(`${small()}; ${view('id')}`)
    const { plan } = await db.online({
      kind: 'composite-key',
      table: 'users',
      columns: ['app', 'id'],
      fill: { app: '0' },
    })
    expect(plan?.warnings).toContainEqual(expect.stringContaining('The view tags groups by the old key'))
    await expect(db.finish()).rejects.toThrow('GROUP BY')
    await db.run(view('app, id'))
    expect((await db.finish()).verification?.ok).toBe(true)
  })

  it("spares a column of the user's that took the new one's name first", async () => {
    const db = await openSideBySide(small())
    await db.upTo({ kind: 'widen', tables }, (_, index) => index === 1)
    await db.run('alter table users add id_new text')
    await db.abort()
    expect(await db.value('select count(id_new) from users')).toBe('0')
  })

  it('refuses by name what it cannot keep safe, and changes nothing', async () => {
    const db = await openSideBySide(`${small()};
      create table posts (id serial primary key, user_id integer constraint late references users on delete set default deferrable,
        constraint swappable unique (user_id) deferrable, constraint apart exclude (user_id with =));
      create domain sure as integer not null; create domain ref as sure; create table pins (user_id ref references users);
      create table log (like users); create materialized view frozen as select id from users;
      create statistics together on id, tag from users;
      create function copies() returns trigger language plpgsql as $$ begin insert into log select new.*; return new; end $$;
      create trigger logged after update of id on users for each row execute function copies();
      alter table users enable always trigger logged;
      create table taken (id serial primary key, id_new integer); create table sent (id serial primary key);
      create publication feed for table sent;
      create table hub (id serial primary key); create table parts (hub_id integer references hub) partition by hash (hub_id)`)
    const before = await db.schema()
    const refusal = (change: ChangeRequest) =>
      db.online(change).then(String, (error) => `${error.code} ${error.message}`)
    const problems = await refusal({ kind: 'rekey', tables, to: tsid(), leave: ['log.id', 'taken.id_new'] })
    for (const part of [
      'MIGRATION_REFUSED',
      'late sets a default',
      'swappable is deferrable',
      'exclusion constraint apart',
      'view frozen',
      'domain of pins.user_id',
      'statistics together',
      'logged of users copies whole rows',
      'logged watches users.id',
      'logged of users is enabled for replicas',
    ])
      expect(problems).toContain(part)
    await db.run(
      'alter table posts drop constraint late, add constraint late foreign key (user_id) references users deferrable',
    )
    expect(await refusal({ kind: 'composite-key', table: 'users', columns: ['tag', 'id'] })).toContain(
      'late is deferrable',
    )
    expect(await refusal({ kind: 'widen', tables: ['taken'] })).toContain('Choose another --suffix')
    expect(await refusal({ kind: 'widen', tables: ['hub'] })).toContain('parts is partitioned by hub_id')
    expect(await refusal({ kind: 'widen', tables: ['sent'] })).toContain('publication feed')
    expect(await refusal({ kind: 'adopt', tables: ['taken'], to: partitioned({ size: 1000 }) })).toContain(
      'partitioned() keys would collide',
    )
    expect(await refusal({ kind: 'add-version', tables })).toContain('run it without --online')
    const others = (lines: (string | null)[]) => lines.filter((line) => !line?.includes(' late '))
    expect(others(await db.schema())).toEqual(others(before))
    expect(await db.status()).toBeUndefined()
  })
})

describe.each(databaseKinds.filter((kind) => kind === 'pglite'))('--online on %s', (kind) => {
  it('runs the same steps as on a server', async () => {
    const { connection, rows } = await open(kind, ...SHOP)
    await applyChange(connection, { kind: 'rekey', tables, to: tsid() }, { online: true })
    await finishChange(connection)
    expect(await rows('select count(*) from posts join users on users.id = user_id')).toEqual([['3']])
  }, 120_000)
})

describe.each(kinds.filter((kind) => kind === 'sqlite'))('--online on %s', (kind) => {
  it('is refused, with the steps that block writes', async () => {
    const { connection } = await open(kind, ...SHOP)
    await expect(
      prepareChange(connection, { kind: 'rekey', tables, to: tsid() }, { online: true }),
    ).rejects.toMatchObject(refused(/needs PostgreSQL.*these steps block writes:.*\d+\. [^\n]*posts/s))
  })
})
