import { randomUUID } from 'node:crypto'
import { until } from '../until.ts'
import { MySqlServer, replicationFlags } from './mysql.ts'
import { type Network, SUBNET } from './network.ts'

const GROUP_PORT = 33061

/** A MySQL group with an empty database, in which every node takes writes. Reads do not wait, as by default. */
export async function startGroup({ hosts }: Network): Promise<MySqlServer[]> {
  const shared = {
    group_name: randomUUID(),
    group_seeds: hosts.map(({ address }) => `${address}:${GROUP_PORT}`).join(),
    ip_allowlist: SUBNET,
    start_on_boot: 'OFF',
    single_primary_mode: 'OFF',
    enforce_update_everywhere_checks: 'ON',
    member_expel_timeout: 0,
  }
  const nodes: MySqlServer[] = []
  for (const host of hosts) {
    const settings = Object.entries({ ...shared, local_address: `${host.address}:${GROUP_PORT}` })
    const flags = (port: number) => [
      ...replicationFlags('mysql', port),
      ...[`--report-host=${host.address}`, '--bind-address=0.0.0.0', '--skip-name-resolve'],
      ...['--performance-schema=ON', '--plugin-load-add=group_replication.so'],
      ...settings.map(([name, value]) => `--group_replication_${name}=${value}`),
    ]
    nodes.push(await MySqlServer.on(host, 'mysql', flags))
  }
  await MySqlServer.startTogether(nodes)
  for (const node of nodes) {
    await node.administer(`set sql_log_bin = 0; create user joiner;
      grant replication slave, connection_admin on *.* to joiner;
      change replication source to source_user = 'joiner' for channel 'group_replication_recovery'`)
  }
  const [first, ...others] = nodes as [MySqlServer, ...MySqlServer[]]
  await first.administer(`set global group_replication_bootstrap_group = ON; start group_replication;
    set global group_replication_bootstrap_group = OFF`)
  await first.createDatabase()
  for (const node of others) await node.administer('start group_replication')
  for (const node of nodes) await until(async () => (await membersOnline(node)) === nodes.length)
  return nodes
}

export async function membersOnline(node: MySqlServer): Promise<number> {
  const online = "select 1 from performance_schema.replication_group_members where member_state = 'ONLINE'"
  return (await node.administer(online)).length
}

/** How many transactions have lost against one of another node. */
export async function groupConflicts(node: MySqlServer): Promise<number> {
  const [stats] = await node.administer(`select count_conflicts_detected as conflicts
    from performance_schema.replication_group_member_stats where member_id = @@server_uuid`)
  return Number(stats!.conflicts)
}
