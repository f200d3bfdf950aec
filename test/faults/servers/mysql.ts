import { join } from 'node:path'
import type { DatabaseAddress } from '../../harness/databases/database.ts'
import { freePort } from '../../harness/servers/program.ts'
import { until } from '../until.ts'
import { addressOf, ask, Daemon, recipeFor } from './daemon.ts'
import type { NetworkHost } from './network.ts'
import { Relay } from './relay.ts'

export type MySqlKind = 'mariadb' | 'mysql'

const SMALL = {
  mariadb: ['--innodb-log-file-size=8M', '--innodb-buffer-pool-size=32M'],
  mysql: ['--innodb-redo-log-capacity=16M', '--innodb-buffer-pool-size=32M'],
}

/** Ports that differ from each other. */
export async function freePorts(count: number): Promise<number[]> {
  const ports = new Set<number>()
  while (ports.size < count) ports.add(await freePort())
  return [...ports]
}

/** What a server needs to be a source or a replica. Its port is also its `server_id`. */
export function replicationFlags(kind: MySqlKind, port: number): string[] {
  return [
    ...[`--server-id=${port}`, '--log-bin=binlog', '--relay-log=relay', '--binlog-format=ROW'],
    ...['--sync-binlog=0', '--report-host=127.0.0.1', `--report-port=${port}`],
    ...(kind === 'mysql' ? ['--gtid-mode=ON', '--enforce-gtid-consistency=ON'] : ['--log-slave-updates']),
  ]
}

/** A MySQL or MariaDB server that goes when the test ends. `database` is named "faults". */
export class MySqlServer {
  readonly kind: MySqlKind
  readonly port: number
  readonly database: DatabaseAddress
  readonly #daemon: Daemon
  readonly #flags: readonly string[]

  constructor(kind: MySqlKind, port: number, flags: readonly string[] = [], namespace = '') {
    this.kind = kind
    this.port = port
    this.database = addressOf(kind, port, 'faults')
    // MySQL may be installed in a home folder, which no other user can enter.
    this.#daemon = new Daemon({ unprivileged: kind === 'mariadb', namespace })
    this.#flags = flags
  }

  /** A server on a host of a test's own network. Its port on this machine leads to its socket file. */
  static async on(
    host: NetworkHost,
    kind: MySqlKind,
    flags: (port: number) => string[],
  ): Promise<MySqlServer> {
    const relay = await Relay.to(undefined)
    const server = new MySqlServer(kind, relay.port, flags(relay.port), host.namespace)
    relay.moveTo(join(server.#daemon.folder, 'socket'))
    return server
  }

  /** One running server, with an empty database. */
  static async alone(kind: MySqlKind): Promise<MySqlServer> {
    const server = new MySqlServer(kind, await freePort())
    await server.initialise()
    await server.start()
    await server.createDatabase()
    return server
  }

  /** A running source with an empty database, and then its replicas. All of them get `flags`. */
  static async replicated(kind: MySqlKind, { replicas = 1, flags = [] as string[] } = {}) {
    const ports = await freePorts(1 + replicas)
    const servers = ports.map(
      (port) => new MySqlServer(kind, port, [...replicationFlags(kind, port), ...flags]),
    )
    await MySqlServer.startTogether(servers)
    const [source, ...others] = servers as [MySqlServer, MySqlServer, ...MySqlServer[]]
    await source.createDatabase()
    for (const replica of others) {
      await replica.follow(source.port)
      await replica.catchUp(source)
    }
    return [source, ...others] as const
  }

  /** Initialising is slow, so only the first is, and the others start from copies of its files. */
  static async startTogether([first, ...others]: readonly MySqlServer[]): Promise<void> {
    await first!.initialise()
    for (const other of others) await other.copyFilesOf(first!)
    await Promise.all([first!, ...others].map((server) => server.start()))
  }

  initialise(): Promise<void> {
    const command = this.#adapt(recipeFor(this.kind).initialise(this.#daemon.folder))
    return this.#daemon.run([...command, '--skip-log-bin'])
  }

  /** For a node that gets its data from its cluster. */
  initialiseEmpty(): Promise<void> {
    return this.#daemon.run(['mkdir', 'data'])
  }

  /** Takes the files of a server that is not running, but not its `server_uuid`. */
  async copyFilesOf(other: MySqlServer): Promise<void> {
    await this.#daemon.run(['cp', '-R', join(other.#daemon.folder, 'data'), 'data'])
    await this.#daemon.run(['rm', '-f', 'data/auto.cnf'])
  }

  start(...flags: string[]): Promise<void> {
    const serve = this.#adapt(recipeFor(this.kind).serve(this.#daemon.folder, this.port))
    // A Galera node answers this only once it has joined.
    const ready = () => this.administer('select count(*) from db')
    return this.#daemon.start([...serve, ...this.#flags, ...flags], ready)
  }

  kill(): Promise<void> {
    return this.#daemon.kill()
  }

  ask(statement: string) {
    return ask(this.database, statement)
  }

  /** A statement that needs no database of ours. */
  administer(statement: string) {
    return ask(addressOf(this.kind, this.port, 'mysql'), statement)
  }

  async createDatabase(): Promise<void> {
    await this.administer('create database faults character set utf8mb4')
  }

  async status(name: string): Promise<number> {
    return Number((await this.administer(`show global status like '${name}'`))[0]!.Value)
  }

  /** Replicates from the server on `port`, from where this one has got to. */
  async follow(port: number): Promise<void> {
    const change = {
      mysql: `change replication source to source_host = '127.0.0.1', source_port = ${port},
        source_user = 'root', source_auto_position = 1`,
      mariadb: `change master to master_host = '127.0.0.1', master_port = ${port},
        master_user = 'root', master_use_gtid = slave_pos`,
    }
    await this.administer(`${change[this.kind]}; start replica`)
  }

  /** Waits until this server has applied all that `source` has committed so far. */
  async catchUp(source: MySqlServer): Promise<void> {
    const isMysql = this.kind === 'mysql'
    const [written] = await source.administer(
      `select @@global.${isMysql ? 'gtid_executed' : 'gtid_binlog_pos'} as at`,
    )
    const wait = `select ${isMysql ? 'wait_for_executed_gtid_set' : 'master_gtid_wait'}('${written!.at}', 1) as late`
    await until(async () => (await this.administer(wait))[0]!.late === 0)
  }

  /** Ends replication for good, with whatever has been applied. */
  async promote(): Promise<void> {
    await this.administer('stop replica; reset replica all; set global read_only = 0')
  }

  #adapt(command: readonly string[]): string[] {
    const logs = this.#flags.some((flag) => flag.startsWith('--log-bin'))
    const unwanted = [logs && '--skip-log-bin', this.kind === 'mariadb' && '--user=root']
    return [...command.filter((word) => !unwanted.includes(word)), ...SMALL[this.kind]]
  }
}
