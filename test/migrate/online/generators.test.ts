import { type Plan, prepareChange } from '@keywright/migrate/internal'
import { hilo, tsid, ulid } from 'keywright'
import { describe, expect, it } from 'vitest'
import { refused } from '../support/shop.ts'
import { openOnline, openSideBySide, postgres, SUFFIXED } from './support/online.ts'

const INT_MAX = 2 ** 31 - 1
const BIG = '1000000000000000002'
const tables = ['users']

const migrationOf = (plan: Plan): Plan => ({ ...plan, ...plan.online?.migration })

describe.each(postgres)('generators in an online change on %s', () => {
  it('widen lifts the ceiling of a sequence that another table shares', async () => {
    const db = await openOnline(`create sequence numbers as integer maxvalue ${INT_MAX} start ${INT_MAX};
      create table users (id integer primary key default nextval('numbers'));
      create table orders (id bigint primary key default nextval('numbers'));
      insert into users default values`)
    await db.online({ kind: 'widen', tables })
    await db.finish()
    expect(await db.value('insert into users default values returning id')).toBe(String(INT_MAX + 1))
    expect(await db.value('insert into orders default values returning id')).toBe(String(INT_MAX + 2))
  })

  it('widen of a sequence alone is sent to the locking change', async () => {
    const db = await openOnline(`create sequence numbers as integer;
      create table users (id bigint primary key default nextval('numbers'))`)
    await expect(db.online({ kind: 'widen', tables })).rejects.toMatchObject(refused(/without --online/))
  })

  it('adopt that only starts a counter is sent there too, and not called done', async () => {
    const db = await openOnline('create table users (id bigint primary key)')
    await expect(db.online({ kind: 'adopt', tables, to: hilo() })).rejects.toMatchObject(
      refused(/without --online/),
    )
  })

  it.each(['adopt', 'rekey'] as const)('the way back from %s goes on above deleted rows', async (kind) => {
    const db = await openSideBySide(`create table users (id serial primary key, tag text);
      insert into users (tag) select 'old' from generate_series(1, 100); delete from users where id > 90`)
    const change = { kind, tables, to: tsid() }
    const migration = migrationOf(
      (await prepareChange(db.connection, change, { online: true, ...SUFFIXED })).plan,
    )
    await db.online(change)
    await db.finish()
    await db.run(`insert into users (id_new, tag) values (${BIG}, 'new')`)
    await db.migrate(migration, 'down')
    expect(await db.value("select id from users where tag = 'new'")).toBe('101')
    expect(await db.oldKey('users', BIG)).toBe('101')
    expect(await db.value('insert into users default values returning id')).toBe('102')
  })

  it.each(['adopt', 'rekey'] as const)('%s leaves a shared sequence to its other table', async (kind) => {
    const db = await openOnline(`create table users (id serial primary key);
      create table orders (id integer primary key default nextval('users_id_seq'));
      insert into users default values`)
    await db.online({ kind, tables, to: tsid() })
    await db.finish()
    expect(await db.value('insert into orders default values returning id')).toBe('2')
  })

  it('adopt starts no counter from a table whose rows a policy hides', async () => {
    const db = await openOnline('grant create on schema public to pg_monitor')
    await db.migrator.query('set role pg_monitor')
    for (const sql of [
      'create table users (id integer primary key)',
      'insert into users select generate_series(1, 2000)',
      'alter table users enable row level security, force row level security',
    ])
      await db.migrator.query(sql)
    const adopt = db.online({ kind: 'adopt', tables, to: hilo() })
    await expect(adopt).rejects.toMatchObject(refused(/hide.* rows/))
  })

  it('new rows start at version 1 while a natural key is replaced, and at random after an abort', async () => {
    const db = await openSideBySide('create table users (code text primary key)')
    const declared = [{ table: { name: 'users' }, column: 'code', role: 'chosen' }] as const
    const versionOf = async (code: string) =>
      Number(await db.value(`insert into users (code) values ('${code}') returning version`))
    await db.apply({ kind: 'add-version', tables }, { declared })
    await db.online({ kind: 'rekey', tables, to: ulid() }, { declared })
    expect(await versionOf('a')).toBe(1)
    await db.abort()
    expect(await versionOf('b')).toBeGreaterThanOrEqual(2 ** 20)
  })
})
