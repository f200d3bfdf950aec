import { EventEmitter } from 'node:events'
import type { PGlite } from '@electric-sql/pglite'
import { keyColumn, keyRefColumn, keywright, versionColumn } from 'keywright/typeorm'
import {
  DataSource,
  type DataSourceOptions,
  type EntityManager,
  EntitySchema,
  type EntitySchemaColumnOptions,
  type EntitySchemaRelationOptions,
} from 'typeorm'
import type { DatabaseAddress } from '../databases/database.ts'
import type { App, Fixture, Row, TargetInfo } from '../fixture.ts'
import type { Column, Entity } from '../schema.ts'
import { paths } from './typeorm-paths.ts'

/** typeorm-pglite's pool, but over a given instance: that package allows one a process, and closes it. */
function pgliteDriver(pglite: PGlite) {
  class Pool extends EventEmitter {
    constructor() {
      super()
      this.setMaxListeners(0)
    }
    connect(done: (error: null, connection: Pool, release: () => void) => void) {
      done(null, this, () => {})
    }
    async query(sql: string, params?: unknown[]) {
      return params?.length ? pglite.query(sql, params) : ((await pglite.exec(sql)).at(-1) ?? { rows: [] })
    }
    end(done: () => void) {
      done()
    }
  }
  return { Pool }
}

/** The options that connect TypeORM to a database of the harness. */
export function connectionOptions(
  { kind, url, file, pglite }: DatabaseAddress,
  poolSize = 10,
  driver?: TargetInfo['driver'],
): DataSourceOptions {
  if (driver === 'sqlite3') return { type: 'sqlite', database: file, busyTimeout: 60_000 } as never
  if (file) return { type: 'better-sqlite3', database: file, timeout: 60_000 } as DataSourceOptions
  if (pglite)
    return { type: 'postgres', driver: pgliteDriver(pglite), installExtensions: false } as DataSourceOptions
  const own = kind === 'postgres' ? { installExtensions: false } : { charset: 'utf8mb4', timezone: 'Z' }
  return { type: kind, url, poolSize, ...own } as DataSourceOptions
}

function columnOf(column: Column, { kind }: DatabaseAddress): EntitySchemaColumnOptions {
  const { primary, nullable, unique, storage, required } = column
  const options = { name: column.column, primary, nullable, unique }
  if (column.kind === 'key') return keyColumn(column.strategy!, options)
  if (column.kind === 'keyRef') return keyRefColumn(column.strategy!, options)
  if (column.kind === 'version') return versionColumn({ name: column.column, required })
  if (column.kind === 'serial') return { ...options, type: Number, generated: true }
  if (storage.kind === 'text') return { ...options, type: 'varchar', length: storage.length }
  if (storage.kind !== 'timestamp') return { ...options, type: storage.kind === 'int64' ? 'bigint' : 'int' }
  return {
    ...options,
    type: kind === 'postgres' || kind === 'pglite' ? 'timestamptz' : 'datetime',
    precision: 3,
  }
}

function schemaOf({ name, table, columns, parent, children }: Entity, database: DatabaseAddress) {
  const relations: Record<string, EntitySchemaRelationOptions> = {}
  for (const { list, child } of children) {
    relations[list] = { type: 'one-to-many', target: child.name, inverseSide: 'parent', cascade: true }
  }
  if (parent) {
    relations.parent = {
      type: 'many-to-one',
      target: parent.parent.name,
      inverseSide: parent.list,
      cascade: ['insert'],
      orphanedRowAction: 'disable',
      joinColumn: parent.columns.map(({ column }, index) => ({
        name: column,
        referencedColumnName: parent.parent.primaryKey[index]!.property,
      })),
    }
  }
  return new EntitySchema<Row>({
    name,
    tableName: table,
    columns: Object.fromEntries(columns.map((column) => [column.property, columnOf(column, database)])),
    relations,
  })
}

export const fixture: Fixture<App<DataSource>> = {
  async open(
    target,
    database,
    schema,
    { poolSize, wired = true, onStatement, replicaUrl, keywright: options },
  ) {
    const stock = (entity: Entity) => {
      const made = schemaOf(entity, database)
      // Keywright refuses to save its own version columns unchecked, so the stock ORM gets TypeORM's.
      if (!wired && entity.version) delete made.options.columns[entity.version.property]!.transformer
      return made
    }
    const entities = new Map(Object.values(schema).map((entity) => [entity.name, stock(entity)]))
    const replication = { master: { url: database.url }, slaves: [{ url: replicaUrl }] }
    const orm = new DataSource({
      ...connectionOptions(database, poolSize, target.driver),
      ...(replicaUrl && { url: undefined, replication }),
      entities: [...entities.values()],
    } as DataSourceOptions)
    await orm.initialize()
    if (onStatement) orm.logger.logQuery = (query) => onStatement(query)
    const kw = wired
      ? await keywright(orm, options).catch(async (error) => {
          await orm.destroy()
          throw error
        })
      : undefined
    return {
      kw,
      orm,
      entity: (name) => entities.get(name),
      insert: async (name, row, tx: EntityManager = orm.manager) => {
        const copy = { ...row }
        await tx.insert(name, copy)
        return copy
      },
      find: async (name, where, tx: EntityManager = orm.manager) => {
        const order = Object.fromEntries(
          schema[name]!.primaryKey.map(({ property }) => [property, 'ASC' as const]),
        )
        return (await tx.find<Row>(name, { where, order })).map((row) => ({ ...row }))
      },
      transaction: (work, { isolation } = {}) =>
        isolation && target.kind !== 'sqlite'
          ? orm.transaction(isolation.toUpperCase() as 'SERIALIZABLE', async (tx) => work(tx))
          : orm.transaction(async (tx) => work(tx)),
      close: async () => {
        await kw?.close()
        if (orm.isInitialized) await orm.destroy()
      },
    }
  },
  paths: () => paths,
}
