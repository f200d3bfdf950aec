import { need } from '../../harness/needs.ts'
import { freePorts, MySqlServer } from './mysql.ts'

/** Three Galera nodes with an empty database. Reads do not wait for other nodes' writes, as by default. */
export async function startGalera(): Promise<MySqlServer[]> {
  const provider = need('galera')
  need('rsync')
  need('lsof')
  const ports = await freePorts(12)
  const at = (node: number, use: number) => `127.0.0.1:${ports[node * 4 + use]}`
  const nodes = [0, 1, 2].map((node) => {
    const options = `gmcast.listen_addr=tcp://${at(node, 1)};ist.recv_addr=${at(node, 2)};gcache.size=32M`
    return new MySqlServer('mariadb', ports[node * 4]!, [
      ...['--wsrep-on=ON', `--wsrep-provider=${provider}`, `--wsrep-provider-options=${options}`],
      `--wsrep-cluster-address=gcomm://${[0, 1, 2].map((peer) => at(peer, 1))}`,
      ...[`--wsrep-node-name=node${node}`, `--wsrep-node-address=${at(node, 1)}`],
      ...['--wsrep-sst-method=rsync', `--wsrep-sst-receive-address=${at(node, 3)}`],
      ...['--binlog-format=ROW', '--innodb-autoinc-lock-mode=2'],
    ])
  })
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
