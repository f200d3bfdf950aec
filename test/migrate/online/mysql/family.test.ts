// Each change runs online on one database, with writes at each stage. A twin gets the same writes and then the
// locking change. Both must end with the same schema, rows and links.
import type { ChangeRequest } from '@keywright/migrate/internal'
import { hilo, tsid, typeid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { isSample } from '../../../harness/selection.ts'
import { isSwap, openCopying, servers } from './support.ts'

const SCHEMA = [
  'create table regions (id int primary key, name varchar(20))',
  `create table teams (id int primary key, region_id int, name varchar(20),
    constraint team_region foreign key (region_id) references regions (id) on delete cascade)`,
  `create table users (id int auto_increment primary key, name varchar(20) not null unique, team_id int, boss_id int,
    best_id int, seen timestamp not null default '2020-01-01 00:00:00' on update current_timestamp,
    shout varchar(20) as (upper(name)) virtual, mood enum('up', 'down') default 'up' comment 'it''s kept',
    constraint user_team foreign key (team_id) references teams (id) on delete cascade on update cascade,
    constraint user_boss foreign key (boss_id) references users (id) on delete set null) comment 'people'`,
  `create table posts (id int auto_increment primary key, user_id int not null, title varchar(40), parent_id int,
    fulltext (title), constraint posts_chk_7 check (title <> ''),
    foreign key (user_id) references users (id) on delete cascade on update cascade,
    foreign key (parent_id) references posts (id) on delete cascade)`,
  'alter table users add constraint user_best foreign key (best_id) references posts (id) on delete set null',
  `create table \`line items\` (user_id int, kind enum('z', 'a'), code varchar(9), primary key (user_id, kind, code),
    constraint line_user foreign key (user_id) references users (id) on delete cascade on update cascade)`,
  `create table likes (post_id int not null, who varbinary(9) not null, unique (post_id, who),
    constraint like_post foreign key (post_id) references posts (id) on delete cascade)`,
  'create table remarks (id int primary key, about int, kind varchar(9), owner varchar(12))',
  'create table audit (id int auto_increment primary key, what varchar(60))',
  'create view named as select name from users',
  "create trigger first_word before insert on posts for each row set new.title = concat(new.title, ' one')",
  "create trigger second_word before insert on posts for each row begin set new.title = concat(new.title, ' two'); end",
  `create trigger welcome after insert on users for each row begin
    insert into audit (what) values (new.name);
    insert into posts (user_id, title) values (new.id, concat('hello ', new.name));
  end`,
]

const idOf = (name: string) => `(select id from (select id from users where name = '${name}') as found)`

/** Ten users under the numbers after `base`, with rows in every table. */
function added(base: number): string[] {
  const users = Array.from({ length: 10 }, (_, at) => base + at)
  return [
    `insert into regions values (${base}, 'r${base}')`,
    `insert into teams values (${base}, ${base}, 'doomed'), (${base + 1}, null, 'moved')`,
    `insert into users (id, name, team_id) values ${users.map((id, at) => `(${id}, 'u${id}', ${at < 2 ? base + at : 'null'})`)}`,
    `update users set boss_id = ${base + 2}, seen = seen where id = ${base + 3}`,
    `insert into posts (id, user_id, title, parent_id) values (${base * 10}, ${base + 2}, 'root', null),
      (${base * 10 + 1}, ${base + 8}, 'reply', ${base * 10}), (${base * 10 + 2}, ${base + 9}, 'deep', ${base * 10 + 1})`,
    `update users set best_id = ${base * 10 + 2}, seen = seen where id = ${base + 7}`,
    `insert into \`line items\` select id, kind, 'é''x' from users, (select 'z' as kind union select 'a') as kinds where id >= ${base} and id < ${base + 10}`,
    `insert into likes select id, x'00ff' from posts where user_id >= ${base} and user_id < ${base + 10}`,
    `insert into remarks values (${base}, ${base + 8}, 'User', '${base + 9}'), (${base + 1}, null, 'Other', 'x')`,
  ]
}

/** Every kind of write to the rows of `added(base)`, most of which change rows without firing their triggers. */
function changed(base: number): string[] {
  return [
    `delete from regions where id = ${base}`,
    `update teams set id = ${base + 2} where id = ${base + 1}`,
    `delete from users where id = ${base + 2}`,
    `update users set id = ${base + 20}, seen = seen where id = ${base + 4}`,
    `update users set name = 'spare', seen = seen where id = ${base + 5}`,
    `update users set name = 'u${base + 5}', seen = seen where id = ${base + 6}`,
    `update users set name = 'U${base + 6}', seen = seen where id = ${base + 5}`,
    `replace into users (id, name) values (${base + 3}, 'again${base}')`,
    `insert into users (id, name) values (${base + 21}, 'u${base + 7}') on duplicate key update mood = 'down', seen = seen`,
    `insert ignore into users (id, name) values (${base + 8}, 'ignored'), (${base + 22}, 'kept${base}')`,
    `update \`line items\` set user_id = ${idOf(`kept${base}`)} where user_id = ${base + 9} and kind = 'a'`,
    `update remarks set about = ${base + 22}, owner = '${base + 20}' where id = ${base}`,
  ]
}

const LINKS = [
  `select u.name, u.shout, u.mood, u.seen, u.team_id, b.name as boss, u.best_id from users as u
    left join users as b on b.id = u.boss_id`,
  'select p.id, u.name, p.title, p.parent_id from posts as p left join users as u on u.id = p.user_id',
  'select u.name, l.kind, l.code from `line items` as l left join users as u on u.id = l.user_id',
  'select post_id, hex(who) from likes',
  `select r.id, a.name as about, coalesce(o.name, r.owner) from remarks as r left join users as a on a.id = r.about
    left join users as o on r.kind = 'User' and cast(o.id as binary) = cast(r.owner as binary)`,
  'select what from audit',
  'select name from named',
]

const also = ['remarks.about', 'remarks.owner where kind=User']
const tables = ['users']

const CHANGES: Record<string, ChangeRequest> = {
  widen: { kind: 'widen', tables, also },
  'adopt hilo': { kind: 'adopt', tables, to: hilo(), also },
  'rekey to tsid': { kind: 'rekey', tables, to: tsid(), also },
  'rekey to hilo': { kind: 'rekey', tables, to: hilo(), also },
  'rekey to typeid': { kind: 'rekey', tables, to: typeid('user'), also },
  'add-key': { kind: 'add-key', table: 'users', column: 'public_id', to: uuidv7() },
}

describe.each(servers)('a family of tables on %s', (kind) => {
  const start = [...SCHEMA, ...[100, 200, 300].flatMap(added)]
  const rowsOf = async (db: Awaited<ReturnType<typeof openCopying>>) => {
    const all = []
    for (const query of LINKS) all.push((await db.rows(query)).map(String).sort())
    return all
  }

  it.each(Object.keys(CHANGES).filter((name) => !isSample || /widen|tsid/.test(name)))(
    'ends %s as the locking change does, with every write',
    async (name) => {
      const change = CHANGES[name]!
      const [db, twin] = [await openCopying(kind, start), await openCopying(kind, start)]
      const write = (statements: string[]) => Promise.all([db.run(...statements), twin.run(...statements)])

      await db.applyUpTo(change, ({ table, rewrites }) => rewrites === true && table?.name === 'posts')
      await write([...changed(100), ...added(400)])
      await db.online(change, { batchMs: 1 })
      expect((await db.status())?.online?.phase).toBe('ready')
      await write([...changed(200), ...added(500), ...changed(400)])
      await db.finishUpTo(isSwap)
      await write([
        ...changed(300),
        ...added(600),
        ...changed(600),
        'delete from posts order by id desc limit 1',
      ])
      expect((await db.finish()).verification?.ok).toBe(true)

      await twin.apply(change)
      expect(await rowsOf(db)).toEqual(await rowsOf(twin))
      expect(await db.definitions()).toEqual(await twin.definitions())
      const nextPost =
        "insert into posts (user_id, title) select id, 'next' from users where name = 'kept600'"
      const before = Number(await db.value('select max(id) from posts'))
      await db.run(nextPost)
      expect(Number(await db.value("select id from posts where title = 'next one two'"))).toBeGreaterThan(
        before + 1,
      )
    },
  )

  it('is as it was after an abort just before the swap, with every write', async () => {
    const [db, twin] = [await openCopying(kind, start), await openCopying(kind, start)]
    await db.online(CHANGES['rekey to tsid']!)
    await db.finishUpTo(isSwap)
    await Promise.all([db.run(...changed(100)), twin.run(...changed(100))])
    expect((await db.abort())?.state).toBe('aborted')
    expect(await rowsOf(db)).toEqual(await rowsOf(twin))
    expect(await db.definitions()).toEqual(await twin.definitions())
    expect(await db.rows('select map from keywright_key_maps')).toEqual([])
  })
})
