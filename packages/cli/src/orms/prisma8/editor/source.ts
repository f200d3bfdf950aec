// A contract is written in Prisma's schema language or with its TypeScript builder. `table-editor.ts` decides what
// has to change, and each of the two languages carries that out through these interfaces. Fields go by their
// properties here. Every method throws `CannotEdit` if the source has a form that it might get wrong.
import type { DomainModel } from '../schema.js'

/** A type as both languages call it: `String(storage: varchar)` is `type.String({ storage: 'varchar' })`. */
export interface SpelledType {
  readonly name: string
  readonly options?: Readonly<Record<string, string | number>>
}

/** A constant as JavaScript spells it, or a SQL expression. */
export type FieldDefault = { readonly literal: string; readonly isBigInt: boolean } | { readonly sql: string }

/** What is absent stays as it is, and what is `null` goes. */
export interface FieldEdit {
  type?: SpelledType
  optional?: boolean
  default?: FieldDefault | null
  /** Calls of Keywright's functions, as in `tsid()`. */
  onCreate?: string | null
  onUpdate?: string | null
  /** `null` where the column is named as the property is. */
  column?: string | null
}

export interface SourceIndex {
  readonly fields: readonly string[]
  readonly unique: boolean
  /** Whether it is a unique constraint, which Prisma tells from a unique index. */
  readonly constraint: boolean
  /** Absent where Prisma would choose that name. */
  readonly name: string | undefined
}

export interface RelationEdit {
  readonly target: DomainModel
  readonly before: readonly string[]
  readonly fields: readonly string[]
  readonly references: readonly string[]
  /** Absent without a foreign key. Its name is absent where Prisma would choose that. */
  readonly constraint: { readonly name: string | undefined } | undefined
}

export interface ModelSource {
  /** `alike` names the models that get the same edit, which matters where they share the field's declaration. */
  setField(property: string, edit: FieldEdit, alike: readonly string[]): void
  addField(property: string, edit: FieldEdit & { readonly type: SpelledType }): void
  removeField(property: string): void
  setPrimaryKey(fields: readonly string[], name: string | undefined): void
  /** Declares an index, or gives the name to the one that is declared over these fields. */
  setIndex(index: SourceIndex): void
  removeIndex(index: SourceIndex): void
  /** Prisma is told to derive no index from the new foreign key, as the database has none. */
  changeRelation(edit: RelationEdit): void
}

/** One of Keywright's own tables. The model, its fields and their columns have the same names. */
export interface OwnModel {
  readonly name: string
  readonly fields: readonly {
    readonly name: string
    readonly type: SpelledType
    readonly optional: boolean
  }[]
  readonly primaryKey: readonly string[]
  readonly indexes: readonly SourceIndex[]
}

export interface ContractSource {
  model(model: DomainModel): ModelSource
  /** `namespace` is absent for the usual one. */
  addModels(models: readonly OwnModel[], namespace: string | undefined): void
  /** Makes Keywright's functions known to the source. */
  useExtension(): void
  finish(): void
}

/** Prisma creates a table with this policy where it is missing, and never alters or drops it. */
export const OWN_POLICY = 'tolerated'
export const OWN_TABLES =
  "// Keywright's own tables. Prisma would offer to drop them if they were not declared."
