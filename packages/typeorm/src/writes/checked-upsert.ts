/**
 * An upsert that carries a version. It must never bring a deleted row back, so it is sent as a checked update
 * of its one row. Version 0 means "no row yet", and is sent as an insert that must not meet one.
 */
import { explainMiss, failureOf, runAsync, staleVersion, uncheckable } from '@keywright/sql/internal'
import { InsertResult, type ObjectLiteral, type UpdateQueryBuilder } from 'typeorm'
import type { TypeOrmColumn } from '../columns/declaration.js'
import { RAISED, valuesOf } from '../columns/entity-values.js'
import { type UniqueKey, uniqueKeysOf } from '../columns/unique-keys.js'
import type { TypeOrmModel } from '../host/model.js'
import type { EntityQueryBuilder } from '../internals/shapes.js'
import type { BuilderWrite } from '../wiring.js'
import { sendChecked } from './checked-change.js'
import { fillMissing, lacks, takeBack } from './keys.js'
import { reportStored, storedColumnsOf } from './stored.js'
import { overwrittenBy } from './upsert.js'

type OnUpdate = EntityQueryBuilder['expressionMap']['onUpdate']
type UpdateBuilder = UpdateQueryBuilder<ObjectLiteral>

/** Overwrites the row if it has this version, and reports it as an upsert would. */
export async function overwriteRow(
  write: BuilderWrite,
  row: ObjectLiteral,
  expected: number,
): Promise<InsertResult> {
  const { builder, model, runner } = write
  const { metadata } = model
  const { returning, onUpdate } = builder.expressionMap
  const { driver } = runner.connection
  const version = metadata.versionColumn as TypeOrmColumn
  // TypeORM sends an upsert's conditions to PostgreSQL only.
  const conditional = driver.options.type === 'postgres'
  if (conditional && onUpdate.overwriteCondition?.length) {
    throw uncheckable(
      model,
      'it has an overwriteCondition',
      'Use update() with that condition in its filter.',
    )
  }
  const canReturn = driver.isReturningSqlSupported('update')
  if (returning?.length && !canReturn) {
    throw uncheckable(model, 'this database cannot return columns from an update', 'Leave "returning" out.')
  }

  // A derived key follows from the row. Any other key that the row lacks could name no stored row.
  const derived = model.derivedColumns.some((column) => lacks(row, column))
    ? await fillMissing(write, [row])
    : []
  takeBack(derived.filter(([, column]) => !model.derivedColumns.includes(column)))
  const unique = conflictKeyOf(model, onUpdate, row)
  if (!unique) {
    throw uncheckable(
      model,
      'the row holds no whole primary or unique key that the entity declares',
      'Give the row its key, or leave the version out of a new row.',
    )
  }
  // A later row with the same unique value is another row.
  const named = new Set([...unique.columns, ...metadata.primaryColumns.filter((part) => !lacks(row, part))])
  const overwritten = overwrittenBy(builder, model).flatMap(
    (name) => metadata.findColumnWithDatabaseName(name) ?? [],
  )
  const changed = overwritten.filter((column) => !named.has(column) && !column.isDiscriminator)

  const values: ObjectLiteral = {}
  for (const column of changed) column.setEntityValue(values, insertedValue(write, row, column))
  version.setEntityValue(values, RAISED)
  const update = runner.manager.createQueryBuilder().update(metadata.target).set(values)
  update.setParameters(builder.getParameters())
  for (const column of named) update.andWhere(comparison(update, column, '=', column.getEntityValue(row)))
  if (unique.partial) update.andWhere(`(${onUpdate.indexPredicate})`)
  const stored = storedColumnsOf(write, 1)
  if (canReturn)
    update.returning(typeof returning === 'string' ? returning : returnedPaths(returning, stored))

  const skips = conditional && Boolean(onUpdate.skipUpdateIfNoValuesChanged)
  if (skips) {
    const differs = (column: TypeOrmColumn): string =>
      comparison(update, column, 'IS DISTINCT FROM', insertedValue(write, row, column))
    update.expressionMap.extraAppendedAndWhereCondition = changed.map(differs).join(' OR ') || '1 = 0'
  }
  const check = { version, expected, key: valuesOf(unique.columns, row) }
  const { raw, affected } = await sendChecked({ ...write, builder: update }, check, skips)

  const result = Object.assign(new InsertResult(), { raw })
  // MariaDB returns columns from an upsert and not from an update. It reads again only to learn a key.
  const keyed = [...metadata.primaryColumns, ...model.keyColumns].every((column) => !lacks(row, column))
  const spared = keyed && !canReturn && driver.isReturningSqlSupported('insert')
  if (stored && !spared) await reportStored(write, [row], stored, [], result)
  result.identifiers[0] ??= metadata.getEntityIdMap(row) as ObjectLiteral
  result.generatedMaps[0] ??= {}
  for (const target of [row, result.generatedMaps[0]])
    version.setEntityValue(target, expected + Number(affected))
  return result
}

