import { createHash } from 'node:crypto'
import { type Dialect, quoteTable } from '@keywright/sql/internal'
import type { ForeignKey } from './model.js'
import type { Syntax } from './syntax.js'

type Shared = Pick<
  Syntax,
  'dialect' | 'quote' | 'table' | 'literal' | 'typeOf' | 'int32Type' | 'keyTextType'
> &
  Pick<
    Syntax,
    'greatest' | 'withRunningMax' | 'concat' | 'divide' | 'charAt' | 'charLength' | 'asBytes' | 'bytesInHex'
  >

/** What most databases write alike. */
export function standardSyntax(dialect: Dialect): Shared {
  return {
    dialect,
    quote: dialect.quote,
    table: (table) => quoteTable(dialect, table),
    literal: (text) => `'${text.replaceAll("'", "''")}'`,
    typeOf: ({ type, collation }) => (collation ? `${type} collate ${collation}` : type),
    int32Type: 'integer',
    keyTextType: 'text',
    greatest: (values) => `greatest(${values.join(', ')})`,
    withRunningMax: (rows, value, select) =>
      `select ${select(`max(${value}) over (order by n rows unbounded preceding)`)}\n  from (${rows}) as numbered`,
    concat: (parts) => `(${parts.join(' || ')})`,
    divide: (dividend, divisor) => `((${dividend}) / ${divisor})`,
    charAt: (string, position) => `substr(${string}, ${position}, 1)`,
    charLength: (string) => `char_length(${string})`,
    asBytes: (value) => value,
    bytesInHex: (value) => `lower(hex(${value}))`,
  }
}

/** A regular expression for an integer of up to 20 digits, as databases spell it. */
export const INTEGER_TEXT = '^(0|-?[1-9][0-9]{0,19})$'

/** An integer time counts seconds if, as milliseconds, it would lie before March 1973. */
export function integerMs(value: string): string {
  return `(case when abs(${value}) < 100000000000 then ${value} * 1000 else ${value} end)`
}

export function columnList(syntax: Pick<Syntax, 'quote'>, columns: readonly string[]): string {
  return columns.map(syntax.quote).join(', ')
}

/** Upper case and on one line, as TypeORM reads this text back from SQLite. */
export function foreignKeyClause(syntax: Pick<Syntax, 'quote' | 'table'>, key: ForeignKey): string {
  return [
    key.name !== undefined && `CONSTRAINT ${syntax.quote(key.name)}`,
    `FOREIGN KEY (${columnList(syntax, key.columns)})`,
    `REFERENCES ${syntax.table(key.target)} (${columnList(syntax, key.targetColumns)})`,
    key.matchFull && 'MATCH FULL',
    `ON DELETE ${key.onDelete.toUpperCase()}`,
    key.clears && `(${columnList(syntax, key.clears)})`,
    `ON UPDATE ${key.onUpdate.toUpperCase()}`,
    key.options,
  ]
    .filter(Boolean)
    .join(' ')
}

/** A name within every database's limit of 63 bytes. A hash keeps shortened names apart. */
export function fitName(name: string): string {
  if (Buffer.byteLength(name) <= 63) return name
  const kept = [...name]
  while (Buffer.byteLength(kept.join('')) > 54) kept.pop()
  return `${kept.join('')}_${shortHash(name, 8)}`
}

export function shortHash(text: string, digits: number): string {
  return createHash('sha256').update(text).digest('hex').slice(0, digits)
}

/** A line break in a table's name must not end a comment. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ')
}
