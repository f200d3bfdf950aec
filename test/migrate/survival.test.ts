import { tsid, uuidv4, uuidv7 } from 'keywright'
import { describe, expect, it, onTestFinished } from 'vitest'
import { contents, schemaOf, structureOf } from './support/oracle.ts'
import { kinds, open, type Session } from './support/session.ts'
import { refused } from './support/shop.ts'

const KEYS = { users: { id: 'users', mentor: 'users' }, posts: { user_id: 'users' }, log: {} }
const rekey = { kind: 'rekey', tables: ['users'], to: tsid() } as const
const ROWS = [
  "insert into users (id, tag) values (1, 'ada'), (2, 'bob')",
  'update users set mentor = 1 where id = 2',
  "insert into posts (user_id, tag) values (2, 'b'), (1, 'a')",
]
const only = (...names: string[]) => kinds.filter((kind) => names.includes(kind))

/** Re-keys and goes back. `log` is written by triggers, so it shows if one fired. */
async function survives(session: Session, also: string[] = []) {
  const [before, schema, structure] = [
    await contents(session, KEYS),
    await schemaOf(session),
    await structureOf(session),
  ]
  const plan = await session.plan({ ...rekey, also })
  await session.migrate(plan)
  expect(await contents(session, KEYS)).toEqual(before)
  expect(await structureOf(session)).toEqual(structure)
  expect(await session.rows('select * from named order by 1')).toEqual([
    ['a', 'ada'],
    ['b', 'bob'],
  ])
  await session.script(plan, 'down')
  expect([await contents(session, KEYS), await schemaOf(session)]).toEqual([before, schema])
  expect((await session.apply({ ...rekey, also, to: uuidv7() })).verification?.ok).toBe(true)
  expect(await contents(session, KEYS)).toEqual(before)
  await session.run("update posts set user_id = user_id, tag = 'c' where tag = 'b'")
  expect((await contents(session, KEYS)).log!.length).toBeGreaterThan(before.log!.length)
}

const VIEW =
  'create view named as select posts.tag, users.tag as author from posts join users on users.id = posts.user_id'

