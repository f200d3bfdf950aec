import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as betterSqlite3 from '@prisma/adapter-better-sqlite3'
import { PrismaMariaDb } from '@prisma/adapter-mariadb'
import { PrismaPg } from '@prisma/adapter-pg'
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils'
import pg from 'pg'
import { type Database, isPrisma6, root } from '../../harness/index.ts'
import { node } from '../run.ts'
import type { OrmProject } from './project.ts'

const PrismaBetterSqlite3 = Reflect.get(
  betterSqlite3,
  isPrisma6 ? 'PrismaBetterSQLite3' : 'PrismaBetterSqlite3',
)

export function adapterFor({ url, file, kind }: Database): any {
  if (file) return new PrismaBetterSqlite3({ url })
  return kind === 'postgres'
    ? new PrismaPg({ connectionString: url })
    : new PrismaMariaDb(`${url.replace('mysql:', 'mariadb:')}?allowPublicKeyRetrieval=true`)
}

const migrationsOf = (folder: string) =>
  readdirSync(join(folder, 'prisma/migrations'))
    .filter((name) => /^\d/.test(name))
    .sort()
    .map((name) => ({
      name,
      sql: readFileSync(join(folder, 'prisma/migrations', name, 'migration.sql'), 'utf8'),
    }))

export const lastDown = (folder: string) =>
  readFileSync(join(folder, 'prisma/migrations', migrationsOf(folder).at(-1)!.name, 'down.sql'), 'utf8')

export const schemaFiles = (folder: string) =>
  readdirSync(join(folder, 'prisma'), { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.prisma'))
    .sort()
    .map((path) => ({ path, content: readFileSync(join(folder, 'prisma', path), 'utf8') }))

let wasm: Promise<any> | undefined

async function loadWasm() {
  const glue: any = await import('@prisma/schema-engine-wasm/schema_engine_bg')
  const bytes = readFileSync(join(root, 'node_modules/@prisma/schema-engine-wasm/schema_engine_bg.wasm'))
  const { instance } = await (globalThis as any).WebAssembly.instantiate(bytes, {
    './schema_engine_bg.js': glue,
  })
  glue.__wbg_set_wasm(instance.exports)
  instance.exports.__wbindgen_start()
  return glue.SchemaEngine
}

/** The adapter knows no catalog types, and splits scripts at every semicolon. */
function catalogReader(url: string) {
  const pool = new pg.Pool({ connectionString: url, max: 1 })
  const query = pool.query.bind(pool) as any
  const asText: Record<number, number> = { 18: 25, 19: 25, 1002: 1009, 1003: 1009 }
  pool.query = (async (config: any, values: any) => {
    const getTypeParser = (id: number, format: string) => config.types.getTypeParser(asText[id] ?? id, format)
    const result = await query(config.types ? { ...config, types: { getTypeParser } } : config, values)
    for (const field of result.fields ?? []) field.dataTypeID = asText[field.dataTypeID] ?? field.dataTypeID
    return result
  }) as any
  return { pool, executeScript: async (script: string) => void (await query(script)) }
}

/** Prisma's schema engine as WebAssembly, which serves PostgreSQL and SQLite. */
function wasmEngine(folder: string, database: Database): Pick<OrmProject, 'migrate' | 'drift'> {
  const filters = { externalTables: [], externalEnums: [] }
  const open = async <T>(work: (engine: any, files: object[]) => Promise<T>) => {
    const files = schemaFiles(folder)
    const postgres = database.file ? undefined : catalogReader(database.url)
    const factory = postgres ? new PrismaPg(postgres.pool) : adapterFor(database)
    const adapter = Object.assign(
      await factory.connect(),
      postgres && { executeScript: postgres.executeScript },
    )
    factory.connect = async () => adapter
    wasm ??= loadWasm()
    const engine = await (await wasm).new(
      { datamodels: files.map(({ path, content }) => [path, content]) },
      () => {},
      bindMigrationAwareSqlAdapterFactory(factory),
    )
    return work(engine, files).finally(() => (postgres ? postgres.pool.end() : adapter.dispose()))
  }
  return {
    migrate: () =>
      open((engine) => {
        const migrationDirectories = migrationsOf(folder).map(({ name, sql }) => ({
          path: name,
          migrationFile: { path: 'migration.sql', content: { tag: 'ok', value: sql } },
        }))
        const lockfile = { path: 'migration_lock.toml', content: null }
        return engine.applyMigrations({
          filters,
          migrationsList: { baseDir: folder, lockfile, shadowDbInitScript: '', migrationDirectories },
        })
      }),
    drift: () =>
      open(async (engine, files) => {
        const from = { tag: 'schemaDatasource', files, configDir: folder }
        const { exitCode, stdout } = await engine.diff({
          from,
          to: { tag: 'schemaDatamodel', files },
          script: true,
          exitCode: true,
          filters,
        })
        return exitCode === 0 ? [] : [stdout]
      }),
  }
}

function nativeEngine(folder: string): Pick<OrmProject, 'migrate' | 'drift'> {
  const prisma = (args: string) =>
    node(folder, [join(root, 'node_modules/prisma/build/index.js'), ...args.split(' ')], {
      CHECKPOINT_DISABLE: '1',
    })
  return {
    async migrate() {
      const { status, stderr } = await prisma('migrate deploy')
      if (status !== 0) throw new Error(stderr)
    },
    async drift() {
      const { status, stdout, stderr } = await prisma(
        'migrate diff --from-config-datasource --to-schema prisma --script --exit-code',
      )
      return status === 0 ? [] : [stdout + stderr]
    },
  }
}

/** MySQL needs the native engine, which CI lacks. There each file runs as one script, as that engine runs it. */
export function engineFor(folder: string, database: Database): Pick<OrmProject, 'migrate' | 'drift'> {
  if (process.env.KEYWRIGHT_TEST_PRISMA_ENGINE === 'native') return nativeEngine(folder)
  // Prisma 6's engine panics in any diff on PostgreSQL 18.
  if (isPrisma6 && database.kind === 'postgres') return { migrate: wasmEngine(folder, database).migrate }
  if (database.dialect.name !== 'mysql') return wasmEngine(folder, database)
  let done = 0
  return {
    async migrate() {
      for (const { name, sql } of migrationsOf(folder).slice(done)) {
        await database.exec(sql)
        await database.query(
          "insert into _prisma_migrations (id, checksum, finished_at, migration_name) values (uuid(), '', now(), ?)",
          [name],
        )
        done++
      }
    },
  }
}
