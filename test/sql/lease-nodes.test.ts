import { advanceLeases, forgetLayout, leaseStatus, runAsync, runSync } from '@keywright/sql/internal'
import { derived, flake53, hilo, resetAfterSnapshot, snowflake, tsid, uuidv7 } from 'keywright'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { databaseKinds } from '../harness/index.ts'
import { modelOf } from './lease-host.ts'
import { coded, databaseWith, eventually, handleOn, meeting, outage, watchEvents } from './lease-rig.ts'

const HOUR_MS = 3_600_000
const item = (id: Parameters<typeof modelOf>[1][string]) => modelOf('items', { id })
const rises = (keys: (bigint | number)[]) => keys.every((key, at) => at === 0 || key > keys[at - 1]!)

describe.each(databaseKinds)('node leases on %s', (kind) => {
  it("stamps rising keys with a leased node and the database's time, whatever the clock says", async () => {
    const database = await databaseWith(kind, '')
    let skewMs = HOUR_MS
    const clock = () => Date.now() + skewMs
    const cases = [
      [tsid({ clock }), 512, 1022],
      [snowflake({ layout: 'sonyflake', clock }), 32_768, 65_534],
      [flake53({ clock }), 16, 30],
    ] as const
    for (const [strategy, lowest, highest] of cases) {
      const handle = handleOn(database, modelOf(strategy.name, { id: strategy }))
      const keys = []
      for (skewMs of [HOUR_MS, -HOUR_MS, 0])
        keys.push(...(await handle.ids(1)), ...(await handle.ids(20_000)))
      expect(rises(keys)).toBe(true)
      for (const { node, time } of [keys[0], keys.at(-1)].map((key) => strategy.inspect(key as never))) {
        expect(node >= lowest && node <= highest).toBe(true)
        expect(Math.abs(time.getTime() - Date.now())).toBeLessThan(HOUR_MS / 6)
      }
    }
  })

  it('gives handles that race for one node windows that do not overlap', async () => {
    const database = await databaseWith(kind, '')
    const events = watchEvents()
    const handles = [0, 1, 2].map(() => handleOn(database, item(snowflake({ nodes: [600, 600] }))))
    const writing = meeting(3)
    for (const { wire } of handles)
      wire.intercept = (text, send) => (/^\s*update/.test(text) ? writing().then(send) : send())
    await Promise.all(handles.map(({ keys }) => runAsync(keys.start({ renewWhileIdle: false }))))
    const windows = events('window').sort((first, second) => +first.start - +second.start)
    expect(windows.map(({ node }) => node)).toEqual([600, 600, 600])
    for (const at of [1, 2]) expect(+windows[at]!.start).toBeGreaterThanOrEqual(+windows[at - 1]!.end)
  })

  it('still has keys, without a promise, when it wakes late and the database is down', async () => {
    let nowMs = 0
    const strategy = flake53({ clock: () => nowMs })
    const model = item(strategy)
    const events = watchEvents()
    // Without its table, the column would be looked for again before each fill.
    const handle = handleOn(await databaseWith(kind, 'create table items (id bigint primary key)'), model)
    await runAsync(handle.keys.start({ renewWhileIdle: false }))
    const row: any = {}
    runSync(handle.keys.fill(model, [row], handle.host.session(undefined)))
    handle.wire.intercept = outage
    nowMs += HOUR_MS
    const keys = [row.id, ...(await handle.ids(100))]
    expect(() => {
      for (;;) keys.push(handle.inHand())
    }).toThrow(coded('KEYS_EXHAUSTED'))
    expect(keys.length).toBeGreaterThan(100_000)
    expect(rises(keys)).toBe(true)
    expect(+strategy.inspect(keys.at(-1)).time).toBe(+events('window')[0]!.end - 1)
    await expect(handle.ids(1)).rejects.toEqual(coded('KEYS_EXHAUSTED'))
  })

  it('renews an idle lease on the same node, lists it, and gives the rest back on close', async () => {
    const database = await databaseWith(kind, '')
    const events = watchEvents()
    const handle = handleOn(database, item(tsid()), modelOf('others', { id: tsid() }))
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
    onTestFinished(() => void vi.useRealTimers())
    await handle.start()
    const { node } = events('window')[0]!
    for (let renewals = 1; renewals <= 5; renewals++) {
      vi.advanceTimersByTime(60_000)
      while (events('window').length <= renewals) await new Promise(setImmediate)
      await new Promise(setImmediate)
    }
    vi.useRealTimers()
    const leased = async () => (await runAsync(leaseStatus(database.ledger))).nodes
    expect(await leased()).toMatchObject([
      { node, reservedUntil: events('window').at(-1)!.end.toISOString() },
    ])
    const last = tsid().inspect(handle.inHand())
    await handle.close()
    expect(events('release')).toMatchObject([{ node }])
    const marks = await database.query(
      'select reserved_until_ms as mark from keywright_nodes where fence > 0',
    )
    expect(marks).toEqual([{ mark: +last.time + 1 }])
    expect(handle.wire.open).toBe(0)
  })

  it('refuses another layout or epoch for a column, until its keys are replaced', async () => {
    const database = await databaseWith(kind, '')
    await handleOn(database, item(tsid()), modelOf('others', { id: snowflake() })).start()
    for (const strategy of [tsid({ nodeBits: 8 }), tsid({ epoch: 1e12 }), snowflake()]) {
      await expect(handleOn(database, item(strategy)).ids(1)).rejects.toEqual(
        coded('INVALID_OPTION', 'items.id'),
      )
    }
    await database.port.execute(forgetLayout(database, { name: 'items' }, 'id'))
    expect(await handleOn(database, item(snowflake())).ids(1)).toHaveLength(1)
  })

  it('keeps a crowd of handles on one node close to the clock, and warns', async () => {
    const database = await databaseWith(kind, '')
    const events = watchEvents()
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {})
    onTestFinished(() => warn.mockRestore())
    const handle = handleOn(database, item(flake53({ nodes: [16, 16] })))
    // Each forgets its lease, as a process that is killed does. At four seconds each they would lead by 400.
    for (let lives = 0; lives < 100; lives++) {
      await handle.ids(1)
      resetAfterSnapshot()
    }
    expect(+events('window').at(-1)!.end - Date.now()).toBeLessThan(90_000)
    expect(warn).toHaveBeenCalledWith(expect.stringContaining('items'), { code: 'KEYWRIGHT_TIME_AHEAD' })
  })

  it('refuses a window that ends over three minutes ahead, until an operator allows it', async () => {
    const database = await databaseWith(kind, '')
    const model = item(flake53({ nodes: [16, 16] }))
    await handleOn(database, model).ids(1)
    await database.exec(`update keywright_nodes set reserved_until_ms = reserved_until_ms + ${HOUR_MS}`)
    const marks = () => database.query('select reserved_until_ms from keywright_nodes')
    const before = await marks()
    const handle = handleOn(database, model)
    const error = await handle.ids(1).catch((error) => error)
    expect(error).toEqual(coded('KEYS_EXHAUSTED', 'seconds ahead .* more nodes'))
    expect(await marks()).toEqual(before)
    const aheadMs = Number(/--ahead-ms (\d+)/.exec(error.message)![1])
    await runAsync(advanceLeases(database.ledger, { keys: 0, apps: 0, aheadMs }))
    expect(await handle.ids(1)).toHaveLength(1)
  })

  it('leases only after the advanced mark once a backup is restored', async () => {
    const database = await databaseWith(kind, '')
    const strategy = snowflake({ nodes: [600, 600] })
    await handleOn(database, item(strategy)).ids(1)
    await database.exec('create table backup as select * from keywright_nodes')
    const events = watchEvents()
    await handleOn(database, item(strategy)).ids(1)
    await database.exec('delete from keywright_nodes; insert into keywright_nodes select * from backup')
    await runAsync(advanceLeases(database.ledger))
    await handleOn(database, item(strategy)).ids(1)
    const [lost, next] = events('window')
    expect(+next!.start).toBeGreaterThanOrEqual(+lost!.end)
  })
})

