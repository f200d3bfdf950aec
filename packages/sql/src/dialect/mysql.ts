import { Buffer } from 'node:buffer'
import { join, raw, type Statement, sql } from '../statement.js'
import { type Dialect, quoteTable } from './dialect.js'

export const mysql: Dialect = {
  name: 'mysql',
  snapshotHidesCommits: true,
  errorAbortsTransaction: false,
  countersFollowKeys: true,
  countersCanRepeat: false,
  // unix_timestamp(now()) is ambiguous for an hour when daylight saving time ends.
  nowMs: sql`(timestampdiff(microsecond, '1970-01-01 00:00:00', utc_timestamp(3)) div 1000)`,
  placeholder: () => '?',
  quote: (name) => `\`${name.replaceAll('`', '``')}\``,
  columnType: (column) =>
    column.kind === 'text'
      ? `varchar(${column.length})`
      : { uuid: 'char(36)', int64: 'bigint', int32: 'int' }[column.kind],
  // Not varchar: even utf8mb4_bin ignores trailing spaces.
  ownColumnType: (column) =>
    column.type === 'bytes'
      ? `varbinary(${column.length})`
      : { text: 'longtext', int64: 'bigint', int32: 'int' }[column.type],
  asText: (expression) => sql`cast(${expression} as char)`,
  bytes,
  selectBytes: (column) => sql`hex(${column})`,
  decodeBytes: (selected) => Buffer.from(selected, 'hex').toString(),
  // Not `insert ignore`, which also truncates values.
  skipDuplicates: (column) => sql`on duplicate key update ${column} = ${column}`,
  countsSkippedRows: true,
  batchSize: 2000,
  bytesIn: (column, values) => sql`${column} in (${join(values.map(bytes))})`,
  bytesPairs: (pairs, rest) =>
    sql`values ${join(pairs.map(([first, second]) => sql`(${bytes(first)}, ${bytes(second)}, ${rest})`))}`,
  // Without the hint, a scan of another index would lock every row that it passes.
  selectCurrent: (columns, table, where) =>
    sql`select ${columns} from ${table} force index (primary) where ${where} lock in share mode`,
  autocommit: {
    ask: sql`select cast(@@autocommit + 0 as char) as autocommit`,
    turnOn: sql`set autocommit = 1`,
  },
  tableCase: {
    isIgnored: sql`@@lower_case_table_names <> 0`,
    lower: (name) => sql`cast(lower(convert(${name} using utf8mb4)) as binary)`,
  },
  collated(text, collation) {
    const characterSet = collation.replace(/_.*/, '')
    return sql`convert(convert(${bytes(text)} using utf8mb4) using ${raw(characterSet)}) collate ${raw(collation)}`
  },
  orderByBytes: (table, column, type) =>
    `alter table ${quoteTable(mysql, table)} modify ${mysql.quote(column)} ${type} character set utf8mb4 collate utf8mb4_bin not null;`,
}

/** A hexadecimal literal, which no connection charset or SQL mode can change. */
function bytes(text: string): Statement {
  return raw(`x'${Buffer.from(text).toString('hex')}'`)
}
