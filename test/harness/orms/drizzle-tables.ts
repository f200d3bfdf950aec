import * as orm from 'drizzle-orm'
import * as mysql from 'drizzle-orm/mysql-core'
import * as pg from 'drizzle-orm/pg-core'
import * as sqlite from 'drizzle-orm/sqlite-core'
import * as mysqlKeys from 'keywright/drizzle/mysql'
import * as pgKeys from 'keywright/drizzle/pg'
import * as sqliteKeys from 'keywright/drizzle/sqlite'
import type { Column, Schema } from '../schema.ts'
import { type DatabaseKind, DIALECT_OF } from '../selection.ts'
import { isDrizzle1 } from '../versions.ts'

// With intMode 'bigint', libsql returns every integer as a bigint.
const sqliteInt = sqlite.customType<{ data: number }>({ dataType: () => 'int', fromDriver: Number })
const sqliteRowId = sqlite.customType<{ data: number }>({ dataType: () => 'integer', fromDriver: Number })
const sqliteBigint = sqlite.customType<{ data: bigint }>({
  dataType: () => 'bigint',
  fromDriver: (value) => BigInt(value as bigint),
})
const sqliteTime = sqlite.customType<{ data: Date; driverData: string }>({
  dataType: () => 'datetime',
  toDriver: (date) => date.toISOString(),
  fromDriver: (text) => new Date(text),
})

/** Each dialect's helpers under the same names, untyped: the tables are only known at run time. */
export const kits: Record<'postgres' | 'mysql' | 'sqlite', any> = {
  postgres: {
    ...pgKeys,
    table: pg.pgTable,
    snakeCase: Reflect.get(pg, 'snakeCase'),
    primaryKey: pg.primaryKey,
    serial: (name: string) => pg.integer(name).generatedByDefaultAsIdentity(),
    text: (name: string) => pg.varchar(name, { length: 191 }),
    int: pg.integer,
    bigint: (name: string) => pg.bigint(name, { mode: 'bigint' }),
    timestamp: (name: string) => pg.timestamp(name, { withTimezone: true, precision: 3 }),
  },
  mysql: {
    ...mysqlKeys,
    table: mysql.mysqlTable,
    snakeCase: Reflect.get(mysql, 'snakeCase'),
    primaryKey: mysql.primaryKey,
    serial: (name: string) => mysql.int(name).autoincrement(),
    text: (name: string) => mysql.varchar(name, { length: 191 }),
    int: mysql.int,
    bigint: (name: string) => mysql.bigint(name, { mode: 'bigint' }),
    timestamp: (name: string) => mysql.datetime(name, { fsp: 3 }),
  },
  sqlite: {
    ...sqliteKeys,
    table: sqlite.sqliteTable,
    snakeCase: Reflect.get(sqlite, 'snakeCase'),
    primaryKey: sqlite.primaryKey,
    serial: sqliteRowId,
    text: sqlite.text,
    int: sqliteInt,
    bigint: sqliteBigint,
    timestamp: sqliteTime,
  },
}

function builderOf(kit: any, { kind, column, strategy, required }: Column, wired: boolean) {
  if (kind === 'key' || kind === 'keyRef') return kit[kind](column, strategy)
  if (kind !== 'version') return kit[kind](column)
  // Without a handle, version() refuses a write that carries a version. The stock ORM has a plain integer.
  return wired ? kit.version(column, { required }) : kit.int(column).default(1)
}

/** A Drizzle schema: each entity's table under its name. */
export function declareTables(schema: Schema, kind: DatabaseKind, wired = true): Record<string, any> {
  const kit = kits[DIALECT_OF[kind]]
  const tables: Record<string, any> = {}
  for (const entity of Object.values(schema)) {
    const composite = entity.primaryKey.length > 1
    const builders = entity.columns.map((column) => {
      const builder = builderOf(kit, column, wired)
      if (!column.nullable) builder.notNull()
      if (column.unique) builder.unique()
      if (column.primary && !composite) builder.primaryKey()
      return [column.property, builder]
    })
    const table = kit.table(entity.table, Object.fromEntries(builders), (own: any) =>
      composite ? [kit.primaryKey({ columns: pick(own, entity.primaryKey) })] : [],
    )
    tables[entity.name] = table
  }
  return tables
}

const pick = (table: any, columns: readonly Column[]): any => columns.map(({ property }) => table[property])

/** A table that refers to another. `from` and `to` name properties, `one` and `many` the relations. */
export interface Link {
  readonly child: string
  readonly parent: string
  readonly from: readonly string[]
  readonly to: readonly string[]
  readonly one: string
  readonly many: string
}

export const linksOf = (schema: Schema): Link[] =>
  Object.values(schema).flatMap(({ name, parent }) => {
    if (!parent) return []
    const [from, to] = [parent.columns, parent.parent.primaryKey].map((columns) =>
      columns.map(({ property }) => property),
    )
    return { child: name, parent: parent.parent.name, from: from!, to: to!, one: 'parent', many: parent.list }
  })

/** The options of `drizzle()` that give it tables and relations: `schema` in 0.45, `relations` in 1.0. */
export function withRelations(tables: Record<string, any>, links: readonly Link[] = []): Record<string, any> {
  const { relations, defineRelations } = orm as any
  const columns = (table: any, properties: readonly string[]) => properties.map((property) => table[property])
  const each = (name: string, one: (link: Link) => unknown, many: (link: Link) => unknown) =>
    Object.fromEntries([
      ...links.filter(({ child }) => child === name).map((link) => [link.one, one(link)]),
      ...links.filter(({ parent }) => parent === name).map((link) => [link.many, many(link)]),
    ])
  const names = Object.keys(tables)
  if (isDrizzle1) {
    const define = (r: any) =>
      names.map((name) => [
        name,
        each(
          name,
          ({ parent, from, to }) =>
            r.one[parent]({ from: columns(r[name], from), to: columns(r[parent], to) }),
          ({ child }) => r.many[child](),
        ),
      ])
    return { relations: defineRelations(tables, (r: any) => Object.fromEntries(define(r))) }
  }
  const declared = names.map((name) => [
    `${name}Relations`,
    relations(tables[name], ({ one, many }: any) =>
      each(
        name,
        ({ parent, from, to }) =>
          one(tables[parent], {
            fields: columns(tables[name], from),
            references: columns(tables[parent], to),
          }),
        ({ child }) => many(tables[child]),
      ),
    ),
  ])
  return { schema: { ...tables, ...Object.fromEntries(declared) } }
}
