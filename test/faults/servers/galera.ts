import { need } from '../../harness/needs.ts'
import { freePorts, MySqlServer } from './mysql.ts'
import type { Network } from './network.ts'

/** A node that is silent for three seconds is left out, which by default takes up to fifteen. */
const TIMEOUTS = 'evs.suspect_timeout=PT3S;evs.inactive_timeout=PT6S'

/**
 * Three Galera nodes with an empty database, on loopback or on the hosts of a network. Reads do not wait for other
 * nodes' writes, as by default.
 */
export async function startGalera(network?: Network): Promise<MySqlServer[]> {
  const provider = need('galera')
  need('rsync')
  need('lsof')
  const ports = await freePorts(12)
  const at = (node: number, use: number) =>
    `${network?.hosts[node]?.address ?? '127.0.0.1'}:${ports[node * 4 + use]}`
  const nodes: MySqlServer[] = []
  for (const node of [0, 1, 2]) {
    const options = `gmcast.listen_addr=tcp://${at(node, 1)};ist.recv_addr=${at(node, 2)};gcache.size=32M`
    const flags = [
      ...['--wsrep-on=ON', `--wsrep-provider=${provider}`],
      `--wsrep-provider-options=${options}${network ? `;${TIMEOUTS}` : ''}`,
      `--wsrep-cluster-address=gcomm://${[0, 1, 2].map((peer) => at(peer, 1))}`,
      ...[`--wsrep-node-name=node${node}`, `--wsrep-node-address=${at(node, 1)}`],
      ...['--wsrep-sst-method=rsync', `--wsrep-sst-receive-address=${at(node, 3)}`],
      ...['--binlog-format=ROW', '--innodb-autoinc-lock-mode=2', `--server-id=${node + 1}`],
    ]
    const host = network?.hosts[node]
    nodes.push(
      host
        ? await MySqlServer.on(host, 'mariadb', () => flags)
        : new MySqlServer('mariadb', ports[node * 4]!, flags),
    )
  }
  const [first, ...others] = nodes as [MySqlServer, ...MySqlServer[]]
  await first.initialise()
  await first.start('--wsrep-new-cluster')
  await first.createDatabase()
  for (const node of others) {
    await node.initialiseEmpty()
    await node.start()
  }
  return nodes
}

/** How many transactions of this node have lost against one of another. */
export async function galeraConflicts(node: MySqlServer): Promise<number> {
  return (await node.status('wsrep_local_cert_failures')) + (await node.status('wsrep_local_bf_aborts'))
}
