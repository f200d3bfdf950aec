import type { DatabaseKind, OrmName } from '../harness/selection.ts'
import type * as clients from './clients.ts'
import type { Lacks } from './contract.ts'
import type { RuntimeName } from './runtimes.ts'
import type { StandInName } from './site.ts'

/** One ORM with one driver in one runtime. */
export interface Deployment {
  readonly name: string
  readonly runtime: RuntimeName
  readonly orm: OrmName
  readonly kind: DatabaseKind
  /** By default the harness's own driver for the database. */
  readonly client?: keyof typeof clients
  readonly standIn?: StandInName
  /** Drizzle 0.45 in place of the installed version. */
  readonly oldDrizzle?: boolean
  readonly synchronous?: boolean
  /** Set where a second client in the process would stop the event loop while it waits for the first. */
  readonly oneClient?: boolean
  readonly lacks?: Lacks
}

type Entry = Omit<Deployment, 'name' | 'orm'>

/** These exist in both major versions of Drizzle. */
const DRIZZLE: Readonly<Record<string, Entry>> = {
  'Bun and pg': { runtime: 'bun', kind: 'postgres', client: 'nodePostgres' },
  'Bun and mysql2': { runtime: 'bun', kind: 'mariadb', client: 'mysql2' },
  'bun:sqlite': { runtime: 'bun', kind: 'sqlite', client: 'bunSqlite', synchronous: true },
  'Bun.sql for PostgreSQL': { runtime: 'bun', kind: 'postgres', client: 'bunSql' },
  'Deno and pg': { runtime: 'deno', kind: 'postgres', client: 'nodePostgres' },
  'Deno and postgres.js': { runtime: 'deno', kind: 'postgres', client: 'postgresJs' },
  'a Worker and D1': {
    runtime: 'worker',
    kind: 'sqlite',
    client: 'd1',
    lacks: { transactions: true, wideIntegers: true },
  },
  'a Durable Object': {
    runtime: 'durableObject',
    kind: 'sqlite',
    client: 'durableObject',
    synchronous: true,
    lacks: { wideIntegers: true },
  },
  'a Worker and pg': { runtime: 'worker', kind: 'postgres', client: 'nodePostgres' },
  'Neon over HTTP': {
    runtime: 'node',
    kind: 'postgres',
    client: 'neonHttp',
    standIn: 'neon',
    lacks: { transactions: true },
  },
  'Neon over WebSocket': { runtime: 'node', kind: 'postgres', client: 'neonWebSocket', standIn: 'neon' },
  PlanetScale: { runtime: 'node', kind: 'mariadb', client: 'planetscale', standIn: 'planetscale' },
  "libSQL's server": { runtime: 'node', kind: 'sqlite', client: 'libsqlServer', standIn: 'libsql' },
}

const DRIZZLE_1: Readonly<Record<string, Entry>> = {
  'Bun.sql for MySQL': { runtime: 'bun', kind: 'mariadb', client: 'bunSql' },
  'Bun.sql for SQLite': {
    runtime: 'bun',
    kind: 'sqlite',
    client: 'bunSql',
    oneClient: true,
    lacks: { pool: true },
  },
  'node:sqlite': { runtime: 'node', kind: 'sqlite', client: 'nodeSqlite', synchronous: true },
  'Deno and node:sqlite': { runtime: 'deno', kind: 'sqlite', client: 'nodeSqlite', synchronous: true },
}

const ON_BUN_AND_DENO: Readonly<Record<string, Entry>> = {
  'Bun and PostgreSQL': { runtime: 'bun', kind: 'postgres' },
  'Deno and PostgreSQL': { runtime: 'deno', kind: 'postgres' },
}

const PRISMA: Readonly<Record<string, Entry>> = {
  ...ON_BUN_AND_DENO,
  'Neon over WebSocket': { runtime: 'node', kind: 'postgres', client: 'prismaNeon', standIn: 'neon' },
  PlanetScale: { runtime: 'node', kind: 'mariadb', client: 'prismaPlanetscale', standIn: 'planetscale' },
}

const PRISMA_7: Readonly<Record<string, Entry>> = {
  "libSQL's server": { runtime: 'node', kind: 'sqlite', client: 'prismaLibsql', standIn: 'libsql' },
  'a libSQL file': { runtime: 'node', kind: 'sqlite', client: 'prismaLibsql', oneClient: true },
}

const list = (title: string, entries: typeof DRIZZLE, common: Pick<Deployment, 'orm' | 'oldDrizzle'>) =>
  Object.entries(entries).map(([name, entry]) => ({ name: `${title} with ${name}`, ...entry, ...common }))

/** For `npm run test:compat`, which installs the runtimes and the hosted services' drivers. */
export const compatDeployments: readonly Deployment[] = [
  ...list('Drizzle 0.45', DRIZZLE, { orm: 'drizzle', oldDrizzle: true }),
  ...list('Drizzle 1', { ...DRIZZLE, ...DRIZZLE_1 }, { orm: 'drizzle' }),
  ...list('Prisma', PRISMA, { orm: 'prisma' }),
  ...list('TypeORM', ON_BUN_AND_DENO, { orm: 'typeorm' }),
]

/** For the other runs. */
export const plainDeployments: readonly Deployment[] = list('Prisma', PRISMA_7, { orm: 'prisma' })
