import { listOf } from '@keywright/sql/internal'
import type { EntityMetadata, InsertResult, ObjectLiteral } from 'typeorm'
import { labelOf, type TypeOrmColumn } from '../columns/declaration.js'
import { listKeeping } from '../columns/entity-values.js'
import { translated } from '../host/errors.js'
import { keyColumnsOf, type TypeOrmModel } from '../host/model.js'
import { atomically } from '../host/session.js'
import { writeAsLiterals } from '../internals/integer-literals.js'
import type { EntityQueryBuilder } from '../internals/shapes.js'
import { respellEntities } from '../spelling/entities.js'
import { type BuilderWrite, notWired } from '../wiring.js'
import { createRow, overwriteRow } from './checked-upsert.js'
import { insertFromSelect } from './insert-from-select.js'
import { type Filled, fillMissing, lacks, takeBack } from './keys.js'
import { isUpsert, reportStored, storedColumnsOf } from './stored.js'
import { expectedByUpsert, runningInserts } from './upsert.js'

/** Where a builder keeps the keys of its last run, so that running it again makes new ones. */
const LAST_KEYS: unique symbol = Symbol('keywright.last-keys')

type RunBuilder = EntityQueryBuilder & { [LAST_KEYS]?: readonly Filled[] }

function replaceLastKeys(builder: RunBuilder, filled: readonly Filled[]): readonly Filled[] {
  const before = builder[LAST_KEYS] ?? []
  builder[LAST_KEYS] = filled
  return before
}

function rowsOf({ expressionMap }: EntityQueryBuilder): readonly ObjectLiteral[] {
  return listOf(expressionMap.valuesSet ?? [])
}

/** Without this, MySQL outside strict mode and SQLite's `integer` keys would make up a value. */
export function assertKeysGiven(metadata: EntityMetadata, builder: EntityQueryBuilder): void {
  const rows = rowsOf(builder)
  const missing = keyColumnsOf(metadata).find(
    (column) => !column.isGenerated && rows.some((row) => lacks(row, column)),
  )
  if (missing) throw notWired(metadata, `${labelOf(missing)} gets no key`)
}

/** Runs an insert or upsert with its keys filled in, and reports the keys that are stored. */
export async function executeInsert(
  write: BuilderWrite,
  proceed: () => Promise<InsertResult>,
): Promise<InsertResult> {
  const { builder, runner } = write
  const { expressionMap } = builder
  if (Reflect.get(expressionMap, 'insertFromSelect')) return insertFromSelect(write, proceed)
  const rows = rowsOf(builder)
  if (rows.length === 0) return proceed()
  takeBack(replaceLastKeys(builder, []))
  const expected = expectedByUpsert(builder, write.model)
  const { callListeners, updateEntity, insertColumns, useTransaction } = expressionMap
  // Listeners run here, so that a derived key sees what they set, and they see the stored key afterwards.
  const insert = async (): Promise<InsertResult> => {
    if (callListeners && isHeard(write, 'beforeInsert')) await announce(write, 'BeforeInsert', rows)
    const result = await writeRows(write, rows, expected, proceed)
    if (callListeners && isHeard(write, 'afterInsert')) await announce(write, 'AfterInsert', rows)
    return result
  }
  // The lock keeps an upserted row from changing before its version is read.
  const readsBack =
    isUpsert(builder) &&
    expected === undefined &&
    updateEntity &&
    !runner.connection.driver.isReturningSqlSupported('insert')
  if (isUpsert(builder)) runningInserts.set(builder, expected)
  try {
    return await (useTransaction || readsBack ? atomically(runner, insert) : insert())
  } catch (error) {
    throw translated(error)
  } finally {
    runningInserts.delete(builder)
    expressionMap.callListeners = callListeners
    expressionMap.updateEntity = updateEntity
    expressionMap.insertColumns = insertColumns
  }
}

function isHeard({ model, runner }: BuilderWrite, hook: 'beforeInsert' | 'afterInsert'): boolean {
  const { beforeInsertListeners, afterInsertListeners } = model.metadata
  const listeners = hook === 'beforeInsert' ? beforeInsertListeners : afterInsertListeners
  return listeners.length > 0 || runner.connection.subscribers.some((subscriber) => subscriber[hook])
}

