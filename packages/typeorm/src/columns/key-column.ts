import type { Strategy } from '@keywright/core'
import type { KeyColumn, TableName } from '@keywright/sql/internal'
import type { EntityMetadata } from 'typeorm'
import { dialectOf } from '../host/dialect.js'
import { declarationOf, heldKeysOf, type TypeOrmColumn } from './declaration.js'
import { binaryUuid, heldTypeOf } from './values.js'

export function tableOf(metadata: EntityMetadata): TableName {
  const inDatabase = dialectOf(metadata.connection).name === 'mysql'
  const schema = inDatabase ? metadata.database : metadata.schema
  const isDefault = inDatabase && schema === metadata.connection.driver.database
  return { name: metadata.tableName, schema: isDefault ? undefined : schema }
}

/** The column at the end of a chain of references. */
export function rootOf(column: TypeOrmColumn, seen: readonly TypeOrmColumn[] = []): TypeOrmColumn {
  const next = column.referencedColumn
  return next && !seen.includes(next) ? rootOf(next, [...seen, column]) : column
}

/** The user's transformer makes a key of the property, which is then not one itself. */
export function isTransformed({ transformer }: TypeOrmColumn): boolean {
  return Boolean(transformer) && transformer !== binaryUuid
}

/** Whether the property holds the column's value itself, and not a related entity. */
export function isPlain(column: TypeOrmColumn): boolean {
  if (column.entityMetadata.isJunction) return true
  return !column.isVirtual && column.propertyName !== column.relationMetadata?.propertyName
}

/** The column as the shared code sees it, if it holds the keys of a declared strategy. */
export function declaredKeyColumn(column: TypeOrmColumn): KeyColumn | undefined {
  const held = heldKeysOf(column)
  return held && !isTransformed(column) ? keyColumnWith(column, held.strategy, heldTypeOf(held)) : undefined
}

export function keyColumnWith(
  column: TypeOrmColumn,
  strategy: Strategy,
  valueType: 'string' | 'number',
): KeyColumn {
  const plain = (one: TypeOrmColumn): KeyColumn => ({
    table: tableOf(one.entityMetadata),
    column: one.databaseName,
    strategy,
    valueType,
  })
  if (column.referencedColumn) return { ...plain(column), target: plain(column.referencedColumn) }
  return declarationOf(column)?.role === 'ref' ? { ...plain(column), target: 'unknown' } : plain(column)
}
