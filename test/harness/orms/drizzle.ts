import { isThenable } from '@keywright/sql/internal'
import { and, eq, getTableColumns, sql } from 'drizzle-orm'
import { withReplicas } from 'drizzle-orm/pg-core'
import { keywright } from 'keywright/drizzle'
import type { App, Fixture, Paths, Row, TargetInfo } from '../fixture.ts'
import type { Entity } from '../schema.ts'
import { DIALECT_OF } from '../selection.ts'
import { isDrizzle1 } from '../versions.ts'
import { connectDrizzle, type DriverName } from './drizzle-clients.ts'
import { declareTables, linksOf, withRelations } from './drizzle-tables.ts'

const then = (value: any, next: (value: any) => any) => (isThenable(value) ? value.then(next) : next(value))

const matching = (table: any, where: Row) =>
  and(...Object.entries(where).map(([property, value]) => eq(table[property], value)))

const keyOf = (entity: Entity, row: Row) =>
  Object.fromEntries(entity.primaryKey.map(({ property }) => [property, row[property]]))

const withoutVersion = (entity: Entity, row: Row) => {
  const version = entity.columns.find(({ kind }) => kind === 'version')
  return Object.fromEntries(Object.entries(row).filter(([property]) => property !== version?.property))
}

const driverOf = ({ kind, driver }: TargetInfo): DriverName =>
  (driver as DriverName | undefined) ??
  (kind === 'pglite' ? 'pglite' : kind === 'postgres' ? 'node-postgres' : 'mysql2')

/** MySQL reports nothing but a single primary key, so an application there draws its other keys first. */
async function insertOnMysql(
  db: any,
  table: any,
  entity: Entity,
  row: Row,
  draw?: (row: Row) => Promise<Row>,
) {
  const [first, second] = entity.primaryKey
  const unreported = entity.columns.filter(
    ({ property, kind, autoIncrement }) =>
      kind === 'key' && !autoIncrement && (second || property !== first!.property),
  )
  const drawn = draw && unreported.length > 0 ? await draw(row) : row
  const [key] = await db.insert(table).values(drawn).$returningId()
  const reported = { ...drawn, ...key }
  if (!entity.columns.some(({ kind }) => kind === 'version')) return reported
  // Nor does it report the first version.
  const [stored] = await db
    .select()
    .from(table)
    .where(matching(table, keyOf(entity, reported)))
  return stored
}

export const fixture: Fixture = {
  async open(
    target,
    database,
    schema,
    { poolSize, wired = true, onStatement, replicaUrl, connect: own, keywright: options },
  ) {
    const tables = declareTables(schema, target.kind, wired)
    const logger = onStatement && { logQuery: (text: string) => onStatement(text) }
    const config = { ...withRelations(tables, linksOf(schema)), logger }
    const connect = (url: string) =>
      own?.(config) ?? connectDrizzle(driverOf(target), { ...database, url }, config, poolSize)
    const primary = await connect(database.url)
    const replica = replicaUrl ? await connect(replicaUrl) : undefined
    const db = replica ? withReplicas(primary.db, [replica.db]) : primary.db
    const end = () => Promise.all([primary.end(), replica?.end()])
    // Without a handle, it is up to the application to have 64-bit integers returned exactly.
    if (!wired && target.synchronous) db.$client.defaultSafeIntegers()
    if (!wired && driverOf(target) === 'mysql2')
      (db.$client.pool ?? db.$client).config.connectionConfig.supportBigNumbers = true
    const kw: any = wired
      ? await keywright(db, options).catch(async (error) => {
          await end()
          throw error
        })
      : undefined
    const dialect = DIALECT_OF[target.kind]
    const rows = (query: any) => (dialect === 'sqlite' ? query.all() : query.execute())
    const drawKeys = (name: string, on: any) => async (row: Row) =>
      (await kw.withKeys(tables[name], [row], { tx: on === db ? undefined : on }))[0]
    const insert = (name: string, row: Row, on: any) =>
      dialect === 'mysql'
        ? insertOnMysql(on, tables[name], schema[name]!, row, kw && drawKeys(name, on))
        : then(rows(on.insert(tables[name]).values(row).returning()), ([stored]) => stored)
    return {
      kw,
      orm: db,
      entity: (name) => tables[name],
      insert: (name, row, tx) => {
        if (target.synchronous) return insert(name, row, tx ?? db)
        return (async () => insert(name, row, tx ?? db))()
      },
      find: (name, where = {}, tx) => {
        const table = tables[name]
        const order = schema[name]!.primaryKey.map(({ property }) => table[property])
        const query = (tx ?? db).select().from(table).where(matching(table, where))
        return rows(query.orderBy(...order))
      },
      transaction: async (work, { isolation } = {}) => {
        if (dialect === 'sqlite') return db.transaction(work, { behavior: 'immediate' })
        return db.transaction(async (tx: any) => work(tx), isolation && { isolationLevel: isolation })
      },
      close: async () => {
        await kw?.close()
        await end()
      },
    }
  },
  paths,
}

