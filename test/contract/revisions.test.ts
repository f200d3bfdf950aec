import { uuidv7 } from 'keywright'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { type OpenApp, rejectionOf, type Started, targets } from '../harness/index.ts'
import { importsSpec as spec } from './imports-schema.ts'

const code = (expected: string) => expect.objectContaining({ code: expected })
const newId = () => uuidv7().next()
const upTo = (count: number) => Array.from({ length: count }, (_, at) => at + 1)

describe.each(targets)('revisions on $name', (target) => {
  let started: Started
  let app: OpenApp
  let log: any
  const routesOf = async (id: string) => (await log.history(id)).map((row: any) => [row.version, row.route])
  beforeAll(async () => {
    started = await target.start(spec, { recordStatements: true })
    app = started.app
    log = app.kw.revisions(app.entity('Shipment'))
  })
  afterAll(() => started?.stop())

  it('numbers the rows of each id from 1', async () => {
    const { id, version } = await log.append({ route: 'Chennai to Rotterdam' })
    expect(version).toBe(1)
    expect(await log.append({ id, version: 9, route: 'Chennai to Hamburg' })).toEqual({ id, version: 2 })
    expect(await log.latest(id)).toMatchObject({ id, version: 2, route: 'Chennai to Hamburg' })
    expect(await routesOf(id)).toEqual([
      [1, 'Chennai to Rotterdam'],
      [2, 'Chennai to Hamburg'],
    ])
    expect(await log.latest(newId())).toBeUndefined()
    expect(await log.history(newId())).toEqual([])
    await expect(log.history(undefined)).rejects.toEqual(code('INVALID_KEY'))
  })

  it('keeps the order of calls that do not wait for each other', async () => {
    const id = newId()
    await Promise.all(
      upTo(30).map((at) =>
        at % 5 ? log.append({ id, route: `${at}` }) : log.appendMany([{ id, route: `${at}` }]),
      ),
    )
    expect(await routesOf(id)).toEqual(upTo(30).map((at) => [at, `${at}`]))
  })

  it('keeps the order of calls while some of them wait for new keys', async () => {
    const id = newId()
    await Promise.all([log.appendMany([{}, { id, route: 'first' }]), log.append({ id, route: 'second' })])
    expect(await routesOf(id)).toEqual([
      [1, 'first'],
      [2, 'second'],
    ])
  })

  it('appends in bulk with a few statements, in input order', async () => {
    const ids = upTo(400).map(newId)
    await log.append({ id: ids[0] })
    const rows = upTo(3).flatMap((round) => ids.toReversed().map((id) => ({ id, route: `${round}` })))
    let written: any[] = []
    const statements = await app.statementsOf(async () => {
      written = await log.appendMany(rows)
    })
    expect(written).toEqual(
      rows.map(({ id, route }) => ({ id, version: Number(route) + Number(id === ids[0]) })),
    )
    expect(await routesOf(ids[166]!)).toEqual(upTo(3).map((at) => [at, `${at}`]))
    expect(statements.length).toBeLessThan(15)
  })

  it("appends all of a bulk or none, and passes on another constraint's error", async () => {
    const [first, second] = [newId(), newId()]
    await log.append({ waybill: 'W-1' })
    const failure = await log
      .appendMany([{ id: first }, { id: second, waybill: 'W-1' }])
      .catch((error: any) => error)
    expect(failure).toBeInstanceOf(Error)
    expect(failure.name).not.toBe('KeywrightError')
    await expect(log.append({ id: first, waybill: 'W-1' })).rejects.not.toHaveProperty(
      'name',
      'KeywrightError',
    )
    expect([await routesOf(first), await routesOf(second)]).toEqual([[], []])
  })

  it('appends to an id in another spelling', async () => {
    const id = newId()
    await log.append({ id })
    expect(await log.appendMany([{ id: id.toUpperCase() }])).toEqual([{ id, version: 2 }])
    expect(await log.latest(id.toUpperCase())).toMatchObject({ id, version: 2 })
  })

  // Prisma on SQLite would send 400 rows as two statements, and keep the first.
  it.each([600, 400, 5])(
    'appends none of %i rows in a transaction that commits after one failed',
    async (count) => {
      const waybill = `late-${count}`
      await log.append({ waybill })
      // Rows are stored in the order of their ids, which rise, so the one that fails comes last.
      const ids = uuidv7()
      const rows = upTo(count).map((at) => ({
        id: ids.next(),
        route: waybill,
        ...(at === count && { waybill }),
      }))
      const earlier = newId()
      let failure: unknown
      const outcome = app.inTransaction(function* (tx, kw) {
        const inside = kw.revisions(app.entity('Shipment'))
        yield inside.append({ id: earlier }, { tx })
        try {
          yield inside.appendMany(rows, { tx })
        } catch (error) {
          failure = error
        }
      })
      // PostgreSQL ends a transaction at a failed statement.
      const aborted = started.database.dialect.errorAbortsTransaction
      await (aborted ? outcome.catch(() => {}) : outcome)
      expect(await rejectionOf(() => Promise.reject(failure))).toMatch(/unique|duplicate/i)
      expect(await app.find('Shipment', { route: waybill })).toEqual([])
      expect(await log.history(earlier)).toHaveLength(aborted ? 0 : 1)
    },
  )

  it("appends more rows than one statement takes in the caller's transaction", async () => {
    const rows = upTo(600).map(() => ({ route: 'in pieces' }))
    await app.inTransaction(function* (tx, kw) {
      yield kw.revisions(app.entity('Shipment')).appendMany(rows, { tx })
    })
    expect(await app.find('Shipment', { route: 'in pieces' })).toHaveLength(600)
  })

  if (target.kind !== 'postgres' && target.kind !== 'pglite') {
    it('takes back only its own rows, and not those written beside it', async () => {
      await log.append({ waybill: 'taken' })
      const rows = upTo(600).map((at) => ({ route: 'failed', ...(at === 600 && { waybill: 'taken' }) }))
      await app.inTransaction(function* (tx, kw) {
        const map = kw.keyMap('beside', uuidv7())
        const append = () => kw.revisions(app.entity('Shipment')).appendMany(rows, { tx })
        // The calls overlap: each statement of the append is followed by one of the map's.
        const resolveAll = async () => {
          for (const at of upTo(20)) await map.resolve(`id-${at}`, { tx })
        }
        if (kw === app.kw) yield Promise.all([expect(append()).rejects.toBeInstanceOf(Error), resolveAll()])
        else {
          // A synchronous driver has no overlapping calls.
          expect(append).toThrow(/unique|insert into/i)
          for (const at of upTo(20)) map.resolve(`id-${at}`, { tx })
        }
      })
      expect(await app.find('Shipment', { route: 'failed' })).toEqual([])
      const map = app.kw.keyMap('beside', uuidv7())
      for (const at of upTo(20)) expect(await map.find(`id-${at}`)).toBeDefined()
    })
  }

  if (target.kind === 'mariadb') {
    it('appends more bytes than the server takes in one statement', async () => {
      await started.database.exec('alter table shipment modify route mediumtext')
      const [id, route] = [newId(), "'".repeat(40_000)]
      expect(await log.appendMany(upTo(500).map(() => ({ id, route })))).toHaveLength(500)
      expect(await log.latest(id)).toMatchObject({ version: 500, route })
    })
  }

  if (target.kind !== 'postgres' && target.kind !== 'pglite' && !target.synchronous) {
    it('commits the writes beside it or refuses to commit, where it may not delete its rows', async () => {
      const refusal =
        target.kind === 'sqlite' ? "begin select raise(abort, 'kept'); end" : "signal sqlstate '45000'"
      await started.database.exec(`create trigger kept before delete on shipment for each row ${refusal}`)
      onTestFinished(() => started.database.exec('drop trigger kept'))
      await log.append({ waybill: 'kept' })
      const rows = upTo(600).map((at) => ({ route: 'refused', ...(at === 600 && { waybill: 'kept' }) }))
      const outcome = app.transaction(async (tx) => {
        const map = app.kw.keyMap('kept', uuidv7())
        const resolveAll = async () => {
          for (const at of upTo(20)) await map.resolve(`id-${at}`, { tx })
        }
        await Promise.all([expect(log.appendMany(rows, { tx })).rejects.toBeInstanceOf(Error), resolveAll()])
      })
      const commits = target.orm === 'drizzle'
      await (commits ? outcome : expect(outcome).rejects.toMatchObject({ code: 'RETRY_TRANSACTION' }))
      expect(await app.find('Shipment', { route: 'refused' })).toEqual([])
      const map = app.kw.keyMap('kept', uuidv7())
      for (const at of upTo(20)) expect((await map.find(`id-${at}`)) !== undefined).toBe(commits)
    })
  }

  it('appends after an expected version only', async () => {
    const id = newId()
    await log.append({ id }, { expectedVersion: 0 })
    await log.append({ id }, { expectedVersion: 1 })
    for (const expectedVersion of [0, 1, 3]) {
      await expect(log.append({ id }, { expectedVersion })).rejects.toMatchObject({
        code: 'STALE_VERSION',
        expectedVersion,
        currentVersion: 2,
      })
    }
    expect(await log.history(id)).toHaveLength(2)
  })

  it('leaves no gap after a rollback', async () => {
    const id = newId()
    const undone = app.inTransaction(function* (tx, kw) {
      const inside = kw.revisions(app.entity('Shipment'))
      yield inside.append({ id }, { tx })
      expect(yield inside.appendMany([{ id }], { tx })).toEqual([{ id, version: 2 }])
      throw new Error('roll back')
    })
    await expect(undone).rejects.toThrow('roll back')
    expect(await log.append({ id })).toEqual({ id, version: 1 })
  })

  if (target.server) {
    it.each(['append', 'appendMany'])(
      "sees past a transaction's snapshot in %s, or asks for a retry",
      async (method) => {
        const id = newId()
        const outcome = await app
          .transaction(
            async (tx) => {
              await log.latest(id, { tx })
              await log.appendMany([{ id }, { id }])
              return method === 'append'
                ? log.append({ id }, { tx })
                : (await log.appendMany([{ id }], { tx }))[0]
            },
            { isolation: 'repeatable read' },
          )
          .catch((error) => error)
        expect(outcome).toEqual(target.kind === 'postgres' ? code('RETRY_TRANSACTION') : { id, version: 3 })
      },
    )
  }

  it('takes an id of several columns, and a version of any name', async () => {
    const readings = app.kw.revisions(app.entity('Reading'))
    const meter = target.int64(1000000000000000002n)
    await readings.append({ site: 1, meter, value: 10 })
    expect(await readings.appendMany([1, 2].map((site) => ({ site, meter, value: 20 })))).toEqual([
      { site: 1, meter, revision: 2 },
      { site: 2, meter, revision: 1 },
    ])
    expect(await readings.latest({ site: 1, meter })).toEqual({ site: 1, meter, revision: 2, value: 20 })
    await expect(readings.latest({ site: 1 })).rejects.toEqual(code('INVALID_KEY'))
  })

  it('refuses an entity whose key has no version', () => {
    expect(() => app.kw.revisions(app.entity('Ticket'))).toThrow(code('INVALID_OPTION'))
  })
})