describe.each(only('postgres'))('what survives on %s', (kind) => {
  const base = [
    'create table users (id integer generated always as identity (increment 2) primary key, tag text, mentor integer references users deferrable initially deferred, check (mentor <> id))',
    'create table posts (user_id integer not null references users on delete cascade, tag text, constraint one_each unique (tag, user_id) deferrable)',
    'create table log (what text)',
    "insert into users overriding system value values (1, 'ada'), (2, 'bob')",
    ...ROWS.slice(1),
  ]

  it('keeps indexes, checks, views, rules, triggers, comments, grants and policies', async () => {
    const session = await open(kind, ...base, VIEW)
    await session.database.exec(`
      create index partial on posts (user_id desc nulls last) include (tag) with (fillfactor = 70) where user_id is not null;
      create index expression on posts ((user_id::text), lower(tag));
      alter table users cluster on users_pkey;
      create view stacked with (security_barrier) as select * from named where tag <> ';';
      create materialized view counted as select users.id, users.tag, count(*) from users join posts on user_id = id group by users.id;
      create unique index counted_id on counted (id);
      create rule quiet as on delete to named do instead nothing;
      create function note() returns trigger language plpgsql as $$ begin insert into log values (tg_name); return new; end $$;
      create trigger on_any after insert or update or delete on posts for each row execute function note();
      create trigger on_column after update of user_id on posts for each row when (old.user_id <> new.user_id) execute function note();
      create trigger on_view instead of insert on named for each row execute function note();
      alter table posts disable trigger on_column;
      alter table posts enable row level security;
      create policy own on posts as restrictive for update to pg_monitor using (user_id::text = current_setting('app.user')) with check (user_id is not null);
      comment on column posts.user_id is 'who''s'; comment on index partial is 'i'; comment on view named is 'v\\'; comment on column named.tag is 'c';
      comment on constraint posts_user_id_fkey on posts is 'f'; comment on trigger on_column on posts is 't';
      grant select (user_id) on posts to pg_monitor; grant select on named to pg_monitor with grant option; grant update (tag) on stacked to public;
      grant usage on sequence users_id_seq to pg_monitor;`)
    await survives(session)
  })

  it('keeps PL/pgSQL working in connections that have run it', async () => {
    const { apply, database, rows } = await open(kind, ...base)
    await database.exec(`
      create function note() returns trigger language plpgsql security definer as $$ begin insert into log values (new.user_id); return new; end $$;
      create trigger noted after update on posts for each row execute function note();
      create procedure newest() language plpgsql as $$ declare found users.id%type; begin select id into found from users limit 1; end $$`)
    const app = await database.connect()
    const work = () => app.exec('update posts set tag = tag; call newest()')
    await work()
    await apply({ ...rekey, to: uuidv7(), leave: ['log.what'] })
    await work()
    expect(
      await rows("select prosecdef from pg_proc where proname in ('note', 'newest') order by proname"),
    ).toEqual([['false'], ['true']])
  })

  it('passes over a routine that another role owns', async () => {
    const { apply, database } = await open(kind)
    await database.exec(`
      create function theirs() returns void language plpgsql as $$ begin perform from users; end $$;
      grant create on schema public to pg_monitor; set role pg_monitor; create table users (id serial primary key)`)
    expect((await apply(rekey)).outcome).toBe('applied')
  })

  it('keeps the sequence of a text key and the fill factor of a primary key, and warns of a domain', async () => {
    const session = await open(
      kind,
      'create sequence numbers',
      "create table users (id text default 'U' || nextval('numbers'), tag text not null, primary key (id) with (fillfactor = 70))",
      'alter sequence numbers owned by users.id',
      "insert into users (tag) values ('ada')",
      'create domain small as integer',
      'create table teams (id SERIAL, parent small references teams)',
    )
    const schema = await schemaOf(session)
    for (const change of [rekey, { kind: 'composite-key', table: 'users', columns: ['tag', 'id'] } as const])
      await session.migrate((await session.apply(change)).plan!, 'down')
    expect(await schemaOf(session)).toEqual(schema)
    expect(await session.rows("insert into users (tag) values ('bob') returning id")).toEqual([['U2']])
    const { warnings } = await session.plan({ kind: 'widen', tables: ['teams'] })
    expect(warnings).toEqual([expect.stringContaining('teams.parent stays small')])
  })

  it('gives a view no privilege that it did not have', async () => {
    const { apply, rows } = await open(
      kind,
      ...base,
      VIEW,
      'alter default privileges grant select on tables to pg_monitor',
    )
    await apply(rekey)
    expect(await rows("select has_table_privilege('pg_monitor', 'named', 'select')")).toEqual([['false']])
  })

  it('follows references into other schemas', async () => {
    const { apply, rows, oldKey } = await open(
      kind,
      ...base,
      'create schema "Other"',
      'create table "Other".users (id SERIAL, twin integer references public.users)',
      'insert into "Other".users (twin) values (2)',
    )
    await apply({ ...rekey, tables: ['public.users', '"Other".users'] })
    expect(await rows('select id, twin from "Other".users')).toEqual([
      [await oldKey('Other.users', '1'), await oldKey('users', '2')],
    ])
  })

  it('refuses by name what it cannot reproduce', async () => {
    const { plan, run } = await open(kind, ...base)
    const cases: [RegExp, string][] = [
      [
        /function public.newest/,
        'create function newest() returns integer language sql return (select max(id) from users)',
      ],
      [/publication feed/, 'create publication feed for table posts'],
      [
        /parts is partitioned by user_id/,
        'create table parts (user_id integer references users) partition by hash (user_id)',
      ],
      [
        /view root compares users.id with the constant 1/,
        'create view root as select tag from users where id = 1',
      ],
      [/policy few compares posts.user_id/, 'create policy few on posts using (user_id in (1, 2))'],
      [
        /index shard of posts needs posts.user_id to be integer/,
        'create index shard on posts ((user_id % 4))',
      ],
      [/index sizes of posts needs/, 'create index sizes on posts (abs(user_id))'],
    ]
    for (const [message, create] of cases) {
      await run('begin', create)
      await expect(plan({ ...rekey, to: uuidv7() })).rejects.toMatchObject(refused(message))
      await run('rollback')
    }
  })
})

