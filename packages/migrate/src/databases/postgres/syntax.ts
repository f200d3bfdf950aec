import { dialects, type TableName } from '@keywright/sql/internal'
import type { Check, Column, ForeignKey, PrimaryKey } from '../../catalog/model.js'
import { type Tokenize, tokenizer } from '../../catalog/sql-text/tokens.js'
import { fitName, INTEGER_TEXT, integerMs, standardSyntax } from '../../catalog/standard-sql.js'
import type { ArraySyntax, Syntax } from '../../catalog/syntax.js'
import { declaredRange, familyOf, unsized } from '../../catalog/types.js'

const standard = standardSyntax(dialects.postgres)

export const tokenize: Tokenize = tokenizer()

const arrays: ArraySyntax = {
  elements: (array) => ({ rows: `unnest(${array}) as held (element)`, value: 'held.element' }),
  map: (array, convert, column) =>
    `(case when ${array} is not null then array(select ${convert('held.element')} from unnest(${array}) with ordinality as held (element, place) order by held.place)::${unsized(column)} end)`,
  isNoList: (array) => `(array_ndims(${array}) > 1 or array_lower(${array}, 1) <> 1)`,
}

export const syntax: Syntax = {
  ...standard,
  tokenize,
  literal,
  guard: (query, text) =>
    `do ${dollarQuoted(`begin\n  if exists (${query}) then\n    raise exception using message = ${literal(text)};\n  end if;\nend`)}`,
  byteOrder: '"C"',
  primaryKeyName: ({ name }, wanted) => wanted ?? fitName(`${name}_pkey`),
  int64: (value) => `(${value})::bigint`,
  hex: (value, digits) => `lpad(to_hex(${value}), ${digits}, '0')`,
  charAt: (string, position) => `substr(${string}, (${position})::integer, 1)`,
  byteLength: (value) => `octet_length(${value})`,
  bytesInHex: (value) => `encode(convert_to(${value}, 'UTF8'), 'hex')`,
  isDigits: (value, most) => `${value} ~ '^[0-9]{1,${most}}$'`,
  randomUuid: 'gen_random_uuid()::text',
  randomBits: `('x' || left(encode(sha256(uuid_send(gen_random_uuid())), 'hex'), 15))::bit(60)::bigint`,
  epochMs: (value, column) =>
    familyOf(column) === 'integer'
      ? integerMs(`${value}::bigint`)
      : `floor(extract(epoch from ${value}) * 1000)`,
  toText: (value) => `(${value}::text collate "C")`,
  // A cast to varchar(n) would cut a longer value short, where an assignment fails.
  fromText: (value, column) => (familyOf(column) === 'text' ? value : `(${value})::${column.type}`),
  parseKey,
  arrays,
  isUuid: (value) => `${value} ~* '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$'`,
  differ: (a, b) => `${a} is distinct from ${b}`,
  highestIssued: (_table, { generator }) =>
    generator && 'sequence' in generator
      ? `(select case when is_called then last_value else last_value - 1 end from ${standard.table(generator.sequence)})`
      : undefined,
}

/** A cast fails at a value that it cannot read, so each comes after a test. */
function parseKey(value: string, key: Column): string {
  const text = syntax.toText(value, key)
  if (familyOf(key) === 'text') return `(${value}::${unsized(key)} collate ${key.collation ?? '"default"'})`
  if (familyOf(key) !== 'integer') return `(case when ${syntax.isUuid(text)} then ${text}::${key.type} end)`
  const fits = `${text}::numeric between ${declaredRange(key).join(' and ')}`
  return `(case when ${text} ~ '${INTEGER_TEXT}' then case when ${fits} then ${text}::${key.type} end end)`
}

/** Means the same under either setting of `standard_conforming_strings`. */
function literal(text: string): string {
  return text.includes('\\') ? `E${standard.literal(text.replaceAll('\\', '\\\\'))}` : standard.literal(text)
}

export function dollarQuoted(body: string): string {
  let tag = '$$'
  while (body.includes(tag)) tag = `$k${tag.slice(1)}`
  return `${tag} ${body} ${tag}`
}

export function alter(table: TableName, action: string): string {
  return `alter table ${syntax.table(table)} ${action}`
}

export function alterColumn(table: TableName, column: string, action: string): string {
  return alter(table, `alter column ${syntax.quote(column)} ${action}`)
}

/** The name of an index or a sequence in the schema of `table`, as SQL. */
export function beside(table: TableName, name: string): string {
  return syntax.table({ schema: table.schema, name })
}

export function comment(what: string, text: string | undefined): string[] {
  return text === undefined ? [] : [`comment on ${what} is ${syntax.literal(text)}`]
}

/** Gives a constraint its comment, if it has one. */
export function commentOn(
  table: TableName,
  { name, comment: text }: Check | ForeignKey | PrimaryKey,
): string[] {
  return comment(`constraint ${syntax.quote(name as string)} on ${syntax.table(table)}`, text)
}
