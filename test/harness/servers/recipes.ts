import { connectMysql, connectPostgres } from '../databases/raw-connection.ts'
import { findProgram, type ProgramName } from '../programs.ts'
import { isManaged, type ServerKind } from '../selection.ts'
import { MANAGED_MYSQL_SETTING } from './managed.ts'
import { isRoot, type Recipe } from './program.ts'

/** Nothing is flushed to disk, and there are connections enough for many processes with a pool each. */
export const POSTGRES_SETTINGS = [
  'fsync=off',
  'synchronous_commit=off',
  'full_page_writes=off',
  'max_connections=400',
].flatMap((setting) => ['-c', setting])

export const MYSQL_SETTINGS = [
  '--skip-log-bin',
  // MySQL keeps performance_schema on, which an online change uses. MariaDB has it off.
  '--innodb-flush-log-at-trx-commit=0',
  '--innodb-doublewrite=0',
  '--max-connections=500',
  '--character-set-server=utf8mb4',
]

/** What each server is started with. */
export const SERVER_PROGRAMS: Record<ServerKind, readonly ProgramName[]> = {
  postgres: ['initdb', 'postgres'],
  mariadb: ['mariadb-install-db', 'mariadbd'],
  mysql: ['mysqld'],
}

function postgres(): Recipe | undefined {
  const [initdb, server] = SERVER_PROGRAMS.postgres.map(findProgram)
  if (!initdb || !server) return undefined
  return {
    unprivileged: true,
    stopSignal: 'SIGQUIT',
    initialise: (folder) => [
      initdb,
      `--pgdata=${folder}/data`,
      ...['--username=postgres', '--auth=trust', '--encoding=UTF8', '--no-sync'],
    ],
    serve: (folder, port) => [
      server,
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
    ...(isManaged ? [MANAGED_MYSQL_SETTING] : []),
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
  const [install, server] = SERVER_PROGRAMS.mariadb.map(findProgram)
  if (!server || !install) return undefined
  return mysqlFamily(server, [install, '--auth-root-authentication-method=normal', '--skip-test-db'], [])
}

function mysql(): Recipe | undefined {
  const [server] = SERVER_PROGRAMS.mysql.map(findProgram)
  return server ? mysqlFamily(server, [server, '--initialize-insecure'], ['--mysqlx=OFF']) : undefined
}

/** Each gives undefined if the server is not installed. */
export const recipes: Record<ServerKind, () => Recipe | undefined> = { postgres, mariadb, mysql }
