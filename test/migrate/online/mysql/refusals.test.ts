import type { ChangeRequest } from '@keywright/migrate/internal'
import { applyChange } from '@keywright/migrate/internal'
import { tsid, ulid, uuidv4, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { connectTo } from '../../../harness/databases/database.ts'
import { asLimitedAccount } from '../../support/accounts.ts'
import { connectionOf } from '../../support/session.ts'
import { openCopying, servers } from './support.ts'

const USERS = [
  'create table users (id int auto_increment primary key, name varchar(20))',
  "insert into users values (2, 'b'), (3, 'c')",
]
const tables = ['users']
const widen: ChangeRequest = { kind: 'widen', tables }
const refused = (message: RegExp) => ({ code: 'MIGRATION_REFUSED', message: expect.stringMatching(message) })
const failed = (message: RegExp) => ({ code: 'MIGRATION_FAILED', message: expect.stringMatching(message) })

describe.each(servers)('what --online refuses on %s', (kind) => {
  it('names every table that it cannot copy, and changes nothing', async () => {
    const db = await openCopying(kind, [
      ...USERS,
      'create table keyless (user_id int, foreign key (user_id) references users (id))',
      'create table old_style (id int primary key, user_id int) engine = MyISAM',
      'create table inexact (at double primary key, user_id int, foreign key (user_id) references users (id))',
      'create table keywright_online_state (id int primary key)',
    ])
    const before = await db.definitions()
    const error = await db.online({ ...widen, also: ['old_style.user_id'] }).catch((thrown) => thrown)
    for (const part of [
      /keyless .*no primary or unique key/,
      /old_style is a MyISAM/,
      /inexact holds at/,
      /keywright_online_state would be in the way/,
    ])
      expect(error).toMatchObject(refused(part))
    expect(await db.definitions()).toEqual(before)
    expect(await db.status()).toBeUndefined()
  })

  it('refuses the options that mean nothing here', async () => {
    const db = await openCopying(kind, USERS)
    await expect(db.online({ kind: 'rekey', tables, to: tsid() }, { suffix: '_v2' })).rejects.toMatchObject(
      refused(/Leave --suffix out/),
    )
    await expect(db.online(widen, { maxLagMs: 1000 })).rejects.toMatchObject(refused(/--replica <url>/))
  })

  it("names the privileges that the account lacks, and another account's trigger", async () => {
    const db = await openCopying(kind, [
      ...USERS,
      "create trigger theirs before insert on users for each row set new.name = 'x'",
    ])
    const { connection } = await asLimitedAccount(
      db,
      'select, insert, update, delete, create, alter, drop, trigger',
    )
    const error = await applyChange(connection, widen, { online: true }).catch((thrown) => thrown)
    for (const part of [
      /lacks LOCK TABLES on/,
      /Grant it PROCESS/,
      /trigger theirs of users belongs to root/,
    ])
      expect(error).toMatchObject(refused(part))
  })

  it('refuses while a table that the account cannot see refers to one that changes', async () => {
    const [db, hidden] = [await openCopying(kind, USERS), await openCopying(kind, [])]
    const { name } = db.database
    await hidden.run(
      `create table pets (user_id int primary key, foreign key (user_id) references ${name}.users (id))`,
    )
    const { url } = await asLimitedAccount(db, 'all')
    await db.run(`grant process on *.* to ${name}@'127.0.0.1', ${name}@localhost`)
    const raw = await connectTo({ ...db.database, url })
    const error = await applyChange(connectionOf(db.database, raw), widen, { online: true }).catch(
      (thrown) => thrown,
    )
    await Promise.all([raw.close(), hidden.run('drop table pets')])
    expect(error).toMatchObject(refused(/cannot see refers to users/))
  })

  it('keeps the name of a check, or refuses where the server cannot', async () => {
    const db = await openCopying(kind, [
      ...USERS,
      "alter table users add constraint named check (name <> '')",
    ])
    if (kind === 'mysql') return expect(db.online(widen)).rejects.toMatchObject(refused(/the check named/))
    await db.online(widen)
    await db.finish()
    await expect(db.run("insert into users (name) values ('')")).rejects.toThrow(/named/)
  })

  it('refuses new keys that an old number would find', async () => {
    const db = await openCopying(kind, USERS)
    for (const to of [uuidv7(), ulid()]) {
      const taken = await db.value(`select '${to.next()}' + 0`)
      await db.run(`replace into users values (${taken}, 'a')`)
      await expect(db.planOnline({ kind: 'rekey', tables, to })).rejects.toMatchObject(
        refused(new RegExp(`would reach other rows.*id = ${taken}$`, 'ms')),
      )
    }
    await expect(db.planOnline({ kind: 'rekey', tables, to: uuidv4() })).rejects.toMatchObject(
      refused(/would reach other rows.*id = 3/s),
    )
  })

  it.each([
    ['alter table users drop column name', /of users have changed/],
    ['rename table users to people', /users has gone/],
    ['truncate table users', /users was truncated/],
    [
      'alter table users add column age int',
      /columns, indexes, triggers or foreign keys of users have changed/,
    ],
    ['create trigger late before update on users for each row do 0', /of users have changed/],
    [
      'create table pets (id int primary key, user_id int, foreign key (user_id) references users (id))',
      /of users have changed/,
    ],
    ["update keywright_online_copy_1 set name = 'B' where id = 2", /differ in 1 of their rows/],
    ['delete from keywright_online_copy_1 where id = 2', /differ in 1 of their rows/],
    ["insert into keywright_online_copy_1 values (9, 'x')", /differ in 1 of their rows/],
  ])('stops before the swap after "%s", and can be taken back', async (statement, message) => {
    const db = await openCopying(kind, USERS)
    await db.online(widen)
    await db.run(statement)
    await expect(db.finish()).rejects.toMatchObject(failed(message))
    await db.run(`insert into ${statement.includes('people') ? 'people' : 'users'} (id) values (9)`)
    await db.abort()
    expect((await db.definitions()).join('\n')).not.toMatch(/keywright|bigint/)
  })
})
