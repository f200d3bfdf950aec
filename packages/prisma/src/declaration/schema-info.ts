import { createHash } from 'node:crypto'
import type { ValueType } from '@keywright/core/internal'

/** Raised when generated code would mean something else to an older runtime. */
export const SCHEMA_FORMAT = 2

/** What the generator read from the Prisma schema. Prisma keeps none of it for run time. */
export interface SchemaInfo {
  readonly format: number
  /** Of the schema's text. Without it, or with another, the models are compared with the client's. */
  readonly fingerprint?: string
  readonly models: readonly ModelInfo[]
}

export interface ModelInfo {
  readonly name: string
  readonly table: string
  readonly schema?: string
  /** The column of each scalar field. */
  readonly columns: Readonly<Record<string, string>>
  readonly primaryKey: readonly string[]
  /** The names by which a filter selects a compound id or unique constraint, such as `tenantId_id`. */
  readonly compounds: readonly string[]
  /** The `BigInt` fields that are keys or refer to one. */
  readonly wideFields: readonly string[]
  /** Those of them that the application does not hold as a `bigint`. Format 1 has no such list. */
  readonly valueTypes?: Readonly<Record<string, ConvertedType>>
  readonly keys: readonly KeyInfo[]
  /** The fields with `@keyRef`. */
  readonly references?: readonly StrategyField[]
  readonly version?: VersionInfo
  readonly relations: Readonly<Record<string, RelationInfo>>
}

export type ConvertedType = 'number' | 'string'

export interface VersionInfo {
  readonly field: string
  readonly required: boolean
  /** Set if a failed check is thrown as Prisma's own P2025. */
  readonly errors?: 'prisma'
}

export interface StrategyField {
  readonly field: string
  /** A strategy as the annotation spells it, or the arguments of `use("name", { as })`. */
  readonly strategy: string | { readonly use: string; readonly as?: ValueType }
  /** The Prisma type, such as `BigInt`. */
  readonly type: string
}

export interface KeyInfo extends StrategyField {
  /** The `@db` attribute's name and arguments. */
  readonly nativeType?: readonly [string, readonly string[]]
  /** The function in `@default(...)`: `dbgenerated` only if it has no argument, and `kept` under `@keepDefault`. */
  readonly default?: string
}

export interface RelationInfo {
  readonly model: string
  readonly list: boolean
  /** Which model has the foreign key. In an implicit many-to-many relation, neither does. */
  readonly holder: 'this' | 'other' | 'neither'
  /** The fields that are equal in related rows. */
  readonly pairs: readonly (readonly [here: string, there: string])[]
}

export function fingerprintOf(schemaText: string): string {
  return createHash('sha256').update(schemaText).digest('hex')
}

/** The property of the Prisma client that serves a model. */
export function delegateName(model: string): string {
  return model.charAt(0).toLowerCase() + model.slice(1)
}
