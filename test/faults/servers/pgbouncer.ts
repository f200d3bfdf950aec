import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { DatabaseAddress } from '../../harness/databases/database.ts'
import { need } from '../../harness/needs.ts'
import { freePort } from '../../harness/servers/program.ts'
import { ask, Daemon, through } from './daemon.ts'
import type { Postgres } from './postgres.ts'

/** PgBouncer in front of a server, by default in transaction mode. Returns the database's address through it. */
export async function startPgBouncer(
  server: Pick<Postgres, 'port' | 'database'>,
  settings: object = {},
  role = 'postgres',
): Promise<DatabaseAddress> {
  const daemon = new Daemon()
  const port = await freePort()
  const all = { listen_addr: '127.0.0.1', listen_port: port, unix_socket_dir: '', auth_type: 'any' }
  const lines = Object.entries({ ...all, pool_mode: 'transaction', ...settings }).map((pair) =>
    pair.join(' = '),
  )
  const file = join(daemon.folder, 'pgbouncer.ini')
  const database = `postgres = host=127.0.0.1 port=${server.port} user=${role}`
  writeFileSync(file, ['[databases]', database, '[pgbouncer]', ...lines, ''].join('\n'))
  const address = through(server.database, port)
  await daemon.start([need('pgbouncer'), file], () => ask(address, 'select 1'))
  return address
}