describe.each(databaseKinds.filter((kind) => kind === 'sqlite'))('declarations on %s', (kind) => {
  it('keeps the keys of databases with disjoint nodes apart', async () => {
    const ranges = [
      [512, 513],
      [514, 515],
    ] as const
    for (const nodes of ranges) {
      const database = await databaseWith(kind, '')
      for (let handles = 0; handles < 4; handles++) {
        const [key] = await handleOn(database, item(tsid({ nodes }))).ids(1)
        expect(nodes).toContain(tsid().inspect(key).node)
      }
    }
  })

  it('refuses a fixed node that it could lease or that migrations use, in either order', async () => {
    const database = await databaseWith(kind, '')
    const fixed = (node: number) => modelOf('fixed', { id: tsid({ node }) })
    for (const models of [
      [fixed(600), item(tsid())],
      [item(tsid()), fixed(1023)],
    ]) {
      await expect(handleOn(database, ...models).ids(1)).rejects.toEqual(
        coded('INVALID_OPTION', 'from 0 to 511'),
      )
    }
    const handle = handleOn(database, item(tsid()), fixed(511))
    await handle.start()
    expect(() => handle.keys.ofStrategy(tsid({ node: 700 }), 'The key map "old"')).toThrow(
      coded('INVALID_OPTION', 'old'),
    )
  })

  it('leases for a strategy that has no entity, but counts only for a table', async () => {
    const { keys, host } = handleOn(await databaseWith(kind, ''))
    const drawn = await runAsync(
      keys.ofStrategy(tsid({ as: 'string' }), 'The map')(3, host.session(undefined)),
    )
    expect(drawn.map((key) => typeof key)).toEqual(['string', 'string', 'string'])
    expect(rises(drawn.map(BigInt))).toBe(true)
    expect(() => keys.ofStrategy(hilo(), 'The map')).toThrow(coded('INVALID_OPTION', 'Give it an entity'))
  })

  it('derives a key after those that it reads, keeps given keys, and refuses a circle', async () => {
    const database = await databaseWith(kind, 'create table items (id bigint)')
    const model = modelOf('items', {
      outer: derived('o-{inner}'),
      inner: derived('i{id}'),
      id: hilo(),
      uuid: uuidv7(),
    })
    expect(
      await handleOn(database, model).fill([{}, { id: 70n, uuid: 'given' }, { id: null }]),
    ).toMatchObject([
      { id: 1n, inner: 'i1', outer: 'o-i1' },
      { id: 70n, inner: 'i70', outer: 'o-i70', uuid: 'given' },
      { id: 2n, inner: 'i2', outer: 'o-i2' },
    ])
    const circle = modelOf('items', { a: derived('x{b}'), b: derived('x{a}') })
    await expect(handleOn(database, circle).rows(1)).rejects.toEqual(coded('INVALID_OPTION', 'circle'))
  })

  it('drops its leases after a snapshot, gives none back, and takes new ones', async () => {
    const database = await databaseWith(kind, 'create table counted (id bigint)')
    const counted = modelOf('counted', { id: hilo({ blockSize: 100 }) })
    const events = watchEvents()
    const handle = handleOn(database, item(tsid({ nodes: [600, 600] })), counted)
    await handle.start()
    const cloned = events('window').at(-1)!
    resetAfterSnapshot()
    expect(handle.inHand).toThrow(coded('KEYS_EXHAUSTED'))
    await eventually(() => expect(+tsid().inspect(handle.inHand()).time).toBeGreaterThanOrEqual(+cloned.end))
    expect(await handle.ids(1, counted)).toEqual([101n])
    expect(events('release')).toEqual([])
  })
})
