import { KeywrightError } from '@keywright/core'
import type { DialectName } from '@keywright/sql/internal'
import { getTableName, is, Placeholder, type Table } from 'drizzle-orm'
import { declaredAs } from '../columns/declaration.js'
import { flagged } from '../shared-state.js'
import { drizzleChanged, wrapOnce } from './changed.js'

interface Insert {
  readonly config: {
    readonly table: Table
    readonly returning?: unknown
    readonly onConflict?: unknown
    readonly ignore?: boolean
  }
}

interface Prepared {
  execute(values?: Record<string, unknown>): Promise<unknown>
  iterator(values?: Record<string, unknown>): unknown
}

type Prepare = (this: Insert, ...args: unknown[]) => Prepared

type OnConflict = (this: Insert, config: { readonly set: Readonly<Record<string, unknown>> }) => unknown

/** The prototype of the insert builder that runs statements, which in Drizzle 1 is a subclass. */
export function insertPrototype(core: object, family: 'Pg' | 'MySql' | 'SQLite'): object {
  const classes = core as Readonly<Record<string, { prototype: object } | undefined>>
  const insert = classes[`${family}AsyncInsertBase`] ?? classes[`${family}InsertBase`]
  if (!insert) throw drizzleChanged('the insert builder')
  return insert.prototype
}

/** Adapts all inserts into tables that have a `key`. `insert` is an insert builder, or its prototype. */
export function guardInserts(insert: object, dialect: DialectName): void {
  // On MySQL every insert is built by one method, which Drizzle 1 renamed.
  const prepare = dialect === 'mysql' && '_prepare' in insert ? '_prepare' : 'prepare'
  renewKeysWhenPrepared(ownerOf(insert, prepare), prepare, dialect)
  const onConflict = dialect === 'mysql' ? 'onDuplicateKeyUpdate' : 'onConflictDoUpdate'
  keepStoredKeys(ownerOf(insert, onConflict), onConflict)
}

function ownerOf(insert: object, method: string): object {
  let owner: object | null = insert
  while (owner && !Object.hasOwn(owner, method)) owner = Object.getPrototypeOf(owner)
  if (!owner) throw drizzleChanged(`the insert builder's ${method}()`)
  return owner
}

/** An upsert that sets every column would replace the stored key with the one made for the new row. */
function keepStoredKeys(owner: object, method: string): void {
  wrapOnce<OnConflict>(
    owner,
    method,
    (onConflict) =>
      function (config: Parameters<OnConflict>[0]): unknown {
        const keys = declaredAs(this.config.table, 'key').filter(({ property }) => property in config.set)
        if (!keys[0]) return onConflict.call(this, config)
        const set = { ...config.set }
        for (const { property } of keys) delete set[property]
        // Drizzle refuses an empty list.
        if (Object.values(set).every((value) => value === undefined)) set[keys[0].property] = keys[0].column
        return onConflict.call(this, { ...config, set })
      },
  )
}

/** Defaults cannot always defer their key: `db.batch` and `$returningId` need it when the SQL is built. */
function renewKeysWhenPrepared(owner: object, method: string, dialect: DialectName): void {
  wrapOnce<Prepare>(
    owner,
    method,
    (prepare) =>
      function (...args: unknown[]): Prepared {
        const build = (): Prepared => prepare.apply(this, args)
        if (dialect !== 'mysql') return flagged('preparing', true, build)
        return declaredAs(this.config.table, 'key').length > 0 ? rebuiltOnEachRun(this, build) : build()
      },
  )
}

/** Drizzle prepares nothing on a MySQL server, and fixes the answer of `$returningId` as it builds the SQL. */
function rebuiltOnEachRun({ config }: Insert, build: () => Prepared): Prepared {
  const keys = declaredAs(config.table, 'key').filter(({ column }) => column.primary)
  const reportsKeys = Boolean(config.returning) && keys.length > 0
  if (reportsKeys && (config.onConflict || config.ignore)) {
    throw new KeywrightError(
      'UNSAFE_WRITE',
      `After a conflict in "${getTableName(config.table)}", $returningId would report a key that was never stored. Leave it out, and select the row by its unique column.`,
    )
  }
  return {
    iterator: (values) => build().iterator(values),
    execute: async (values) => {
      const result = await build().execute(values)
      // Drizzle reports a placeholder as it is, and an auto-increment as a number whatever the key's type.
      for (const row of reportsKeys ? (result as Record<string, unknown>[]) : []) {
        for (const { property, column } of keys) {
          const key = row[property]
          if (is(key, Placeholder)) row[property] = values?.[key.name]
          else if (typeof key === 'number') row[property] = column.mapFromDriverValue(key)
        }
      }
      return result
    },
  }
}
