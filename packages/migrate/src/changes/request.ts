import type { Strategy } from '@keywright/core'
import type { ValueType } from '@keywright/core/internal'
import type { TableName } from '@keywright/sql/internal'
import type { Reference } from '../catalog/model.js'
import type { MigratorLimits } from './draft/reshape.js'

/**
 * What a user asks for. Each change declares its own fields, and the journal stores them.
 * Names are as a user types them: `table` or `schema.table`, quoted or not, in any letter case that is unambiguous.
 */
export interface AnyRequest extends Followed {
  readonly kind: string
}

export interface Target {
  readonly to: Strategy
  /** The key's SQL type, in place of the strategy's own, as in `binary(16)`. */
  readonly type?: string | undefined
}

export interface Timed {
  readonly timeColumn?: string | undefined
}

export interface Followed {
  /** References without a constraint: `table.column`, or `table.column=parent` where several tables change. */
  readonly also?: readonly string[] | undefined
  /** Suspects that are no references, or may keep the old keys: `table.column` or `map:<name>`. */
  readonly leave?: readonly string[] | undefined
}

/** An ORM's own names for what a plan creates, so that its diff finds nothing. `undefined` takes the default. */
export interface Naming {
  /** `current` is the name of the constraint that is replaced, which is also the default. */
  primaryKey?(table: TableName, columns: readonly string[], current: string | undefined): string | undefined
  foreignKey?(reference: Reference, current: string | undefined): string | undefined
  unique?(table: TableName, columns: readonly string[]): string | undefined
  /** The name of a key or an index once its columns have other names. By default it stays. */
  renamed?(before: NamedPart, after: NamedPart): string | undefined
  /** How a new unique key is made. By default `constraint`; Prisma makes an `index`. */
  readonly uniqueAs?: 'constraint' | 'index'
  /** Whether a one-to-one relation needs a unique key on exactly its own columns, as in Prisma. */
  readonly uniqueRelations?: boolean
  /** The ORM's spelling of a type that the plan gives to a column, such as `varchar` for SQLite's `text`. */
  columnType?(type: string, table: TableName, column: string): string | undefined
}

export interface NamedPart {
  readonly kind: 'primary' | 'foreign' | 'unique' | 'index'
  readonly table: TableName
  readonly name: string
  readonly columns: readonly string[]
  readonly target?: TableName
  readonly targetColumns?: readonly string[]
}

/** What an ORM's schema says of a column, in the database's own spelling. */
export interface DeclaredColumn {
  readonly table: TableName
  readonly column: string
  /**
   * A `version`, or where a new row's value comes from: the application has `chosen` it, it is `derived` from the
   * row, the database's `counter` gives it, or a strategy or a default makes a `unique` one.
   */
  readonly role: 'version' | 'chosen' | 'derived' | 'counter' | 'unique'
  /** Of a key of Keywright's. Absent if only running the source would tell. */
  readonly strategy?: Strategy | undefined
  /** The JavaScript type of an integer, where the declaration itself decides it. */
  readonly valueType?: ValueType | undefined
}

/** A relation through which an ORM checks or raises the versions of `table`, if it has any. */
export interface Cascade {
  readonly table: TableName
  /** As the schema names it, such as `Author.books`. */
  readonly relation: string
  /** Also the kind of its note. */
  readonly effect: 'checked-by-cascade' | 'raised-by-nested-write' | 'raised-by-own-relation'
}

export interface PlanOptions {
  readonly declared?: readonly DeclaredColumn[] | undefined
  readonly migrator?: MigratorLimits | undefined
  readonly naming?: Naming | undefined
  readonly cascades?: readonly Cascade[] | undefined
  readonly references?: readonly Reference[] | undefined
  /** Gives the plan with its unsettled suspects, in place of refusing it. Such a plan is not to be run. */
  readonly listSuspects?: boolean | undefined
}
