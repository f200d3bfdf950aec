import { copyWith, type Row } from '@keywright/sql/internal'
import type { EntityMetadata, ObjectLiteral } from 'typeorm'
import type { TypeOrmColumn } from './declaration.js'

/** Stands in a statement's data for "raise the version". It carries none, as every expression is replaced. */
export const RAISED = (): string => ''

/** The values of these columns by property path, wherever the entity holds them: in a relation, or embedded. */
export function valuesOf(columns: readonly TypeOrmColumn[], entity: ObjectLiteral): Row {
  const values: Row = {}
  for (const column of columns) values[column.propertyPath] = column.getEntityValue(entity)
  return values
}

/**
 * The column list for an insert that supplies a value of one of these auto-increment columns. Without
 * a list, TypeORM drops the value on PostgreSQL.
 */
export function listKeeping(
  counted: readonly TypeOrmColumn[],
  metadata: EntityMetadata,
  rows: readonly ObjectLiteral[],
): string[] {
  const supplied = (column: TypeOrmColumn): boolean =>
    column.isGenerated && rows.some((row) => (column.getEntityValue(row) ?? null) !== null)
  if (!counted.some(supplied)) return []
  return metadata.columns.filter((column) => column.isInsert).map((column) => column.propertyPath)
}

/** A copy with one column set, which leaves embedded objects of the original alone. */
export function withValue(values: ObjectLiteral, column: TypeOrmColumn, value: unknown): ObjectLiteral {
  if (!column.propertyPath.includes('.')) return copyWith(values, column.propertyPath, value)
  const set = (outer: ObjectLiteral | undefined, [name = '', ...rest]: string[]): ObjectLiteral => ({
    ...outer,
    [name]: rest.length > 0 ? set(outer?.[name], rest) : value,
  })
  return set(values, column.propertyPath.split('.'))
}

/** The entity's embedded object at this path, or the entity itself. */
export function holderAt(
  path: readonly string[] | undefined,
  entity: ObjectLiteral,
): ObjectLiteral | undefined {
  let holder: ObjectLiteral | undefined = entity
  for (const name of path ?? []) holder = holder?.[name]
  return holder
}
