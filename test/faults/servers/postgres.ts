import { join } from 'node:path'
import type { DatabaseAddress } from '../../harness/databases/database.ts'
import { need } from '../../harness/needs.ts'
import { freePort } from '../../harness/servers/program.ts'
import { until } from '../until.ts'
import { createTables } from '../workload/tables.ts'
import { addressOf, ask, Daemon, recipeFor } from './daemon.ts'

/** A killed process leaves what it wrote with the kernel, so `fsync` would only slow the tests down. */
const SETTINGS = ['synchronous_commit=on', 'shared_buffers=32MB', 'dynamic_shared_memory_type=mmap']

export class Postgres {
  readonly port: number
  readonly database: DatabaseAddress
  readonly #daemon = new Daemon()
  readonly #settings: string[]

  private constructor(port: number, settings: string[]) {
    this.port = port
    this.database = addressOf('postgres', port, 'postgres')
    this.#settings = [...SETTINGS, ...settings].flatMap((setting) => ['-c', setting])
  }

  /** A new server with the workload's tables. */
  static async primary(...settings: string[]): Promise<Postgres> {
    const server = new Postgres(await freePort(), settings)
    await server.#daemon.run(recipeFor('postgres').initialise(server.#daemon.folder))
    await server.start()
    await createTables(server.database)
    return server
  }

  /** A streaming standby, which reaches this server on `port`. */
  async standby(port = this.port): Promise<Postgres> {
    const standby = await this.backup(port, '--write-recovery-conf')
    await standby.start()
    return standby
  }

  /** A base backup, which is not running yet. */
  async backup(port = this.port, ...flags: string[]): Promise<Postgres> {
    const copy = new Postgres(await freePort(), [])
    await copy.#daemon.run([
      need('pg_basebackup'),
      ...['-h', '127.0.0.1', '-p', String(port), '-U', 'postgres', '-D', join(copy.#daemon.folder, 'data')],
      ...['--checkpoint=fast', '--no-sync', '--no-manifest', ...flags],
    ])
    return copy
  }

  /** Starts a backup, and replays the log of `source` up to a named point. It then takes writes. */
  async restore(source: Postgres, point: string): Promise<void> {
    await this.#daemon.run(['touch', 'data/recovery.signal'])
    await this.start(
      `--restore_command=cp ${source.#daemon.folder}/data/pg_wal/%f %p`,
      ...[`--recovery_target_name=${point}`, '--recovery_target_action=promote'],
    )
    await until(async () => (await this.ask('select where not pg_is_in_recovery()')).length)
  }

  start(...flags: string[]): Promise<void> {
    const command = [...recipeFor('postgres').serve(this.#daemon.folder, this.port), ...this.#settings]
    return this.#daemon.start([...command, ...flags], () => this.ask('select 1'))
  }

  kill(): Promise<void> {
    return this.#daemon.kill()
  }

  ask(statement: string) {
    return ask(this.database, statement)
  }

  /** From now on, a commit is acknowledged only once a standby has it. */
  async waitForStandbys(): Promise<void> {
    await this.ask("alter system set synchronous_standby_names = '*'")
    await this.ask('select pg_reload_conf()')
    await until(
      async () => (await this.ask("select from pg_stat_replication where sync_state = 'sync'")).length,
    )
  }

  /** Waits until this standby has replayed all that `primary` has written so far. */
  async catchUp(primary: Postgres): Promise<void> {
    const [{ lsn }] = (await primary.ask('select pg_current_wal_flush_lsn() as lsn')) as [any]
    await until(async () => (await this.ask(`select where pg_last_wal_replay_lsn() >= '${lsn}'`)).length)
  }

  async promote(): Promise<void> {
    await this.ask('select pg_promote(true, 200)')
  }
}
