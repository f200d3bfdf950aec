import { describe, expect, it } from 'vitest'
import { sized } from '../form.ts'
import { ofType } from '../history.ts'
import { galeraConflicts, startGalera } from '../servers/galera.ts'
import { groupConflicts, membersOnline, startGroup } from '../servers/group-replication.ts'
import type { MySqlServer } from '../servers/mysql.ts'
import { Network } from '../servers/network.ts'
import { until } from '../until.ts'
import { everyOrm, Fleet, nodeOf } from '../workload/fleet.ts'
import { changesOfHistory, createTables, errorsIn, expectSound } from '../workload/tables.ts'

const group = {
  name: 'MySQL Group Replication',
  start: startGroup,
  members: membersOnline,
  conflicts: groupConflicts,
  readFresh: "set global group_replication_consistency = 'BEFORE'",
}

const galera = {
  name: 'Galera',
  start: startGalera,
  members: (node: MySqlServer) => node.status('wsrep_cluster_size'),
  conflicts: galeraConflicts,
  readFresh: 'set global wsrep_sync_wait = 1',
}

describe.each(sized([group], [group, galera]))('three nodes of $name, with writers on each', (cluster) => {
  it('keep every promise while the network isolates one, and after it heals', async () => {
    const network = new Network(3)
    const nodes = await cluster.start(network)
    const [isolated, witness] = nodes as [MySqlServer, MySqlServer]
    await createTables(witness.database)
    const hasTables = (node: MySqlServer) => node.ask('select * from keywright_format').catch(() => [])
    for (const node of nodes) await until(async () => (await hasTables(node)).length)
    const fleet = await Fleet.start(everyOrm((index) => ({ database: nodes[nodeOf(index)]!.database })))
    await fleet.rounds(sized(4, 10))
    await fleet.until(() => cluster.conflicts(witness))
    console.log(`${await cluster.conflicts(witness)} conflicts between nodes, as one counts them`)
    expect(errorsIn(fleet.history)).toEqual([])

    // Its writers go on trying, and still hold leases.
    network.isolate(0)
    await fleet.until(async () => (await cluster.members(witness)) === 2)
    await fleet.rounds(sized(2, 5), (index) => nodeOf(index) !== 0)
    network.heal(0)
    await fleet.until(async () => (await cluster.members(witness)) === 3)
    await fleet.rounds(sized(2, 5))

    const history = await fleet.finish()
    expect(ofType(history, 'error')).not.toEqual([])
    for (const node of nodes) {
      await node.administer(cluster.readFresh)
      await expectSound(history, node.database)
    }
    expect(await changesOfHistory(isolated.database)).toBe(0)
  })
})
