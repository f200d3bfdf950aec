import { join } from 'node:path'
import { type AppOptions, type OpenApp, openApp } from './app.ts'
import { createDatabase, type Database, type DatabaseAddress } from './databases/database.ts'
import type { Fixture, Paths, TargetInfo } from './fixture.ts'
import { root } from './folders.ts'
import { resolveSchema, tablesScript } from './schema.ts'
import {
  type AdapterName,
  type DatabaseKind,
  databaseKinds,
  hasPrisma8,
  isCompatPass,
  isFloorPass,
  isServer,
  orms,
  sampled,
} from './selection.ts'
import type { SchemaSpec } from './spec.ts'
import { isTypeOrm03 } from './versions.ts'

export interface Target extends TargetInfo {
  /** Whether several transactions can be open at once. */
  readonly server: boolean
  /** Whether worker processes can share the database: everywhere but on PGlite. */
  readonly multiProcess: boolean
  /** A 64-bit integer in the ORM's own type. */
  int64(value: bigint | string | number): bigint | string
  paths(): Promise<Paths<OpenApp>>
  /** An app on a database that has the spec's tables. */
  open(database: DatabaseAddress, spec: SchemaSpec, options?: AppOptions): Promise<OpenApp>
  /** `createTables` and `open` in one. `stop` closes the app and drops the database. */
  start(spec: SchemaSpec, options?: AppOptions & TableOptions): Promise<Started>
}

export interface TableOptions {
  /** `false` leaves out Keywright's own tables. */
  readonly setUp?: boolean
}

export interface Started {
  readonly app: OpenApp
  readonly database: Database
  stop(): Promise<void>
}

/** A new database with the spec's tables and Keywright's own. */
export async function createTables(
  kind: DatabaseKind,
  spec: SchemaSpec,
  { setUp = true, runtime }: TableOptions & Pick<AppOptions, 'runtime'> = {},
): Promise<Database> {
  const schema = resolveSchema(spec, runtime)
  const database = await createDatabase(kind)
  try {
    if (kind === 'sqlite') await database.exec('pragma journal_mode = wal')
    await database.exec(tablesScript(schema, database.dialect))
    if (setUp) await database.setUp()
    return database
  } catch (error) {
    await database.drop()
    throw error
  }
}

export const fixtureFile = (orm: AdapterName) => join(root, 'test/harness/orms', `${orm}.ts`)

function targetOf(orm: AdapterName, kind: DatabaseKind, driver?: TargetInfo['driver']): Target {
  const name = `${orm} on ${driver && driver !== 'better-sqlite3' ? driver : kind}`
  const info = { name, orm, kind, driver, synchronous: orm === 'drizzle' && driver === 'better-sqlite3' }
  const fixture = async (): Promise<Fixture> => (await import(/* @vite-ignore */ fixtureFile(orm))).fixture
  const open: Target['open'] = async (...rest) => openApp(await fixture(), info, ...rest)
  return {
    ...info,
    server: isServer(kind),
    multiProcess: kind !== 'pglite',
    int64: (value) => (orm === 'typeorm' ? String(value) : BigInt(value)),
    paths: async () => (await fixture()).paths(info),
    open,
    start: async (spec, options) => {
      const database = await createTables(kind, spec, options)
      const app = await open(database, spec, options).catch(async (error) => {
        await database.drop()
        throw error
      })
      return { app, database, stop: () => app.close().finally(database.drop) }
    },
  }
}

const ofOrms: readonly Target[] = orms.flatMap((orm) =>
  databaseKinds.flatMap((kind) => {
    if (kind !== 'sqlite') return targetOf(orm, kind)
    const native = targetOf(orm, kind, 'better-sqlite3')
    if (orm === 'typeorm' && isTypeOrm03) return [native, targetOf(orm, kind, 'sqlite3')]
    return orm === 'drizzle' ? [native, targetOf(orm, kind, 'libsql')] : native
  }),
)

export const prisma8Target: Target = targetOf('prisma8', 'postgres')

const allTargets: readonly Target[] = hasPrisma8 ? [...ofOrms, prisma8Target] : ofOrms

function targetsOfPass(): readonly Target[] {
  if (isCompatPass)
    return sampled(allTargets, /on postgres|drizzle on sqlite|typeorm on sqlite3|prisma on mariadb/)
  if (isFloorPass) return sampled(allTargets, /drizzle on postgres|typeorm on sqlite3|prisma on mariadb/)
  // CI runs Prisma 8 in the pass on Node 24, as Prisma does not support it on Node 20.
  return sampled(allTargets, /^(?!prisma8)/)
}

/** Every ORM on every database of this run. */
export const targets: readonly Target[] = targetsOfPass()

/** Where fleets of eight processes run. */
export const fleetTargets: readonly Target[] = sampled(
  targets.filter(({ multiProcess }) => multiProcess),
  isCompatPass
    ? /(drizzle|prisma8) on postgres/
    : /drizzle on (postgres|mysql)|typeorm on mariadb|prisma on (postgres|sqlite)/,
)
