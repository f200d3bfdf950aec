// Everything that some tests need and a machine may lack is found here, and nowhere else.
// KEYWRIGHT_TEST_HIDE makes the ones that it names look missing.
import { spawnSync } from 'node:child_process'
import { existsSync, mkdtempSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { root, sharedFolder } from './folders.ts'
import { words } from './selection.ts'

const SBIN = ['/usr/sbin', '/usr/local/sbin']
const DEBIAN_POSTGRES = '/usr/lib/postgresql'

/** Every file of this name on the PATH or in `folders`. */
function search(name: string, folders: readonly string[] = []): string[] {
  return [...(process.env.PATH ?? '').split(delimiter), ...folders]
    .filter(Boolean)
    .map((folder) => join(folder, name))
    .filter((file) => existsSync(file) && statSync(file).isFile())
}

const existing = (path: string): string | undefined => (existsSync(path) ? path : undefined)

/** A machine may have several versions, some with only their clients. The server's programs must be of one. */
function besidePostgres(name: string): string | undefined {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : []
  const newestFirst = versions.sort((a, b) => Number(b) - Number(a))
  const folders = newestFirst.map((version) => join(DEBIAN_POSTGRES, version, 'bin'))
  const folder = search('initdb', folders)
    .map((initdb) => dirname(realpathSync(initdb)))
    .find((candidate) => existsSync(join(candidate, 'postgres')))
  return folder && existing(join(folder, name))
}

/** MariaDB also installs a program named `mysqld`. */
function isMysql(program: string): boolean {
  const { status, stdout } = spawnSync(program, ['--version'], { encoding: 'utf8' })
  return status === 0 && !/mariadb/i.test(stdout)
}

/** npm, if its registry answers. An empty cache keeps it from answering by itself. */
function npmWithRegistry(): string | undefined {
  const [npm] = search('npm')
  if (!npm) return undefined
  const cache = mkdtempSync(join(tmpdir(), 'keywright-npm-'))
  const patience = ['--fetch-retries=0', '--fetch-timeout=30000']
  const { status } = spawnSync(npm, ['view', 'reflect-metadata', 'name', '--cache', cache, ...patience])
  rmSync(cache, { recursive: true, force: true })
  return status === 0 ? npm : undefined
}

/** nsenter, if this user may make a network namespace. A container's root often may not. */
function nsenterIfAllowed(): string | undefined {
  return spawnSync('unshare', ['--net', 'true']).status === 0 ? search('nsenter')[0] : undefined
}

interface Program {
  /** What to do if it is missing. */
  readonly remedy: string
  find(): string | undefined
}

const debian = (name: string, find: Program['find']): Program => ({ remedy: `Debian: ${name}`, find })

const PROGRAMS = {
  initdb: debian('postgresql', () => besidePostgres('initdb')),
  postgres: debian('postgresql', () => besidePostgres('postgres')),
  pg_receivewal: debian('postgresql', () => besidePostgres('pg_receivewal')),
  pg_basebackup: debian('postgresql', () => besidePostgres('pg_basebackup')),
  psql: debian('postgresql-client', () => search('psql')[0]),
  pgbouncer: debian('pgbouncer', () => search('pgbouncer', SBIN)[0]),
  mariadbd: debian('mariadb-server', () => search('mariadbd', SBIN)[0]),
  'mariadb-install-db': debian('mariadb-server', () => search('mariadb-install-db')[0]),
  mariadb: debian('mariadb-client', () => search('mariadb')[0]),
  galera: debian('galera-4', () => search('libgalera_smm.so', ['/usr/lib/galera', '/usr/lib64/galera-4'])[0]),
  rsync: debian('rsync', () => search('rsync')[0]),
  lsof: debian('lsof', () => search('lsof', SBIN)[0]),
  ip: debian('iproute2', () => search('ip', SBIN)[0]),
  netns: { remedy: 'only root can make network namespaces, on Linux', find: nsenterIfAllowed },
  mysqld: { remedy: 'conda-forge: mysql-server', find: () => search('mysqld', SBIN).find(isMysql) },
  sqlite3: debian('sqlite3', () => search('sqlite3')[0]),
  chromium: debian(
    'chromium',
    () => ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) => search(name))[0],
  ),
  sh: debian('dash', () => search('sh')[0]),
  tar: debian('tar', () => search('tar')[0]),
  git: { remedy: 'Debian: git, and a clone', find: () => existing(join(root, '.git')) && search('git')[0] },
  pnpm: { remedy: 'run "npm ci"', find: () => existing(join(root, 'node_modules/.bin/pnpm')) },
  registry: { remedy: 'npm must reach its registry', find: npmWithRegistry },
  procfs: { remedy: 'only Linux has /proc', find: () => existing('/proc/self/status') },
  shared: { remedy: 'the folder ../shared', find: () => existing(join(sharedFolder, 'chinook')) },
} satisfies Record<string, Program>

export type ProgramName = keyof typeof PROGRAMS

export const programNames = Object.keys(PROGRAMS) as ProgramName[]

/** Docker is only asked for a server whose programs are missing, so no test needs it by name. */
export function isHidden(name: ProgramName | 'docker'): boolean {
  const known = [...programNames, 'docker']
  const hidden = words(process.env.KEYWRIGHT_TEST_HIDE)
  const unknown = hidden.find((word) => !known.includes(word))
  if (unknown) throw new Error(`KEYWRIGHT_TEST_HIDE holds "${unknown}". Choose from ${known.join(', ')}.`)
  return hidden.includes(name)
}

const found = new Map<ProgramName, string | undefined>()

/** The path of a program, or undefined if it is missing or hidden. */
export function findProgram(name: ProgramName): string | undefined {
  if (isHidden(name)) return undefined
  if (!found.has(name)) found.set(name, PROGRAMS[name].find())
  return found.get(name)
}

/** Those of `names` that are missing, in words. Undefined if all are there. */
export function describeMissing(names: readonly ProgramName[]): string | undefined {
  const missing = names.filter((name) => !findProgram(name))
  return missing.map((name) => `no ${name} (${PROGRAMS[name].remedy})`).join(', ') || undefined
}
