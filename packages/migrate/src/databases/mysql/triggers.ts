import type { TableName } from '@keywright/sql/internal'
import { label, nameOf } from '../../catalog/lookup.js'
import type { Trigger } from '../../catalog/model.js'
import { shortHash } from '../../catalog/standard-sql.js'
import type { Step } from '../../changes/draft/step.js'
import { failIf, literal, standard } from './syntax.js'

/**
 * Strict, so that no value is cut short. A key of 0 must not be taken as a request for a new one, and a date
 * such as 30 February that is stored already must not stop a table from being copied.
 */
export const SQL_MODE = "'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION,ALLOW_INVALID_DATES'"

export const FENCE_PREFIX = 'keywright_fence_'

/** A trigger runs under the SQL mode in which it was created. A fence that was created in this one refuses nothing. */
export const OPEN_FENCE_MODE = 'NO_UNSIGNED_SUBTRACTION'

/** The name of a trigger that lasts only for a change. The checks of a table's shape pass over these. */
export function fenceName(table: TableName, purpose: string): string {
  return `${FENCE_PREFIX}${shortHash(table.name, 12)}_${purpose}`
}

export function beforeEachRow(event: string, table: TableName, name: string, statement: string): Trigger {
  const trigger = standard.table({ schema: table.schema, name })
  return {
    name,
    event,
    definition: `create trigger ${trigger} before ${event} on ${standard.table(table)} for each row ${statement}`,
  }
}

export function dropTriggers({ schema }: TableName, triggers: readonly Trigger[]): string[] {
  return triggers.map(({ name }) => `drop trigger if exists ${standard.table({ schema, name })}`)
}

/** Creates the triggers in order, each under its own SQL mode and collation. Safe to repeat. */
export function createTriggers(table: TableName, triggers: readonly Trigger[]): string[] {
  const create = ({ definition, sqlMode, collation }: Trigger): string[] => {
    // Under another character set, `prepare` would garble the trigger's text.
    const statements = collation?.startsWith('utf8') ? underCollation(collation, definition) : [definition]
    if (sqlMode === undefined) return statements
    return [`set session sql_mode = ${literal(sqlMode)}`, ...statements, `set session sql_mode = ${SQL_MODE}`]
  }
  return [...dropTriggers(table, triggers), ...triggers.flatMap(create)]
}

/** A trigger's strings and casts have this collation. Under another, comparing them with a column can fail. */
function underCollation(collation: string, statement: string): string[] {
  return [
    // An attempt that failed has saved the session's own already.
    'set @keywright_collation = coalesce(@keywright_collation, @@session.collation_connection)',
    `set session collation_connection = ${literal(collation)}`,
    statement,
    'set session collation_connection = @keywright_collation',
    'set @keywright_collation = null',
  ]
}

/**
 * A fence is three triggers that refuse every other session's writes. Unlike a lock they outlast a killed run, so nothing
 * is written to a half-changed table before the run is resumed.
 */
export function fence(table: TableName): { readonly raise: Step; readonly lift: Step } {
  const body = failIf(
    `@keywright_migrating is null and find_in_set('${OPEN_FENCE_MODE}', @@session.sql_mode) = 0`,
    'Keywright is changing this table. Write again when it has finished.',
  )
  const triggers = ['insert', 'update', 'delete'].map((event) =>
    beforeEachRow(event, table, fenceName(table, event), body),
  )
  const step = { kind: 'schema', lock: 'metadata', repeatable: true } as const
  const create = createTriggers(table, triggers)
  const drop = dropTriggers(table, triggers)
  return {
    raise: {
      ...step,
      table: nameOf(table),
      stops: [nameOf(table)],
      sql: create,
      undo: drop,
      reason: `Stops writes to ${label(table)}.`,
    },
    lift: { ...step, sql: drop, reason: `Allows writes to ${label(table)} again.` },
  }
}
