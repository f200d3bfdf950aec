import { uuidv7 } from 'keywright'
import { describe, expect, it, onTestFinished } from 'vitest'
import { keywright } from '../../cli/run.ts'
import { openApp } from '../../harness/app.ts'
import { connectTo } from '../../harness/databases/database.ts'
import { root } from '../../harness/folders.ts'
import { fixture } from '../../harness/orms/drizzle.ts'
import { sized } from '../form.ts'
import { through } from '../servers/daemon.ts'
import { galeraConflicts, startGalera } from '../servers/galera.ts'
import type { MySqlServer } from '../servers/mysql.ts'
import { Relay } from '../servers/relay.ts'
import { until } from '../until.ts'
import { everyOrm, Fleet, nodeOf, targetOf } from '../workload/fleet.ts'
import { spec } from '../workload/spec.ts'
import { changesOfHistory, createTables, errorsIn, expectSound } from '../workload/tables.ts'

async function open({ database }: MySqlServer) {
  const app = await openApp(fixture, targetOf('drizzle', database), database, spec)
  onTestFinished(app.close)
  return { app, kw: app.kw, map: app.kw.keyMap('lagging', uuidv7()) }
}

/** A node applies nothing while it holds a read lock, so each call on it starts from a stale read. */
async function writeThroughLaggingNode(fresh: MySqlServer, lagging: MySqlServer) {
  const [first, second] = [await open(fresh), await open(lagging)]
  const append = ({ app, kw }: typeof first, token: string) =>
    kw.modify(app.entity('Doc'), { id: 0 }, ({ log }: any) => ({ log: `${log} ${token}` }))
  const draw = async ({ app, kw }: typeof first) =>
    (await kw.withKeys(app.entity('Hilo'), new Array(50).fill({}))).map(({ id }: any) => id)
  const { version } = await second.kw.put(second.app.entity('Doc'), { id: 0, log: '' })
  await until(async () => (await first.app.find('Doc', { id: 0 })).length)
  const lock = await connectTo(lagging.database)
  onTestFinished(lock.close)
  await lock.exec('flush tables with read lock')

  const [{ key }, , keys] = await Promise.all([first.map.resolve('x'), append(first, 'a'), draw(first)])
  expect(await second.map.find('x')).toBeUndefined()
  const late = Promise.all([second.map.resolve('x'), append(second, 'b'), draw(second)])
  const blocked = "select id from information_schema.processlist where info rlike '^(insert|update)'"
  await until(async () => (await lock.query(blocked)).length >= 3)
  await lock.exec('unlock tables')
  const [resolved, written, laterKeys] = await late
  expect(resolved).toEqual({ key, created: false })
  expect(written).toEqual({ id: 0, version: version + 2 })
  expect(new Set([...keys, ...laterKeys]).size).toBe(100)
  await Promise.all([first.app.close(), second.app.close()])
}

async function rekeyThrough(node: MySqlServer, other: MySqlServer) {
  await node.ask('create table shelf (id int auto_increment primary key)')
  await node.ask(
    'create table book (id int primary key, shelf int, foreign key (shelf) references shelf (id))',
  )
  await node.ask('insert into shelf values (1), (2); insert into book values (1, 1), (2, 2), (3, 2)')
  const command = `apply rekey shelf --to uuidv7 --yes --url ${node.database.url}`
  expect(await keywright(root, command)).toMatchObject({ status: 0 })
  const joined = 'select length(shelf.id) as size from book join shelf on shelf.id = book.shelf'
  expect(await other.ask(joined)).toEqual([{ size: 36 }, { size: 36 }, { size: 36 }])
}

describe('a three-node Galera cluster with writers on every node', () => {
  it('keeps every promise, when a node lags or is killed, and can be re-keyed', async () => {
    const nodes = await startGalera()
    await createTables(nodes[0]!.database)
    await writeThroughLaggingNode(nodes[0]!, nodes[1]!)
    const addresses = await Promise.all(nodes.map((node) => Relay.to(node.port)))
    const fleet = await Fleet.start(
      everyOrm((index) => ({ database: through(nodes[0]!.database, addresses[nodeOf(index)]!.port) })),
    )
    await fleet.rounds(sized(6, 30))
    await fleet.until(async () => (await Promise.all(nodes.map(galeraConflicts))).every((count) => count > 0))
    const counts = await Promise.all(nodes.map(galeraConflicts))
    console.log(`${counts.reduce((sum, count) => sum + count)} conflicts between nodes before the kill`)
    expect(errorsIn(fleet.history)).toEqual([])

    const [victim, ...survivors] = nodes as [MySqlServer, MySqlServer, MySqlServer]
    await victim.kill()
    addresses[0]!.moveTo(survivors[0].port)
    await fleet.rounds()
    expect(await survivors[0].status('wsrep_cluster_size')).toBe(2)
    const rejoins = sized(false, true)
    if (rejoins) {
      await victim.start()
      addresses[0]!.moveTo(victim.port)
      await fleet.rounds()
    }

    const history = await fleet.finish()
    for (const node of rejoins ? nodes : survivors) {
      await node.ask('set global wsrep_sync_wait = 1')
      await expectSound(history, node.database)
    }
    expect(await changesOfHistory(survivors[0].database)).toBe(0)
    await rekeyThrough(...survivors)
  })
})
