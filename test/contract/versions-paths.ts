import { describe, expect, it } from 'vitest'
import type { OpenApp, Paths, Row, Started } from '../harness/index.ts'
import { expectRefusal } from './versions-rules.ts'
import { checkedPaths, type Subject } from './versions-spec.ts'

export const RACERS = 50

/**
 * Starts all writes at once and returns how each ended. On a server the row stays locked until several
 * of them wait for it, so that they have all passed whatever they read first.
 */
export async function race({ app, database }: Started, s: Subject, row: Row, writes: (() => unknown)[]) {
  const start = () => Promise.allSettled(writes.map(async (write) => write()))
  if (database.dialect.name === 'sqlite' || database.pglite) return start()

  const { quote } = database.dialect
  const gate = await database.connect()
  const key = s.entity.primaryKey
  await gate.exec('begin')
  const locked = await gate.query(
    `select 1 from ${quote(s.entity.table)} where ${key.map(({ column }) => `${quote(column)} = ?`).join(' and ')} for update`,
    key.map(({ property }) => row[property]),
  )
  expect(locked).toHaveLength(1)
  const waiting =
    app.target.kind === 'postgres'
      ? `select 1 from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`
      : `select 1 from information_schema.processlist
         where db = database() and id <> connection_id() and lower(info) regexp '^(update|delete|insert)|for update'`
  let settled = false
  const outcomes = start().finally(() => {
    settled = true
  })
  while (!settled && (await database.query(waiting)).length < 3)
    await new Promise((next) => setTimeout(next, 5))
  await gate.exec('commit')
  await gate.close()
  return outcomes
}

/** What every write path of an ORM must do, for one entity. */
export function pathCases(
  paths: Paths<OpenApp>,
  started: () => Started,
  subject: () => Subject,
  racers = RACERS,
): void {
  const { updates, removes } = checkedPaths(paths)
  const checked = [
    ...Object.entries(updates).map(([name, prepare]) => ({ name, prepare, removes: false })),
    ...Object.entries(removes).map(([name, prepare]) => ({ name, prepare, removes: true })),
  ]

  for (const { name, prepare, removes } of checked) {
    describe(`${name} (checked ${removes ? 'delete' : 'update'})`, () => {
      const prepared = (row: Row) => prepare(subject().app, subject().entity, { ...row })

      it('refuses a copy that has gone stale, and changes nothing', async () => {
        const s = subject()
        const row = await s.create()
        const write = await prepared(row)
        await s.update(row, { hits: 1 })
        await s.update(await s.read(row), { hits: 2 })
        await expectRefusal(() => write({ title: 'lost' }), { code: 'STALE_VERSION', expectedVersion: 1 })
        expect(await s.read(row)).toEqual({ ...row, hits: 2, [s.version]: 3 })
      })

      it('refuses a copy whose row was deleted, and does not insert it again', async () => {
        const s = subject()
        const row = await s.create()
        const write = await prepared(row)
        await s.app.kw.remove(s.reference, row)
        await expectRefusal(() => write({ title: 'revived' }), { code: 'NOT_FOUND' })
        expect(await s.app.find(s.entity.name, { folderId: row.folderId })).toEqual([])
      })

      it(`lets exactly one of ${racers} racers win, and leaves similar keys alone`, async () => {
        const s = subject()
        const row = await s.create()
        const neighbours = [
          await s.create({ folderId: row.folderId }),
          await s.create(row.code && { code: row.code }),
        ]
        const writes = await Promise.all(Array.from({ length: racers }, () => prepared(row)))
        const attempts = writes.map((write, racer) => () => write({ title: `racer ${racer}` }))
        const outcomes = await race(started(), s, row, attempts)

        const allowed = [removes ? 'NOT_FOUND' : 'STALE_VERSION', 'RETRY_TRANSACTION']
        const errors = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason] : []))
        expect(errors.find((error) => !allowed.includes(error.code))).toBeUndefined()
        expect(racers - errors.length).toBe(1)
        const winner = outcomes.findIndex((outcome) => outcome.status === 'fulfilled')
        expect(await s.read(row)).toEqual(
          removes ? undefined : { ...row, title: `racer ${winner}`, [s.version]: 2 },
        )
        for (const neighbour of neighbours) expect(await s.read(neighbour)).toEqual(neighbour)
      })
    })
  }

  for (const [name, prepare] of Object.entries(paths.uncheckedUpdates)) {
    it(`${name} (unchecked) raises the version by one from wherever it is`, async () => {
      const s = subject()
      const row = await s.create()
      const write = await prepare(s.app, s.entity, { ...row })
      await s.update(row, {})
      await write({ title: 'unchecked' })
      expect(await s.read(row)).toMatchObject({ title: 'unchecked', [s.version]: 3 })
      await expectRefusal(() => s.update(s.at(row, 2), { title: 'lost' }), { code: 'STALE_VERSION' })
    })
  }
}

/** `version({ required: true })` on every path. */
export function requiredCases(paths: Paths<OpenApp>, subject: () => Subject): void {
  const { updates, removes } = checkedPaths(paths)

  it.each(Object.entries(paths.uncheckedUpdates))('refuses %s', async (_, prepare) => {
    const s = subject()
    const row = await s.create()
    const write = await prepare(s.app, s.entity, { ...row })
    await expectRefusal(() => write({ title: 'unchecked' }), { code: 'VERSION_REQUIRED' })
    expect(await s.read(row)).toEqual(row)
  })

  it.each([...Object.entries(updates), ...Object.entries(removes)])('allows %s', async (_, prepare) => {
    const s = subject()
    const row = await s.create()
    await (await prepare(s.app, s.entity, { ...row }))({ title: 'checked' })
    const removed = Object.values(removes).includes(prepare)
    expect(await s.read(row)).toEqual(removed ? undefined : { ...row, title: 'checked', version: 2 })
  })
}
