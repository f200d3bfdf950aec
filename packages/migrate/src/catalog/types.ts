import type { Catalog } from './catalog.js'
import type { Column, TypeFamily } from './model.js'

const FAMILIES: readonly (readonly [RegExp, TypeFamily])[] = [
  [/^((tiny|small|medium|big|unsigned big )?int(eger|[248])?)\b(?!.*\[)/, 'integer'],
  [/^uuid$/, 'uuid'],
  [/^(var)?binary\(16\)$/, 'binary'],
  [/^(n?(var)?char(acter)?|bpchar|(tiny|medium|long|ci)?text|clob)\b(?!.*\[)/, 'text'],
  [/^(timestamp|datetime|date)\b(?!.*\[)/, 'time'],
]

export function familyOf({ type }: Pick<Column, 'type'>): TypeFamily {
  return FAMILIES.find(([pattern]) => pattern.test(type.toLowerCase()))?.[1] ?? 'other'
}

/** Both ends are included. */
type IntegerRange = [lowest: bigint, highest: bigint]

/** The values that an integer column holds on this server. */
export function integerRange(column: Pick<Column, 'type'>, { capabilities }: Catalog): IntegerRange {
  return declaredRange(capabilities.integersHave64Bits ? { type: 'bigint' } : column)
}

/** The values that the name of an integer type stands for. */
export function declaredRange(column: Pick<Column, 'type'>): IntegerRange {
  const type = column.type.toLowerCase()
  const sizes = { tinyint: 8n, smallint: 16n, int2: 16n, mediumint: 24n, bigint: 64n, int8: 64n }
  const bits = Object.entries(sizes).find(([name]) => type.startsWith(name))?.[1] ?? 32n
  const count = 2n ** bits
  return type.includes('unsigned') ? [0n, count - 1n] : [-count / 2n, count / 2n - 1n]
}

/** Whether the type is named as one of 64 bits. On SQLite others hold as much, but ORMs go by the name. */
export function isWide({ type }: Pick<Column, 'type'>): boolean {
  return /^(bigint|int8)/i.test(type)
}

/** The most characters that a text column holds. */
export function textLength({ type }: Pick<Column, 'type'>): number {
  return Number(/\((\d+)\)/.exec(type)?.[1] ?? Number.POSITIVE_INFINITY)
}

/** Whether two spellings name one type. */
export function sameType(a: string, b: string): boolean {
  const plain = (type: string): string =>
    type
      .toLowerCase()
      .replace(/int\(\d+\)/, 'int')
      .replace('character varying', 'varchar')
      .replace('character', 'char')
  return plain(a) === plain(b)
}

/** Whether the column is one of PostgreSQL's arrays. */
export function isArray({ type }: Pick<Column, 'type'>): boolean {
  return type.endsWith('[]')
}

/** The column as it would be if it held one of its elements. A column that is no array stays as it is. */
export function elementOf(column: Column): Column {
  return isArray(column) ? { ...column, type: column.type.slice(0, -'[]'.length) } : column
}

/** A PostgreSQL type without its length, as a cast to `varchar(n)` would cut a longer value short. */
export function unsized({ type }: Pick<Column, 'type'>): string {
  return type.replace(/^char(acter)?\(\d+\)/, 'bpchar').replace(/\(\d+\)/, '')
}
