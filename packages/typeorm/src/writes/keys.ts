import { definitionOf } from '@keywright/core/internal'
import { assertInt64, isMissing, type Row, run } from '@keywright/sql/internal'
import type { EntityMetadata, ObjectLiteral } from 'typeorm'
import { type Column, heldKeysOf, labelOf } from '../columns/declaration.js'
import { valuesOf } from '../columns/entity-values.js'
import { asHeld, heldTypeOf } from '../columns/values.js'
import { dialectOf } from '../host/dialect.js'
import type { Write } from '../wiring.js'

/** A key that Keywright put on a row. */
export type Filled = readonly [row: ObjectLiteral, column: Column]

export function lacks(row: ObjectLiteral, column: Column): boolean {
  return isMissing(column.getEntityValue(row))
}

/** A column whose property holds a key itself, and not a related entity or what a transformer makes a key of. */
export interface KeyHolder {
  readonly column: Column
  readonly type: 'string' | 'number'
  readonly integer: boolean
}

const holders = new WeakMap<EntityMetadata, readonly KeyHolder[]>()

export function keyHoldersOf(metadata: EntityMetadata): readonly KeyHolder[] {
  let found = holders.get(metadata)
  if (found) return found
  found = metadata.nonVirtualColumns.flatMap((column) => {
    const held = heldKeysOf(column)
    if (!held || column.transformer || column.propertyName === column.relationMetadata?.propertyName)
      return []
    const integer = definitionOf(held.strategy).column.kind.startsWith('int')
    return { column, type: heldTypeOf(held), integer }
  })
  holders.set(metadata, found)
  return found
}

/**
 * Puts the integer keys that the caller gave into the entity's own type, in which TypeORM compares them,
 * and says whether any changed. Throws `UNSAFE_NUMBER` for a number that may be rounded.
 */
export function normalizeKeys(metadata: EntityMetadata, row: ObjectLiteral): boolean {
  let changed = false
  for (const { column, type } of keyHoldersOf(metadata)) {
    const given = column.getEntityValue(row)
    if (given === undefined) continue
    const held = asHeld(given, type)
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
  rows: readonly ObjectLiteral[],
): Promise<Filled[]> {
  const copies = rows.map((row) => valuesOf(model.keyInputs, row))
  await run(engine.keys.fill(model, copies, host.sessionOn(runner)))
  const filled: Filled[] = []
  for (const column of model.madeColumns) {
    rows.forEach((row, index) => {
      const key = (copies[index] as Row)[column.propertyPath]
      if (isMissing(key) || !lacks(row, column)) return
      column.setEntityValue(row, key)
      filled.push([row, column])
    })
  }
  return filled
}
