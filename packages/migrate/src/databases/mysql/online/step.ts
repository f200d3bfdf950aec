import type { TableName } from '@keywright/sql/internal'
import type { OnlineStep } from '../../online.js'
import { isTable, literal } from '../syntax.js'

type OnlinePhase = OnlineStep['phase']

/** A step on work tables, or on Keywright's own. A `data` step is one transaction, and any other can be repeated. */
export function plainStep(
  phase: OnlinePhase,
  kind: 'data' | 'schema' | 'guard',
  reason: string,
  sql: readonly string[],
): OnlineStep {
  return { phase, kind, reason, sql, lock: 'none', action: { kind: 'transaction' } }
}

/** Statements that need some of the application's tables to themselves for a moment. */
export interface ExclusiveWork {
  readonly tables: readonly TableName[]
  /** A condition. They are passed over unless it holds, so that a step can be repeated. */
  readonly needed: string
  readonly sql: readonly string[]
}

export const BRIEF_LOCK = 'metadata, briefly'

export function exclusiveStep(
  phase: OnlinePhase,
  reason: string,
  work: readonly ExclusiveWork[],
): OnlineStep {
  const parts = work.map(({ tables, needed, sql }) => ({
    tables: tables.map(({ schema, name }) => ({ schema, name })),
    needed,
    statements: sql.length,
  }))
  const sql = work.flatMap((part) => part.sql)
  return { phase, kind: 'schema', reason, sql, lock: BRIEF_LOCK, action: { kind: 'exclusive', parts } }
}

/** Runs the statement that an expression spells out. */
export function spelled(expression: string): string[] {
  return [
    `set @keywright_online = ${expression}`,
    'prepare keywright_online from @keywright_online',
    'execute keywright_online',
  ]
}

export function hasTable(name: string): string {
  return `exists (select 1 from information_schema.tables where ${isTable({ name })})`
}

/** With its `table`, MariaDB need not open every other. */
export function hasTrigger(name: string, table?: string): string {
  const isOnTable = table === undefined ? '' : ` and event_object_table = ${literal(table)}`
  return `exists (select 1 from information_schema.triggers where event_object_schema = database()${isOnTable} and trigger_name = ${literal(name)})`
}

/** Follows `select …`: the foreign keys of a table that meet a condition. */
export function fromForeignKeys(table: string, condition: string): string {
  return `from information_schema.referential_constraints where constraint_schema = database() and table_name = ${literal(table)} and ${condition}`
}
