import type { Strategy } from '@keywright/core'
import type { KeyColumn } from '@keywright/sql/internal'
import { type Column, getTableColumns, type SQL, type Table } from 'drizzle-orm'

export interface KeyDeclaration {
  readonly role: 'key' | 'keyRef'
  /** The table as it was declared, never an alias. */
  readonly table: Table
  readonly strategy: Strategy
  /** The column under its declared name, which a database's `casing` may change. */
  readonly keyColumn: KeyColumn
  /** How the column's values leave the database: JSON can carry only `text` unharmed. */
  readonly storage: 'text' | 'int32' | 'int64' | 'bytes' | 'uuid-bytes'
}

export interface VersionDeclaration {
  readonly role: 'version'
  readonly table: Table
  readonly required: boolean
  /** The stored version plus one. `column` may belong to an alias of the table. */
  raised(column: Column): SQL
}

/** What one of our helpers declared about a column. */
export type HelperDeclaration = KeyDeclaration | VersionDeclaration

const DECLARATION: unique symbol = Symbol.for('keywright.drizzle.declaration')

export function declare(column: Column, declaration: HelperDeclaration): void {
  Object.defineProperty(column, DECLARATION, { value: declaration, configurable: true })
}

export function declarationOf(column: unknown): HelperDeclaration | undefined {
  return (column as { [DECLARATION]?: HelperDeclaration } | undefined)?.[DECLARATION]
}

export interface Declared<D extends HelperDeclaration> {
  readonly property: string
  readonly column: Column
  readonly declaration: D
}

/** Every write asks for these, and a table never changes. */
const declared = new WeakMap<Table, readonly Declared<HelperDeclaration>[]>()

/** A table's columns of one role. */
export function declaredAs(table: Table, role: 'version'): Declared<VersionDeclaration>[]
export function declaredAs(table: Table, role: 'key' | 'keyRef'): Declared<KeyDeclaration>[]
export function declaredAs(table: Table, role: HelperDeclaration['role']): Declared<HelperDeclaration>[] {
  return declaredIn(table).filter(({ declaration }) => declaration.role === role)
}

export function versionOf(table: Table): Declared<VersionDeclaration> | undefined {
  return declaredAs(table, 'version')[0]
}

/** Whether a table has one of Keywright's columns. */
export function isManaged(table: Table): boolean {
  return declaredIn(table).length > 0
}

/** The table behind an alias. */
export function unaliased(table: Table): Table {
  return declaredIn(table)[0]?.declaration.table ?? table
}

function declaredIn(table: Table): readonly Declared<HelperDeclaration>[] {
  let all = declared.get(table)
  if (!all) {
    all = Object.entries(getTableColumns(table) ?? {}).flatMap(([property, column]) => {
      const declaration = declarationOf(column)
      return declaration ? { property, column, declaration } : []
    })
    declared.set(table, all)
  }
  return all
}