describe.each(only('mariadb', 'mysql'))('what survives on %s', (kind) => {
  const base = [
    "create table users (tag varchar(9), id int unsigned auto_increment comment 'the ''key'', \\\\ too' primary key, mentor int unsigned, constraint not_self check (mentor is null or tag <> ''))",
    `create table posts (user_id int unsigned not null, tag varchar(9), changed timestamp(6) not null default current_timestamp(6) on update current_timestamp(6),
      foreign key (user_id) references users (id) on delete cascade, unique key one_each (tag(4), user_id desc) comment 'u') collate latin1_swedish_ci`,
    'create table log (what text)',
    ...ROWS,
  ]

  it('keeps indexes, checks, views, triggers in their order, comments and time stamps', async () => {
    const session = await open(
      kind,
      ...base,
      VIEW,
      ...(kind === 'mysql'
        ? ['create index expression on posts ((concat(user_id)))']
        : ['alter table posts add extra int check (extra is null or user_id is not null)']),
      "set session sql_mode = 'PIPES_AS_CONCAT,ANSI_QUOTES', collation_connection = utf8mb4_bin",
      "create trigger second after update on posts for each row begin insert into log values ('a' || ';'); insert into log values ('b'); end",
      "create trigger first after update on posts for each row precedes second insert into log values ('first')",
      'set session sql_mode = default',
    )
    await survives(session, ['users.mentor'])
  })

  it('keeps what an old dump holds: escapes in a trigger, names in another case, and impossible dates', async () => {
    const { apply, run, rows, database } = await open(
      kind,
      "set foreign_key_checks = 0, sql_mode = 'ALLOW_INVALID_DATES'",
      'create table posts (user_id int, n int, foreign key (USER_ID) references users (ID))',
      'create table users (id int primary key, born date)',
      'create table log (what text) charset utf8mb4',
      "insert into users values (1, '2020-02-30')",
      'insert into posts values (1, 0)',
      'set foreign_key_checks = 1, sql_mode = default',
    )
    await database.query(
      String.raw`/*!50003 create*/ /*!50003 trigger noted after update on posts for each row insert into log values (concat('it''s \\d 😀 \'', 1--1)) */`,
    )
    await apply(rekey)
    await run('update posts set n = 1')
    expect(await rows('select what, cast(born as char) from log, posts join users on id = user_id')).toEqual([
      [String.raw`it's \d 😀 '2`, '2020-02-30'],
    ])
  })

  it('puts back a trigger that was written without backslash escapes', async () => {
    const { apply, run, rows } = await open(
      kind,
      'create table users (id int primary key, path text)',
      "insert into users values (1, 'a')",
      "set sql_mode = 'NO_BACKSLASH_ESCAPES'",
      "create trigger tidy before update on users for each row set new.path = replace(new.path, '\\', '#')",
      'set sql_mode = default',
    )
    await apply(rekey)
    await run("update users set path = concat('a', char(92 using utf8mb4))")
    expect(await rows('select path from users')).toEqual([['a#']])
  })

  it('follows references from another database', async () => {
    const { apply, run, rows, oldKey, database } = await open(kind, ...base)
    const other = `${database.name}_other`
    await run(`create database ${other}`)
    onTestFinished(() => run(`drop database ${other}`))
    await run(
      `create table ${other}.twins (twin int unsigned, foreign key (twin) references ${database.name}.users (id))`,
      `insert into ${other}.twins values (2)`,
    )
    await apply(rekey)
    expect(await rows(`select twin from ${other}.twins`)).toEqual([[await oldKey('users', '2')]])
    await apply({ kind: 'composite-key', table: 'users', columns: ['app', 'id'], fill: { app: '3' } })
    expect(await rows(`select app from ${other}.twins`)).toEqual([['3']])
  })

  it('refuses by name the indexes and checks that it could not put back', async () => {
    const { plan } = await open(
      kind,
      `create table users (id varchar(250), tag text, primary key (id(9)), key wide (id(191)), key fine (id(5)), fulltext key words (id),
        constraint smiles check (id <> tag or tag = '😀')) charset utf8mb4`,
    )
    const named = (to: any) =>
      plan({ ...rekey, to }).catch(({ message }) => message.match(/(?<=- The (index|check) )\w+/g).sort())
    const always = ['PRIMARY', 'wide', ...(kind === 'mysql' ? ['smiles'] : [])]
    expect(await named(uuidv7())).toEqual(always.toSorted())
    expect(await named(tsid())).toEqual([...always, 'fine', 'words'].sort())
  })

  it('takes everything back if the new keys would fail a check', async () => {
    const pairs = Array.from({ length: 40 }, (_, at) => `(${at + 3}, ${at + 2})`)
    const session = await open(
      kind,
      'create table nodes (id int primary key, parent int, constraint older check (parent < id))',
      `insert into nodes values (2, null), ${pairs}`,
    )
    const [before, schema] = [await contents(session, { nodes: {} }), await schemaOf(session)]
    await expect(
      session.apply({ kind: 'rekey', tables: ['nodes'], to: uuidv4(), also: ['nodes.parent'] }),
    ).rejects.toMatchObject(refused(/fails a check.*taken back/s))
    expect([await contents(session, { nodes: {} }), await schemaOf(session)]).toEqual([before, schema])
  })
})

