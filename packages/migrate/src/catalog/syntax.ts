import type { Dialect, TableName } from '@keywright/sql/internal'
import type { Column, Table } from './model.js'
import type { Tokenize } from './sql-text/tokens.js'

/** Expressions and statements as SQL text. Arguments are SQL too, unless they are called `text` or `name`. */
export interface Syntax {
  readonly dialect: Dialect
  readonly tokenize: Tokenize
  quote(name: string): string
  table(table: TableName): string
  literal(text: string): string
  /** A statement that fails with `text` if `query` finds a row. */
  guard(query: string, text: string): string
  /** A column's type with its collation. */
  typeOf(column: Column): string
  /** The types of the columns that a change adds: one of 32-bit integers, and one of text that can be in a key. */
  readonly int32Type: string
  readonly keyTextType: string
  /** The collation that sorts text byte by byte, where the usual one would misplace keys. */
  readonly byteOrder?: string
  /** The name that a primary key gets, if it is to be called `wanted`. */
  primaryKeyName(table: TableName, wanted: string | undefined): string | undefined
  greatest(values: readonly string[]): string
  /**
   * A query on `rows`, which selects an `n` that counts them from 1. `select` is given the highest `value` up to each
   * row, an integer, and returns the columns.
   */
  withRunningMax(rows: string, value: string, select: (highest: string) => string): string
  concat(parts: readonly string[]): string
  /** Whole-number division. */
  divide(dividend: string, divisor: bigint | number): string
  /** An integer as a signed one of 64 bits. */
  int64(value: string): string
  /** A non-negative integer as lower-case hexadecimal digits. */
  hex(value: string, digits: number): string
  /** The character of a string at a position that counts from 1. */
  charAt(string: string, position: string): string
  charLength(string: string): string
  byteLength(value: string): string
  /** Text as a value for a column of Keywright's tables that compares byte for byte. */
  asBytes(value: string): string
  /** The UTF-8 bytes of such a value as lower-case hexadecimal digits. */
  bytesInHex(value: string): string
  /** Whether it is one digit or more, up to `most`. */
  isDigits(value: string, most: number): string
  /** Whether it holds a NUL. Absent where text cannot. */
  holdsNul?(value: string): string
  /** A random version 4 UUID as text, and 60 random bits as an integer. */
  readonly randomUuid: string
  readonly randomBits: string
  /** The Unix milliseconds in a column of times; null where it holds no time. */
  epochMs(value: string, column: Column): string
  /** A value as key maps store it: text that compares byte for byte. */
  toText(value: string, column: Column): string
  fromText(value: string, column: Column): string
  /** The value of the type of `key` that a text column's value spells, or null. It never fails, and suits the key's index. */
  parseKey(value: string, key: Column): string
  /** Absent where the database has no arrays. */
  readonly arrays?: ArraySyntax
  /** Whether text is a UUID with hyphens. */
  isUuid(value: string): string
  /** Whether two values differ, with null as a value like any other. */
  differ(a: string, b: string): string
  /** The highest value that a column's generator has given out, where that can be read. */
  highestIssued(table: Table, column: Column): string | undefined
}

export interface ArraySyntax {
  /** An item of a `from` clause with one row for each element, and that element. */
  elements(array: string): { rows: string; value: string }
  /** An array of the type of `column`, with each element converted and in its place. Null stays null. */
  map(array: string, convert: (element: string) => string, column: Column): string
  /** Whether it has several dimensions, or starts at another index than 1. `map` would not keep that. */
  isNoList(array: string): string
}
