import { applyChange, asMigration, changeStatus, introspect, withTimeouts } from '@keywright/migrate/internal'
import { tsid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { isManaged } from '../harness/selection.ts'
import { asLimitedAccount } from './support/accounts.ts'
import { contents, schemaOf } from './support/oracle.ts'
import { connectionOf, kinds, open, type Session } from './support/session.ts'
import { refused, SHOP, SHOP_KEYS } from './support/shop.ts'

const rekey = { kind: 'rekey', tables: ['users'], to: tsid() } as const
const adopt = { kind: 'adopt', tables: ['users'], to: tsid() } as const
const PLAIN = 'select, insert, update, delete, create, alter, drop, index, trigger'
const WITHOUT_TEMPORARY_TABLES = `${PLAIN}, references`

/** The index has exactly the 3,072 bytes that InnoDB allows, until `user_id` grows. */
const LONG_INDEX = 'alter table posts add column path varchar(767), add key by_path (user_id, path)'

/** The schema, the rows, and any work table. */
async function stateOf(session: Session) {
  const names = (await session.rows('show tables')).flat()
  const workTables = names.filter((name) => /^keywright_(work|rehearsal)/.test(name!))
  return [await schemaOf(session), await session.rows('select * from posts'), workTables]
}

async function expectWritable(session: Session) {
  await session.run("insert into posts (tag, user_id) values ('late', 1)")
  expect(await changeStatus(session.connection)).not.toContainEqual(
    expect.objectContaining({ state: 'unfinished' }),
  )
}

describe.each(kinds.filter((kind) => kind === 'mysql' || kind === 'mariadb'))('obstacles on %s', (kind) => {
  it('refuses a change that makes an index too long, and makes it once that is shorter', async () => {
    const session = await open(kind, ...SHOP, LONG_INDEX)
    const before = await stateOf(session)
    const limited = await asLimitedAccount(session, WITHOUT_TEMPORARY_TABLES)
    for (const account of [session, limited]) {
      await expect(account.apply(adopt)).rejects.toMatchObject(refused(/posts.*key was too long/))
      expect(await stateOf(session)).toEqual(before)
    }
    await expectWritable(session)
    await session.run('alter table posts drop key by_path, add key by_path (user_id, path(100))')
    expect((await limited.apply(adopt)).verification?.ok).toBe(true)
  })

  it('stops a migration that was generated where the index is shorter, and leaves no copy', async () => {
    const plan = await (await open(kind, ...SHOP, LONG_INDEX.replace('767', '100'))).plan(adopt)
    const session = await open(kind, ...SHOP, LONG_INDEX)
    const before = await stateOf(session)
    await expect(session.migrate(plan)).rejects.toThrow(/key was too long/)
    expect(await stateOf(session)).toEqual(before)
    await session.run("insert into posts (tag, user_id) values ('late', 1)")
  })

  it('refuses a change that makes a row too large', async () => {
    const session = await open(kind, ...SHOP, 'alter table posts add column body varchar(16340)')
    const before = await stateOf(session)
    await expect(session.apply({ ...rekey, to: uuidv7() })).rejects.toMatchObject(
      refused(/Row size too large/),
    )
    expect(await stateOf(session)).toEqual(before)
  })

  it('rehearses on tables with checks, and on those that cannot be temporary', async () => {
    const session = await open(
      kind,
      ...SHOP,
      "alter table users add constraint tagged check (tag <> ''), add fulltext key by_tag (tag)",
      'create table likes (user_id int references users (id), n int, constraint counted check (user_id + n > 0))',
      'alter table posts row_format = compressed',
      ...(kind === 'mysql' ? ['alter table likes tablespace innodb_system'] : []),
    )
    const before = await contents(session, SHOP_KEYS)
    await session.apply({ ...rekey, also: ['likes.user_id'] })
    expect((await contents(session, SHOP_KEYS)).posts).toEqual(before.posts)
  })

  it("refuses to set aside another account's trigger that it could not restore", async () => {
    const session = await open(
      kind,
      ...SHOP,
      'create trigger tidy before update on posts for each row set new.tag = trim(new.tag)',
    )
    const before = await stateOf(session)
    const limited = await asLimitedAccount(session, WITHOUT_TEMPORARY_TABLES)
    await expect(limited.apply(rekey)).rejects.toMatchObject(refused(/tidy.*SUPER/s))
    await expectWritable(session)
    await session.run("delete from posts where tag = 'late'")
    expect(await stateOf(session)).toEqual(before)
  })

  it('gives way to an open transaction, names it, and goes on when it ends', async () => {
    const session = await open(kind, ...SHOP)
    const before = await contents(session, SHOP_KEYS)
    const [blocker, reader] = [await session.database.connect(), await session.database.connect()]
    const [{ id } = {}] = await blocker.query('select connection_id() as id')
    await blocker.exec('begin; select * from posts')
    await session.run('set session lock_wait_timeout = 7')
    let onWait!: (reason: string) => void
    const waiting = new Promise<string>((resolve) => {
      onWait = resolve
    })
    const applied = applyChange(session.connection, rekey, { lockTimeoutMs: 1, onWait })
    expect(await Promise.race([waiting, applied])).toContain(`connection ${id} `)
    expect(await reader.query('select tag from posts')).toHaveLength(3)
    // No table refuses writes while the change waits for another.
    await reader.query('update users set tag = tag')
    await blocker.query('commit')
    expect((await applied).verification?.ok).toBe(true)
    expect(await contents(session, SHOP_KEYS)).toEqual(before)
    expect(await session.rows('select @@session.lock_wait_timeout')).toEqual([['7']])
  })

  it('has a generated migration try again, and name the transaction when it gives up', async () => {
    const session = await open(kind, ...SHOP)
    const before = await stateOf(session)
    const plan = await session.plan(rekey)
    const migration = withTimeouts(
      asMigration(plan, rekey, await introspect(session.connection), []),
      plan,
      1,
    )
    const [blocker, reader] = [await session.database.connect(), await session.database.connect()]
    const [{ id } = {}] = await blocker.query('select connection_id() as id')
    await blocker.exec('begin; select * from posts')
    await expect(session.script(migration)).rejects.toThrow(`connection ${id} `)
    expect(await stateOf(session)).toEqual(before)

    const migrated = session.migrate(migration)
    const pausing =
      "select 1 from information_schema.processlist where db = database() and state = 'User sleep'"
    await expect.poll(() => reader.query(pausing), { timeout: 30_000 }).not.toEqual([])
    expect(await reader.query('select tag from posts')).toHaveLength(3)
    await blocker.query('commit')
    await migrated
    expect(await changeStatus(session.connection)).toMatchObject([{ state: 'done' }])
  })

  it.each(['apply', 'a migration'])(
    "outlasts the session's limits in %s, and leaves them set",
    async (route) => {
      const session = await open(kind, ...SHOP)
      const before = await contents(session, SHOP_KEYS)
      const time = kind === 'mysql' ? 'max_execution_time' : 'max_statement_time'
      // The rewrite fires no trigger, but the journal's entry does. It fails under a time limit.
      await session.database.setUp()
      await session.run(`create trigger unlimited before update on keywright_changes for each row
      set new.title = if(new.progress like '%baseline%' and new.progress not like '%verified%' and @@session.${time} > 0, null, new.title)`)
      const migration = asMigration(
        await session.plan(rekey),
        rekey,
        await introspect(session.connection),
        [],
      )
      await session.run(`set sql_safe_updates = 1, sql_select_limit = 1, ${time} = 60000`)
      if (route === 'apply') await session.apply(rekey)
      else await session.script(migration)
      await session.script(migration)
      const [limits] = await session.rows(`select @@sql_safe_updates + 0, @@sql_select_limit, @@${time}`)
      expect(limits?.map(Number)).toEqual([1, 1, 60000])
      await session.run('set sql_select_limit = default')
      expect(await contents(session, SHOP_KEYS)).toEqual(before)
      expect(await session.rows('select count(*) from users where id > 3')).toEqual([['3']])
    },
  )

  it('repeats the whole transaction of a step that meets a locked row', async () => {
    const session = await open(kind, ...SHOP)
    const before = await contents(session, SHOP_KEYS)
    const raw = await session.database.connect()
    await raw.query('set session innodb_lock_wait_timeout = 1')
    const connection = connectionOf(session.database, raw)
    let waits = 0
    const execute = async (sql: string) => {
      // Its last statement, which notes the step, finds the journal locked.
      if (sql.startsWith('insert into keywright_key_maps') && waits === 0)
        await session.run('begin', 'select * from keywright_changes for update')
      return connection.execute(sql)
    }
    const onWait = () => {
      waits += 1
      void session.run('commit')
    }
    await applyChange({ ...connection, execute }, rekey, { onWait })
    expect(waits).toBe(1)
    expect(await contents(session, SHOP_KEYS)).toEqual(before)
    expect(await session.rows('select count(*) from keywright_key_maps')).toEqual([['3']])
  })
})

describe.each(kinds.filter((kind) => kind === 'mysql'))('further obstacles on %s', (kind) => {
  // Only a superuser can turn the setting on.
  it.each(isManaged ? [] : [kind])(
    'refuses a child without a key under sql_require_primary_key',
    async () => {
      const session = await open(
        kind,
        ...SHOP,
        'create table visits (user_id int, foreign key (user_id) references users (id))',
        'set session sql_require_primary_key = on',
      )
      const before = await stateOf(session)
      await expect(session.apply(adopt)).rejects.toMatchObject(refused(/visits.*sql_require_primary_key/))
      expect(await stateOf(session)).toEqual(before)
      await expectWritable(session)
    },
  )

  it('refuses an account that could not restore the foreign keys', async () => {
    const session = await open(kind, ...SHOP)
    const before = await stateOf(session)
    const limited = await asLimitedAccount(session, PLAIN)
    await expect(limited.apply(rekey)).rejects.toMatchObject(refused(/Grant it REFERENCES/))
    expect(await stateOf(session)).toEqual(before)
  })
})
