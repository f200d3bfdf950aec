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

interface DeclaredColumns {
  readonly all: readonly Declared<HelperDeclaration>[]
  readonly key: readonly Declared<KeyDeclaration>[]
  readonly keyRef: readonly Declared<KeyDeclaration>[]
  readonly version: readonly Declared<VersionDeclaration>[]
}

/** Every write asks for these, and a table never changes. */
const declared = new WeakMap<Table, DeclaredColumns>()

/** A table's columns of one role. */
export function declaredAs<Role extends HelperDeclaration['role']>(
  table: Table,
  role: Role,
): DeclaredColumns[Role] {
  return declaredIn(table)[role]
}

export function versionOf(table: Table): Declared<VersionDeclaration> | undefined {
  return declaredIn(table).version[0]
}

/** Whether a table has one of Keywright's columns. */
export function isManaged(table: Table): boolean {
  return declaredIn(table).all.length > 0
}

/** The table behind an alias. */
export function unaliased(table: Table): Table {
  return declaredIn(table).all[0]?.declaration.table ?? table
}

function declaredIn(table: Table): DeclaredColumns {
  return declared.get(table) ?? readDeclarations(table)
}

function readDeclarations(table: Table): DeclaredColumns {
  const all = Object.entries(getTableColumns(table) ?? {}).flatMap(([property, column]) => {
    const declaration = declarationOf(column)
    return declaration ? { property, column, declaration } : []
  })
  const ofRole = <D extends HelperDeclaration>(role: D['role']): Declared<D>[] =>
    all.filter((each): each is Declared<D> => each.declaration.role === role)
  const columns: DeclaredColumns = {
    all,
    key: ofRole('key'),
    keyRef: ofRole('keyRef'),
    version: ofRole('version'),
  }
  declared.set(table, columns)
  return columns
}
