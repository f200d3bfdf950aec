/**
 * The hooks rely on internals of Drizzle, and one that is never called would let writes through unchecked.
 * So start-up runs one write of each kind against a session that sends nothing, and looks at the statement.
 */
import { KeywrightError, type Strategy, ulid } from '@keywright/core'
import { and, type Column, eq, getTableColumns, is, Param, sql, type Table } from 'drizzle-orm'
import { keyHelper } from '../columns/key-column.js'
import type { ColumnKit, WriteBuilders } from '../columns/kits.js'
import { versionHelper } from '../columns/version-column.js'
import type { DrizzleDb, Query } from '../database.js'
import { ONE_ROW } from '../syntax.js'
import { drizzleChanged } from './changed.js'
import { configOf } from './constraints.js'
import { isMock, sessionOf } from './database.js'
import { type BuiltQuery, hasPlan } from './prepared.js'

const NAME = 'keywright_self_check'

const tables = new WeakMap<ColumnKit, Table>()

const RUNNERS: readonly string[] = ['execute', 'prepare', '_prepare', 'run', 'all', 'get', 'values']

/** A table with a key, a required version, and one constraint of each kind. */
function sampleTable(kit: ColumnKit): Table {
  const known = tables.get(kit)
  if (known) return known
  const key = keyHelper(kit, 'key') as (strategy: Strategy) => object
  const version = versionHelper(kit) as (options: { required: boolean }) => object
  const { table, primaryKey, foreignKey, unique, uniqueIndex } = kit.tables
  const columns = { id: key(ulid()), version: version({ required: true }), name: kit.column('name', 'text') }
  const sample = table(NAME, columns, (built) => {
    const { id, name } = built as Record<'id' | 'name', Column>
    return [
      primaryKey({ columns: [id] }),
      foreignKey({ columns: [name], foreignColumns: [id] }),
      unique().on(name),
      uniqueIndex(NAME).on(name),
    ]
  })
  tables.set(kit, sample)
  return sample
}

/** The prototypes of the builders that `db` makes. */
export function sampleBuilders(db: DrizzleDb, kit: ColumnKit): WriteBuilders {
  const table = sampleTable(kit)
  return {
    insert: Object.getPrototypeOf(db.insert(table).values([{}])),
    update: Object.getPrototypeOf(db.update(table).set({ name: '' })),
  }
}

/** Throws `UNSUPPORTED` unless each hook does its work on `db`, which must have its handle. Sends nothing. */
export function assertHooksWork(db: DrizzleDb, kit: ColumnKit): void {
  const table = sampleTable(kit)
  const { id, name } = getTableColumns(table) as Record<'id' | 'name', Column>
  const row = { id: 'a', version: 7, name: 'b' }
  const raises = ({ sql: text }: BuiltQuery): boolean => text.includes('+ 1')

  expectOf("how it keeps a table's constraints", () => {
    const { primaryKeys, foreignKeys, uniqueConstraints, indexes } = configOf(table)
    return [primaryKeys, foreignKeys, uniqueConstraints, indexes].every((found) => found.length === 1)
  })
  expectOf('how it runs an update', () => {
    const update = db
      .update(table)
      .set(row)
      .where(and(eq(id, 'a'), eq(name, 'c')))
    return statementsOf(db, update).every((query) => raises(query) && String(query.params) === 'a,b,a,c,7')
  })
  expectOf('how it runs an insert', () =>
    statementsOf(db, db.insert(table).values([{ version: 7, name: 'b' }])).every(
      ({ params: [key, version, text] }) => is(key, Param) && is(version, Param) && text === 'b',
    ),
  )
  expectOf('how it runs an upsert', () => {
    const insert = db.insert(table).values([row])
    const set = { name: 'c' }
    const upsert = insert.onDuplicateKeyUpdate?.({ set }) ?? insert.onConflictDoUpdate({ target: id, set })
    return statementsOf(db, upsert).every(
      (query) => raises(query) && String(query.params.slice(1)) === 'b,a,7,c',
    )
  })
  expectOf('how it builds a delete', () => {
    try {
      db.delete(table).toSQL()
      return false
    } catch (error) {
      return error instanceof KeywrightError && error.code === 'VERSION_REQUIRED'
    }
  })
  if (isMock(db)) return
  expectOf('how it prepares a select', () => {
    const key = sql`${sql.param(sql.placeholder('key'), id)}`
    return hasPlan(db.select({ key }).from(ONE_ROW).prepare())
  })
}

function expectOf(part: string, works: () => boolean): void {
  let cause: unknown
  try {
    if (works()) return
  } catch (error) {
    cause = error
  }
  throw drizzleChanged(part, cause)
}

/** What a builder hands to its session, by each of the methods that run it. */
function statementsOf(db: DrizzleDb, query: Query): BuiltQuery[] {
  const builder = query as unknown as Record<string, unknown>
  if (builder.session !== sessionOf(db)) throw new Error('The builder has no session.')
  let statement: BuiltQuery | undefined
  const stop = (built: BuiltQuery): never => {
    statement = built
    throw new Error('Not sent.')
  }
  builder.session = Object.assign(Object.create(sessionOf(db)), {
    prepareQuery: stop,
    prepareOneTimeQuery: stop,
  })
  return RUNNERS.filter((name) => name === 'execute' || name in builder).map((name) => {
    statement = undefined
    try {
      Promise.resolve((builder[name] as () => unknown)()).catch(() => {})
    } catch (error) {
      if (!statement) throw error
    }
    if (!statement) throw new Error(`${name}() did not reach the session.`)
    return statement
  })
}
