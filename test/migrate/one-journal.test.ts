import {
  abortChange,
  asMigration,
  type ChangeRequest,
  changeStatus,
  finishChange,
  introspect,
  type Plan,
  renderScript,
  renderStatements,
} from '@keywright/migrate/internal'
import { tsid } from 'keywright'
import { describe, expect, it } from 'vitest'
import { contents, schemaOf } from './support/oracle.ts'
import { kinds, open, type Session } from './support/session.ts'
import { SHOP, SHOP_KEYS } from './support/shop.ts'

const rekey = { kind: 'rekey', tables: ['users'], to: tsid() } as const
const widen = { kind: 'widen', tables: ['users'] } as const

async function generate(session: Session, change: ChangeRequest, ...earlier: Plan[]) {
  const texts = earlier.map((plan) => renderScript(plan, { transaction: 'inherited' }))
  return asMigration(await session.plan(change), change, await introspect(session.connection), texts)
}

const keysOf = (session: Session) => session.rows('select id from users order by tag')

describe.each(kinds)('a generated migration on %s', (kind) => {
  it('changes nothing after apply, and runs once that is taken back', async () => {
    const session = await open(kind, ...SHOP)
    const migration = await generate(session, rekey)
    await session.apply(rekey)
    const before = [await keysOf(session), await schemaOf(session)]
    await session.migrate(migration)
    expect([await keysOf(session), await schemaOf(session)]).toEqual(before)
    await session.run("update posts set tag = 'x'")

    await session.migrate(migration, 'down')
    await session.script(migration)
    expect(await keysOf(session)).toEqual(Array(3).fill([expect.stringMatching(/^\d{15,}$/)]))
  })

  it('is not repeated by apply, but by a second migration, and on tables that were made anew', async () => {
    const session = await open(kind, ...SHOP)
    const first = await generate(session, rekey)
    await session.migrate(first)
    const keys = await keysOf(session)
    expect(await changeStatus(session.connection)).toMatchObject([{ title: first.title, state: 'done' }])
    expect((await session.apply(rekey)).outcome).toBe('unchanged')
    expect(await keysOf(session)).toEqual(keys)

    await session.migrate(await generate(session, rekey, first))
    expect(await keysOf(session)).not.toEqual(keys)

    // SQLite's keys keep their type, so there the journal alone decides.
    if (kind === 'sqlite') return
    await session.run('drop table posts', 'drop table users', 'delete from keywright_key_maps', ...SHOP)
    await session.migrate(first)
    expect(await keysOf(session)).toEqual(Array(3).fill([expect.stringMatching(/^\d{15,}$/)]))
  })
})

describe.each(kinds.filter((kind) => kind !== 'sqlite'))('a migration without setup on %s', (kind) => {
  it('creates no journal, and uses one that is there', async () => {
    const session = await open(kind, ...SHOP)
    const change = { kind: 'add-version', tables: ['users'] } as const
    const migration = await generate(session, change)
    await session.migrate(migration)
    await session.migrate(migration, 'down')
    await expect(session.rows('select * from keywright_changes')).rejects.toThrow(/exist/)
    await session.apply(change)
    await session.migrate(migration)
    await session.migrate(migration, 'down')
    expect(await changeStatus(session.connection)).toEqual([])
  })
})

describe.each(kinds.filter((kind) => kind === 'mysql' || kind === 'mariadb'))('a cut on %s', (kind) => {
  const statementsOf = (plan: Plan) =>
    renderStatements(plan, { transaction: 'inherited' }).map(({ sql }) => sql)

  /** Runs statements on a connection that is then lost. */
  async function cutAfter({ database }: Session, statements: readonly string[]) {
    const raw = await database.connect()
    for (const sql of statements) await raw.query(sql)
    await raw.close()
  }

  it.each([
    { change: widen, autocommit: 0 },
    // Its many cuts are slow, and the statements are the same on both servers.
    ...(kind === 'mariadb' ? [{ change: rekey, autocommit: 1 }] : []),
  ])(
    'after each statement of $change.kind is recovered from, with autocommit = $autocommit',
    async ({ change, autocommit }) => {
      const session = await open(kind, ...SHOP)
      const { connection } = session
      const [rows, untouched] = [await contents(session, SHOP_KEYS), await schemaOf(session)]
      const migration = await generate(session, change)
      const statements = [`set autocommit = ${autocommit}`, ...statementsOf(migration)]
      await cutAfter(session, statements)
      const changed = await schemaOf(session)
      const reset = () =>
        session.run(
          'drop table posts',
          'drop table users',
          'delete from keywright_key_maps',
          'delete from keywright_changes',
          ...SHOP,
        )
      await reset()

      const ends = new Set<string>()
      const first = statements.findIndex((sql) => sql.includes('insert into keywright_changes'))
      // What only makes the next statement ready is lost with the connection.
      const cuts = statements.flatMap((sql, at) =>
        at < first || /^(set @|prepare )/.test(sql) ? [] : at + 1,
      )
      for (const [turn, count] of [first, ...cuts].entries()) {
        await cutAfter(session, statements.slice(0, count))
        const [entry] = await changeStatus(connection)
        // Every other cut is taken back, where that can still be done.
        const aborted = turn % 2 === 0 && (await abortChange(connection).catch(refusedAsTooLate))
        const finished = (await finishChange(connection)).verification?.ok
        const isChanged = finished || entry?.state === 'done'
        ends.add(aborted ? 'aborted' : finished ? 'finished' : 'whole')
        const where = `after ${statements[count - 1]?.slice(0, 100)}`
        expect(await schemaOf(session), where).toEqual(isChanged ? changed : untouched)
        expect(await contents(session, SHOP_KEYS), where).toEqual(rows)
        if (isChanged) await reset()
      }
      expect([...ends].sort()).toEqual(['aborted', 'finished', 'whole'])
    },
  )

  it('stops the migration from running again, and keeps writers out if a row is lost', async () => {
    const session = await open(kind, ...SHOP)
    const migration = await generate(session, rekey)
    const statements = statementsOf(migration)
    const at = statements.findIndex((sql) => sql.includes('update `posts`'))
    const raw = await session.database.connect()
    const runAll = async () => {
      for (const sql of statements.toSpliced(at, 0, "delete from posts where tag = 'b1'"))
        await raw.query(sql)
    }
    await expect(runAll()).rejects.toThrow('rows or links were lost')
    await raw.close()
    await expect(session.migrate(migration)).rejects.toThrow('a change is unfinished')
    await expect(session.migrate(migration, 'down')).rejects.toThrow('a change is unfinished')
    await expect(finishChange(session.connection)).rejects.toThrow(
      'posts had 3 rows before the change, and has 2',
    )
    await expect(session.run('delete from posts')).rejects.toThrow('Keywright is changing this table')
    await session.run(
      "update keywright_changes set progress = json_remove(progress, '$.baseline') where state = 'unfinished'",
    )
    await finishChange(session.connection)
    await session.run('delete from posts')
  })
})

function refusedAsTooLate(error: Error) {
  expect(error.message).toMatch('can only go on')
}
