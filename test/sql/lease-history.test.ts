// A failover is played by putting the lease tables back as they were, and altering the stored marks, which is how the
// new server sees them. test/faults/scenarios has real ones.
import { advanceLeases, runAsync } from '@keywright/sql/internal'
import { appId, hilo, localId, partitioned, pooled, snowflake } from 'keywright'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { type Database, databaseKinds, isServer } from '../harness/index.ts'
import { modelOf } from './lease-host.ts'
import { coded, databaseWith, eventually, handleOn, meeting, watchEvents } from './lease-rig.ts'

const TABLES = ['keywright_counters', 'keywright_nodes', 'keywright_layouts', 'keywright_apps']
const MILLION = 1_000_000n
const table = (name: string, type = 'bigint') => `create table ${name} (id ${type} not null primary key)`
const blocks = (name = 'items', blockSize = 10) => modelOf(name, { id: hilo({ blockSize }) })
const timed = () => modelOf('timed', { id: snowflake({ nodes: [600, 600] }) })
const timeOf = (key: bigint) => +snowflake().inspect(key).time

let backups = 0

/** Copies the lease tables, and returns the function that puts them back. */
async function backUp(database: Database) {
  const copy = (name: string) => `${name.replace('keywright', 'copy')}_${number}`
  const number = backups++
  await database.exec(TABLES.map((name) => `create table ${copy(name)} as select * from ${name}`).join(';'))
  return () =>
    database.exec(
      TABLES.map((name) => `delete from ${name}; insert into ${name} select * from ${copy(name)}`).join(';'),
    )
}

async function editRecord(database: Database, edit: (record: any) => void) {
  const where = "where name = 'keywright:history'"
  const [row] = await database.query(`select layout from keywright_layouts ${where}`)
  const record = JSON.parse(String(row!.layout))
  edit(record)
  await database.query(`update keywright_layouts set layout = ? ${where}`, [JSON.stringify(record)])
}

const failOver = (database: Database) =>
  editRecord(database, ({ marks }) => {
    marks['writer' in marks ? 'writer' : 'table'] = 'another'
  })

function watchWarnings() {
  const spy = vi.spyOn(process, 'emitWarning').mockImplementation(() => {})
  onTestFinished(() => spy.mockRestore())
  return () => spy.mock.calls.map((call: any[]) => call[1]?.code)
}

