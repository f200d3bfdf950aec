import { relations } from 'drizzle-orm'
import * as mysql from 'drizzle-orm/mysql-core'
import * as pg from 'drizzle-orm/pg-core'
import * as sqlite from 'drizzle-orm/sqlite-core'
import * as mysqlKeys from 'keywright/drizzle/mysql'
import * as pgKeys from 'keywright/drizzle/pg'
import * as sqliteKeys from 'keywright/drizzle/sqlite'
import type { Column, Schema } from '../schema.ts'
import { type DatabaseKind, DIALECT_OF } from '../selection.ts'

// With intMode 'bigint', libsql returns every integer as a bigint.
const sqliteInt = sqlite.customType<{ data: number }>({ dataType: () => 'int', fromDriver: Number })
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
    primaryKey: sqlite.primaryKey,
    serial: sqliteInt,
    text: sqlite.text,
    int: sqliteInt,
    bigint: sqliteBigint,
    timestamp: sqliteTime,
  },
}

function builderOf(kit: any, { kind, column, strategy, required }: Column) {
  if (kind === 'key' || kind === 'keyRef') return kit[kind](column, strategy)
  return kind === 'version' ? kit.version(column, { required }) : kit[kind](column)
}

/** A Drizzle schema: each entity's table under its name, and its relations. */
export function declareTables(schema: Schema, kind: DatabaseKind): Record<string, any> {
  const kit = kits[DIALECT_OF[kind]]
  const tables: Record<string, any> = {}
  const pick = (table: any, columns: readonly Column[]): any => columns.map(({ property }) => table[property])
  for (const entity of Object.values(schema)) {
    const composite = entity.primaryKey.length > 1
    const builders = entity.columns.map((column) => {
      const builder = builderOf(kit, column)
      if (!column.nullable) builder.notNull()
      if (column.unique) builder.unique()
      if (column.primary && !composite) builder.primaryKey()
      return [column.property, builder]
    })
    const table = kit.table(entity.table, Object.fromEntries(builders), (own: any) =>
      composite ? [kit.primaryKey({ columns: pick(own, entity.primaryKey) })] : [],
    )
    const { parent, children } = entity
    tables[entity.name] = table
    tables[`${entity.name}Relations`] = relations(table, ({ one, many }) => ({
      ...(parent && {
        parent: one(tables[parent.parent.name], {
          fields: pick(table, parent.columns),
          references: pick(tables[parent.parent.name], parent.parent.primaryKey),
        }),
      }),
      ...Object.fromEntries(children.map(({ list, child }) => [list, many(tables[child.name])])),
    }))
  }
  return tables
}