/** Has `insert` send the statement as a plain insert, and throws `STALE_VERSION` if the row exists. */
export async function createRow(
  write: BuilderWrite,
  row: ObjectLiteral,
  insert: (inspect: (result: InsertResult) => InsertResult) => Promise<InsertResult>,
): Promise<InsertResult> {
  const { builder, model, host, runner } = write
  const { expressionMap } = builder
  const { onUpdate, onIgnore, extraReturningColumns } = expressionMap
  const version = model.metadata.versionColumn as TypeOrmColumn
  const given = version.getEntityValue(row)
  // Where a failed statement would end the caller's transaction, a conflict shows as a result without a row.
  // `renderUpsert` then takes the update out of the statement.
  const skips = host.dialect.errorAbortsTransaction
  Object.assign(expressionMap, {
    onUpdate: skips
      ? { ...onUpdate, overwriteCondition: undefined, skipUpdateIfNoValuesChanged: false }
      : undefined,
    onIgnore: false,
    extraReturningColumns: skips ? [version] : extraReturningColumns,
  })
  version.setEntityValue(row, undefined)
  try {
    return await insert((result) => {
      if (!skips || result.raw.length > 0) return result
      throw staleVersion(model, valuesOf(conflictKeyOf(model, onUpdate, row)?.columns ?? [], row), 0)
    })
  } catch (error) {
    version.setEntityValue(row, given)
    const unique = !skips && failureOf(error) === 'duplicate' && conflictKeyOf(model, onUpdate, row)
    if (!unique) throw error
    const key = valuesOf(unique.columns, row)
    const miss = await runAsync(explainMiss(host, model, key, 0, host.sessionOn(runner)))
    throw miss.code === 'STALE_VERSION' ? miss : error
  } finally {
    Object.assign(expressionMap, { onUpdate, onIgnore, extraReturningColumns })
  }
}

/** The unique key on which the upsert would meet its row. Failing that, any that the row holds whole. */
function conflictKeyOf(model: TypeOrmModel, onUpdate: OnUpdate, row: ObjectLiteral): UniqueKey | undefined {
  const { conflict, indexPredicate } = onUpdate
  const complete = uniqueKeysOf(model.metadata).filter(
    ({ columns, partial }) => (!partial || indexPredicate) && columns.every((column) => !lacks(row, column)),
  )
  const isTarget = ({ name, columns }: UniqueKey): boolean =>
    Array.isArray(conflict)
      ? conflict.length === columns.length &&
        columns.every((column) => conflict.includes(column.databaseName))
      : name === conflict
  return (conflict ? complete.find(isTarget) : undefined) ?? complete[0]
}

/** What the insert would have stored in this column. */
function insertedValue(
  { builder, runner }: BuilderWrite,
  row: ObjectLiteral,
  column: TypeOrmColumn,
): unknown {
  const { insertColumns } = builder.expressionMap
  const listed = insertColumns.length === 0 || insertColumns.includes(column.propertyPath)
  const value = listed ? column.getEntityValue(row) : undefined
  if (value !== undefined) return value
  return () => runner.connection.driver.normalizeDefault(column) ?? 'NULL'
}

function comparison(update: UpdateBuilder, column: TypeOrmColumn, operator: string, value: unknown): string {
  const left = `${update.escape(column.databaseName)} ${operator}`
  if (typeof value === 'function') return `${left} ${value()}`
  const parameter = `keywright_column_${column.entityMetadata.columns.indexOf(column)}`
  update.setParameter(parameter, update.connection.driver.preparePersistentValue(value, column))
  return `${left} :${parameter}`
}

function returnedPaths(
  asked: readonly string[] | undefined,
  stored: readonly TypeOrmColumn[] = [],
): string[] {
  return [...new Set([...(asked ?? []), ...stored.map((column) => column.propertyPath)])]
}
