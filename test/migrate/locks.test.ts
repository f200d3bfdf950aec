import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { applyChange, type ChangeRequest, renderStatements, withTimeouts } from '@keywright/migrate/internal'
import postgres from 'postgres'
import { describe, expect, it, onTestFinished } from 'vitest'
import { json, testProject } from '../cli/run.ts'
import { kinds, open, type Session } from './support/session.ts'

const USERS = ['create table users (id SERIAL, name text)', "insert into users (name) values ('ada')"]
const widen = { kind: 'widen', tables: ['users'] } as const
const addVersion = { kind: 'add-version', tables: ['users'] } as const

/** A transaction that has read the table, and stays open. */
async function idleReader({ database }: Session, table = 'users') {
  const idle = await database.connect()
  await idle.exec(`begin; select * from ${table}`)
  return idle
}

/** Starts `apply`, and returns once that says why it waits. */
async function waitingApply({ connection }: Session, change: ChangeRequest) {
  let onWait: (reason: string) => void = () => {}
  const told = new Promise<string>((resolve) => {
    onWait = resolve
  })
  const done = applyChange(connection, change, { lockTimeoutMs: 20, onWait })
  return { done, reason: await Promise.race([told, done]) }
}

describe.each(kinds.filter((kind) => kind === 'postgres'))('a locking change on %s', (kind) => {
  it.each([widen, addVersion])('lets readers on while $kind waits, and names the process', async (change) => {
    const session = await open(kind, ...USERS, 'create view named as select id from users')
    const [idle, reader] = [await idleReader(session, 'named'), await session.database.connect()]
    const [blocker] = await idle.query('select pg_backend_pid() as pid')
    const { done, reason } = await waitingApply(session, change)
    expect(reason).toMatch(new RegExp(`a lock on (users|named).*process ${blocker?.pid}\\b`))
    expect(await reader.query('select id from named')).toEqual([{ id: 1 }])
    await idle.exec('commit')
    expect((await done).outcome).toBe('applied')
  })

  it('lets readers on while a generated migration waits, with its --lock-timeout', async () => {
    const session = await open(kind, ...USERS)
    const folder = testProject({ '.env': `DATABASE_URL=${session.database.url}\n` })
    const { files } = await json(folder, 'generate widen users --orm sql --lock-timeout 37ms')
    const script = readFileSync(join(folder, files[0]), 'utf8')
    expect(script).toContain("'keywright.lock_timeout', '37'")
    const [idle, reader] = [await idleReader(session), await session.database.connect()]
    const done = session.database.exec(script)
    const queued = "select from pg_locks where relation = 'users'::regclass and not granted"
    await expect.poll(() => reader.query(queued), { interval: 5, timeout: 30_000 }).not.toEqual([])
    expect(await reader.query('select id from users')).toEqual([{ id: 1 }])
    await idle.exec('commit')
    await done
    expect(await session.rows('select pg_typeof(id)::text from users')).toEqual([['bigint']])
  })

  it('starts again if it meets a lock later on', async () => {
    const session = await open(kind, ...USERS)
    const idle = await session.database.connect()
    await idle.exec("begin; select nextval('users_id_seq')")
    const { done, reason } = await waitingApply(session, widen)
    expect(reason).toMatch(/lock timeout. The change starts again/)
    await idle.exec('commit')
    expect(await done).toMatchObject({ outcome: 'applied', verification: { ok: true } })
  })

  it.each(['apply', 'a migration'])(
    "outlasts the role's time limits in %s, and leaves them set",
    async (route) => {
      // The rewrite checks this constraint anew, and it fails under any limit.
      const limits =
        "select max(setting) from pg_settings where name in ('statement_timeout', 'transaction_timeout')"
      const session = await open(
        kind,
        ...USERS,
        `create function unlimited(bigint) returns boolean language sql as $$ select (${limits}) = '0' $$`,
        'alter table users add check (unlimited(id))',
        "select set_config(name, '600000', false) from pg_settings where name in ('statement_timeout', 'transaction_timeout')",
      )
      if (route === 'apply') await session.apply(widen)
      else {
        const plan = await session.plan(widen)
        await session.run('begin')
        for (const { sql } of renderStatements(withTimeouts(plan, plan), { transaction: 'inherited' }))
          await session.database.query(sql)
      }
      expect(await session.rows(`select pg_typeof(id)::text, (${limits}) from users`)).toEqual([
        ['bigint', '600000'],
      ])
    },
  )

  it.each(['apply', 'a migration'])('outlasts a time limit that is running in %s', async (route) => {
    const session = await open(
      kind,
      ...USERS,
      'create function slow(bigint) returns boolean language sql as $$ select pg_sleep(1.2) is not null $$',
      'alter table users add check (slow(id))',
    )
    const plan = await session.plan(widen)
    // From PostgreSQL 17 there is a timer for the whole transaction, which starts before the change can lift it.
    await session.run(
      "select set_config(name, '1000', false) from pg_settings where name = 'transaction_timeout'",
    )
    await (route === 'apply' ? session.apply(widen) : session.migrate(withTimeouts(plan, plan)))
    expect(await session.rows('select pg_typeof(id)::text from users')).toEqual([['bigint']])
  })

  it('raises no notice for own tables that are there, and leaves notices on', async () => {
    const session = await open(kind, ...USERS)
    await session.apply({ kind: 'setup' })
    const plan = await session.plan({ kind: 'setup' })
    const notices: unknown[] = []
    const client = postgres(session.database.url, {
      max: 1,
      onnotice: ({ message }) => notices.push(message),
    })
    onTestFinished(() => client.end())
    const statements = renderStatements(withTimeouts(plan, plan), { transaction: 'inherited' })
    expect(statements.map(({ sql }) => sql).join()).toContain('create table if not exists')
    for (const { sql } of statements) await client.unsafe(sql)
    await client.unsafe("do $$ begin raise notice 'of the next migration'; end $$")
    expect(notices).toEqual(['of the next migration'])
  })

  it("is planned without the role's time limits", async () => {
    const session = await open(kind, ...USERS)
    await session.run(`alter database ${session.database.name} set statement_timeout = '250ms'`)
    const folder = testProject({ '.env': `DATABASE_URL=${session.database.url}\n` })
    await session.run('begin', 'lock table users')
    const planned = json(folder, 'plan widen users')
    const watcher = await session.database.connect()
    await watcher.exec('set statement_timeout = 0')
    const outlasting = `select from pg_stat_activity where datname = current_database()
      and wait_event_type = 'Lock' and now() - query_start > '300ms'`
    await expect.poll(() => watcher.query(outlasting), { timeout: 30_000 }).not.toEqual([])
    await session.run('commit')
    expect((await planned).title).toBe('widen users')
  })
})

describe.each(kinds.filter((kind) => kind === 'sqlite'))('a locking change on %s', (kind) => {
  it('lets readers on while it waits for an idle one', async () => {
    const session = await open(kind, 'pragma journal_mode = delete', 'pragma busy_timeout = 60000', ...USERS)
    const [idle, reader] = [await idleReader(session), await session.database.connect()]
    const { done, reason } = await waitingApply(session, addVersion)
    expect(reason).toMatch(/Waiting for a lock/)
    expect(await reader.query('select id from users')).toEqual([{ id: 1 }])
    await idle.exec('commit')
    expect((await done).outcome).toBe('applied')
  })
})
