import { spawnSync } from 'node:child_process'
import { existsSync, readdirSync, realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { connectMysql, connectPostgres } from '../databases/raw-connection.ts'
import type { ServerKind } from '../selection.ts'
import { findPrograms, isRoot, type Recipe } from './program.ts'

/** Nothing is flushed to disk, and there are connections enough for many processes with a pool each. */
export const POSTGRES_SETTINGS = [
  'fsync=off',
  'synchronous_commit=off',
  'full_page_writes=off',
  'max_connections=400',
].flatMap((setting) => ['-c', setting])

export const MYSQL_SETTINGS = [
  '--skip-log-bin',
  '--performance-schema=OFF',
  '--innodb-flush-log-at-trx-commit=0',
  '--innodb-doublewrite=0',
  '--max-connections=500',
  '--character-set-server=utf8mb4',
]

const DEBIAN_POSTGRES = '/usr/lib/postgresql'
const SBIN = ['/usr/sbin', '/usr/local/sbin']

function postgres(): Recipe | undefined {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : []
  const newestFirst = versions.sort((a, b) => Number(b) - Number(a))
  const bin = findPrograms(
    'initdb',
    newestFirst.map((version) => join(DEBIAN_POSTGRES, version, 'bin')),
  )
    .map((initdb) => dirname(realpathSync(initdb)))
    .find((folder) => existsSync(join(folder, 'postgres')))
  if (!bin) return undefined
  return {
    unprivileged: true,
    stopSignal: 'SIGQUIT',
    initialise: (folder) => [
      join(bin, 'initdb'),
      `--pgdata=${folder}/data`,
      ...['--username=postgres', '--auth=trust', '--encoding=UTF8', '--no-sync'],
    ],
    serve: (folder, port) => [
      join(bin, 'postgres'),
      ...['-D', `${folder}/data`, '-h', '127.0.0.1', '-p', String(port), '-k', folder],
      ...POSTGRES_SETTINGS,
    ],
    url: (port) => `postgres://postgres@127.0.0.1:${port}/postgres`,
    connect: connectPostgres,
  }
}

function mysqlFamily(server: string, initialise: readonly [string, ...string[]], settings: string[]): Recipe {
  const place = (folder: string) => [
    '--no-defaults',
    `--datadir=${folder}/data`,
    ...(isRoot ? ['--user=root'] : []),
  ]
  return {
    stopSignal: 'SIGKILL',
    initialise: (folder) => [initialise[0], ...place(folder), ...initialise.slice(1)],
    serve: (folder, port) => [
      server,
      ...place(folder),
      ...['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${folder}/socket`, `--tmpdir=${folder}`],
      ...MYSQL_SETTINGS,
      ...settings,
    ],
    url: (port) => `mysql://root@127.0.0.1:${port}/mysql`,
    connect: connectMysql,
  }
}

function mariadb(): Recipe | undefined {
  const [server] = findPrograms('mariadbd', SBIN)
  const [install] = findPrograms('mariadb-install-db')
  if (!server || !install) return undefined
  return mysqlFamily(server, [install, '--auth-root-authentication-method=normal', '--skip-test-db'], [])
}

function mysql(): Recipe | undefined {
  // MariaDB also installs a program of this name.
  const server = findPrograms('mysqld', SBIN).find((program) => {
    const { status, stdout } = spawnSync(program, ['--version'], { encoding: 'utf8' })
    return status === 0 && !/mariadb/i.test(stdout)
  })
  return server ? mysqlFamily(server, [server, '--initialize-insecure'], ['--mysqlx=OFF']) : undefined
}

/** Each gives undefined if the server is not installed. */
export const recipes: Record<ServerKind, () => Recipe | undefined> = { postgres, mariadb, mysql }