describe.each(databaseKinds.filter((kind) => kind !== 'sqlite'))('leases after a failover on %s', (kind) => {
  it('repeat no lost key of any kind, nor of a counter that was lost whole, and would without the marks', async () => {
    const warnings = watchWarnings()
    const names = ['items', 'pool', 'parts', 'late']
    const pairs = 'create table pairs (app int, id int)'
    const database = await databaseWith(kind, [...names.map((name) => table(name)), pairs].join(';'))
    const models = [
      timed(),
      blocks(),
      modelOf('pool', { id: pooled({ size: 8 }) }),
      modelOf('parts', { id: partitioned({ size: 10 }) }),
      modelOf('pairs', { app: appId(), id: localId() }),
      blocks('late'),
    ]
    const events = watchEvents()
    /** Starts a handle, and gives its window and then the first key of each other lease. */
    const lease = async (leasing = models) => {
      await runAsync(handleOn(database, ...leasing).keys.start({ renewWhileIdle: false }))
      const firstKeys = [...events('block').slice(-3), events('partition').at(-1)!].map(({ start }) => start)
      return [events('window').at(-1)!, [...firstKeys, events('application').at(-1)!.appId]] as const
    }
    await lease(models.slice(0, -1))
    // So that the node's next window starts at a known time.
    await database.exec('update keywright_nodes set reserved_until_ms = reserved_until_ms + 25000')
    const restore = await backUp(database)
    const [lostWindow, lostKeys] = await lease()
    await restore()
    const [repeatedWindow, repeatedKeys] = await lease()
    expect(repeatedKeys).toEqual(lostKeys)
    expect(+repeatedWindow.start).toBeLessThan(+lostWindow.end)

    await restore()
    await failOver(database)
    const [window, keys] = await lease()
    expect(keys).toEqual([MILLION + 11n, MILLION + 9n, MILLION + 1n, 100_030n, 10_004])
    expect(+window.start).toBeGreaterThan(+lostWindow.end)
    expect(warnings()).toEqual(['KEYWRIGHT_HISTORY_CHANGED'])
  })

  it('go twice as far when a running handle remembers a failover that was itself lost', async () => {
    watchWarnings()
    const database = await databaseWith(kind, table('items'))
    const survivor = handleOn(database, blocks('items', 1))
    await survivor.start()
    const restore = await backUp(database)
    await failOver(database)
    await eventually(async () => expect((await survivor.ids(1))[0]).toBeGreaterThan(MILLION))
    await survivor.close()
    await restore()
    await failOver(database)
    expect((await survivor.ids(1))[0]).toBeGreaterThan(2n * MILLION)
  })

  it('skip further where blocks are large or the counter is much used, but not because of earlier skips', async () => {
    watchWarnings()
    const tables = [table('large'), table('busy'), table('narrow', 'int')].join(';')
    const database = await databaseWith(kind, tables)
    const models = [blocks('large', 50_000), blocks('busy'), blocks('narrow')]
    const start = () => handleOn(database, ...models).start()
    await database.exec('insert into busy values (70000000); insert into narrow values (70000000)')
    await start()
    const events = watchEvents()
    for (const _ of [1, 2]) {
      await failOver(database)
      await start()
    }
    const millions = events('skip').map(({ start, end }) => Math.floor(Number(end - start) / 100_000) / 10)
    expect(millions).toEqual([5, 70, 4.2, 5, 70, 4.2])
  })

  it('refuse a column without room until an operator has said what was lost, and spare the others', async () => {
    watchWarnings()
    const tables = [table('small', 'smallint'), table('parts', 'int'), table('items')].join(';')
    const database = await databaseWith(kind, tables)
    const [small, parts] = [blocks('small'), modelOf('parts', { id: partitioned({ size: 1_000_000 }) })]
    const items = blocks()
    await handleOn(database, small, parts, items).start()
    await failOver(database)
    const handle = handleOn(database, small, parts, items)
    for (const model of [small, parts])
      await expect(handle.ids(1, model)).rejects.toEqual(coded('KEYS_EXHAUSTED', 'keywright advance --keys'))
    await runAsync(advanceLeases(database.ledger, { keys: 100, apps: 3 }))
    expect(await handle.ids(1, small)).toEqual([111n])
    expect(await handle.ids(1, parts)).toEqual([5n * MILLION])
    expect(await handle.ids(1, items)).toEqual([MILLION + 111n])
  })

  it('stop skipping, and say why, when the writer keeps changing', async () => {
    watchWarnings()
    const database = await databaseWith(kind, table('items'))
    const draw = () => handleOn(database, blocks()).start()
    await draw()
    for (let change = 1; change <= 5; change++) {
      await failOver(database)
      await draw()
    }
    const times = []
    for (let change = 6; change <= 9; change++) {
      await failOver(database)
      await expect(draw()).rejects.toEqual(coded('KEYS_EXHAUSTED', `changed ${change} times`))
      times.push(timeOf((await handleOn(database, timed()).ids(1))[0]))
    }
    expect(times.at(-1)! - times[0]!).toBeLessThan(60_000)
  })

  it('start a counter at 1 that is first used long after the failover, but not one that lay idle', async () => {
    watchWarnings()
    const database = await databaseWith(kind, `${table('idle')}; ${table('fresh')}`)
    await handleOn(database, blocks('idle')).start()
    await failOver(database)
    await handleOn(database, timed()).start()
    await editRecord(database, (record) => {
      record.changedAtMs -= 2 * 86_400_000
    })
    expect(await handleOn(database, blocks('fresh')).ids(1)).toEqual([1n])
    expect(await handleOn(database, blocks('idle')).ids(1)).toEqual([MILLION + 11n])
  })

  it('skip for an offline client too, inside its transaction', async () => {
    watchWarnings()
    const database = await databaseWith(kind, table('items'))
    const model = blocks()
    const handle = handleOn(database, model)
    await handle.start()
    await failOver(database)
    const tx = await database.connect()
    const issue = async (end: string) => {
      await tx.exec('begin')
      const ranges = await runAsync(
        handle.keys.issuer().keys(model, model.keys[0]!, 5, handle.host.session(tx.port)),
      )
      await tx.exec(end)
      return ranges[0]!.start - MILLION
    }
    expect([await issue('rollback'), await issue('commit'), await issue('commit')]).toEqual([11n, 11n, 16n])
  })

  it('cost no statement beyond those of a lease, once the handle knows the history', async () => {
    watchWarnings()
    const database = await databaseWith(kind, table('items'))
    await handleOn(database, blocks()).start()
    await failOver(database)
    const handle = handleOn(database, blocks())
    await handle.start()
    await handle.close()
    const sent: string[] = []
    handle.wire.intercept = (text, send) => sent.push(text) && send()
    await handle.start()
    // The column's type, its highest key, the counter, and the write.
    expect(sent.filter((text) => !text.includes('autocommit'))).toHaveLength(4)
  })

  it('refuse a record that a later release wrote', async () => {
    const database = await databaseWith(kind, table('items'))
    await handleOn(database, blocks()).start()
    await editRecord(database, (record) => record.format++)
    await expect(handleOn(database, blocks()).ids(1)).rejects.toEqual(coded('FORMAT_TOO_NEW'))
  })

  if (!isServer(kind)) return

  it('advance once, however many handles race', async () => {
    const warnings = watchWarnings()
    const database = await databaseWith(kind, table('items'))
    await handleOn(database, blocks()).start()
    await failOver(database)
    const events = watchEvents()
    const handles = [0, 1, 2, 3].map(() => handleOn(database, blocks()))
    // All write the history's record together, and then all write the counter's.
    const meetings = [meeting(4), meeting(4)]
    for (const { wire } of handles) {
      const ahead = [...meetings]
      wire.intercept = async (text, send) => {
        if (/^\s*update \S*keywright_layouts/.test(text)) await ahead.shift()?.()
        return send()
      }
    }
    await Promise.all(handles.map((handle) => handle.start()))
    expect(events('skip')).toMatchObject([{ name: 'items.id', start: 11n, end: MILLION + 11n }])
    expect(
      events('block')
        .map(({ start }) => start - MILLION)
        .sort(),
    ).toEqual([11n, 21n, 31n, 41n])
    expect(warnings()).toEqual(['KEYWRIGHT_HISTORY_CHANGED'])
  })

  it('are not granted between a read in the old history and a write in the new, and replace all stock', async () => {
    watchWarnings()
    const database = await databaseWith(kind, `${table('items')}; ${table('others')}`)
    const [items, others, stamped] = [blocks(), blocks('others', 1000), timed()]
    const handle = handleOn(database, items, others, stamped)
    await runAsync(handle.keys.start({ renewWhileIdle: false }))
    const events = watchEvents()
    handle.wire.intercept = async (text, send) => {
      if (!/^\s*update \S*keywright_counters/.test(text)) return send()
      handle.wire.intercept = undefined
      await failOver(database)
      return send()
    }
    expect((await handle.ids(11)).at(-1)).toBeGreaterThan(MILLION)
    expect(events('history')).toHaveLength(1)
    expect(await handle.ids(1, others)).toEqual([MILLION + 1001n])
    expect(timeOf((await handle.ids(1, stamped))[0])).toBeGreaterThan(Date.now() + 60_000)
  })
})

