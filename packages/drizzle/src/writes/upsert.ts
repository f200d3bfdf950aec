/**
 * An upsert that carries a version must not insert: its row is there at that version, or the write fails.
 * So its values come from a select that yields a row only while the stored one is current, and locks that.
 * The statement stays an upsert, in which `excluded` and triggers mean what they did.
 * Version 0 says that there is no row yet. Then it inserts, and updates only a row that is stored with 0.
 */
import { failureOf, type Row, type Task, uncheckable } from '@keywright/sql/internal'
import {
  type Column,
  eq,
  getTableColumns,
  is,
  isSQLWrapper,
  Placeholder,
  type SQL,
  sql,
  type Table,
} from 'drizzle-orm'
import { type Declared, declaredAs, type VersionDeclaration, versionOf } from '../columns/declaration.js'
import type { OpenHandle } from '../handles.js'
import { isInserted, withColumns } from '../hooks/database.js'
import { batchPartOf, type Prepared, send, type Values, withPlan } from '../hooks/prepared.js'
import {
  CONFLICT_UPDATES,
  type ConflictUpdate,
  cellOf,
  contentOf,
  isPlain,
  type Prepare,
  rewritten,
  rowsOfInsert,
  versionIn,
  type WriteBuilder,
  type WriteConfig,
} from '../hooks/write-builder.js'
import { whileChecked } from '../shared-state.js'
import { keysOf, propertyOf } from '../table-config.js'
import { currentVersion, expectedIn, isCurrent, missOf, prepareChecked, type WriteCheck } from './check.js'
import { readFilter } from './filter.js'
import { copiedKey, hasKey } from './update.js'

export type OnConflict = (this: WriteBuilder, update: ConflictUpdate) => WriteBuilder

/** An upsert with the version that it expects. */
export interface Upsert {
  readonly update: ConflictUpdate
  readonly version: Declared<VersionDeclaration>
  readonly expected: unknown
  readonly inFilter: boolean
  /** The version's cell in the caller's values, to which the update half may refer as `excluded`. */
  readonly offered: unknown
}

/** Stands in for `onConflictDoUpdate` and `onDuplicateKeyUpdate`, which build their SQL at once. */
export function addConflictUpdate(
  builder: WriteBuilder,
  update: ConflictUpdate,
  onConflict: OnConflict,
): WriteBuilder {
  const { config } = builder
  // Only SQLite adds a clause to those before it.
  const earlier = Array.isArray(config.onConflict) ? (config[CONFLICT_UPDATES] ?? []) : []
  config[CONFLICT_UPDATES] = [...earlier, update]
  const version = versionOf(config.table)
  if (!version) return onConflict.call(builder, { ...update, set: withoutKeys(config.table, update.set) })
  const raise = (): WriteBuilder => onConflict.call(builder, raising(config.table, update, version))
  const satisfied = version.declaration.required && upsertOf(config)
  return satisfied ? whileChecked(version.declaration.table, raise) : raise()
}

/** An upsert that sets every column would replace the stored key with the one made for the new row. */
function withoutKeys(table: Table, given: Row): Row {
  const keys = declaredAs(table, 'key').filter(({ property }) => property in given)
  if (!keys[0]) return given
  const set = { ...given }
  for (const { property } of keys) delete set[property]
  // Drizzle refuses an empty list.
  if (Object.values(set).every((value) => value === undefined)) set[keys[0].property] = keys[0].column
  return set
}

function raising(
  table: Table,
  update: ConflictUpdate,
  { property, column, declaration }: Declared<VersionDeclaration>,
): ConflictUpdate {
  return { ...update, set: { ...withoutKeys(table, update.set), [property]: declaration.raised(column) } }
}

/** The upsert in an insert, if it carries a version. The one in its own filter wins over one in its data. */
export function upsertOf(config: WriteConfig): Upsert | undefined {
  const version = config[CONFLICT_UPDATES] && versionOf(config.table)
  if (!version) return undefined
  const rows = rowsOfInsert(config)
  const offered = rows[0]?.[version.property]
  for (const update of config[CONFLICT_UPDATES] ?? []) {
    const filtered = readFilter(config.table, update.setWhere ?? update.where).version
    if (filtered !== undefined) return { update, version, expected: filtered, inFilter: true, offered }
    const expected = [update.set, ...rows].map((row) => versionIn(row[version.property])).find(isPlain)
    if (expected !== undefined) return { update, version, expected, inFilter: false, offered }
  }
  return undefined
}

