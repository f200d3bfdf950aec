import type { Strategy } from '@keywright/core'
import type { ColumnOptions, EntityMetadata, ValueTransformer } from 'typeorm'

export type TypeOrmColumn = EntityMetadata['columns'][number]

/** TypeORM's own column options, less those that would make or change a key behind Keywright's back. */
export interface TypeOrmKeyOptions
  extends Omit<ColumnOptions, 'transformer' | 'generated' | 'insert' | 'array'> {
  /** The column's SQL type, such as `'varchar(64)'`. `'binary(16)'` holds a UUID on MySQL and MariaDB. */
  readonly column?: string
  /** Declares that PostgreSQL still fills the column for other writers, by a sequence or with a random UUID. */
  readonly keepDefault?: boolean
}

export interface TypeOrmVersionOptions
  extends Pick<ColumnOptions, 'name' | 'comment' | 'default' | 'unsigned'> {
  /** Refuse updates and deletes that name no version. */
  readonly required?: boolean
}

export interface KeyColumnRole {
  /** A `ref` only holds another entity's keys. */
  readonly role: 'key' | 'ref'
  readonly strategy: Strategy
  readonly options: TypeOrmKeyOptions
}

export type ColumnRole = KeyColumnRole | { readonly role: 'version'; readonly required: boolean }

const DECLARATION: unique symbol = Symbol.for('keywright.typeorm.declaration')

type Carrier = { [DECLARATION]?: ColumnRole } | undefined

/** A transformer is the one option that TypeORM carries unread from a decorator or schema to its metadata. */
export function carrierOf(declaration: ColumnRole): ValueTransformer {
  const keep = (value: unknown): unknown => value
  return Object.assign({ to: keep, from: keep }, { [DECLARATION]: declaration })
}

/** Moves a declaration to its column. With any transformer, TypeORM would look keys up by `or` and not `in`. */
export function unload(column: TypeOrmColumn): void {
  const declaration = (column.transformer as Carrier)?.[DECLARATION]
  if (!declaration) return
  Object.defineProperty(column, DECLARATION, { value: declaration })
  column.transformer = undefined
}

export function declarationOf(column: TypeOrmColumn | undefined): ColumnRole | undefined {
  return (column as Carrier)?.[DECLARATION]
}

/** The declaration of the keys that a column holds: its own, or that of the column it refers to. */
export function heldKeysOf(column: TypeOrmColumn): KeyColumnRole | undefined {
  const seen = new Set<TypeOrmColumn>()
  for (let link: TypeOrmColumn | undefined = column; link && !seen.has(link); link = link.referencedColumn) {
    const declaration = declarationOf(link)
    if (declaration && declaration.role !== 'version') return declaration
    seen.add(link)
  }
  return undefined
}

export function labelOf(column: TypeOrmColumn): string {
  return `"${column.entityMetadata.name}.${column.propertyPath}"`
}
