import { KeywrightError } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import {
  copyWith,
  type EntityModel,
  type Field,
  type KeyField,
  type Row,
  type VersionField,
} from '@keywright/sql/internal'
import type { EntityMetadata, ObjectLiteral } from 'typeorm'
import { type Column, declarationOf, labelOf } from '../columns/declaration.js'
import { binaryUuid, heldTypeOf } from '../columns/values.js'
import type { Transaction } from '../types.js'
import { dialectOf } from './dialect.js'
import { Rows } from './rows.js'

export interface Model extends EntityModel<Transaction> {
  readonly metadata: EntityMetadata
  /** The columns of `keys`. */
  readonly keyColumns: readonly Column[]
  /** Those of them that Keywright fills in, and not the database. */
  readonly madeColumns: readonly Column[]
  /** What filling them in reads: the primary key, the other keys, and the fields of templates. */
  readonly keyInputs: readonly Column[]
  /** What a write sets on the caller's object, and a rollback must take back. */
  readonly stampedColumns: readonly Column[]
}

/** The columns that have a strategy. A parent entity also lists the columns of its children's rows. */
export function keyColumnsOf({ columns, childEntityMetadatas }: EntityMetadata): Column[] {
  return columns.filter(
    (column) =>
      declarationOf(column)?.role === 'key' &&
      !childEntityMetadatas.some((child) => child.target === column.target),
  )
}

export function modelOf(metadata: EntityMetadata): Model {
  const keyColumns = keyColumnsOf(metadata)
  const inDatabase = dialectOf(metadata.connection).name === 'mysql'
  const schema = inDatabase ? metadata.database : metadata.schema
  const isDefault = inDatabase && schema === metadata.connection.driver.database
  const keys = keyColumns.flatMap(keyFieldOf)
  const templated = keys.flatMap(({ strategy }) => {
    const { source } = definitionOf(strategy)
    return source.kind === 'derived' ? source.fields : []
  })
  return {
    metadata,
    keyColumns,
    madeColumns: keyColumns.filter((column) => !column.isGenerated),
    keyInputs: metadata.columns.filter(
      (column) => column.isPrimary || keyColumns.includes(column) || templated.includes(column.propertyPath),
    ),
    // A key that comes from a relation is restored with the related entity.
    stampedColumns: metadata.columns.filter(
      (column) =>
        (column.isPrimary && !column.relationMetadata) ||
        keyColumns.includes(column) ||
        column === metadata.versionColumn,
    ),
    name: metadata.name,
    table: { name: metadata.tableName, schema: isDefault ? undefined : schema },
    // A path such as `audit.by` is also written through its first part.
    properties: metadata.columns.flatMap(({ propertyPath }) => [
      propertyPath,
      propertyPath.replace(/\..*/, ''),
    ]),
    primaryKey: metadata.primaryColumns.map((column) => ({
      ...fieldOf(column),
      holds: holdsText(column) ? 'text' : undefined,
    })),
    keys,
    version: versionFieldOf(metadata),
    rows: new Rows(metadata),
  }
}

/** The values of these columns by property path, wherever the entity holds them: in a relation, or embedded. */
export function valuesOf(columns: readonly Column[], entity: ObjectLiteral): Row {
  const values: Row = {}
  for (const column of columns) values[column.propertyPath] = column.getEntityValue(entity)
  return values
}

/**
 * The column list for an insert that supplies a value of one of these auto-increment columns. Without
 * a list, TypeORM drops the value on PostgreSQL.
 */
export function listKeeping(
  counted: readonly Column[],
  metadata: EntityMetadata,
  rows: readonly ObjectLiteral[],
): string[] {
  const supplied = (column: Column): boolean =>
    column.isGenerated && rows.some((row) => (column.getEntityValue(row) ?? null) !== null)
  if (!counted.some(supplied)) return []
  return metadata.columns.filter((column) => column.isInsert).map((column) => column.propertyPath)
}

/** A copy with one column set, which leaves embedded objects of the original alone. */
export function withValue(values: ObjectLiteral, column: Column, value: unknown): ObjectLiteral {
  if (!column.propertyPath.includes('.')) return copyWith(values, column.propertyPath, value)
  const set = (outer: ObjectLiteral | undefined, [name = '', ...rest]: string[]): ObjectLiteral => ({
    ...outer,
    [name]: rest.length > 0 ? set(outer?.[name], rest) : value,
  })
  return set(values, column.propertyPath.split('.'))
}

function fieldOf(column: Column): Field {
  return { property: column.propertyPath, column: column.databaseName }
}

/** Not where the property is a related entity, or a value that the user's transformer turns into text. */
function holdsText(column: Column): boolean {
  if (column.isArray || column.propertyName === column.relationMetadata?.propertyName) return false
  if (column.transformer) return column.transformer === binaryUuid
  return /char|text|uuid/.test(column.entityMetadata.connection.driver.normalizeType(column))
}

function keyFieldOf(column: Column): KeyField[] {
  const declaration = declarationOf(column)
  if (declaration?.role !== 'key') return []
  return [{ ...fieldOf(column), strategy: declaration.strategy, valueType: heldTypeOf(declaration) }]
}

function versionFieldOf({ name, columns, versionColumn }: EntityMetadata): VersionField | undefined {
  if (!versionColumn) return undefined
  const problem = (
    [
      [
        columns.some((other) => other.isVersion && other.databaseName !== versionColumn.databaseName),
        'is not the only version',
      ],
      [versionColumn.isPrimary, 'is part of the primary key'],
      [!versionColumn.isUpdate, 'has "update: false"'],
    ] as const
  ).find(([found]) => found)?.[1]
  if (problem) {
    throw new KeywrightError(
      'INVALID_OPTION',
      `${labelOf(versionColumn)} ${problem}, so writes cannot check and raise it. Correct that, or make it a plain integer column, as kw.revisions needs.`,
      { entity: name },
    )
  }
  const declaration = declarationOf(versionColumn)
  return { ...fieldOf(versionColumn), required: declaration?.role === 'version' && declaration.required }
}
