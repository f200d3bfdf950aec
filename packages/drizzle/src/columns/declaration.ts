import type { Strategy } from '@keywright/core'
import { type Column, getTableColumns, type SQL, type Table } from 'drizzle-orm'

export interface KeyDeclaration {
  readonly role: 'key' | 'keyRef'
  readonly strategy: Strategy
  /** How the column's values leave the database: JSON can carry only `text` unharmed. */
  readonly storage: 'text' | 'int32' | 'int64' | 'bytes' | 'uuid-bytes'
}

export interface VersionDeclaration {
  readonly role: 'version'
  readonly required: boolean
  /** The stored version plus one. `column` may belong to an alias of the table. */
  raised(column: Column): SQL
}

/** What one of our helpers declared about a column. */
export type Declaration = KeyDeclaration | VersionDeclaration

const DECLARATION: unique symbol = Symbol.for('keywright.drizzle.declaration')

export function declare(column: Column, declaration: Declaration): void {
  Object.defineProperty(column, DECLARATION, { value: declaration, configurable: true })
}

export function declarationOf(column: unknown): Declaration | undefined {
  return (column as { [DECLARATION]?: Declaration } | undefined)?.[DECLARATION]
}

export interface Declared<D extends Declaration> {
  readonly property: string
  readonly column: Column
  readonly declaration: D
}

/** Every write asks for these, and a table never changes. */
const declared = new WeakMap<Table, readonly Declared<Declaration>[]>()

/** A table's columns of one role. */
export function declaredAs(table: Table, role: 'version'): Declared<VersionDeclaration>[]
export function declaredAs(table: Table, role: 'key' | 'keyRef'): Declared<KeyDeclaration>[]
export function declaredAs(table: Table, role: Declaration['role']): Declared<Declaration>[] {
  let all = declared.get(table)
  if (!all) {
    all = Object.entries(getTableColumns(table)).flatMap(([property, column]) => {
      const declaration = declarationOf(column)
      return declaration ? { property, column, declaration } : []
    })
    declared.set(table, all)
  }
  return all.filter(({ declaration }) => declaration.role === role)
}
