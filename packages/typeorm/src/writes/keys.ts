import { definitionOf } from '@keywright/core/internal'
import { assertInt64, type Row, run } from '@keywright/sql/internal'
import type { EntityMetadata, ObjectLiteral } from 'typeorm'
import { type Column, heldKeysOf, labelOf } from '../columns/declaration.js'
import { asHeld, heldTypeOf } from '../columns/values.js'
import { dialectOf } from '../host/dialect.js'
import { valuesOf } from '../host/model.js'
import type { Write } from '../internals/builders.js'

/** A key that Keywright put on a row. */
export type Filled = readonly [row: ObjectLiteral, column: Column]

export function lacks(row: ObjectLiteral, column: Column): boolean {
  return (column.getEntityValue(row) ?? undefined) === undefined
}

/**
 * Puts the integer keys that the caller gave into the entity's own type, in which TypeORM compares them,
 * and says whether any changed. Throws `UNSAFE_NUMBER` for a number that may be rounded.
 */
export function normalizeKeys({ nonVirtualColumns }: EntityMetadata, row: ObjectLiteral): boolean {
  let changed = false
  for (const column of nonVirtualColumns) {
    const declaration = heldKeysOf(column)
    if (!declaration || column.transformer || column.propertyName === column.relationMetadata?.propertyName)
      continue
    const given = column.getEntityValue(row)
    const held = asHeld(given, heldTypeOf(declaration))
    if (typeof held === 'string' && /^-?\d{19,}$/.test(held) && isSqliteInteger(column)) {
      assertInt64(BigInt(held), labelOf(column), column.entityMetadata.name)
    }
    if (Object.is(held, given)) continue
    column.setEntityValue(row, held)
    changed = true
  }
  return changed
}

function isSqliteInteger({ entityMetadata, type }: Column): boolean {
  return dialectOf(entityMetadata.connection).name === 'sqlite' && /int/.test(String(type))
}

/** Fills in the keys that the rows lack. The engine sees flat copies, as a part may sit in a relation. */
export async function fillKeys(
  { engine, host, model, runner }: Write,
  rows: ObjectLiteral[],
): Promise<Filled[]> {
  const sources = model.keys.flatMap(({ strategy }) => {
    const { source } = definitionOf(strategy)
    return source.kind === 'derived' ? source.fields : []
  })
  const read = model.metadata.columns.filter(
    (column) =>
      column.isPrimary || model.keyColumns.includes(column) || sources.includes(column.propertyPath),
  )
  const copies = rows.map((row) => valuesOf(read, row))
  await run(engine.keys.fill(model, copies, host.sessionOn(runner)))
  const filled: Filled[] = []
  for (const [index, row] of rows.entries()) {
    for (const column of model.keyColumns) {
      const key = (copies[index] as Row)[column.propertyPath]
      if (key === undefined || key === null || !lacks(row, column)) continue
      column.setEntityValue(row, key)
      filled.push([row, column])
    }
  }
  return filled
}
