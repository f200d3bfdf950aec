import { advanceLeases, leaseStatus, runAsync, seedCounter, sql } from '@keywright/sql/internal'
import { appId, hilo, localId, partitioned, pooled } from 'keywright'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { databaseKinds, isServer } from '../harness/index.ts'
import { modelOf } from './lease-host.ts'
import {
  coded,
  databaseWith,
  eventually,
  handleOn,
  meeting,
  outage,
  series,
  watchEvents,
} from './lease-rig.ts'

const items = (type = 'bigint') => `create table items (id ${type} not null primary key)`
const pairs = (name: string, local = 'int') =>
  `create table ${name} (app int, id ${local}, primary key (app, id))`
const item = (id: Parameters<typeof modelOf>[1][string]) => modelOf('items', { id })
const pair = (name: string, label?: string) => modelOf(name, { app: appId({ label }), id: localId() })

describe.each(databaseKinds)('counters on %s', (kind) => {
  it('gives two handles that take the very first block at once different keys', async () => {
    const database = await databaseWith(kind, items())
    const handles = [0, 1].map(() => handleOn(database, item(hilo({ blockSize: 10 }))))
    const [creating, writing] = [meeting(2), meeting(2)]
    for (const { wire } of handles) {
      wire.intercept = (text, send) =>
        /^\s*select/.test(text) ? send() : (/insert/.test(text) ? creating : writing)().then(send)
    }
    await Promise.all(handles.map((handle) => handle.start()))
    expect(new Set(handles.map((handle) => handle.inHand()))).toEqual(new Set([1n, 11n]))
  })

  it('fetches ahead, goes on through an outage while stock lasts, and then says so', async () => {
    const events = watchEvents()
    const handle = handleOn(await databaseWith(kind, items()), item(hilo({ blockSize: 100 })))
    await handle.start()
    const before = handle.wire.statements
    expect([handle.inHand(), ...(await handle.ids(8))]).toEqual(series(1, 9))
    expect(handle.wire.statements).toBe(before)
    handle.inHand()
    await eventually(() =>
      expect(events('block')).toMatchObject([{ name: 'items.id' }, { start: 101n, end: 201n }]),
    )
    handle.wire.intercept = outage
    await expect(handle.ids(500)).rejects.toEqual(coded('KEYS_EXHAUSTED'))
    expect(await handle.ids(190)).toEqual(series(11, 190))
    await expect(handle.ids(1)).rejects.toMatchObject({ cause: { message: 'The database is down.' } })
    expect(handle.inHand).toThrow(coded('KEYS_EXHAUSTED', 'kw.withKeys'))
    expect(events('failure').length).toBeGreaterThan(0)
    handle.wire.intercept = undefined
    await eventually(() => expect(handle.inHand()).toBe(201n))
    await eventually(() => expect(handle.wire.open).toBe(0))
  })

  it('abandons a block whose outcome is unknown', async () => {
    const handle = handleOn(await databaseWith(kind, items()), item(hilo({ blockSize: 10 })))
    handle.wire.intercept = async (text, send) => {
      const result = await send()
      if (!/update \S+ set next_value/.test(text)) return result
      handle.wire.intercept = undefined
      throw new Error('The reply was lost.')
    }
    expect(await handle.ids(1)).toEqual([11n])
  })

  it('grows blocks with the rate, and tops a pool up at its low-water mark', async () => {
    const database = await databaseWith(kind, items())
    const events = watchEvents()
    const sizes = (name: string) =>
      events('block')
        .filter((each) => each.name === name)
        .map(({ start, end }) => end - start)
    const clock = vi.spyOn(performance, 'now').mockReturnValue(0)
    onTestFinished(() => clock.mockRestore())
    const adaptive = handleOn(database, item(hilo({ name: 'adaptive' })))
    for (const [at, [nowMs, count]] of [
      [0, 1],
      [0, 500],
      [0, 1000],
      [600_000, 2500],
    ].entries()) {
      clock.mockReturnValue(nowMs!)
      await adaptive.ids(count!)
      await eventually(() => expect(sizes('adaptive')).toHaveLength(at + 1))
    }
    expect(sizes('adaptive')).toEqual([1000n, 2000n, 4000n, 2000n])
    const stock = handleOn(database, item(pooled({ name: 'pool', size: 20, lowWater: 5 })))
    await stock.start()
    await stock.ids(14)
    await stock.ids(1)
    await eventually(() => expect(sizes('pool')).toEqual([20n, 15n]))
  })

  it('gives application 37 the keys from 37,000, then takes a new id, and refuses another size', async () => {
    const database = await databaseWith(kind, `${items()}; insert into items values (36001)`)
    const handle = handleOn(database, item(partitioned({ size: 1000 })))
    const rival = handleOn(database, item(partitioned({ size: 1000 })))
    await handle.start()
    expect(await rival.ids(1)).toEqual([38_000n])
    expect(await handle.ids(1001)).toEqual([...series(37_000, 1000), 39_000n])
    for (const strategy of [partitioned({ size: 500 }), hilo()]) {
      await expect(handleOn(database, item(strategy)).start()).rejects.toEqual(
        coded('INVALID_OPTION', 'size: 1000'),
      )
    }
  })

  it('starts partitions above the blocks that others still hold', async () => {
    const database = await databaseWith(kind, items())
    await handleOn(database, item(hilo({ blockSize: 2500 }))).start()
    expect(await handleOn(database, item(partitioned({ size: 1000 }))).ids(1)).toEqual([3000n])
  })

  it('records each application id, shares it between tables and never gives it out twice', async () => {
    const database = await databaseWith(
      kind,
      `${pairs('notes')}; ${pairs('tags')}; insert into tags values (6, 1)`,
    )
    const models = [pair('notes', "Zoë's till"), pair('tags', "Zoë's till")] as const
    const handle = handleOn(database, ...models)
    expect(await handle.rows(2)).toEqual([
      { app: 7, id: 1 },
      { app: 7, id: 2 },
    ])
    expect(await handle.rows(1, models[1])).toEqual([{ app: 7, id: 1 }])
    const find = (id: number) => runAsync(handle.keys.application(id, handle.host.session(undefined)))
    expect(await find(7)).toEqual({ appId: 7, label: "Zoë's till", issuedAt: expect.any(Date) })
    expect(Math.abs((await find(7))!.issuedAt.getTime() - Date.now())).toBeLessThan(600_000)
    expect(await find(6)).toBeUndefined()
    await expect(handle.fill([{ app: 3 }])).rejects.toEqual(coded('INVALID_KEY', 'half of its key'))
    await handle.close()
    await database.exec('delete from keywright_counters')
    expect(await handle.rows(1)).toEqual([{ app: 8, id: 1 }])
  })

  it('warns before the range of the keys ends, and refuses past it', async () => {
    // Every integer column of SQLite has 64 bits, so there the limit is that of a JavaScript number.
    const max = kind === 'sqlite' ? Number.MAX_SAFE_INTEGER : 2 ** 31 - 1
    const database = await databaseWith(kind, `${items('int')}; insert into items values (${max - 3})`)
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {})
    onTestFinished(() => warn.mockRestore())
    const handle = handleOn(database, item(hilo({ as: 'number' })))
    expect(await handle.ids(3)).toEqual([max - 2, max - 1, max])
    expect(warn.mock.calls).toEqual([
      [expect.stringContaining('widen items'), { code: 'KEYWRIGHT_KEYS_LOW' }],
    ])
    await expect(handle.ids(1)).rejects.toEqual(coded('KEYS_EXHAUSTED', 'widen'))
    const parts = handleOn(database, item(partitioned({ size: 10_000_000, as: 'number', name: 'parts' })))
    await expect(parts.ids(1)).rejects.toEqual(coded('KEYS_EXHAUSTED', 'widen'))
    expect((await runAsync(leaseStatus(database.ledger))).counters[0]).toMatchObject({
      name: 'items.id',
      left: '0',
      low: true,
    })
  })

  it('names what is missing or unfit', async () => {
    const database = await databaseWith(kind, `${items()}; create table words (id varchar(9))`, {
      setUp: false,
    })
    await expect(handleOn(database, item(hilo())).start()).rejects.toEqual(
      coded('NOT_SET_UP', 'keywright generate setup'),
    )
    await database.setUp()
    const start = (name: string) => handleOn(database, modelOf(name, { id: hilo() })).start()
    await expect(start('absent')).rejects.toEqual(coded('NOT_SET_UP', 'no such column'))
    await expect(start('words')).rejects.toEqual(coded('INVALID_OPTION', 'not a column of integers'))
    await expect(handleOn(database, modelOf('items', { id: localId() })).start()).rejects.toEqual(
      coded('INVALID_OPTION', 'one of each'),
    )
    await database.exec('insert into keywright_format values (99)')
    await expect(start('items')).rejects.toEqual(coded('FORMAT_TOO_NEW'))
  })

  it('takes names with capitals, spaces and quotes, and a seed that never lowers the counter', async () => {
    const database = await databaseWith(kind, '')
    const table = `Odd "n'ame\``
    await database.exec(
      `create table ${database.dialect.quote(table)} (${database.dialect.quote('Key No.')} bigint)`,
    )
    const name = `${table}.Key No.`
    for (const next of [500, 20]) {
      for (const statement of seedCounter(database, name, sql`${next}`))
        await database.port.execute(statement)
    }
    expect(await handleOn(database, modelOf(table, { 'Key No.': hilo() })).rows(1)).toEqual([
      { 'Key No.': 500n },
    ])
  })

  it('repeats keys after a restore from backup, unless the leases are advanced', async () => {
    const database = await databaseWith(kind, `${items()}; ${pairs('notes')}`)
    const draw = async () => {
      const models = [item(hilo({ blockSize: 50 })), pair('notes')] as const
      const handle = handleOn(database, ...models)
      return [(await handle.ids(1))[0], (await handle.rows(1, models[1]))[0].app]
    }
    await draw()
    await database.exec('create table backup as select * from keywright_counters')
    const restore = () =>
      database.exec(
        'delete from keywright_counters; insert into keywright_counters select * from backup; delete from keywright_apps where id > 1',
      )
    const lost = await draw()
    await restore()
    expect(await draw()).toEqual(lost)
    await restore()
    await expect(runAsync(advanceLeases(database.ledger, { apps: 2 ** 31 }))).rejects.toEqual(
      coded('INVALID_OPTION', 'Nothing was changed'),
    )
    await runAsync(advanceLeases(database.ledger))
    expect(await draw()).toEqual([1_000_051n, 10_002])
  })

  it('issues to other holders from the same counters, also in a transaction', async () => {
    const database = await databaseWith(kind, `${items()}; create table parts (id bigint)`)
    const [pool, parts] = [item(pooled({ size: 10 })), modelOf('parts', { id: partitioned({ size: 100 }) })]
    const handle = handleOn(database, pool, parts)
    await handle.start()
    const issuer = handle.keys.issuer()
    const tx = await database.connect()
    const issue = async (end: string) => {
      await tx.exec('begin')
      const session = handle.host.session(tx.port)
      const issued = [
        await runAsync(issuer.keys(pool, pool.keys[0]!, 5, session)),
        await runAsync(issuer.partition(parts, parts.keys[0]!, 'tablet', session)),
        await runAsync(issuer.application('phone', session)),
      ]
      await tx.exec(end)
      return issued
    }
    const expected = [[{ start: 11n, end: 16n }], { appId: 2, start: 200n, end: 300n }, 3]
    expect([await issue('rollback'), await issue('commit')]).toEqual([expected, expected])
    expect((await handle.ids(11)).at(-1)).toBe(16n)
  })

  if (kind !== 'sqlite') {
    it('takes a new application id when the local ids run out', async () => {
      const rows = await handleOn(await databaseWith(kind, pairs('notes', 'smallint')), pair('notes')).rows(
        32_768,
      )
      expect(rows.slice(-2)).toEqual([
        { app: 1, id: 32_767 },
        { app: 2, id: 1 },
      ])
    })
  }

  if (kind === 'postgres' || kind === 'pglite') {
    it.each([
      ['serial', 'alter table items alter id drop default; drop sequence items_id_seq'],
      ['bigint generated by default as identity', 'alter table items alter id drop identity'],
    ])(
      'draws from the sequence of a %s column while that lives, and goes on above it',
      async (type, removal) => {
        const database = await databaseWith(kind, items(type))
        const oldInsert = async () =>
          (await database.query('insert into items default values returning id'))[0]!.id
        const handle = handleOn(database, item(hilo({ blockSize: 100 })))
        expect([await oldInsert(), await handle.ids(1), await oldInsert()]).toEqual([1, [2n], 102])
        await handleOn(database, item(hilo({ blockSize: 100 }))).start()
        await expect(handleOn(database, item(partitioned({ size: 10 }))).start()).rejects.toEqual(
          coded('UNSUPPORTED', 'adopt'),
        )
        await database.exec(removal)
        expect(await handleOn(database, item(hilo())).ids(1)).toEqual([203n])
      },
    )

    it('refuses a sequence that lags far behind the table', async () => {
      const database = await databaseWith(kind, `${items('serial')}; insert into items values (1000000)`)
      await expect(handleOn(database, item(hilo())).start()).rejects.toEqual(coded('UNSUPPORTED', 'setval'))
    })
  } else {
    it('refuses a column that the database still fills', async () => {
      const database = await databaseWith(kind, items(kind === 'sqlite' ? 'integer' : 'int auto_increment'))
      await expect(handleOn(database, item(hilo())).start()).rejects.toEqual(
        coded('UNSUPPORTED', 'adopt items'),
      )
    })
  }

  if (isServer(kind)) {
    it('gives up on a refill that never answers, closes its connection and opens another', async () => {
      const handle = handleOn(await databaseWith(kind, items()), item(hilo({ blockSize: 10 })))
      await handle.start()
      vi.useFakeTimers({ toFake: ['setTimeout'] })
      onTestFinished(() => void vi.useRealTimers())
      const stuck = meeting(2)
      handle.wire.intercept = () => stuck().then(() => new Promise(() => {}))
      expect(await handle.ids(10)).toEqual(series(1, 10))
      await stuck()
      const { opened } = handle.wire
      handle.wire.intercept = undefined
      const waiting = handle.ids(1)
      vi.advanceTimersByTime(10_000)
      vi.useRealTimers()
      expect(await waiting).toEqual([11n])
      expect(handle.wire.opened).toBe(opened + 1)
      await eventually(() => expect(handle.wire.open).toBe(0))
    })
  }
})
