import type { ApplyOptions, ChangeRequest, OnlineStep } from '@keywright/migrate/internal'
import { hilo, nanoid, tsid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { isSwap, openCopying, servers } from './support.ts'

const SHOP = [
  'create table users (id int auto_increment primary key, name varchar(20), tenant int not null default 7, made datetime)',
  'create table remarks (id int primary key, about int)',
  "insert into users (id, name, made) values (1, 'a', '2024-01-01'), (2, 'b', '2024-02-01'), (19, 'c', '2024-03-01')",
  'insert into remarks values (1, 2)',
]
const tables = ['users']
const also = ['remarks.about']

describe.each(servers)('keys after an online change on %s', (kind) => {
  it.each([
    ['tsid', { to: tsid(), timeColumn: 'made' }],
    ['uuidv7 as bytes', { to: uuidv7(), type: 'binary(16)' }],
  ])('lets no old key reach a row or be stored, with %s', async (_name, target) => {
    const db = await openCopying(kind, SHOP)
    await db.online({ kind: 'rekey', tables, also, ...target })
    await db.run("insert into users (id, name) values (20, 'late')")
    await db.finishUpTo(({ reason }) => reason.includes('refuse old keys'))
    expect(await db.rows('select name from users where id in (1, 2, 19, 20)')).toEqual([])
    await expect(db.run("insert into users (name) values ('no key')")).rejects.toThrow()
    await expect(db.run('insert into remarks values (2, 19)')).rejects.toThrow(/from before the re-key/)
    await expect(db.run("replace into users (id, name) values (20, 'twice')")).rejects.toThrow(
      /from before the re-key/,
    )
    await db.finish()
    expect(await db.rows('select name from remarks join users on users.id = about')).toEqual([['b']])
    expect(
      await db.rows(
        "select cast(external_id as char) from keywright_key_maps where map = 'rekey:users' order by 1",
      ),
    ).toEqual([['1'], ['19'], ['2'], ['20']])
  })

  it("leads earlier keys and the user's key maps to the new keys, and starts the counter above them", async () => {
    const db = await openCopying(kind, SHOP)
    await db.apply({ kind: 'rekey', tables, also, to: hilo() })
    const map = (id: string, key: string) =>
      `insert into keywright_key_maps values ('crm', '${id}', ${key}, 1)`
    await db.run(map('first', "(select id from users where name = 'a')"))
    await db.online({ kind: 'rekey', tables, also: [...also, 'map:crm'], to: hilo() }, { again: true })
    await db.finishUpTo(isSwap)
    await db.run(
      "insert into users (id, name) values (500, 'late')",
      map('late', '500'),
      map('rowless', '600'),
    )
    await db.finish()
    const mapped = `select cast(concat(map, ' ', external_id) as char), name from keywright_key_maps
      left join users on id = cast(internal_key as signed) where map in ('crm', 'rekey:users')`
    expect(Object.fromEntries(await db.rows(mapped))).toMatchObject({
      'crm first': 'a',
      'crm late': 'late',
      'crm rowless': null,
      'rekey:users 1': 'a',
      'rekey:users 500': 'late',
    })
    expect(
      await db.value(
        "select count(*) from keywright_key_maps where map = 'crm' and cast(internal_key as signed) > 1e8",
      ),
    ).toBe('3')
    const highest = "select max(cast(internal_key as signed)) from keywright_key_maps where map = 'crm'"
    expect(await db.value(`select next_value > (${highest}) from keywright_counters`)).toBe('1')
    expect(await db.rows("select map from keywright_key_maps where map like 'shadow%'")).toEqual([])
  })

  const LINKED = [
    ...SHOP,
    `create table orders (id int primary key, user_id int,
      constraint by_user foreign key (user_id) references users (id) on delete cascade on update cascade)`,
    'create table plain (id int primary key, user_id int, constraint no_actions foreign key (user_id) references users (id))',
    'insert into orders values (1, 1), (2, 2), (3, null), (4, 19)',
  ]
  const TEXTS = [
    'create table users (id char(36) primary key, name varchar(20), tenant int)',
    `create table orders (id int primary key, user_id char(36),
      constraint by_user foreign key (user_id) references users (id) on delete cascade on update cascade)`,
    "insert into users values (uuid(), 'a', 1), (uuid(), 'b', 1), (uuid(), 'c', 1)",
    'insert into orders select ascii(name) - 96, id from users',
  ]
  const CASES: [string, string[], ChangeRequest][] = [
    [
      'a composite key of columns that exist',
      LINKED,
      { kind: 'composite-key', table: 'users', columns: ['tenant', 'id'] },
    ],
    [
      'a composite key with a new column',
      LINKED,
      { kind: 'composite-key', table: 'users', columns: ['id', 'app'], fill: { app: '3' } },
    ],
    ['UUIDs that become bytes', TEXTS, { kind: 'adopt', tables, to: uuidv7(), type: 'binary(16)' }],
    ['text that becomes random text', TEXTS, { kind: 'rekey', tables, to: nanoid() }],
  ]

  it('keeps a new part of the key from changing only where no cascade would carry it to a child', async () => {
    const db = await openCopying(kind, [...LINKED, 'insert into plain values (1, 1)'])
    await db.online({ kind: 'composite-key', table: 'users', columns: ['tenant', 'id'] })
    await db.finishUpTo(isSwap)
    await expect(db.run('update users set tenant = 9 where id = 1')).rejects.toThrow(
      'while plain refers to the row',
    )
    await db.run('update users set tenant = 9 where id = 2')
    await db.finish()
    expect(await db.value('select tenant from orders where id = 2')).toBe('9')
  })

  it('refuses the old part of a composite key alone once the tables are swapped', async () => {
    const db = await openCopying(kind, LINKED)
    await db.online({ kind: 'composite-key', table: 'users', columns: ['tenant', 'id'] })
    await db.finishUpTo(({ phase }) => phase === 'cleanup')
    await expect(db.run('insert into orders (id, user_id) values (70, 1)')).rejects.toThrow(
      'orders.tenant is part of',
    )
    await db.run('insert into orders (id, user_id) values (71, null)')
  })

  it("outlasts another session's statement with an emoji", async () => {
    const db = await openCopying(kind, LINKED)
    const other = await db.database.connect()
    await other.query('set session transaction isolation level read committed')
    await other.exec('create table aside (id int primary key); insert into aside values (1)')
    const onProgress: ApplyOptions['onProgress'] = ({ step }) => {
      if ((step as OnlineStep).action.kind === 'snapshots')
        other.query("select sleep(0.3), '😀' from aside").catch(() => {})
    }
    expect((await db.online({ kind: 'widen', tables }, { onProgress })).outcome).toBe('applied')
  })

  it.each(CASES)('ends with %s as the locking change does', async (_name, start, change) => {
    const [db, twin] = [await openCopying(kind, start), await openCopying(kind, start)]
    const write = (...statements: string[]) => Promise.all([db.run(...statements), twin.run(...statements)])
    const added = (name: string, order: number) => [
      `insert into users (id, name, tenant) values (${start === TEXTS ? 'uuid()' : order}, '${name}', 1)`,
      `insert into orders select ${order}, id from users where name = '${name}'`,
    ]
    await db.online(change)
    await write(
      "update users set tenant = 8 where name = 'a'",
      "delete from users where name = 'b'",
      ...added('d', 50),
    )
    await db.finishUpTo(isSwap)
    await write(
      "update users set tenant = 9 where name = 'c'",
      "delete from users where name = 'd'",
      ...added('e', 60),
    )
    await db.finish()
    await twin.apply(change)
    const links = `select orders.id, name, users.tenant${change.kind === 'composite-key' ? ', orders.*' : ''} from orders left join users on users.id = user_id order by 1`
    expect(await db.rows(links)).toEqual(await twin.rows(links))
    expect(await db.definitions()).toEqual(await twin.definitions())
  })
})
