import { dialects, type TableName } from '@keywright/sql/internal'
import type { CatalogData } from '../../catalog/model.js'
import { type Tokenize, tokenizer } from '../../catalog/sql-text/tokens.js'
import { INTEGER_TEXT, integerMs, standardSyntax } from '../../catalog/standard-sql.js'
import type { Syntax } from '../../catalog/syntax.js'
import { familyOf } from '../../catalog/types.js'

export const standard = standardSyntax(dialects.mysql)
const { table } = standard

export const tokenize: Tokenize = tokenizer({
  quotedName: '`(?:[^`]|``)*`',
  string: String.raw`'(?:[^'\\]|''|\\[^])*'|"(?:[^"\\]|""|\\[^])*"`,
  // `1--1` is a subtraction.
  lineComment: String.raw`#|--(?=\s|$)`,
})

/** A backslash depends on the SQL mode, and other scripts on the connection's charset. Hexadecimal does not. */
export function literal(text: string): string {
  return /^[ -[\]-~]*$/.test(text)
    ? standard.literal(text)
    : `_utf8mb4 x'${Buffer.from(text).toString('hex')}'`
}

/**
 * MySQL has no `if` or `signal` outside stored programs. An invalid SQL mode fails without any privilege,
 * and the error quotes it up to its first comma.
 */
export function failIf(condition: string, text: string): string {
  const message = text.replaceAll(',', '').replace(/[^ -[\]-~]/g, '?')
  return failWith(condition, literal(message.slice(0, 200)))
}

/** The same for a message that SQL puts together. */
export function failWith(condition: string, message: string): string {
  return `set @@session.sql_mode = if(${condition}, ${message}, @@session.sql_mode)`
}

/** The condition that a row of `information_schema` is about this table. */
export function isTable({ schema, name }: TableName): string {
  return `table_schema = ${schema === undefined ? 'database()' : literal(schema)} and table_name = ${literal(name)}`
}

/** MariaDB: the sequence whose next value is a column's default. */
export function sequenceIn(fallback = ''): TableName | undefined {
  const inner = /^nextval\((`.*`)\)$/s.exec(fallback)?.[1]
  if (inner === undefined) return undefined
  const parts = tokenize(inner).filter(({ kind }) => kind === 'name')
  return { schema: parts.at(-2)?.text, name: parts.at(-1)?.text ?? '' }
}

/** With a limit, a derived table keeps its order and is worked out once. */
const ALL_ROWS = 'limit 18446744073709551615'

/** For MariaDB, whose `max() over` reads its whole frame again for each row. */
function withRunningVariable(rows: string, value: string, select: (highest: string) => string): string {
  const declared = 'cross join (select @keywright_highest := 0) as declared'
  const highest = `(@keywright_highest := if(n = 1, ${value}, greatest(cast(@keywright_highest as signed), ${value})))`
  return `select ${select(highest)}\n  from (${rows} order by n ${ALL_ROWS}) as numbered ${declared} ${ALL_ROWS}`
}

export function syntaxFor({ product, version: [major, minor], schema: home }: CatalogData): Syntax {
  const hasRandomBytes = product === 'MySQL' || major * 100 + minor >= 1010
  const randomHex = (digits: number): string =>
    hasRandomBytes
      ? `left(hex(random_bytes(${Math.ceil(digits / 2)})), ${digits})`
      : `left(sha2(concat(uuid(), rand()), 256), ${digits})`
  const variant = `hex(8 + conv(${randomHex(1)}, 16, 10) % 4)`
  const syntax: Syntax = {
    ...standard,
    tokenize,
    literal,
    guard: (query, text) => failIf(`exists (${query})`, text),
    int32Type: 'int',
    keyTextType: 'varchar(191)',
    primaryKeyName: () => 'PRIMARY',
    withRunningMax: product === 'MariaDB' ? withRunningVariable : standard.withRunningMax,
    concat: (parts) => `concat(${parts.join(', ')})`,
    divide: (dividend, divisor) => `((${dividend}) div ${divisor})`,
    int64: (value) => `cast(${value} as signed)`,
    hex: (value, digits) => `lpad(lower(hex(${value})), ${digits}, '0')`,
    byteLength: (value) => `length(${value})`,
    asBytes: (value) => `cast(${value} as binary)`,
    isDigits: (value, most) => `convert(${value} using utf8mb4) regexp '^[0-9]{1,${most}}$'`,
    holdsNul: (value) => `instr(${value}, x'00') > 0`,
    randomUuid: `lower(concat(${randomHex(8)}, '-', ${randomHex(4)}, '-4', ${randomHex(3)}, '-', ${variant}, ${randomHex(3)}, '-', ${randomHex(12)}))`,
    randomBits: `cast(conv(${randomHex(15)}, 16, 10) as signed)`,
    epochMs(value, column) {
      if (familyOf(column) === 'integer') return integerMs(`cast(${value} as signed)`)
      if (/^timestamp/i.test(column.type)) return `floor(unix_timestamp(${value}) * 1000)`
      return `(timestampdiff(microsecond, '1970-01-01 00:00:00', ${value}) div 1000)`
    },
    toText(value, column) {
      const family = familyOf(column)
      const hyphenated = [9, 14, 19, 24].reduce(
        (text, at) => `insert(${text}, ${at}, 0, '-')`,
        `lower(hex(${value}))`,
      )
      const plain = /zerofill/.test(column.type) ? `${value} + 0` : value
      return `cast(convert(${family === 'binary' ? hyphenated : plain} using utf8mb4) as binary)`
    },
    fromText(value, column) {
      const text = `convert(${value} using utf8mb4)`
      const family = familyOf(column)
      if (family === 'binary') return `unhex(replace(${text}, '-', ''))`
      if (family === 'integer')
        return `cast(${text} as ${/unsigned/.test(column.type) ? 'unsigned' : 'signed'})`
      if (!column.collation) return text
      return `(convert(${text} using ${column.collation.split('_')[0]}) collate ${column.collation})`
    },
    parseKey(value, key) {
      const text = `convert(${value} using utf8mb4)`
      if (familyOf(key) === 'text') return syntax.fromText(value, key)
      return familyOf(key) === 'integer'
        ? `(case when ${text} regexp '${INTEGER_TEXT}' then cast(${text} as decimal(20)) end)`
        : `(case when ${syntax.isUuid(text)} then ${syntax.fromText(value, key)} end)`
    },
    isUuid: (value) => `lower(${value}) regexp '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$'`,
    differ: (a, b) => `not (${a} <=> ${b})`,
    highestIssued(owner, column) {
      const sequence = sequenceIn(column.default)
      if (sequence) {
        const portable = sequence.schema === home ? { name: sequence.name } : sequence
        return `(select next_not_cached_value - 1 from ${table(portable)})`
      }
      return (
        column.generator &&
        `(select auto_increment - 1 from information_schema.tables where ${isTable(owner)})`
      )
    },
  }
  return syntax
}