function announce(
  { model, runner }: BuilderWrite,
  event: 'BeforeInsert' | 'AfterInsert',
  rows: readonly ObjectLiteral[],
): Promise<unknown> {
  return Promise.all(rows.map((row) => runner.broadcaster.broadcast(event, model.metadata, row)))
}

async function writeRows(
  write: BuilderWrite,
  rows: readonly ObjectLiteral[],
  expected: number | undefined,
  proceed: () => Promise<InsertResult>,
): Promise<InsertResult> {
  const { model, runner, journal } = write
  await respellEntities(write, runner, [[model.metadata, rows]])
  journal.remember(runner, model, rows)
  if (expected === undefined) return await insertRows(write, rows, proceed)
  const row = rows[0] as ObjectLiteral
  if (expected > 0) return overwriteRow(write, row, expected)
  return createRow(write, row, (inspect) => insertRows(write, rows, () => proceed().then(inspect)))
}

async function insertRows(
  write: BuilderWrite,
  rows: readonly ObjectLiteral[],
  proceed: () => Promise<InsertResult>,
): Promise<InsertResult> {
  const { builder, model, host } = write
  const { expressionMap } = builder
  const { metadata } = model
  const filled = await fillMissing(write, rows)
  replaceLastKeys(builder, filled)
  expressionMap.insertColumns = listedColumns(write, rows)
  const versions = rows.map((row) => metadata.versionColumn?.getEntityValue(row) ?? 1)
  const stored = storedColumnsOf(write, rows.length)
  expressionMap.callListeners = false
  const readBack = stored ?? onlyKnownColumns(write, versions)
  if (readBack) {
    expressionMap.updateEntity = false
    expressionMap.extraReturningColumns = readBack
  }
  // SQLite reuses the statements that it has prepared, by their text.
  if (rows.length > 1 && host.dialect.name !== 'sqlite') writeAsLiterals(builder, model.integerKeyColumns)

  let result: InsertResult
  try {
    result = await proceed()
  } finally {
    // A row that is not known to be stored must not claim a version.
    takeBack(filled.filter(([, column]) => column.isVersion))
  }
  if (stored) await reportStored(write, rows, stored, filled, result)
  if (!isUpsert(builder)) reportInserted(model, rows, versions, result)
  else if (!stored) takeBack(filled)
  return result
}

/**
 * The columns that TypeORM would read back and merge into each row, if that is no more than the version, which
 * `reportInserted` sets anyway. Without `returning`, that read would be a second statement.
 */
function onlyKnownColumns(
  { builder, model }: BuilderWrite,
  versions: readonly unknown[],
): TypeOrmColumn[] | undefined {
  const { updateEntity, returning } = builder.expressionMap
  if (!updateEntity || returning || versions.some((version) => typeof version !== 'number')) return undefined
  const columns = model.metadata.getInsertionReturningColumns()
  return columns.every((column) => column === model.metadata.versionColumn) ? columns : undefined
}

/** The caller's list of columns with the keys and the version added. An empty list stands for all. */
function listedColumns({ builder, model }: BuilderWrite, rows: readonly ObjectLiteral[]): string[] {
  const { insertColumns } = builder.expressionMap
  if (insertColumns.length === 0) return listKeeping(model.keyColumns, model.metadata, rows)
  const needed = [...model.madeColumns, model.metadata.versionColumn]
  return [...new Set([...insertColumns, ...needed.flatMap((column) => column?.propertyPath ?? [])])]
}

function reportInserted(
  { metadata, madeColumns }: TypeOrmModel,
  rows: readonly ObjectLiteral[],
  versions: readonly unknown[],
  result: InsertResult,
): void {
  const { versionColumn } = metadata
  rows.forEach((row, index) => {
    const generated = result.generatedMaps[index] ?? {}
    for (const column of madeColumns) column.setEntityValue(generated, column.getEntityValue(row))
    // Where TypeORM reads the row again, it may see the version of a later writer.
    if (versionColumn && typeof versions[index] === 'number') {
      versionColumn.setEntityValue(generated, versions[index])
      versionColumn.setEntityValue(row, versions[index])
    }
    result.generatedMaps[index] = generated
    result.identifiers[index] ??= metadata.getEntityIdMap(row) as ObjectLiteral
  })
}