/** Prepares a checked upsert. `builder` has its keys filled in, and `given` is its row as the caller gave it. */
export function prepareUpsert(
  builder: WriteBuilder,
  given: Row | undefined,
  prepare: Prepare,
  upsert: Upsert,
  handle: OpenHandle,
): Prepared {
  if (builder.config.returning && !handle.sessions.syntax.namesConflict) {
    throw uncheckable(handle.model(builder.config.table), 'it has $returningId', 'Leave that out.')
  }
  const check = upsertCheck(builder, given, upsert, handle)
  const replace = (): Prepared => prepareChecked(replacing(builder, upsert, check), prepare, check)
  const create = (): Prepared =>
    prepareCreation(builder, (own) => prepare(own, 'new'), upsert, check, replace)
  if (!is(contentOf(upsert.expected), Placeholder)) return expectedIn(check, {}) === 0 ? create() : replace()

  const [replacement, creation] = [replace(), create()]
  const chosen = (values: Values): Prepared => (expectedIn(check, values) === 0 ? creation : replacement)
  return withPlan(replacement, {
    *run(call): Task<unknown> {
      return yield* send(chosen(call.values), call)
    },
    batch: (values) => batchPartOf(chosen(values), values),
    query: replacement.getQuery as NonNullable<Prepared['getQuery']>,
  })
}

/** The builder of the statement that a checked upsert sends. */
export function shownUpsert(builder: WriteBuilder, upsert: Upsert, check: WriteCheck): WriteBuilder {
  const creates = !is(contentOf(upsert.expected), Placeholder) && expectedIn(check, {}) === 0
  return creates ? creating(builder, upsert, check) : replacing(builder, upsert, check)
}

export function upsertCheck(
  builder: WriteBuilder,
  given: Row | undefined,
  { update, version, expected, inFilter }: Upsert,
  handle: OpenHandle,
): WriteCheck {
  const { table, onConflict } = builder.config
  const refuse = (why: string, remedy: string): never => {
    throw uncheckable(handle.model(table), why, `${remedy}, or leave "${version.property}" out.`)
  }
  const [row, second] = rowsOfInsert(builder.config)
  if (!row || !given || second) return refuse('it is an upsert of several rows', 'Upsert them one by one')
  if ([onConflict].flat().length > 1) refuse('it has several conflict clauses', 'Keep one')

  const columns = getTableColumns(table)
  const target = update.target && [update.target].flat().map((column) => propertyOf(table, column) ?? '')
  // Without a target, the row is the one that the caller's own values name. A derived key follows from them.
  const { unique } = keysOf(version.declaration.table)
  const named = (from: Row) => (key: readonly string[]) =>
    key.every((part) => isPlain(from[part]) && isInserted(columns[part] as Column))
  const parts = target ? [target].find(named(row)) : (unique.find(named(given)) ?? unique.find(named(row)))
  const creates = Number(contentOf(expected)) === 0
  if (!parts && !creates)
    refuse('its values do not name the row', 'Give a plain value for each part of its key')

  const clashing = Object.fromEntries((parts ?? []).map((part) => [part, contentOf(row[part])]))
  // Values without a version describe a new row, whose key may be a new one.
  const copies = [update.set, given].filter((data) => versionIn(data[version.property]) !== undefined)
  const copied = creates || inFilter ? {} : copiedKey(handle, table, Object.assign({}, ...copies), clashing)
  const key = { ...copied, ...clashing }
  const filter = parts ? hasKey(columns, key) : sql`1 = 0`
  return {
    handle,
    place: builder,
    table,
    versionColumn: version.column,
    version: expected,
    key,
    filter: update.targetWhere ? sql`${filter} and (${update.targetWhere})` : filter,
    foreseeable: !builder.config.withList?.length,
    optional: Boolean(update.setWhere ?? update.where),
    inFilter,
  }
}

