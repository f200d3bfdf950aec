import { dialects } from '@keywright/sql/internal'
import { type Tokenize, tokenizeAnyQuotes } from '../../catalog/sql-text/tokens.js'
import { integerMs, standardSyntax } from '../../catalog/standard-sql.js'
import type { Syntax } from '../../catalog/syntax.js'
import { familyOf } from '../../catalog/types.js'

const standard = standardSyntax(dialects.sqlite)
const { literal } = standard

export const tokenize: Tokenize = tokenizeAnyQuotes

const randomHex = (digits: number): string =>
  `substr(hex(randomblob(${Math.ceil(digits / 2)})), 1, ${digits})`

export const syntax: Syntax = {
  ...standard,
  tokenize,
  // SQLite can `raise` only in triggers. The error for a bad JSON path quotes the path.
  guard: (query, text) =>
    `select json_extract('{}', case when exists (${query}) then ${literal(text)} else '$' end)`,
  primaryKeyName: (_table, wanted) => wanted,
  greatest: (values) => `max(${values.join(', ')})`,
  int64: (value) => `cast(${value} as integer)`,
  hex: (value, digits) => `printf('%0${digits}x', ${value})`,
  charLength: (string) => `length(${string})`,
  byteLength: (value) => `length(cast(${value} as blob))`,
  isDigits: (value, most) => `${value} not glob '*[^0-9]*' and length(${value}) between 1 and ${most}`,
  holdsNul: (value) => `instr(cast(${value} as blob), x'00') > 0`,
  randomUuid: `lower(${randomHex(8)} || '-' || ${randomHex(4)} || '-4' || ${randomHex(3)} || '-' || substr('89ab', 1 + (random() & 3), 1) || ${randomHex(3)} || '-' || ${randomHex(12)})`,
  randomBits: `(random() & ${2n ** 60n - 1n})`,
  epochMs: (value) =>
    `(case when typeof(${value}) = 'integer' or (typeof(${value}) = 'real' and ${value} > 10000000) then ${integerMs(value)} else round((julianday(${value}) - 2440587.5) * 86400000) end)`,
  toText: (value) => `(cast(${value} as text) collate binary)`,
  fromText: (value, column) => (familyOf(column) === 'integer' ? `cast(${value} as integer)` : value),
  parseKey: (value, key) =>
    familyOf(key) === 'integer'
      ? `(case when cast(cast(${value} as integer) as text) = ${value} collate binary then cast(${value} as integer) end)`
      : value,
  isUuid: (value) =>
    `lower(${value}) glob '${[8, 4, 4, 4, 12].map((digits) => '[0-9a-f]'.repeat(digits)).join('-')}'`,
  differ: (a, b) => `${a} is not ${b}`,
  highestIssued: (table, { generator }) =>
    generator?.kind === 'auto-increment'
      ? `(select seq from sqlite_sequence where name = ${literal(table.name)})`
      : undefined,
}