function paths(target: TargetInfo): Paths {
  const onMysql = DIALECT_OF[target.kind] === 'mysql'
  const insert = (app: App, entity: Entity, rows: Row | Row[], on = app.orm) =>
    on.insert(app.entity(entity.name)).values(rows)
  const reporting = (query: any) => (onMysql ? query.$returningId() : query.returning())
  const reported = (entity: Entity, rows: Row[]) => {
    const keys = entity.columns.filter(({ kind }) => kind === 'key')
    const whole = !onMysql || (entity.primaryKey.length === 1 && keys.every(({ primary }) => primary))
    return whole ? rows : undefined
  }
  const upsert = (app: App, entity: Entity, rows: Row | Row[], set: Row) => {
    const columns = entity.primaryKey.map(({ property }) => app.entity(entity.name)[property])
    const query = insert(app, entity, rows)
    return onMysql ? query.onDuplicateKeyUpdate({ set }) : query.onConflictDoUpdate({ target: columns, set })
  }
  const update = (app: App, entity: Entity, row: Row, values: Row) => {
    const table = app.entity(entity.name)
    const query = app.orm.update(table).set(values)
    return query.where(matching(table, keyOf(entity, row)))
  }
  const withoutParent = ({ parent: _, ...row }: Row) => row

  return {
    inserts: {
      single: async (app, entity, rows) => {
        const stored = []
        for (const row of rows) stored.push(await app.insert(entity.name, row))
        return stored
      },
      bulk: async (app, entity, rows) => reported(entity, await reporting(insert(app, entity, rows))),
      upsert: async (app, entity, rows) => {
        const { property } = entity.primaryKey[0]!
        const query = upsert(app, entity, rows, { [property]: sql`${app.entity(entity.name)[property]}` })
        return onMysql ? void (await query) : query.returning()
      },
      prepared: async (app, entity, rows) => {
        const statements = new Map<string, any>()
        const stored = []
        for (const row of rows) {
          const names = Object.keys(row).filter((name) => row[name] !== undefined)
          const values = Object.fromEntries(names.map((name) => [name, sql.placeholder(name)]))
          const shape = names.join()
          if (!statements.has(shape)) statements.set(shape, reporting(insert(app, entity, values)).prepare())
          stored.push(...(await statements.get(shape).execute(row)))
        }
        return reported(entity, stored)
      },
      withKeys: async (app, entity, rows) => {
        const keyed = await app.kw.withKeys(app.entity(entity.name), rows)
        return reported(entity, await reporting(insert(app, entity, keyed)))
      },
      ...(target.driver === 'libsql' && {
        batch: async (app: App, entity: Entity, rows: Row[]) =>
          (await app.orm.batch(rows.map((row) => insert(app, entity, row).returning()))).flat(),
      }),
    },
    reads: {
      select: (app, entity) => app.orm.select().from(app.entity(entity.name)),
      join: (app, entity) => {
        const [table, parent] = [app.entity(entity.name), app.entity(entity.parent!.parent.name)]
        const on = eq(table[entity.parent!.columns[0]!.property], parent.id)
        return app.orm.select(getTableColumns(table)).from(table).innerJoin(parent, on)
      },
      // Drizzle's SQL for a `one` relation is an error on MariaDB.
      ...(target.kind !== 'mariadb' && {
        findMany: async (app: App, entity: Entity) =>
          (await app.orm.query[entity.name].findMany({ with: { parent: true } })).map((row: Row) => ({
            ...withoutParent(row),
            [entity.parent!.columns[0]!.property]: row.parent.id,
          })),
      }),
      // In Drizzle 1, so is its SQL for `many`.
      ...(!(isDrizzle1 && target.kind === 'mariadb') && {
        nested: async (app: App, entity: Entity) => {
          const { parent, list } = entity.parent!
          const parents = await app.orm.query[parent.name].findMany({ with: { [list]: true } })
          return parents.flatMap((row: Row) => row[list])
        },
      }),
    },
    checkedUpdates: {
      'update with a spread row': (app, entity, row) => async (changes) =>
        update(app, entity, row, { ...row, ...changes }),
      'upsert with a spread row': (app, entity, row) => async (changes) =>
        upsert(app, entity, row, { ...row, ...changes }),
    },
    checkedRemoves: {},
    uncheckedUpdates: {
      update: (app, entity, row) => async (changes) => update(app, entity, row, changes),
      upsert: (app, entity, row) => async (changes) =>
        upsert(app, entity, { ...withoutVersion(entity, row), ...changes }, changes),
    },
    stockUpdate: (app, entity, row) => async (changes) => update(app, entity, row, { ...row, ...changes }),
  }
}
