/** Finds the version that a builder's write carries outside its filter: in its lock, or in its data. */
import { expectedVersionOf, generatedKeyOf, isMissing, type Row, uncheckable } from '@keywright/sql/internal'
import type { ObjectLiteral } from 'typeorm'
import type { TypeOrmColumn } from '../columns/declaration.js'
import { uniqueKeysOf } from '../columns/unique-keys.js'
import { binaryUuid } from '../columns/values.js'
import type { TypeOrmModel } from '../host/model.js'
import type { EntityQueryBuilder } from '../internals/shapes.js'
import { equalitiesOf } from './equalities.js'

/** The one row that a statement may change, and the version that it must have. */
export interface ExpectedRow {
  readonly version: TypeOrmColumn
  readonly expected: number
  /** For the error's message. */
  readonly key: Row
  /** The parts of a generated primary key that the data has and the filter leaves open, with their values. */
  readonly copied?: readonly (readonly [TypeOrmColumn, unknown])[]
}

/** The version of an optimistic lock, or else the plain one in `data`. Not yet known to be a whole number. */
export function carriedBy(
  { expressionMap }: EntityQueryBuilder,
  model: TypeOrmModel,
  data: ObjectLiteral | undefined,
): unknown {
  const { lockMode, lockVersion } = expressionMap
  const version = model.metadata.versionColumn
  if (lockMode === 'optimistic' && !isMissing(lockVersion)) {
    if (version && typeof lockVersion !== 'object') return lockVersion
    throw uncheckable(
      model,
      version ? 'its lock is a date' : 'the entity has no version column',
      'Lock on the number in a version column, or put the value into the filter.',
    )
  }
  const given = data && version?.getEntityValue(data)
  return isMissing(given) || typeof given === 'function' ? undefined : given
}

/**
 * What an update, delete, soft delete or restore must check. Nothing if it carries no version, or if its filter
 * names one. Throws `UNSAFE_WRITE` if it could reach several rows.
 */
export function checkOf(builder: EntityQueryBuilder, model: TypeOrmModel): ExpectedRow | undefined {
  const { metadata } = model
  const { queryType, valuesSet } = builder.expressionMap
  const given = carriedBy(builder, model, queryType === 'update' ? valuesSet : undefined)
  const version = metadata.versionColumn
  if (given === undefined || !version) return undefined
  const equalities = equalitiesOf(builder, metadata)
  if (equalities.has(version)) return undefined
  const expected = expectedVersionOf(model, given)
  const valuesOf = ({ databaseName }: TypeOrmColumn): unknown[] =>
    equalities.get(metadata.findColumnWithDatabaseName(databaseName) as TypeOrmColumn) ?? []
  const unique = uniqueKeysOf(metadata).find(
    ({ columns, partial }) => !partial && columns.every((column) => valuesOf(column).length === 1),
  )
  if (!unique) {
    throw uncheckable(
      model,
      'its filter could match several rows',
      'Filter by the whole primary key or a unique key, or leave the version out.',
    )
  }
  const key = unique.columns.map((column) => [column.propertyPath, binaryUuid.from(valuesOf(column)[0])])
  const generated = queryType === 'update' ? generatedKeyOf(model) : []
  const copied = metadata.primaryColumns
    .filter((column) => generated.includes(column.propertyPath) && valuesOf(column).length === 0)
    .map((column) => [column, column.getEntityValue(valuesSet ?? {})] as const)
    .filter(([, value]) => !isMissing(value) && typeof value !== 'function')
  return { version, expected, key: Object.fromEntries(key), copied }
}
