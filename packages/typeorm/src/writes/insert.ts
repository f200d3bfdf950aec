import { KeywrightError } from '@keywright/core'
import type { EntityMetadata, InsertResult, ObjectLiteral } from 'typeorm'
import { labelOf } from '../columns/declaration.js'
import { keyColumnsOf, listKeeping } from '../host/model.js'
import { atomically } from '../host/session.js'
import type { Builder, Write } from '../internals/builders.js'
import { notWired } from '../wiring.js'
import { type Filled, fillKeys, lacks, normalizeKeys } from './keys.js'
import { isUpsert, reportStored, storedColumnsOf } from './stored.js'

/** The keys of each builder's last run, so that running it again makes new ones. */
const lastKeys = new WeakMap<Builder, Filled[]>()

function rowsOf({ expressionMap }: Builder): ObjectLiteral[] {
  return [expressionMap.valuesSet ?? []].flat()
}

/** Without this, MySQL outside strict mode and SQLite's `integer` keys would make up a value. */
export function assertKeysGiven(metadata: EntityMetadata, builder: Builder): void {
  const rows = rowsOf(builder)
  const missing = keyColumnsOf(metadata).find(
    (column) => !column.isGenerated && rows.some((row) => lacks(row, column)),
  )
  if (missing) throw notWired(metadata, `${labelOf(missing)} gets no key`)
}

/** Runs an insert or upsert with its keys filled in, and reports the keys that are stored. */
export async function executeInsert(
  write: Write,
  proceed: () => Promise<InsertResult>,
): Promise<InsertResult> {
  const { builder, runner } = write
  const { expressionMap } = builder
  if (Reflect.get(expressionMap, 'insertFromSelect')) {
    assertKeysSelected(write)
    return proceed()
  }
  const rows = rowsOf(builder)
  if (rows.length === 0) return proceed()
  const { callListeners, updateEntity, insertColumns, useTransaction } = expressionMap
  // Listeners run here, so that a derived key sees what they set, and they see the stored key afterwards.
  const announce = async (event: 'BeforeInsert' | 'AfterInsert'): Promise<void> => {
    if (!callListeners) return
    await Promise.all(rows.map((row) => runner.broadcaster.broadcast(event, write.model.metadata, row)))
  }
  const insert = async (): Promise<InsertResult> => {
    for (const [row, column] of lastKeys.get(builder) ?? []) column.setEntityValue(row, undefined)
    await announce('BeforeInsert')
    const result = await insertRows(write, rows, proceed)
    await announce('AfterInsert')
    return result
  }
  // The lock keeps an upserted row from changing before its version is read.
  const readsBack =
    isUpsert(builder) && updateEntity && !runner.connection.driver.isReturningSqlSupported('insert')
  try {
    return await (useTransaction || readsBack ? atomically(runner, insert) : insert())
  } finally {
    Object.assign(expressionMap, { callListeners, updateEntity, insertColumns })
  }
}

async function insertRows(
  write: Write,
  rows: ObjectLiteral[],
  proceed: () => Promise<InsertResult>,
): Promise<InsertResult> {
  const { builder, model, runner, journal } = write
  const { expressionMap } = builder
  const { metadata } = model
  const { versionColumn } = metadata
  for (const row of rows) {
    normalizeKeys(metadata, row)
    journal.remember(runner, model, row)
  }
  const filled = await fillKeys(write, rows)
  lastKeys.set(builder, filled)
  const made = model.keyColumns.filter((column) => !column.isGenerated)
  if (expressionMap.insertColumns.length > 0) {
    const needed = (versionColumn ? [...made, versionColumn] : made).map((column) => column.propertyPath)
    expressionMap.insertColumns = [...new Set([...expressionMap.insertColumns, ...needed])]
  } else {
    expressionMap.insertColumns = listKeeping(model.keyColumns, metadata, rows)
  }
  const versions = rows.map((row) => versionColumn?.getEntityValue(row) ?? 1)
  const stored = storedColumnsOf(write, rows.length)
  expressionMap.callListeners = false
  if (stored) Object.assign(expressionMap, { updateEntity: false, extraReturningColumns: stored })

  const result = await proceed()
  if (stored) await reportStored(write, rows, stored, filled, result)
  else if (isUpsert(builder)) {
    for (const [row, column] of filled) column.setEntityValue(row, undefined)
  }
  if (isUpsert(builder)) return result
  for (const [index, row] of rows.entries()) {
    const generated = result.generatedMaps[index] ?? {}
    for (const column of made) column.setEntityValue(generated, column.getEntityValue(row))
    // Where TypeORM reads the row again, it may see the version of a later writer.
    if (typeof versions[index] === 'number') {
      for (const target of [generated, row]) versionColumn?.setEntityValue(target, versions[index])
    }
    result.generatedMaps[index] = generated
    result.identifiers[index] ??= metadata.getEntityIdMap(row) as ObjectLiteral
  }
  return result
}

function assertKeysSelected({ builder, model }: Write): void {
  const listed = builder.expressionMap.insertColumns
  const missing = model.keyColumns.find(
    (column) => !column.isGenerated && listed.length > 0 && !listed.includes(column.propertyPath),
  )
  if (!missing) return
  throw new KeywrightError(
    'UNSAFE_WRITE',
    `An insert from a select cannot fill in ${labelOf(missing)}. Select a key too, or read the rows and insert them as values.`,
    { entity: model.name },
  )
}
