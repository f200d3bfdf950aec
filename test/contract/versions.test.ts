import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { isPrisma6, type Row, runWorkers, type Started, targets } from '../harness/index.ts'
import { INCREMENTS, PROCESSES } from './versions.jobs.ts'
import { pathCases, RACERS, race, requiredCases } from './versions-paths.ts'
import { errorOf, expectRefusal, handleCases } from './versions-rules.ts'
import { checkedPaths, Subject, versionsSpec } from './versions-spec.ts'
import { transactionCases } from './versions-transactions.ts'

for (const target of targets) {
  const paths = await target.paths()

  describe(`versions with ${target.name}`, () => {
    let started: Started
    beforeAll(async () => {
      started = await target.start(versionsSpec, { recordStatements: true })
    })
    afterAll(() => started?.stop())

    const notes = () => new Subject(started.app, 'Note')
    const openStock = async () => {
      const stock = await target.open(started.database, versionsSpec, {
        wired: false,
        recordStatements: true,
      })
      onTestFinished(stock.close)
      return stock
    }

    describe.each([
      ['a 64-bit key', 'Note', RACERS],
      ['a composite key and mapped names', 'Line', 5],
    ])('on %s', (_, name, racers) => {
      const subject = () => new Subject(started.app, name)
      handleCases(subject)
      pathCases(paths, () => started, subject, racers)
    })

    describe('on an auto-increment key', () => handleCases(() => new Subject(started.app, 'Ticket')))

    describe('when required', () => requiredCases(paths, () => new Subject(started.app, 'Strict')))

    if (target.server) describe('in transactions', () => transactionCases(target, notes))

    it("starts a row from the ORM's own insert at version 1", async () => {
      expect(await notes().read(await started.app.insert('Note', {}))).toMatchObject({ version: 1 })
    })

    it('does not blame the key when another unique column clashes', async () => {
      const s = notes()
      await s.create({ slug: 'taken' })
      const outside = await errorOf(() => s.create({ slug: 'taken' }))
      const inside = await errorOf(() =>
        s.app.inTransaction(function* (tx, kw) {
          yield kw.put(s.reference, { slug: 'taken' }, { tx })
        }),
      )
      expect([outside.code, inside.code]).not.toContain('ALREADY_EXISTS')
      expect(await s.app.find('Note', { slug: 'taken' })).toHaveLength(1)
    })

    it('matches no row by a key part that MySQL would compare with text as a number', async () => {
      const s = new Subject(started.app, 'Line')
      const { kw } = s.app
      const row = await s.create({ code: 'first' })
      const other = await s.create({ code: 'second', folderId: row.folderId })
      for (const code of [0, false, [0]]) {
        const wide = { ...s.at(row, 1), code }
        await errorOf(() => kw.remove(s.reference, wide))
        await errorOf(() => kw.modify(s.reference, wide, () => ({ title: 'wide' })))
      }
      expect([await s.read(row), await s.read(other)]).toEqual([row, other])
    })

    it("returns a key in the entity's own type, whichever it was given in", async () => {
      const s = notes()
      const { id } = await s.create()
      const given = typeof id === 'bigint' ? String(id) : BigInt(id)
      expect(await s.update({ id: given, version: 1 }, {})).toEqual({ id, version: 2 })
    })

    it('never stores a key beyond 64 bits, which SQLite would round', async () => {
      const s = notes()
      const draft = await s.draft()
      const error = await errorOf(() => s.app.insert('Note', { ...draft, id: target.int64(2n ** 63n + 1n) }))
      if (target.kind === 'sqlite') expect(error.code).toBe('INVALID_KEY')
      expect(await s.app.find('Note', { folderId: draft.folderId })).toEqual([])
    })

    it('refuses an expected version that the method would not check', async () => {
      const s = notes()
      const put = async () => s.app.kw.put(s.reference, await s.create(), { expectedVersion: 7 })
      await expectRefusal(put, { code: 'INVALID_OPTION' })
    })

    it('refuses a checked write to an entity without a version', async () => {
      const { app } = started
      await expectRefusal(() => app.kw.put(app.entity('Folder'), {}), { code: 'INVALID_OPTION' })
    })

    it(`lets exactly one of ${RACERS} racers create a key`, async () => {
      const s = notes()
      const id = await s.app.kw.next(s.reference)
      const outcomes = await Promise.allSettled(
        Array.from({ length: RACERS }, (_, hits) => s.app.kw.put(s.reference, { id, hits })),
      )
      const codes = outcomes.map((outcome) => (outcome.status === 'rejected' ? outcome.reason.code : 'won'))
      expect(codes.toSorted()).toEqual([...Array(RACERS - 1).fill('ALREADY_EXISTS'), 'won'])
      expect(await s.read({ id })).toMatchObject({ hits: codes.indexOf('won'), version: 1 })
    })

    it(`counts ${INCREMENTS} concurrent kw.modify calls`, async () => {
      const s = notes()
      const row = await s.create()
      const increment = () =>
        s.app.kw.modify(s.reference, { id: row.id }, (seen: Row) => ({ hits: seen.hits + 1 }))
      await Promise.all(Array.from({ length: INCREMENTS }, increment))
      expect(await s.read(row)).toMatchObject({ hits: INCREMENTS, version: INCREMENTS + 1 })
    })

    it('has several winners in the same race on the stock ORM', async () => {
      const [s, stock] = [notes(), await openStock()]
      const row = await s.create()
      const prepare = () => paths.stockUpdate(stock, stock.schema.Note!, { ...row })
      const writes = await Promise.all(Array.from({ length: RACERS }, prepare))
      const racers = writes.map((write, racer) => () => write({ title: `racer ${racer}` }))
      const outcomes = await race(started, s, row, racers)
      expect(outcomes.filter((outcome) => outcome.status === 'fulfilled').length).toBeGreaterThan(1)
    })

    it("sends no more statements for a checked write than the stock ORM's unchecked one", async () => {
      const [s, stock] = [notes(), await openStock()]
      const count = async (app: typeof stock, prepare: typeof paths.stockUpdate) => {
        const write = await prepare(app, app.schema.Note!, await s.create())
        const sent = await app.statementsOf(() => write({ title: 'counted' }))
        // Prisma 6 puts each updateMany and deleteMany in a transaction of its own.
        return sent.filter((text) => !(isPrisma6 && target.orm === 'prisma' && /^(BEGIN|COMMIT)/.test(text)))
          .length
      }
      const { updates, removes } = checkedPaths(paths)
      const plainest = await count(stock, Object.values(paths.uncheckedUpdates)[0]!)
      expect(plainest).toBeGreaterThan(0)
      for (const name of ['kw.update', 'kw.put', 'kw.remove']) {
        expect(await count(s.app, { ...updates, ...removes }[name]!), name).toBeLessThanOrEqual(plainest)
      }
      for (const [name, prepare] of [paths.checkedUpdates, paths.checkedRemoves].flatMap(Object.entries)) {
        // Prisma may send its own upsert as one statement, which would bring a deleted row back.
        // A checked one is a select, an update, a select and a commit.
        const ofUpsert = target.orm === 'prisma' && name.startsWith('upsert') ? 4 : 0
        const allowed = Math.max(ofUpsert, await count(stock, prepare))
        expect(await count(s.app, prepare), name).toBeLessThanOrEqual(allowed)
      }
    })

    if (!target.multiProcess) return

    it(`counts ${INCREMENTS} retrying increments from ${PROCESSES} processes on every checked path`, async () => {
      const s = notes()
      const checked = Object.keys(checkedPaths(paths).updates)
      const rows: Record<string, Row> = {}
      for (const name of [...checked, 'kw.modify', 'unchecked']) rows[name] = await s.create()
      const conflicts = await runWorkers<Record<string, number>>({
        count: PROCESSES,
        target,
        database: started.database,
        spec: versionsSpec,
        module: new URL('./versions.jobs.ts', import.meta.url),
        job: 'increment',
        input: rows,
        options: (index) => ({ poolSize: 2, runtime: { node: 2 + index } }),
      })
      for (const name of [...checked, 'kw.modify']) {
        expect(await s.read(rows[name]!), name).toMatchObject({ hits: INCREMENTS, version: INCREMENTS + 1 })
      }
      for (const name of checked) {
        const total = conflicts.reduce((sum, counts) => sum + counts[name]!, 0)
        expect(total, `conflicts on ${name}`).toBeGreaterThanOrEqual(PROCESSES - 1)
      }
      // Without the check, one increment from each process leaves one in all.
      expect(await s.read(rows.unchecked!)).toMatchObject({ hits: 1, version: PROCESSES + 1 })
    })
  })
}
