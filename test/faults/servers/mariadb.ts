import type { DatabaseAddress } from '../../harness/databases/database.ts'
import { need } from '../../harness/needs.ts'
import { freePort } from '../../harness/servers/program.ts'
import { createTables } from '../workload/tables.ts'
import { addressOf, ask, Daemon, recipeFor } from './daemon.ts'

const SMALL = ['--innodb-log-file-size=8M', '--innodb-buffer-pool-size=32M']

/** The harness's commands, for a server that does not run as root. */
function commands(folder: string, port: number) {
  const recipe = recipeFor('mariadb')
  const adapt = (command: readonly string[]) => [
    ...command.filter((word) => word !== '--user=root'),
    ...SMALL,
  ]
  return { initialise: adapt(recipe.initialise(folder)), serve: adapt(recipe.serve(folder, port)) }
}

export class MariaDb {
  readonly port: number
  readonly database: DatabaseAddress
  readonly #daemon = new Daemon()
  readonly #settings: string[]

  private constructor(port: number, settings: string[]) {
    this.port = port
    this.database = addressOf('mariadb', port, 'faults')
    this.#settings = settings
  }

  /** A new server with the workload's tables. */
  static async alone(): Promise<MariaDb> {
    const server = new MariaDb(await freePort(), [])
    await server.#found()
    return server
  }

  /** Three Galera nodes with the workload's tables. Reads do not wait for other nodes' writes, as by default. */
  static async galera(): Promise<MariaDb[]> {
    const provider = need('galera')
    need('rsync')
    need('lsof')
    const ports = new Set<number>()
    while (ports.size < 12) ports.add(await freePort())
    const at = (node: number, use: number) => `127.0.0.1:${[...ports][node * 4 + use]}`
    const nodes = [0, 1, 2].map((node) => {
      const options = `gmcast.listen_addr=tcp://${at(node, 1)};ist.recv_addr=${at(node, 2)};gcache.size=32M`
      return new MariaDb([...ports][node * 4]!, [
        ...['--wsrep-on=ON', `--wsrep-provider=${provider}`, `--wsrep-provider-options=${options}`],
        `--wsrep-cluster-address=gcomm://${[0, 1, 2].map((peer) => at(peer, 1))}`,
        ...[`--wsrep-node-name=node${node}`, `--wsrep-node-address=${at(node, 1)}`],
        ...['--wsrep-sst-method=rsync', `--wsrep-sst-receive-address=${at(node, 3)}`],
        ...['--binlog-format=ROW', '--innodb-autoinc-lock-mode=2'],
      ])
    })
    await nodes[0]!.#found('--wsrep-new-cluster')
    for (const node of nodes.slice(1)) {
      await node.#daemon.run(['mkdir', 'data'])
      await node.start()
    }
    return nodes
  }

  start(...flags: string[]): Promise<void> {
    const { serve } = commands(this.#daemon.folder, this.port)
    // A Galera node answers this only once it has joined.
    const ready = () => ask(addressOf('mariadb', this.port, 'mysql'), 'select count(*) from db')
    return this.#daemon.start([...serve, ...this.#settings, ...flags], ready)
  }

  kill(): Promise<void> {
    return this.#daemon.kill()
  }

  ask(statement: string) {
    return ask(this.database, statement)
  }

  async status(name: string): Promise<number> {
    return Number((await this.ask(`show global status like '${name}'`))[0]!.Value)
  }

  async #found(...flags: string[]) {
    await this.#daemon.run(commands(this.#daemon.folder, this.port).initialise)
    await this.start(...flags)
    await ask(addressOf('mariadb', this.port, 'mysql'), 'create database faults character set utf8mb4')
    await createTables(this.database)
  }
}
