import type { ValueType } from '@keywright/core/internal'
import type {
  Cascade,
  Catalog,
  Column,
  ForeignKey,
  Index,
  Naming,
  Plan,
  PlanOptions,
  PrimaryKey,
  Reference,
  RoundingSetting,
} from '@keywright/migrate/internal'
import type { Connection, OwnTable, TableName } from '@keywright/sql/internal'
import type { ProjectDraft } from '../project/draft.js'
import type { Project } from '../project/project.js'
import type { SourceColumn } from './declarations.js'
import type { LoadedConfig } from './loading/loaded-config.js'
import type { StrategyReader } from './strategies.js'

export interface OrmContext {
  readonly project: Project
  readonly draft: ProjectDraft
  readonly catalog: Catalog
  /** What the ORM's configuration said when it ran. Absent if it was not needed, or could not be loaded. */
  readonly loaded?: LoadedConfig | undefined
  /** The variables for the ORM's own commands, with those of `.env`. */
  environment(): NodeJS.ProcessEnv
  /** The folder of migrations, where the user names one. */
  readonly out?: string | undefined
}

/** One project's ORM: its schema, which is edited in the draft, and its migrations. */
export interface Orm extends OrmMigrations {
  readonly naming?: Naming
  /** What the service that runs the project's migrations refuses. */
  readonly migrator?: PlanOptions['migrator']
  /** Every relation in the schema, with names as far as the source shows them. */
  relations(): Reference[]
  /** The relations through which a write reaches further rows. */
  cascades?(): Cascade[]
  /** What the schema calls its tables and columns. */
  models?(): ModelNames[]
  /** The columns whose source shows where their values come from. */
  declarations?(strategies: StrategyReader): SourceColumn[]
  /** The columns that the schema reads as numbers, which round 64-bit keys. */
  rounding?(): RoundingSetting[]
  /** The columns that are declared as narrow integers, and would hand a driver's text on as it is. */
  unconvertedIntegers?(): UnconvertedInteger[]
  /** Absent where there is no schema to edit. */
  readonly schema?: SchemaEditor
}

export interface UnconvertedInteger {
  readonly table: TableName
  readonly column: string
  /** The part of its source that is at fault. */
  readonly declaration: string
}

export interface OrmMigrations {
  /** Warnings about running this plan as a migration of the project. Throws where that would lose data. */
  review?(plan: Plan): string[]
  /** Throws where the ORM would lose data after this plan, however it is run. */
  assertSafe?(plan: Plan): void
  history(database: Connection): Promise<PastMigration[]>
  /**
   * Saves the draft together with the migration, and gives the migration's files and any that lists it. Throws
   * unless the ORM itself accepts the edited schema.
   */
  writeMigration(migration: NewMigration): Promise<string[]>
  /** Whether edits that need no SQL go through `writeMigration` too, as its migrator keeps track of the schema itself. */
  readonly recordsEdits?: boolean
  /** The command that runs it. `openOrm` puts the project's own in its place. */
  readonly migrateCommand: string
  /** How `init` departs from the usual route in a project that has neither migrations nor tables. */
  firstRoute?(): SetupRoute
}

/** How Keywright's tables reach the database. Usually a migration is written, and `migrateCommand` runs it. */
export interface SetupRoute {
  readonly skipsMigration?: boolean
  /** Writes what has to come before the setup migration, and gives its files. */
  begin?(): Promise<string[]>
  readonly command?: string
  /** Why the ORM's migrator cannot do it, so that the user has to run `keywright apply setup`. */
  readonly whyApply?: string
}

export interface ModelNames extends TableName {
  readonly model: string
  readonly fields: readonly { readonly property: string; readonly name: string }[]
}

export interface PastMigration {
  readonly name: string
  readonly text: string
  /** Absent where the database keeps no record. */
  readonly applied: boolean | undefined
}

export interface NewMigration {
  /** In lower case with underscores. */
  readonly name: string
  readonly plan: Plan
  /** A line for a comment, by which a later `generate` knows whether this migration has run. */
  readonly marker: string
  readonly manual: readonly ManualEdit[]
}

/** An edit that is left to the user. */
export interface ManualEdit {
  readonly table: string
  readonly column?: string | undefined
  readonly edit: string
  readonly reason: string
}

export interface SchemaEditor {
  /** The JavaScript types in which the ORM holds a plain `bigint` column, and a strategy's `bigint` keys. */
  readonly wideIntegers: { readonly column: ValueType; readonly key: ValueType }
  /** The command that has to follow an edit which needs no migration. */
  readonly afterEdit?: string
  /** The editor's methods throw `CannotEdit` if the table's declaration is not found. */
  table(name: TableName): TableEditor
  /** Whether the ORM derives this undeclared table, and its column types, from a relation. */
  isJoinTable?(name: TableName): boolean
  /** Declares the tables that the ORM would otherwise drop. */
  declareOwnTables?(tables: readonly OwnTable[]): void
  finish?(): void
}

/** Each method leaves the declaration as asked, whatever it was, or throws `CannotEdit`. */
export interface TableEditor {
  setColumn(edit: ColumnEdit): void
  dropColumn(name: string): void
  /** Maps the column's property to another name. A rename that is not `final` is followed by another. */
  renameColumn(rename: ColumnRename): void
  /** Absent where the primary key is declared on its columns. */
  setPrimaryKey?(key: PrimaryKey): void
  addIndex(index: Index): void
  dropIndex(index: Index): void
  changeRelation(before: Reference, after: Reference, constraint: ForeignKey | undefined): void
}

export interface ColumnRename {
  readonly from: string
  readonly to: string
  readonly final: boolean
  /** The tables whose column of this name is renamed too. */
  readonly alike: readonly TableName[]
}

export interface EditStrategy {
  readonly name: string
  /** The call, as in `typeid("user")`. */
  readonly code: string
  readonly valueType: ValueType
  /** Its usual column type. */
  readonly sqlType: string
  /** Whether an adapter takes more for granted about a column of that type: that it holds only UUIDs, or bytes. */
  readonly needsNamedType: boolean
}

export interface ColumnEdit {
  readonly column: Column
  /** Absent for a new column. */
  readonly previous: Column | undefined
  readonly role: 'key' | 'reference' | 'version' | 'plain'
  /** Of a key or a reference. */
  readonly strategy: EditStrategy | undefined
  /** Present for an array, whose elements `column` and `previous` then describe. `strategy` is that of their keys. */
  readonly array?: { readonly strategy: EditStrategy | undefined }
  /** Set on a reference whose column, values and JavaScript type all stay, so that a plain declaration is still right. */
  readonly mayStay?: boolean
  readonly primary: 'whole' | 'part' | 'no'
  /** The tables whose column of this name gets this same edit, which matters where they share a declaration. */
  readonly alike: readonly TableName[]
}

/** The source has a form that an automatic edit might get wrong. */
export class CannotEdit extends Error {}
