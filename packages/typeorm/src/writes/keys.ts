import { isMissing, type Row, run } from '@keywright/sql/internal'
import type { ObjectLiteral } from 'typeorm'
import type { TypeOrmColumn } from '../columns/declaration.js'
import { valuesOf } from '../columns/entity-values.js'
import type { BuilderWrite } from '../wiring.js'

/** A key or first version that Keywright put on a row, and what the row held before. */
export type Filled = readonly [row: ObjectLiteral, column: TypeOrmColumn, before: unknown]

export function lacks(row: ObjectLiteral, column: TypeOrmColumn): boolean {
  return isMissing(column.getEntityValue(row))
}

export function takeBack(filled: readonly Filled[]): void {
  for (const [row, column, before] of filled) column.setEntityValue(row, before)
}

/**
 * Fills in the keys that new rows lack, and the first versions that are not 1. The engine sees flat copies, as
 * a part may sit in a relation.
 */
export async function fillMissing(
  { engine, host, model, runner }: BuilderWrite,
  rows: readonly ObjectLiteral[],
): Promise<Filled[]> {
  const copies = rows.map((row) => valuesOf(model.keyInputs, row))
  await run(engine.keys.fill(model, copies, host.sessionOn(runner)))
  const filled: Filled[] = []
  const { versionColumn } = model.metadata
  for (const column of versionColumn ? [...model.madeColumns, versionColumn] : model.madeColumns) {
    rows.forEach((row, index) => {
      const value = (copies[index] as Row)[column.propertyPath]
      const before = column.getEntityValue(row)
      if (isMissing(value) || (column.isVersion ? value === before : !isMissing(before))) return
      column.setEntityValue(row, value)
      filled.push([row, column, before])
    })
  }
  return filled
}
