/**
 * Decides which columns hold keys, and how a value for each is put into its one spelling. Beside the declared
 * keys, these are TypeORM's own integer and UUID keys of managed entities and their relations: `save` compares
 * keys with `===`, and detaches a child that it takes for another.
 */
import { uuidv4 } from '@keywright/core'
import { canonicalKey, convertKey, holdsIntegers, type KeyUse, type Spell } from '@keywright/sql/internal'
import type { DataSource, EntityMetadata } from 'typeorm'
import type { TypeOrmColumn } from '../columns/declaration.js'
import { declaredKeyColumn, isTransformed, keyColumnWith, rootOf } from '../columns/key-column.js'
import { columnsOf } from '../columns/type-columns.js'
import { around, firstTime } from '../internals/around.js'

export type Speller = (value: unknown, use: KeyUse, spell: Spell) => unknown

export type Spellers = ReadonlyMap<TypeOrmColumn, Speller>

const SMALL_INTEGER = /^((tiny|small|medium)?int(eger|[24])?)$/
const BIG_INTEGER = /^(bigint|int8)$/

/** `bigintsAreText` says how the driver returns a small value of a `bigint` column. */
export function spellersOf(
  { entityMetadatas, driver }: DataSource,
  managed: readonly EntityMetadata[],
  bigintsAreText: boolean,
): Spellers {
  const near = neighbourhoodOf(entityMetadatas, new Set(managed))
  const spellerOf = (column: TypeOrmColumn): Speller | undefined => {
    const declared = declaredKeyColumn(column)
    if (declared) return (value, use, spell) => spell(declared, value, use)
    const root = rootOf(column)
    const isKey = root.isPrimary || root !== column
    if (!isKey || !near.has(root.entityMetadata.tablePath)) return undefined
    if (isTransformed(column) || isTransformed(root)) return undefined
    const type = driver.normalizeType(root)
    if (SMALL_INTEGER.test(type)) return (value) => asRead(value, false)
    if (BIG_INTEGER.test(type)) {
      if (column.isGenerated) refuseRoundedIds(column)
      return (value) => asRead(value, bigintsAreText)
    }
    if (root.type !== 'uuid' && root.generationStrategy !== 'uuid') return undefined
    const uuids = keyColumnWith(column, uuidv4(), 'string')
    return (value, use, spell) => spell(uuids, value, use)
  }
  const spellers = new Map<TypeOrmColumn, Speller>()
  for (const column of entityMetadatas.flatMap(columnsOf)) {
    const speller = spellerOf(column)
    if (speller) spellers.set(column, speller)
  }
  return spellers
}

/** TypeORM turns a bare id of a generated `bigint` into text, in which its rounding could no longer be seen. */
function refuseRoundedIds(column: TypeOrmColumn): void {
  if (!firstTime(column, 'rounded')) return
  around(
    column,
    'createValueMap',
    (_, proceed: (value: unknown, byName?: boolean) => object, value, byName) =>
      proceed(Number.isInteger(value) ? convertKey(value as number, 'number') : value, byName),
  )
}

/** The tables of the managed entities, and of those that have a relation with one. */
function neighbourhoodOf(all: readonly EntityMetadata[], managed: ReadonlySet<EntityMetadata>): Set<string> {
  const near = [...managed]
  for (const entity of all) {
    for (const { inverseEntityMetadata: other } of entity.relations) {
      if (managed.has(entity) || managed.has(other)) near.push(entity, other)
    }
  }
  return new Set(near.map(({ tablePath }) => tablePath))
}

/** An integer in the type that the driver would return it in. Anything else is left to the database. */
function asRead(value: unknown, asText: boolean): unknown {
  if (typeof value === 'number')
    return Number.isInteger(value) ? convertKey(value, asText ? 'string' : 'number') : value
  const integer = typeof value === 'bigint' || (typeof value === 'string' && /^\s*-?\d{1,20}\s*$/.test(value))
  if (!integer) return value
  const exact = BigInt(value)
  return !asText && Number.isSafeInteger(Number(exact)) ? Number(exact) : String(exact)
}

/** Spells without the database. Text that may be stored as it was given stays so, and is reported to `doubt`. */
export function spellAtOnce(doubt: () => void): Spell {
  return (column, value) => {
    const key = canonicalKey(column, value)
    if (key === value || typeof value !== 'string' || holdsIntegers(column)) return key
    doubt()
    return value
  }
}
