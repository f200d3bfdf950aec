import { keyText } from '@keywright/sql/internal'
import type { InsertResult, ObjectLiteral } from 'typeorm'
import type { TypeOrmColumn } from '../columns/declaration.js'
import { uniqueKeysOf } from '../columns/unique-keys.js'
import type { EntityQueryBuilder } from '../internals/shapes.js'
import type { BuilderWrite } from '../wiring.js'
import { type Filled, lacks, takeBack } from './keys.js'

/** SQLite refuses a chain of more than 1,000 conditions. */
const ROWS_PER_SELECT = 200
const ALIAS = 'stored'

/** Whether the insert may meet an existing row and not fail. */
export function isUpsert({ expressionMap }: EntityQueryBuilder): boolean {
  return Boolean(expressionMap.onUpdate || expressionMap.onIgnore)
}

/**
 * The columns to read back after an insert, if TypeORM would get it wrong. It pairs the rows that it reads
 * with those given by position, which swaps random keys and misses rows that conflicted.
 */
export function storedColumnsOf(
  { builder, model, runner }: BuilderWrite,
  count: number,
): TypeOrmColumn[] | undefined {
  const { metadata, keyColumns } = model
  if (!builder.expressionMap.updateEntity) return undefined
  const ordered =
    count === 1 ||
    runner.connection.driver.isReturningSqlSupported('insert') ||
    metadata.primaryColumns.some((column) => column.generationStrategy === 'increment')
  if (!isUpsert(builder) && ordered) return undefined
  const made = metadata.getInsertionReturningColumns()
  if (!isUpsert(builder) && made.length === 0) return undefined
  return [...new Set([...metadata.primaryColumns, ...keyColumns, ...made])]
}

/** Puts what the database holds on the rows and in the result. A key that was not stored is taken back. */
export async function reportStored(
  write: BuilderWrite,
  rows: readonly ObjectLiteral[],
  columns: readonly TypeOrmColumn[],
  filled: readonly Filled[],
  result: InsertResult,
): Promise<void> {
  const { expressionMap } = write.builder
  const { metadata } = write.model
  const returned = returnedRows(write, rows, columns, result)
  const stored = returned ?? (await findStored(write, rows, columns))
  const ours = new Set(filled.flatMap(([row, column]) => (column.isPrimary ? [row] : [])))
  takeBack(filled.filter(([row]) => !stored.has(row)))
  for (const row of rows) {
    // An object that holds a version claims to be that row, which one that was skipped is not.
    const maybeSkipped = expressionMap.onIgnore
      ? !ours.has(row)
      : expressionMap.onUpdate?.overwriteCondition && !returned
    const generated: ObjectLiteral = {}
    for (const column of columns) {
      const value = stored.has(row) ? column.getEntityValue(stored.get(row) as ObjectLiteral) : undefined
      if (value === undefined || (column.isVersion && maybeSkipped)) continue
      column.setEntityValue(generated, value)
      column.setEntityValue(row, value)
    }
    result.generatedMaps.push(generated)
    result.identifiers.push(metadata.getEntityIdMap(row) as ObjectLiteral)
  }
}

function returnedRows(
  { builder, runner }: BuilderWrite,
  rows: readonly ObjectLiteral[],
  columns: readonly TypeOrmColumn[],
  { raw }: InsertResult,
): Map<ObjectLiteral, ObjectLiteral> | undefined {
  const complete = Array.isArray(raw) && raw.length === rows.length
  if (!complete || typeof builder.expressionMap.returning === 'string') return undefined
  return new Map(
    rows.map((row, index) => [row, hydrate(runner, columns, (column) => raw[index][column.databaseName])]),
  )
}

/** Finds each row by the first unique set of columns that leads to one. */
async function findStored(
  write: BuilderWrite,
  rows: readonly ObjectLiteral[],
  columns: readonly TypeOrmColumn[],
): Promise<Map<ObjectLiteral, ObjectLiteral>> {
  const stored = new Map<ObjectLiteral, ObjectLiteral>()
  for (const unique of uniqueSetsOf(write)) {
    const textOf = (row: ObjectLiteral): string =>
      keyText(unique.map((column) => keyText(column.getEntityValue(row))))
    const open = rows.filter((row) => !stored.has(row) && !unique.some((column) => lacks(row, column)))
    for (let start = 0; start < open.length; start += ROWS_PER_SELECT) {
      const batch = open.slice(start, start + ROWS_PER_SELECT)
      const matches = await select(write, batch, unique, columns)
      const byText = new Map(matches.map((match) => [textOf(match), match]))
      // The database may take other spellings as equal, such as another letter case.
      const exact = batch.every((row) => byText.has(textOf(row))) || matches.length === 0
      for (const row of batch) {
        const match =
          byText.get(textOf(row)) ?? (exact ? undefined : (await select(write, [row], unique, columns))[0])
        if (match) stored.set(row, match)
      }
    }
  }
  return stored
}

function uniqueSetsOf({ builder, model, host }: BuilderWrite): (readonly TypeOrmColumn[])[] {
  const { columns, primaryColumns } = model.metadata
  const { onUpdate, onIgnore } = builder.expressionMap
  if (!onUpdate || onIgnore) return [primaryColumns]
  const { conflict, indexPredicate } = onUpdate
  const target = columns.filter((column) => Array.isArray(conflict) && conflict.includes(column.databaseName))
  const others = uniqueKeysOf(model.metadata).map((unique) => unique.columns)
  // MySQL ignores the target and takes the first unique key that conflicts; a partial index is not unique.
  const sets =
    host.dialect.name === 'mysql' || indexPredicate ? [primaryColumns, target] : [target, primaryColumns]
  return [...sets, ...others.slice(1)].filter((set) => set.length > 0)
}

async function select(
  { builder, model, runner }: BuilderWrite,
  rows: readonly ObjectLiteral[],
  unique: readonly TypeOrmColumn[],
  columns: readonly TypeOrmColumn[],
): Promise<ObjectLiteral[]> {
  const query = runner.manager.createQueryBuilder(model.metadata.target, ALIAS)
  const { driver } = runner.connection
  const name = (column: TypeOrmColumn): string =>
    `${query.escape(ALIAS)}.${query.escape(column.databaseName)}`
  const matches = rows.map((row, index) => {
    const parts = unique.map((column, part) => {
      query.setParameter(
        `p${index}_${part}`,
        driver.preparePersistentValue(column.getEntityValue(row), column),
      )
      return `${name(column)} = :p${index}_${part}`
    })
    return `(${parts.join(' AND ')})`
  })
  const predicate = builder.expressionMap.onUpdate?.indexPredicate
  const partial = predicate && unique !== model.metadata.primaryColumns ? ` AND (${predicate})` : ''
  const read = [...new Set([...columns, ...unique])]
  const records = await query
    .select(read.map((column, index) => `${name(column)} AS ${query.escape(`c${index}`)}`))
    .where(`(${matches.join(' OR ')})${partial}`)
    .withDeleted()
    .cache(false)
    .setOption('disable-global-order')
    .getRawMany()
  return records.map((record) => hydrate(runner, read, (_, index) => record[`c${index}`]))
}

function hydrate(
  { connection }: BuilderWrite['runner'],
  columns: readonly TypeOrmColumn[],
  rawOf: (column: TypeOrmColumn, index: number) => unknown,
): ObjectLiteral {
  const entity = {}
  for (const [index, column] of columns.entries()) {
    column.setEntityValue(entity, connection.driver.prepareHydratedValue(rawOf(column, index), column))
  }
  return entity
}
