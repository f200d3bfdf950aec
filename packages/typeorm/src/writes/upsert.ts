import { dialectOf } from '../host/dialect.js'
import type { Model } from '../host/model.js'
import { unknownTypeOrm } from '../internals/around.js'
import type { Builder } from '../internals/shapes.js'
import { versionRequired } from './filter.js'

/** The SQL of an insert. If it meets an existing row, that row keeps its keys and its version rises. */
export function renderUpsert(builder: Builder, model: Model, render: () => string): string {
  const { expressionMap } = builder
  const { onUpdate, onIgnore } = expressionMap
  const firstGiven = onUpdate?.overwrite?.[0]
  if (firstGiven === undefined) return render()
  const mysql = dialectOf(builder.connection).name === 'mysql'
  if (onIgnore && !mysql) return render()
  if (model.version?.required) throw versionRequired(model, 'An upsert cannot check it: use kw.put.')

  const kept = [...model.primaryKey, ...model.keys, model.version].map((field) => field?.column)
  const overwrite = onUpdate.overwrite?.filter((column) => !kept.includes(column)) ?? []
  // With nothing to overwrite, TypeORM would write `insert ignore`, which also truncates values.
  const first = overwrite[0] ?? firstGiven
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
  const aliased = builder.connection.options.type === 'postgres' && builder.alias !== model.metadata.tablePath
  const table = builder.escape(aliased ? builder.alias : model.metadata.tableName)
  const version = model.version && builder.escape(model.version.column)
  const assignments = overwrite.length > 0 ? [assignment] : []
  if (version) assignments.push(`${version} = ${table}.${version} + 1`)
  const replacement = assignments.join(', ') || `${name} = ${table}.${name}`
  return sql.slice(0, at) + clause + replacement + sql.slice(at + clause.length + assignment.length)
}
