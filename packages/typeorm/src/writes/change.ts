/** Updates, deletes, soft deletes and restores: the condition on the version, and the SQL that raises it. */
import { listOf } from '@keywright/sql/internal'
import type { ObjectLiteral } from 'typeorm'
import type { TypeOrmColumn } from '../columns/declaration.js'
import { withValue } from '../columns/entity-values.js'
import { throwTranslated } from '../host/errors.js'
import type { TypeOrmModel } from '../host/model.js'
import { countOf, type EntityQueryBuilder, runnerOf } from '../internals/shapes.js'
import { type DataSourceWiring, writeOf } from '../wiring.js'
import { checkOf, type ExpectedRow } from './carried.js'
import { executeChecked, runningChecks } from './checked-change.js'
import { equalitiesOf } from './equalities.js'
import { versionRequired } from './filter.js'

/** What a save asks of the statement that TypeORM builds for one of its rows. */
export interface SavedRowCheck {
  readonly version: TypeOrmColumn
  /** Absent for a row that is written unchecked. */
  readonly expected: number | undefined
  /** Set by the statement: how many rows it matched, this one or others. */
  affected?: number
}

/** By the object that TypeORM passes to its builder as the row's identifier. */
export const rowWrites = new WeakMap<object, SavedRowCheck>()

/** The rows of a save that a builder got through `where`. */
const filtered = new WeakMap<EntityQueryBuilder, SavedRowCheck[]>()

/** Recognises the rows of a save in a filter. A delete takes several, so each gets its version here. */
export function noteRows(builder: EntityQueryBuilder, where: unknown): unknown {
  const identifiers = listOf(where) as readonly ObjectLiteral[]
  if (!identifiers.some((identifier) => rowWrites.has(identifier))) return where
  const writes = identifiers.flatMap((identifier) => rowWrites.get(identifier) ?? [])
  filtered.set(builder, writes)
  if (builder.expressionMap.queryType !== 'delete') return where
  return identifiers.map((identifier) => {
    const write = rowWrites.get(identifier)
    return write?.expected === undefined ? identifier : withValue(identifier, write.version, write.expected)
  })
}

/** Runs the statement, with the check that it carries or that a save asked for. */
export async function executeChange(
  wiring: DataSourceWiring,
  builder: EntityQueryBuilder,
  model: TypeOrmModel,
  proceed: () => Promise<ObjectLiteral>,
): Promise<ObjectLiteral> {
  const writes = savedRowsOf(builder)
  const check = writes || runningChecks.has(builder) ? undefined : checkOf(builder, model)
  if (check) {
    return wiring.host.withRunner(runnerOf(builder), (runner) =>
      executeChecked(writeOf(wiring, builder, model, runner), check),
    )
  }
  const result = await proceed().catch(throwTranslated)
  for (const write of writes ?? []) {
    write.affected = write.expected === undefined ? result.affected : countOf(result)
    if (write.expected === undefined || !write.affected || !result.generatedMaps) continue
    // Where TypeORM reads the row again, it may see the version of a later writer.
    result.generatedMaps[0] = withValue(result.generatedMaps[0] ?? {}, write.version, write.expected + 1)
  }
  return result
}

/** The SQL of such a statement. It expects a version that the caller gave, and never sets it. */
export function renderChange(builder: EntityQueryBuilder, model: TypeOrmModel, render: () => string): string {
  const { versionColumn: version, materializedPathColumn: path } = model.metadata
  if (!version) return render()
  const { expressionMap } = builder
  const { queryType, valuesSet, extraAppendedAndWhereCondition: appended } = expressionMap
  const values = queryType === 'update' ? (valuesSet as ObjectLiteral | undefined) : undefined
  // TypeORM rewrites a tree's paths in statements of its own, before it updates the row that moved.
  const upkeep = values && path && String(Object.keys(values)) === path.propertyPath
  const { expected, copied = [] } = (!upkeep && expectedBy(builder, model, version)) || {}
  const stored = builder.escape(version.databaseName)
  if (values && (upkeep || version.getEntityValue(values) !== undefined)) {
    expressionMap.valuesSet = withValue(values, version, () => (upkeep ? stored : `${stored} + 1`))
  }
  if (expected !== undefined) {
    // TypeORM brackets the caller's filter before it adds this.
    const sameRow = copied.map(([column, value]) => hasValue(builder, column, value))
    const condition = [`${stored} = :keywright_version`, ...sameRow].join(' AND ')
    expressionMap.extraAppendedAndWhereCondition = appended ? `(${appended}) AND ${condition}` : condition
    builder.setParameter('keywright_version', expected)
  }
  try {
    return render()
  } finally {
    expressionMap.valuesSet = valuesSet
    expressionMap.extraAppendedAndWhereCondition = appended
  }
}

function hasValue(builder: EntityQueryBuilder, column: TypeOrmColumn, value: unknown): string {
  const parameter = `keywright_key_${column.entityMetadata.columns.indexOf(column)}`
  builder.setParameter(parameter, builder.connection.driver.preparePersistentValue(value, column))
  return `${builder.escape(column.databaseName)} = :${parameter}`
}

type Expectation = Pick<SavedRowCheck, 'expected'> & Pick<ExpectedRow, 'copied'>

/** What to add to the filter. Throws `VERSION_REQUIRED` if the write must name one, and does not. */
function expectedBy(
  builder: EntityQueryBuilder,
  model: TypeOrmModel,
  version: TypeOrmColumn,
): Expectation | undefined {
  const writes = savedRowsOf(builder)
  if (writes) return builder.expressionMap.queryType === 'delete' ? undefined : writes[0]
  const check = runningChecks.get(builder) ?? checkOf(builder, model)
  if (check || !model.version?.required || equalitiesOf(builder, model.metadata).has(version)) {
    return check
  }
  throw versionRequired(model, 'Add it to the filter, or use save(), remove(), kw.update or kw.remove.')
}

function savedRowsOf(builder: EntityQueryBuilder): SavedRowCheck[] | undefined {
  const [identifier] = builder.expressionMap.whereEntities
  const write = identifier && rowWrites.get(identifier)
  return write ? [write] : filtered.get(builder)
}
