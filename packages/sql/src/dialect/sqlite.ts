import { sql } from '../statement.js'
import type { Dialect } from './dialect.js'
import { standard } from './standard.js'

export const sqlite: Dialect = {
  ...standard,
  name: 'sqlite',
  errorAbortsTransaction: false,
  countersFollowKeys: true,
  countersCanRepeat: true,
  nowMs: sql`cast(round((julianday('now') - 2440587.5) * 86400000) as integer)`,
  placeholder: () => '?',
  // Not `integer`: as a primary key that type fills itself in, which would hide a missing Keywright key.
  columnType: (column) => ({ uuid: 'text', text: 'text', int64: 'bigint', int32: 'int' })[column.kind],
  bytesIn: (column, values) => sql`${column} in (select value from json_each(${JSON.stringify(values)}))`,
  // The `where` lets the parser tell a following `on conflict` from a join.
  bytesPairs: (pairs, rest) => sql`
    select json_extract(value, '$[0]'), json_extract(value, '$[1]'), ${rest}
    from json_each(${JSON.stringify(pairs)}) where true`,
  becomeWriter: (table) => sql`delete from ${table} where false`,
}
