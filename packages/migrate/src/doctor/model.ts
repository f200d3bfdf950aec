import type { Strategy } from '@keywright/core'
import type { OwnTable, TableName } from '@keywright/sql/internal'
import type { Reference } from '../catalog/model.js'
import type { DeclaredColumn } from '../changes/request.js'

/** In the order in which findings are listed, which is also an order in which their fixes can run. */
export const FINDING_CODES = [
  'UNFINISHED_CHANGE',
  'NOT_SET_UP',
  'TABLES_EXPOSED',
  'KEY_HEADROOM',
  'SEQUENCE_BEHIND',
  'FOREIGN_KEY_TYPE',
  'KEY_COLLATION',
  'NO_PRIMARY_KEY',
  'VERSION_UNGUARDED',
  'EPOCH_ENDING',
  'UNSAFE_NUMBER',
  'UUID_AS_TEXT',
  'RANDOM_KEY',
  'UNDECLARED_REFERENCE',
] as const

type FindingCode = (typeof FINDING_CODES)[number]

export interface Finding {
  readonly code: FindingCode
  /** An `error` fails now or soon, a `warning` will in time, and `info` is worth knowing but does not fail doctor. */
  readonly severity: 'error' | 'warning' | 'info'
  readonly table?: string | undefined
  readonly column?: string | undefined
  /** The evidence, and what follows from it. */
  readonly message: string
  readonly fix: Fix
  /** `KEY_HEADROOM`: from 0 to 1. */
  readonly usedShare?: number
}

export type Fix =
  /** The arguments of `keywright`, not yet quoted for a shell. */
  | { readonly kind: 'command'; readonly args: readonly string[] }
  | { readonly kind: 'sql' | 'edit'; readonly text: string }

export interface Diagnosis {
  readonly tables: number
  readonly findings: readonly Finding[]
  /** What could not be looked at, and why. */
  readonly unchecked: readonly string[]
}

/** A column in the database's own spelling. */
export interface ColumnName {
  readonly table: TableName
  readonly column: string
}

/** What a project's source says of its keys. */
export interface ProjectFacts {
  readonly keys: readonly (ColumnName & { readonly strategy: Strategy })[]
  readonly declared: readonly DeclaredColumn[]
  readonly references: readonly Reference[]
  /** Keywright's tables that the project uses. `reason` is a clause such as `users.id leases its keys`. */
  readonly needs: readonly { readonly reason: string; readonly tables: readonly OwnTable[] }[]
  readonly rounding: readonly RoundingSetting[]
}

/** Code that reads 64-bit integers as JavaScript numbers. */
export interface RoundingSetting {
  /** A sentence that names the file and the line. */
  readonly problem: string
  readonly edit: string
  /** The one column that it affects. By default it affects all. */
  readonly only?: ColumnName
}
