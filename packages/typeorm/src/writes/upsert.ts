import type { KeywrightError } from '@keywright/core'
import { expectedVersionOf, listOf, uncheckable } from '@keywright/sql/internal'
import type { ObjectLiteral } from 'typeorm'
import { dialectOf } from '../host/dialect.js'
import type { TypeOrmModel } from '../host/model.js'
import { unknownTypeOrm } from '../internals/around.js'
import type { EntityQueryBuilder } from '../internals/shapes.js'
import { carriedBy } from './carried.js'
import { versionRequired } from './filter.js'

/** Whether the insert changes a row that it meets. Only MySQL does so when it is also told to ignore errors. */
function overwrites({ expressionMap, connection }: EntityQueryBuilder): boolean {
  const { onUpdate, onIgnore } = expressionMap
  return Boolean(onUpdate?.overwrite?.length) && (!onIgnore || dialectOf(connection).name === 'mysql')
}

/** The names of the columns that an upsert overwrites. A row keeps its keys, and its version only rises. */
export function overwrittenBy({ expressionMap }: EntityQueryBuilder, model: TypeOrmModel): string[] {
  const kept = [...model.primaryKey, ...model.keys, model.version].map((field) => field?.column)
  return expressionMap.onUpdate.overwrite?.filter((column) => !kept.includes(column)) ?? []
}

/** The version that an upsert expects, if it carries one. Throws `UNSAFE_WRITE` if it has several rows. */
export function expectedByUpsert(builder: EntityQueryBuilder, model: TypeOrmModel): number | undefined {
  if (!overwrites(builder)) return undefined
  const rows = listOf<ObjectLiteral | undefined>(builder.expressionMap.valuesSet)
  const given = rows.map((row) => carriedBy(builder, model, row)).find((version) => version !== undefined)
  if (given === undefined) return undefined
  if (rows.length === 1 && rows[0]) return expectedVersionOf(model, given)
  throw uncheckable(model, 'it is an upsert of several rows', 'Use save(), or upsert one row at a time.')
}

/** The version that each running insert carried. Its rows may by now hold the versions that they start at. */
export const runningInserts = new WeakMap<EntityQueryBuilder, number | undefined>()

/** Refuses the SQL of a write that is checked only by `execute()`. */
export function notExecuted(model: TypeOrmModel): KeywrightError {
  return uncheckable(model, 'its SQL is used in another statement', 'Run it with execute().')
}

/** The SQL of an insert. If it meets an existing row, that row keeps its keys and its version rises. */
export function renderUpsert(builder: EntityQueryBuilder, model: TypeOrmModel, render: () => string): string {
  if (!overwrites(builder)) return render()
  if (!runningInserts.has(builder) && expectedByUpsert(builder, model) !== undefined) throw notExecuted(model)
  if (model.version?.required && runningInserts.get(builder) === undefined)
    throw versionRequired(model, 'Give the row that version, or 0 if it is new.')
  const { expressionMap } = builder
  const { onUpdate } = expressionMap
  const mysql = dialectOf(builder.connection).name === 'mysql'
  const overwrite = overwrittenBy(builder, model)
  // With nothing to overwrite, TypeORM would write `insert ignore`, which also truncates values.
  const first = overwrite[0] ?? (onUpdate.overwrite?.[0] as string)
  expressionMap.onUpdate = {
    ...onUpdate,
    overwrite: overwrite.length > 0 ? overwrite : [first],
    // TypeORM adds to this list each time that it renders.
    overwriteCondition: onUpdate.overwriteCondition && [...onUpdate.overwriteCondition],
  }
  let sql: string
  try {
    sql = render()
  } finally {
    expressionMap.onUpdate = onUpdate
  }

  const name = builder.escape(first)
  const clause = mysql ? ' ON DUPLICATE KEY UPDATE ' : ' DO UPDATE SET '
  const assignment = mysql ? `${name} = VALUES(${name})` : `${name} = EXCLUDED.${name}`
  const at = sql.lastIndexOf(clause + assignment)
  if (at < 0) throw unknownTypeOrm('its upsert has another form')
  if (runningInserts.get(builder) === 0) return withoutUpdate(sql, at)
  const aliased = builder.connection.options.type === 'postgres' && builder.alias !== model.metadata.tablePath
  const table = builder.escape(aliased ? builder.alias : model.metadata.tableName)
  const version = model.version && builder.escape(model.version.column)
  const assignments = overwrite.length > 0 ? [assignment] : []
  if (version) assignments.push(`${version} = ${table}.${version} + 1`)
  const replacement = assignments.join(', ') || `${name} = ${table}.${name}`
  return sql.slice(0, at) + clause + replacement + sql.slice(at + clause.length + assignment.length)
}

/**
 * Makes an upsert leave an existing row alone, as version 0 asks. Its update starts `at` this place.
 * TypeORM's `overwriteCondition` cannot do that: older releases ignore it, and would overwrite the row.
 */
function withoutUpdate(sql: string, at: number): string {
  const returning = sql.indexOf(' RETURNING ', at)
  if (returning < 0) throw unknownTypeOrm('its upsert returns no row')
  return `${sql.slice(0, at)} DO NOTHING${sql.slice(returning)}`
}