/** The same insert with another update half, or none. */
function withConflictUpdate(
  builder: WriteBuilder,
  version: Declared<VersionDeclaration>,
  update?: ConflictUpdate,
): WriteBuilder {
  const copy = rewritten(builder, { onConflict: undefined })
  if (!update) return copy
  const { onConflictDoUpdate, onDuplicateKeyUpdate } = copy as unknown as Record<
    string,
    OnConflict | undefined
  >
  const onConflict = (onConflictDoUpdate ?? onDuplicateKeyUpdate) as OnConflict
  return whileChecked(version.declaration.table, () =>
    onConflict.call(copy, raising(copy.config.table, update, version)),
  )
}

function replacing(
  builder: WriteBuilder,
  { update, version, offered }: Upsert,
  check: WriteCheck,
): WriteBuilder {
  const { table } = builder.config
  const row = { ...rowsOfInsert(builder.config)[0] }
  // This row is never stored, so it needs no first version.
  if (isPlain(versionIn(offered))) row[version.property] = offered
  const columns = getTableColumns(table)
  // With the stored row's own key, the insert can clash with no other row first.
  const primary = update.target ? [] : keysOf(version.declaration.table).primary
  const stored = [...new Set([...Object.keys(check.key), ...primary])]
  const nameOf = (property: string): SQL => sql.raw(`keywright_${stored.indexOf(property)}`)

  const cells = new Map<string, unknown>()
  for (const [property, column] of Object.entries<Column>(columns)) {
    if (!isInserted(column)) continue
    const cell = stored.includes(property) ? nameOf(property) : cellOrDefault(row[property], column)
    if (cell !== undefined) cells.set(property, cell)
  }
  const comma = sql`, `
  const keys = sql.join(
    stored.map((property) => sql`${columns[property]} as ${nameOf(property)}`),
    comma,
  )
  const { lockRows } = check.handle.sessions.syntax
  const current = sql`select ${keys} from ${table} where ${isCurrent(check)} limit 1${lockRows}`
  // The last `where` lets SQLite tell the `on conflict` that follows from a join.
  const values = sql`select ${sql.join([...cells.values()] as SQL[], comma)} from (${current}) as keywright_current where true`
  return rewritten(withConflictUpdate(builder, version, update), {
    table: withColumns(table, [...cells.keys()]),
    columnList: undefined,
    select: true,
    values,
  })
}

/** Drizzle applies no default to an insert from a select, and a select cannot say `default`. */
function cellOrDefault(cell: unknown, column: Column): unknown {
  let content = contentOf(cell)
  if (content === undefined) content = column.defaultFn ? column.defaultFn() : column.default
  if (content === undefined) content = column.onUpdateFn?.()
  if (content === undefined) return undefined
  return isSQLWrapper(content) && !is(content, Placeholder) ? content : cellOf(content, column)
}

function creating(builder: WriteBuilder, { update, version }: Upsert, check: WriteCheck): WriteBuilder {
  if (!check.handle.sessions.syntax.namesConflict) return withConflictUpdate(builder, version)
  const own = update.setWhere ?? update.where
  const atZero = eq(version.column, sql`0`)
  const setWhere = own ? sql`${atZero} and (${own})` : atZero
  return withConflictUpdate(builder, version, { ...update, where: undefined, setWhere })
}

function prepareCreation(
  builder: WriteBuilder,
  prepare: Prepare,
  upsert: Upsert,
  given: WriteCheck,
  replace: () => Prepared,
): Prepared {
  const check = { ...given, foreseeable: false, optional: false }
  const prepared = prepareChecked(creating(builder, upsert, check), prepare, check)
  if (check.handle.sessions.syntax.namesConflict) return prepared
  // MySQL's update half has no condition, so there it is left out and the insert fails instead.
  return withPlan(prepared, {
    *run(call): Task<unknown> {
      try {
        return yield* send(prepared, call)
      } catch (error) {
        if (failureOf(error) !== 'duplicate') throw error
        const current = yield* currentVersion(check, call.values)
        if (current === 0) return yield* send(replace(), call)
        throw missOf(check, call.values, current, error)
      }
    },
    batch: (values) => batchPartOf(prepared, values),
    query: prepared.getQuery as NonNullable<Prepared['getQuery']>,
  })
}
