import { KeywrightError } from '@keywright/core'
import { type Definition, definitionOf } from '@keywright/core/internal'
import type { EntityModel, Field, KeyField, VersionField } from '@keywright/sql/internal'
import type { EntityMetadata } from 'typeorm'
import {
  declarationOf,
  heldKeysOf,
  type KeyColumnRole,
  labelOf,
  type TypeOrmColumn,
} from '../columns/declaration.js'
import { declaredKeyColumn, isPlain, tableOf } from '../columns/key-column.js'
import { binaryUuid } from '../columns/values.js'
import type { Transaction } from '../types.js'
import { TypeOrmRowStore } from './rows.js'

export interface TypeOrmModel extends EntityModel<Transaction> {
  readonly metadata: EntityMetadata
  /** The columns of `keys`. */
  readonly keyColumns: readonly TypeOrmColumn[]
  /** Those of them that Keywright fills in, and not the database. */
  readonly madeColumns: readonly TypeOrmColumn[]
  readonly derivedColumns: readonly TypeOrmColumn[]
  /** The properties that hold integer keys, this entity's or another's. */
  readonly integerKeyColumns: readonly TypeOrmColumn[]
  /** What filling in a new row reads: the primary key, the other keys, the version and the fields of templates. */
  readonly keyInputs: readonly TypeOrmColumn[]
  /** What a write sets on the caller's object, and a rollback must take back. */
  readonly stampedColumns: readonly TypeOrmColumn[]
}

/** The columns that have a strategy. A parent entity also lists the columns of its children's rows. */
export function keyColumnsOf({ columns, childEntityMetadatas }: EntityMetadata): TypeOrmColumn[] {
  return columns.filter(
    (column) =>
      declarationOf(column)?.role === 'key' &&
      !childEntityMetadatas.some((child) => child.target === column.target),
  )
}

export function modelOf(metadata: EntityMetadata): TypeOrmModel {
  const keyColumns = keyColumnsOf(metadata)
  const keys = keyColumns.flatMap(keyFieldOf)
  const templated = keys.flatMap(({ strategy }) => {
    const { source } = definitionOf(strategy)
    return source.kind === 'derived' ? source.fields : []
  })
  const holders = metadata.columns.filter((column) => isPlain(column) && declaredKeyColumn(column))
  return {
    metadata,
    keyColumns,
    madeColumns: keyColumns.filter((column) => definitionOfColumn(column).source.kind !== 'database'),
    derivedColumns: keyColumns.filter((column) => definitionOfColumn(column).source.kind === 'derived'),
    integerKeyColumns: holders.filter((column) => definitionOfColumn(column).column.kind.startsWith('int')),
    keyInputs: metadata.columns.filter(
      (column) =>
        column.isPrimary ||
        column.isVersion ||
        keyColumns.includes(column) ||
        templated.includes(column.propertyPath),
    ),
    // A key that comes from a relation is restored with the related entity.
    stampedColumns: metadata.columns.filter(
      (column) =>
        (column.isPrimary && !column.relationMetadata) ||
        keyColumns.includes(column) ||
        column === metadata.versionColumn,
    ),
    name: metadata.name,
    table: tableOf(metadata),
    // A path such as `audit.by` is also written through its first part.
    properties: metadata.columns.flatMap(({ propertyPath }) => [
      propertyPath,
      propertyPath.replace(/\..*/, ''),
    ]),
    primaryKey: metadata.primaryColumns.map((column) => ({
      ...fieldOf(column),
      holds: holdsText(column) ? 'text' : undefined,
      generator: keyColumns.includes(column) ? undefined : generatorOf(column),
    })),
    keys,
    references: holders.filter((column) => declarationOf(column)?.role !== 'key').flatMap(keyFieldOf),
    version: versionFieldOf(metadata),
    rows: new TypeOrmRowStore(metadata),
  }
}

function definitionOfColumn(column: TypeOrmColumn): Definition {
  return definitionOf((heldKeysOf(column) as KeyColumnRole).strategy)
}

function fieldOf(column: TypeOrmColumn): Field {
  return { property: column.propertyPath, column: column.databaseName }
}

/** Not where the property is a related entity, or a value that the user's transformer turns into text. */
function holdsText(column: TypeOrmColumn): boolean {
  if (column.isArray || column.propertyName === column.relationMetadata?.propertyName) return false
  if (column.transformer) return column.transformer === binaryUuid
  return /char|text|uuid/.test(column.entityMetadata.connection.driver.normalizeType(column))
}

function keyFieldOf(column: TypeOrmColumn): KeyField[] {
  const key = declaredKeyColumn(column)
  if (!key) return []
  return [{ ...fieldOf(column), strategy: key.strategy, valueType: key.valueType, target: key.target }]
}

/** What makes a part of the primary key that has no strategy. */
function generatorOf(column: TypeOrmColumn): Field['generator'] {
  if (column.isGenerated) return column.generationStrategy === 'uuid' ? 'random' : 'counter'
  const expression = typeof column.default === 'function' ? String(column.default()) : ''
  if (/\bnextval\s*\(/i.test(expression)) return 'counter'
  return /uuid\w*\s*\(|\brandomblob\s*\(/i.test(expression) ? 'random' : undefined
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
