import type { ObjectLiteral, UpdateQueryBuilder } from 'typeorm'
import type { Column } from '../columns/declaration.js'
import { withValue } from '../columns/entity-values.js'
import { throwTranslated } from '../host/errors.js'
import type { Model } from '../host/model.js'
import type { Builder } from '../internals/shapes.js'
import { pinsVersion, versionRequired } from './filter.js'

/** What a save asks of the statement that TypeORM builds for one of its rows. */
export interface RowWrite {
  readonly version: Column
  /** Absent for a row that is written unchecked. */
  readonly expected: number | undefined
  /** Set by the statement: how many rows it matched, this one or others. */
  affected?: number
}

/** By the object that TypeORM passes to its builder as the row's identifier. */
export const rowWrites = new WeakMap<object, RowWrite>()

const deletes = new WeakMap<Builder, RowWrite[]>()

/** Adds each row's version to the filter of a save's delete. */
export function noteRows(builder: Builder, where: unknown): unknown {
  const writes = Array.isArray(where) ? where.flatMap((identifier) => rowWrites.get(identifier) ?? []) : []
  if (writes.length === 0) return where
  deletes.set(builder, writes)
  return (where as ObjectLiteral[]).map((identifier) => {
    const write = rowWrites.get(identifier)
    return write?.expected === undefined ? identifier : withValue(identifier, write.version, write.expected)
  })
}

/** Runs an update, delete, soft delete or restore, with the check that a save asked for. */
export async function executeChange(
  builder: Builder,
  proceed: () => Promise<ObjectLiteral>,
): Promise<ObjectLiteral> {
  const update = updateOf(builder)
  if (update?.expected !== undefined) {
    ;(builder as UpdateQueryBuilder<ObjectLiteral>)
      .andWhere(`${builder.escape(update.version.databaseName)} = :keywright_version`)
      .setParameter('keywright_version', update.expected)
  }
  const result = await proceed().catch(throwTranslated)
  for (const write of update ? [update] : (deletes.get(builder) ?? [])) write.affected = result.affected
  if (update?.expected !== undefined && result.affected > 0) {
    // Where TypeORM reads the row again, it may see the version of a later writer.
    result.generatedMaps[0] = withValue(result.generatedMaps[0] ?? {}, update.version, update.expected + 1)
  }
  return result
}

/** The SQL of such a statement. It never sets a version that the caller gave. */
export function renderChange(builder: Builder, model: Model, render: () => string): string {
  const { versionColumn: version, materializedPathColumn: path } = model.metadata
  const { expressionMap } = builder
  if (!version) return render()
  const values = expressionMap.queryType === 'update' ? (expressionMap.valuesSet as ObjectLiteral) : undefined
  // TypeORM rewrites a tree's paths in statements of its own, before it updates the row that moved.
  const upkeep = values && path && String(Object.keys(values)) === path.propertyPath
  const ofSave = updateOf(builder) !== undefined || deletes.has(builder)
  if (model.version?.required && !upkeep && !ofSave && !pinsVersion(expressionMap.wheres, version)) {
    throw versionRequired(model, 'Add it to the filter, or use save(), remove(), kw.update or kw.remove.')
  }
  if (!values || !(upkeep || version.getEntityValue(values) !== undefined)) return render()
  const stored = builder.escape(version.databaseName)
  expressionMap.valuesSet = withValue(values, version, () => (upkeep ? stored : `${stored} + 1`))
  try {
    return render()
  } finally {
    expressionMap.valuesSet = values
  }
}

function updateOf({ expressionMap }: Builder): RowWrite | undefined {
  const [identifier] = expressionMap.whereEntities
  return identifier && rowWrites.get(identifier)
}
