// Which columns could hold which keys, by their types alone.
import type { ColumnSpec } from '@keywright/core/internal'
import type { Catalog } from '../../catalog/catalog.js'
import type { Column } from '../../catalog/model.js'
import { familyOf, integerRange, isWide, textLength } from '../../catalog/types.js'

/** What a column holds, or each element of an array. A type that is not known, such as a domain, is `unknown`. */
type Content = 'number' | 'uuid' | 'bytes' | 'text' | 'json' | 'unknown' | 'none'

const CONTENTS: readonly (readonly [RegExp, Content])[] = [
  [/^(bool|tinyint\(1\)|bit\b|enum\(|set\(|money|interval|time|year|inet|cidr|macaddr)/, 'none'],
  [/^(tsvector|tsquery|vector|halfvec|geo|point|line|polygon|multi|box|circle|\w+range$)/, 'none'],
  [/^(numeric|decimal|number|real|double|float)/, 'number'],
  [/^(bytea|(tiny|medium|long)?blob|(var)?binary)/, 'bytes'],
  [/^jsonb?$/, 'json'],
]

function elementType({ type }: Pick<Column, 'type'>): Pick<Column, 'type'> {
  return { type: type.toLowerCase().replace(/(\[\])+$/, '') }
}

export function contentOf(column: Pick<Column, 'type'>): Content {
  const element = elementType(column)
  const listed = CONTENTS.find(([pattern]) => pattern.test(element.type))?.[1]
  const byFamily = {
    integer: 'number',
    uuid: 'uuid',
    binary: 'bytes',
    text: 'text',
    time: 'none',
    other: 'unknown',
  } as const
  return listed ?? byFamily[familyOf(element)]
}

export function isIntegerKey(key: Column): boolean {
  return familyOf(key) === 'integer'
}

/** Whether the type is made for UUIDs: the native one, 16 bytes, or text of just their length. */
export function isUuidShaped(column: Column): boolean {
  const element = elementType(column)
  const family = familyOf(element)
  return family === 'uuid' || family === 'binary' || (family === 'text' && textLength(element) === 36)
}

export function couldHold(column: Pick<Column, 'type'>, key: Column): boolean {
  const content = contentOf(column)
  if (content === 'none') return false
  if (isIntegerKey(key)) return content !== 'uuid' && content !== 'bytes'
  if (familyOf(key) === 'text') return content !== 'uuid' || textLength(key) >= 32
  return content === 'text' ? textLength(column) >= 32 : content !== 'number'
}

/** Whether the column has room for every key of the spec. */
export function hasRoomFor(column: Pick<Column, 'type'>, spec: ColumnSpec, catalog: Catalog): boolean {
  const element = elementType(column)
  const content = contentOf(column)
  const isInteger = spec.kind === 'int64' || spec.kind === 'int32'
  const length = spec.kind === 'text' ? spec.length : { uuid: 36, int64: 19, int32: 10 }[spec.kind]
  if (content === 'json' || column.type === '') return true
  if (content === 'text') return textLength(element) >= length
  if (content === 'uuid' || content === 'bytes') return spec.kind === 'uuid'
  if (content !== 'number' || !isInteger) return false
  // All of SQLite's integers have 64 bits, but ORMs read them by the names of their types.
  if (familyOf(element) === 'integer')
    return spec.kind === 'int64' ? isWide(element) : integerRange(element, catalog)[1] >= 2n ** 31n - 1n
  const [, digits = 'Infinity', decimals = '0'] = /\((\d+)(?:, *(\d+))?\)/.exec(element.type) ?? []
  return /^(numeric|decimal)/.test(element.type) && Number(digits) - Number(decimals) >= length
}
