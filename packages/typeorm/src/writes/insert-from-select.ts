import { KeywrightError } from '@keywright/core'
import type { InsertResult, ObjectLiteral, SelectQueryBuilder } from 'typeorm'
import { labelOf } from '../columns/declaration.js'
import { throwTranslated } from '../host/errors.js'
import { around } from '../internals/around.js'
import type { BuilderWrite } from '../wiring.js'

/** Runs an insert from a select, which must select its keys. The first version is added where it is not 1. */
export async function insertFromSelect(
  write: BuilderWrite,
  proceed: () => Promise<InsertResult>,
): Promise<InsertResult> {
  const { builder, model, engine } = write
  const { expressionMap } = builder
  const listed = expressionMap.insertColumns
  const isLeftOut = (path: string): boolean => listed.length > 0 && !listed.includes(path)
  const missing = model.madeColumns.find((column) => isLeftOut(column.propertyPath))
  if (missing) {
    throw new KeywrightError(
      'UNSAFE_WRITE',
      `An insert from a select cannot fill in ${labelOf(missing)}. Select a key too, or read the rows and insert them as values.`,
      { entity: model.name },
    )
  }
  const version = model.metadata.versionColumn
  const first = version && isLeftOut(version.propertyPath) ? engine.keys.firstVersion(model) : 1
  if (first === 1) return proceed().catch(throwTranslated)

  // The version goes last in both lists. TypeORM would list it in the entity's order.
  const select = Reflect.get(expressionMap, 'insertFromSelect') as SelectQueryBuilder<ObjectLiteral>
  Reflect.set(expressionMap, 'insertFromSelect', select.clone().addSelect(String(first), 'keywright_version'))
  around(builder, 'getInsertedColumns', (_, columns: () => unknown[]) => [...columns(), version])
  try {
    return await proceed().catch(throwTranslated)
  } finally {
    Reflect.set(expressionMap, 'insertFromSelect', select)
    Reflect.deleteProperty(builder, 'getInsertedColumns')
  }
}