describe.each(only('sqlite'))('what survives on %s', (kind) => {
  const base = [
    `create table users ( -- people, (all) of them
      [id] INTEGER /* the key */ CONSTRAINT pk PRIMARY KEY AUTOINCREMENT NOT NULL, tag text collate nocase unique on conflict replace,
      mentor integer references USERS on delete set null deferrable initially deferred, loud text as (upper(tag)), check ("users"."mentor" <> id) -- last
    )`,
    'create table posts (user_id integer not null references users (ID) on delete cascade, tag any, primary key (tag, user_id)) strict, without rowid',
    'create table log (what text)',
    ...ROWS,
  ]

  it('keeps the text of tables, and their indexes, views and triggers', async () => {
    const session = await open(
      kind,
      ...base,
      VIEW,
      'create unique index partial on posts (user_id desc, lower(tag)) where user_id is not null -- why',
      "create trigger noted after update on posts begin insert into log values ('u'); end",
      "create trigger born after insert on users begin insert into log values ('i'); end",
      "create trigger gone after delete on posts begin insert into log values ('d'); end",
      'create trigger outside after delete on log begin delete from posts; delete from users; end',
      'create view stacked as select * from named',
      'create trigger on_view instead of delete on named begin select 1; end',
    )
    await survives(session)
  })

  it('keeps the rowids and the sequence of a table that is only rebuilt with its parent', async () => {
    const { plan, migrate, run, rows } = await open(
      kind,
      ...base,
      'create table notes (tag text, user_id integer, foreign key (tag, user_id) references posts on delete cascade)',
      'create table likes (id SERIAL, user_id integer references users)',
      "insert into notes (rowid, tag, user_id) values (70, 'a', 1)",
      'insert into likes values (50, 1)',
      'delete from likes',
    )
    await migrate(await plan({ kind: 'add-key', table: 'users', column: 'uid', to: uuidv7() }))
    await run('insert into likes (user_id) values (1)')
    expect(await rows('select notes.rowid, likes.id from notes, likes')).toEqual([['70', '51']])
  })

  it('keeps the values of a key that becomes the rowid', async () => {
    const session = await open(
      kind,
      ...base,
      'create table loose (id integer, tag text)',
      "insert into loose values (50, 'a'), (7, 'b')",
    )
    const keys = { ...KEYS, loose: {} }
    const before = await contents(session, keys)
    await session.migrate(await session.plan({ kind: 'composite-key', table: 'loose', columns: ['id'] }))
    expect(await contents(session, keys)).toEqual(before)
    await session.migrate(await session.plan({ ...rekey, type: 'integer' }))
    expect(await contents(session, keys)).toEqual(before)
  })

  it('has the version trigger of a table without a rowid find its row by the new key', async () => {
    const { apply, run, rows } = await open(
      kind,
      'create table docs (id int primary key, tag text) without rowid',
    )
    await apply({ kind: 'add-version', tables: ['docs'], trigger: true })
    await apply({ kind: 'composite-key', table: 'docs', columns: ['app', 'id'], fill: { app: '0' } })
    await run(
      'insert into docs (app, id, version) values (1, 1, 1), (2, 1, 9)',
      "update docs set tag = 'x' where app = 1",
    )
    expect(await rows('select version from docs order by app')).toEqual([['2'], ['9']])
  })

  it.each(['unique', "check (tag <> '')", 'references log (what)'])(
    'stops in a copy of the schema whose table also has "%s"',
    async (clause) => {
      const create = (more: string) => `create table users (id SERIAL, tag text ${more})`
      const plan = await (await open(kind, create(''))).plan(rekey)
      await expect((await open(kind, create(clause))).migrate(plan)).rejects.toThrow(/Generate it again/)
    },
  )

  it('refuses a search index that holds the old keys', async () => {
    const { apply } = await open(
      kind,
      ...base,
      "create virtual table search using fts5(tag, content='users', content_rowid='id')",
    )
    await expect(apply({ ...rekey, tables: 'all' })).rejects.toMatchObject(refused(/virtual table search/))
  })
})
