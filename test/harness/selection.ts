import type { DialectName } from '@keywright/sql/internal'

export const DIALECT_OF = {
  postgres: 'postgres',
  mariadb: 'mysql',
  mysql: 'mysql',
  sqlite: 'sqlite',
  pglite: 'postgres',
} as const satisfies Record<string, DialectName>

export type DatabaseKind = keyof typeof DIALECT_OF
export type ServerKind = 'postgres' | 'mariadb' | 'mysql'
export type OrmName = 'drizzle' | 'typeorm' | 'prisma'
export type AdapterName = OrmName | 'prisma8'

export const isServer = (kind: DatabaseKind): kind is ServerKind => kind !== 'sqlite' && kind !== 'pglite'

export const words = (text: string | undefined) => (text ?? '').split(/[\s,]+/).filter(Boolean)

function chosen<Name extends string>(variable: string, all: readonly Name[]): Name[] {
  const wanted = words(process.env[variable]?.toLowerCase())
  const unknown = wanted.find((name) => !all.includes(name as Name))
  if (unknown) throw new Error(`${variable} holds "${unknown}". Choose from ${all.join(', ')}.`)
  return all.filter((name) => wanted.length === 0 || wanted.includes(name))
}

const adapters = chosen<AdapterName>('KEYWRIGHT_TEST_ORM', ['drizzle', 'typeorm', 'prisma', 'prisma8'])

/** The ORMs of this run that work on every database. */
export const orms = adapters.filter((name) => name !== 'prisma8')

/** Set by `npm run test:compat`. */
export const isCompatPass = Boolean(process.env.KEYWRIGHT_TEST_COMPAT)

/** Set by `npm run test:floors`. */
export const isFloorPass = Boolean(process.env.KEYWRIGHT_TEST_FLOORS)

/** Whether the servers are as a cloud runs them: see `servers/managed.ts`. */
export const isManaged = Boolean(process.env.KEYWRIGHT_TEST_MANAGED)

/** Set by CI, which has no time for its slowest tests on every target. */
export const isSample = Boolean(process.env.KEYWRIGHT_TEST_SAMPLE)

/** Keeps all targets, but under `KEYWRIGHT_TEST_SAMPLE` only those whose names `sample` matches. */
export const sampled = <Target extends { name: string }>(targets: readonly Target[], sample: RegExp) =>
  targets.filter(({ name }) => !isSample || sample.test(name))

/** The passes on other versions leave some databases out, unless the filter asks for them. */
function kindsOfPass(): readonly DatabaseKind[] {
  const isFiltered = Boolean(process.env.KEYWRIGHT_TEST_DB)
  if (isCompatPass && !isFiltered) return ['postgres', 'mariadb', 'sqlite']
  if (isFloorPass && !isFiltered) return ['postgres', 'mariadb', 'sqlite', 'pglite']
  return Object.keys(DIALECT_OF) as DatabaseKind[]
}

const KINDS = kindsOfPass()

/** Whether the filter lets a database through, even if this run has no server of it. */
export const isChosen = (kind: DatabaseKind) => chosen('KEYWRIGHT_TEST_DB', KINDS).includes(kind)

/** The databases of this run: those that the filter names, less the servers that global setup could not find. */
export const databaseKinds = chosen('KEYWRIGHT_TEST_DB', KINDS).filter(
  (kind) => !words(process.env.KEYWRIGHT_TEST_MISSING).includes(kind),
)

/** Prisma 8 works only on PostgreSQL, and has no older release for the pass on the floors. */
export const hasPrisma8 = adapters.includes('prisma8') && databaseKinds.includes('postgres') && !isFloorPass
