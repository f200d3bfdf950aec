import {
  abortChange,
  applyChange,
  type ChangeRequest,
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
async function killed(
  { database }: Session,
  dies: (sql: string) => boolean,
  request: ChangeRequest = change,
) {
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
  const result = await applyChange(connection, request).catch((error) => {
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

  it('does nothing for a change that it has had, whatever came after it, until it is told to repeat it', async () => {
    const session = await open(kind, ...SHOP)
    const script = [change, { kind: 'add-version', tables: ['users'] }, { ...change, to: uuidv7() }] as const
    const keys = () => session.rows('select id from users order by tag')
    for (const each of script) await session.apply(each)
    const before = await keys()
    for (const each of script) expect((await session.apply(each)).outcome).toBe('unchanged')
    expect(await keys()).toEqual(before)
    await applyChange(session.connection, script[2], { again: true })
    expect(await keys()).not.toEqual(before)
    // SQLite's keys keep their type, so there the journal alone decides.
    if (kind === 'sqlite') return
    await session.run('drop table posts', 'drop table users', 'delete from keywright_key_maps', ...SHOP)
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
      postgres: 'alter table posts drop constraint posts_user',
      mysql: 'set foreign_key_checks = 0',
      sqlite: 'pragma foreign_keys = off',
    }
    await run(
      unchecked[dialect],
      "update posts set user_id = 6 where tag = 'a1'",
      "delete from posts where tag = 'b1'",
      `drop index by_tag${dialect === 'mysql' ? ' on posts' : ''}`,
    )
    if (dialect === 'postgres') {
      await run(`alter table posts add constraint posts_user foreign key (user_id) references users (id)
        on delete cascade on update cascade not valid`)
    }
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

    /** Picks the journal's note that the alter table of posts is next, which is the second after that of users. */
    function beforePosts() {
      let notes = -1
      return (sql: string) => {
        if (/^alter table `users`\s+(drop index|modify)/.test(sql)) notes = 0
        return notes >= 0 && sql.startsWith('update keywright_changes') && ++notes === 2
      }
    }

    it.each(['rekey', 'adopt'] as const)(
      'does not take a new index for the result of a step of %s',
      async (name) => {
        const session = await open(kind, ...SHOP)
        const before = await contents(session, SHOP_KEYS)
        await killed(session, beforePosts(), { ...change, kind: name })
        await session.run('create index by_tag on posts (tag)')
        expect(await finishChange(session.connection)).toMatchObject({ verification: { ok: true } })
        expect(await contents(session, SHOP_KEYS)).toEqual(before)
      },
    )

    it('stays unfinished, and lets no writer in, until its verification passes', async () => {
      const session = await open(kind, ...SHOP)
      const { connection, run } = session
      await killed(session, (sql) => /^alter table `posts`\s+add CONSTRAINT/.test(sql))
      const mend = (sql: string) =>
        run('set @keywright_migrating = 1', sql, 'set @keywright_migrating = null')
      await mend("delete from posts where tag = 'b1'")
      await expect(finishChange(connection)).rejects.toThrow('posts had 3 rows before the change, and has 2')
      expect(await changeStatus(connection)).toMatchObject([{ state: 'unfinished' }])
      await expect(run('delete from posts')).rejects.toThrow(/Keywright is changing this table/)
      await mend("insert into posts (tag, user_id) select 'b1', id from users where tag = 'bob'")
      expect(await finishChange(connection)).toMatchObject({ verification: { ok: true } })
    })

    it('is finished although writers, once let in, have deleted rows', async () => {
      const session = await open(kind, ...SHOP)
      let isChanged = false
      await killed(session, (sql) => {
        isChanged ||= /^alter table `posts`\s+add CONSTRAINT/.test(sql)
        return isChanged && sql.startsWith('drop table if exists keywright_work')
      })
      await session.run('delete from posts')
      expect(await finishChange(session.connection)).toMatchObject({ verification: { ok: true } })
    })

    it('is not what a session without autocommit leaves behind', async () => {
      const session = await open(kind, ...SHOP)
      const raw = await session.database.connect()
      await raw.query('set autocommit = 0')
      await applyChange(connectionOf(session.database, raw), change)
      await raw.close()
      expect(await changeStatus(session.connection)).toMatchObject([{ state: 'done' }])
    })
  },
)