describe.each(databaseKinds.filter((kind) => kind === 'postgres'))('history marks on %s', (kind) => {
  it('tell that a dump was loaded, and move a sequence past its lost values', async () => {
    watchWarnings()
    const database = await databaseWith(kind, 'create table items (id bigserial primary key)')
    await handleOn(database, blocks()).start()
    await database.exec(`select setval('items_id_seq', 5000);
      alter table keywright_layouts rename to dumped;
      create table keywright_layouts (like dumped including all);
      insert into keywright_layouts select * from dumped`)
    expect(await handleOn(database, blocks()).ids(1)).toEqual([MILLION + 5001n])
  })

  it('are not advanced past the end of a column that draws from its sequence', async () => {
    const database = await databaseWith(kind, 'create table items (id smallserial primary key)')
    await handleOn(database, blocks()).start()
    await expect(runAsync(advanceLeases(database.ledger))).rejects.toEqual(
      coded('INVALID_OPTION', '32757 keys left'),
    )
  })

  it('count each timeline that the server has passed', async () => {
    watchWarnings()
    const database = await databaseWith(kind, table('items'))
    await handleOn(database, blocks()).start()
    await editRecord(database, ({ marks }) => {
      marks.timeline = (Number.parseInt(marks.timeline, 16) - 3).toString(16)
    })
    expect(await handleOn(database, blocks()).ids(1)).toEqual([3n * MILLION + 11n])
  })

  it('do not change because a server or a role can read fewer of them', async () => {
    const database = await databaseWith(kind, table('items'))
    const events = watchEvents()
    const aurora = "create function aurora_version() returns text language sql as 'select 1::text'"
    await database.exec(aurora)
    const marks = () => editRecord(database, (record) => seen.push(Object.keys(record.marks).sort()))
    const seen: string[][] = []
    for (const statement of ['drop function aurora_version', aurora, 'select']) {
      await handleOn(database, blocks()).start()
      await marks()
      await database.exec(statement)
    }
    expect(events('skip')).toEqual([])
    expect(seen).toEqual([['table'], ['system', 'table', 'timeline'], ['system', 'table', 'timeline']])
  })
})
