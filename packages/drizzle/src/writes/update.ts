import { copyWith, generatedKeyOf, type Row, uncheckable } from '@keywright/sql/internal'
import { and, type Column, eq, getTableColumns, type SQL, sql, type Table } from 'drizzle-orm'
import { type Declared, type VersionDeclaration, versionOf } from '../columns/declaration.js'
import { handleFor, type OpenHandle } from '../handles.js'
import type { Prepared } from '../hooks/prepared.js'
import {
  cellOf,
  contentOf,
  isPlain,
  type Prepare,
  rewritten,
  versionIn,
  type WriteBuilder,
} from '../hooks/write-builder.js'
import { whileChecked } from '../shared-state.js'
import { isCurrent, prepareChecked, unseenResult, type WriteCheck } from './check.js'
import { readFilter } from './filter.js'
import { notConnected, onceConnected } from './late.js'
import { checksItself } from './required.js'

interface UpdateCheck extends WriteCheck {
  /** The update's own filter, narrowed to the row that its data was read from. */
  readonly where: SQL
}

/** Prepares `db.update`. A version in its data is the one that it expects, unless its filter has one. */
export function prepareUpdate(builder: WriteBuilder, prepare: Prepare): Prepared {
  const version = versionOf(builder.config.table)
  if (!version) return prepare(rewritten(builder, {}))
  if (!expectsVersion(builder, version)) return withRaisedVersion(builder, version, undefined, prepare)
  const handle = handleFor(builder, builder.config.table)
  if (!handle) {
    const shape = whileChecked(version.declaration.table, () => prepare(rewritten(builder, {})))
    return onceConnected(builder, shape, () => prepareUpdate(builder, (own) => prepare(own, 'checked')))
  }
  const check = checkOf(builder, version, handle)
  return withRaisedVersion(builder, version, check, (raising) => prepareChecked(raising, prepare, check))
}

export function updateOutsidePlan<T>(
  builder: WriteBuilder,
  embedded: boolean,
  print: (builder: WriteBuilder) => T,
): T {
  const { table } = builder.config
  const version = versionOf(table)
  if (!version) return print(rewritten(builder, {}))
  if (!expectsVersion(builder, version)) return withRaisedVersion(builder, version, undefined, print)
  const handle = handleFor(builder, table)
  if (!handle) throw notConnected(table)
  const check = checkOf(builder, version, handle)
  if (embedded) throw unseenResult(check)
  return withRaisedVersion(builder, version, check, print)
}

/** The condition that a row has these cells. */
export function hasKey(columns: Readonly<Record<string, Column>>, key: Row): SQL {
  const parts = Object.entries(key).map(([property, value]) => {
    const column = columns[property] as Column
    return eq(column, cellOf(value, column))
  })
  return and(...parts) as SQL
}

/** The parts of a generated primary key that `data` has, and that `key` leaves open. */
export function copiedKey(handle: OpenHandle, table: Table, data: Row, key: Row): Row {
  const parts = generatedKeyOf(handle.model(table)).filter((part) => !(part in key) && isPlain(data[part]))
  return Object.fromEntries(parts.map((part) => [part, contentOf(data[part])]))
}

/** Whether an update has a version in its data, and none in its filter. */
function expectsVersion({ config }: WriteBuilder, { property }: Declared<VersionDeclaration>): boolean {
  if (versionIn(config.set?.[property]) === undefined) return false
  return readFilter(config.table, config.where).version === undefined
}

/** Calls `build` with a builder that raises the version, and has the expected one in its condition. */
function withRaisedVersion<T>(
  builder: WriteBuilder,
  { declaration, property, column }: Declared<VersionDeclaration>,
  check: UpdateCheck | undefined,
  build: (raising: WriteBuilder) => T,
): T {
  const { table, set = {}, where } = builder.config
  const raise = (): T => {
    const raised = copyWith(set, property, declaration.raised(column))
    return build(rewritten(builder, { set: raised, where: check ? isCurrent(check, check.where) : where }))
  }
  const satisfied = declaration.required && (check || checksItself(table, where))
  return satisfied ? whileChecked(declaration.table, raise) : raise()
}

function checkOf(
  builder: WriteBuilder,
  { property, column }: Declared<VersionDeclaration>,
  handle: OpenHandle,
): UpdateCheck {
  const { table, set = {}, where, from, withList } = builder.config
  const { key } = readFilter(table, where)
  if (!key || !where) {
    throw uncheckable(
      handle.model(table),
      'its filter may match several rows',
      `Compare a whole primary or unique key with eq(), or leave "${property}" out of set().`,
    )
  }
  const columns = getTableColumns(table)
  const copied = copiedKey(handle, table, set, key)
  const narrowed = Object.keys(copied).length > 0 ? sql`(${where}) and ${hasKey(columns, copied)}` : where
  const wholeKey = { ...copied, ...key }
  // A condition that reads other sources cannot be asked again without them.
  const alone = !from && !withList?.length
  return {
    handle,
    place: builder,
    table,
    versionColumn: column,
    version: versionIn(set[property]),
    key: wholeKey,
    where: narrowed,
    filter: alone ? narrowed : hasKey(columns, wholeKey),
    foreseeable: alone,
    optional: false,
    inFilter: false,
  }
}
