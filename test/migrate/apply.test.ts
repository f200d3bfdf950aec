import {
  abortChange,
  applyChange,
  changeStatus,
  finishChange,
  type MigrationConnection,
  verifyChange,
} from '@keywright/migrate/internal'
import { tsid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { contents, schemaOf } from './support/oracle.ts'
import { connectionOf, kinds, open, type Session } from './support/session.ts'
import { refused, SHOP, SHOP_KEYS } from './support/shop.ts'

const change = { kind: 'rekey', tables: ['users'], to: tsid() } as const
const LOGGED = (kind: string) => [
  'create table log (n integer)',
  ...(kind === 'postgres'
    ? []
    : [`create trigger logged after update on posts for each row begin insert into log values (1); end`]),
]
const KEYS = { ...SHOP_KEYS, log: {} }

/** Applies the change on a connection that is cut, as by a kill, right after the first statement that `dies` picks. */
async function killed({ database }: Session, dies: (sql: string) => boolean) {
  const raw = await database.connect()
  const live = connectionOf(database, raw)
  let dead = false
  const send = async (sql: string) => {
    if (dead) throw new Error('killed')
    const rows = await live.query(sql)
    dead = dies(sql)
    if (dead) throw new Error('killed')
    return rows
  }
  const connection: MigrationConnection = { dialect: live.dialect, query: send, execute: send }
  const result = await applyChange(connection, change).catch((error) => {
    if (!dead) throw error
  })
  await raw.close()
  return dead ? undefined : result
}

describe.each(kinds)('apply on %s', (kind) => {
  it('ends in one verified state when it is killed after each statement in turn and run again', async () => {
    const [clean, session] = [
      await open(kind, ...SHOP, ...LOGGED(kind)),
      await open(kind, ...SHOP, ...LOGGED(kind)),
    ]
    const [before, untouched] = [await contents(session, KEYS), await schemaOf(session)]
    const { plan } = await clean.apply(change)
    const statements = plan!.steps
      .filter(({ kind }) => kind !== 'session')
      .flatMap(({ sql }) => sql)
      .slice(plan!.steps[0]!.sql.length)
    const pending = [...new Set([...statements.filter((sql) => !sql.startsWith('set session')), 'commit'])]
    expect(pending.length).toBeGreaterThan(25)
    // Each run dies after the first statement that none has died at, so the next finds that step in doubt.
    const dies = (sql: string) => pending.includes(sql) && pending.splice(pending.indexOf(sql), 1).length > 0
    while (!(await killed(session, dies))) {
      if (session.dialect !== 'mysql' && pending.length > 0)
        expect(await schemaOf(session)).toEqual(untouched)
    }
    expect(pending).toEqual([])
    expect(await contents(session, KEYS)).toEqual(before)
    expect(await schemaOf(session)).toEqual(await schemaOf(clean))
    expect(await session.rows('select count(*) from keywright_key_maps')).toEqual([['3']])
    expect((await verifyChange(session.connection))?.ok).toBe(true)
    expect(await changeStatus(session.connection)).toMatchObject([
      { title: 'rekey users to tsid', state: 'done' },
    ])
  })

  it('asks first, reports each step, and does nothing a second time', async () => {
    const session = await open(kind, ...SHOP)
    const { connection } = session
    const confirm = () => Promise.reject(new Error('declined'))
    await expect(applyChange(connection, change, { confirm })).rejects.toThrow('declined')
    expect([await changeStatus(connection), await verifyChange(connection)]).toEqual([[], undefined])
    const started: number[] = []
    const { plan } = await applyChange(connection, change, {
      onProgress: ({ index }) => started.push(index),
    })
    expect(started).toEqual(plan!.steps.map((_, index) => index))
    expect((await session.apply(change)).outcome).toBe('unchanged')
    await session.migrate(plan!, 'down')
    expect((await session.apply(change)).outcome).toBe('applied')
  })

  it('lets no second run and no other writer in while rows are rewritten', async () => {
    const session = await open(kind, ...SHOP)
    const before = await contents(session, SHOP_KEYS)
    const other = await session.database.connect()
    if (session.dialect !== 'mysql')
      await other.query(kind === 'sqlite' ? 'pragma busy_timeout = 0' : "set lock_timeout = '20ms'")
    const attempts: unknown[] = []
    const execute = async (sql: string) => {
      await session.connection.execute(sql)
      if (!sql.startsWith('insert into keywright_work_1')) return
      for (const write of [
        'delete from users where id = 1',
        'update users set id = 9 where id = 2',
        "insert into posts (tag, user_id) values ('x', 1)",
      ]) {
        attempts.push(await other.query(write).catch((error) => error.message))
      }
      attempts.push(
        await applyChange(connectionOf(session.database, other), change).catch((error) => error.code),
      )
    }
    await applyChange({ ...session.connection, execute }, change)
    expect(attempts).toEqual([
      ...Array(3).fill(expect.stringMatching(/lock|Keywright is changing/)),
      'MIGRATION_REFUSED',
    ])
    expect(await contents(session, SHOP_KEYS)).toEqual(before)
  })

  it('keeps the old keys if the rewrite loses a link', async () => {
    const session = await open(kind, ...SHOP)
    const [before, schema] = [await contents(session, { users: {}, posts: {} }), await schemaOf(session)]
    await session.run('delete from posts', 'insert into posts select id, tag, id from users where id < 3')
    const posts = await session.rows('select * from posts order by id')
    // Makes the rewrite forget every user's boss, which no constraint forbids.
    const faulty = (sql: string) =>
      sql
        .replace(/using \w+\("boss_id"::integer\)/, 'using null')
        .replace(/(m\d\.key_1 = t.["`]boss_id["`])/, 'false')
    const execute = (sql: string) =>
      session.connection.execute(sql.includes('keywright_changes') ? sql : faulty(sql))
    await expect(applyChange({ ...session.connection, execute }, change)).rejects.toThrow(
      /had 2 links to users, and has 0|no new value|lacks rows or references/,
    )
    expect([(await contents(session, { users: {} })).users, await schemaOf(session)]).toEqual([
      before.users,
      schema,
    ])
    expect(await session.rows('select * from posts order by id')).toEqual(posts)
  })

  it('verify accepts new rows, and finds lost rows, orphans and indexes', async () => {
    const { apply, run, connection, dialect } = await open(
      kind,
      ...SHOP,
      'create index by_tag on posts (tag)',
    )
    await apply(change)
    const failed = async () =>
      (await verifyChange(connection))!.checks.flatMap(({ ok, message }) => (ok ? [] : message))
    await run("insert into users (id, tag) values (5, 'di')")
    expect(await failed()).toEqual([])
    const unchecked = {
      postgres: 'set session_replication_role = replica',
      mysql: 'set foreign_key_checks = 0',
      sqlite: 'pragma foreign_keys = off',
    }
    await run(
      unchecked[dialect],
      "update posts set user_id = 6 where tag = 'a1'",
      "delete from posts where tag = 'b1'",
      `drop index by_tag${dialect === 'mysql' ? ' on posts' : ''}`,
    )
    expect(await failed()).toEqual([
      'posts lacks: index by_tag (tag).',
      'posts had 3 rows before the change, and has 2.',
      'posts (user_id) had 3 links to users, and has 1 and 1 new orphans.',
    ])
  })
})

describe.each(kinds.filter((kind) => kind === 'mysql' || kind === 'mariadb'))(
  'an unfinished change on %s',
  (kind) => {
    it('refuses writes and other changes until it is aborted or finished', async () => {
      const session = await open(
        kind,
        ...SHOP,
        ...LOGGED(kind),
        'create table tenants (id integer primary key) select 7 as id',
        'alter table users add constraint tenant foreign key (tenant) references tenants (id) on delete cascade',
      )
      const { connection } = session
      const [before, schema] = [await contents(session, KEYS), await schemaOf(session)]
      await killed(session, (sql) => sql.startsWith('update `posts`'))
      await expect(session.run('delete from posts')).rejects.toThrow(/Keywright is changing this table/)
      await expect(session.apply({ ...change, to: uuidv7() })).rejects.toMatchObject(refused(/unfinished/))
      expect((await verifyChange(connection))?.ok).toBe(false)
      expect(await abortChange(connection)).toMatchObject({ state: 'aborted' })
      expect([await contents(session, KEYS), await schemaOf(session)]).toEqual([before, schema])

      await killed(session, (sql) => /^alter table `users`\s+drop index/.test(sql))
      await expect(abortChange(connection)).rejects.toMatchObject(refused(/keywright finish/))
      await expect(session.run('delete from posts')).rejects.toThrow(/Keywright is changing this table/)
      // A cascade fires no trigger, and would leave the posts of these users behind.
      await expect(session.run('delete from tenants')).rejects.toThrow(/Keywright is changing this table/)
      expect(await finishChange(connection)).toMatchObject({ outcome: 'resumed', verification: { ok: true } })
      expect(await contents(session, KEYS)).toEqual(before)
    })
  },
)
