import type { Dialect, TableName } from '@keywright/sql/internal'
import type { Generators } from '../catalog/generators.js'
import type { Catalog, Column, Table } from '../catalog/model.js'
import type { OwnTriggers } from '../catalog/own-triggers.js'
import type { Edit, Reshape } from '../changes/draft/reshape.js'
import type { MigrationConnection } from '../connection.js'
import type { Step } from '../plan/model.js'
import type { Sampling } from './sampling.js'

/** All that migrations need to know of one kind of database. */
export interface Engine {
  /** `schemas` names further schemas to read, where not all are read anyway. */
  introspect(connection: MigrationConnection, schemas: readonly string[]): Promise<Catalog>
  syntax(catalog: Catalog): Syntax
  sampling(catalog: Catalog): Sampling
  /** Completes an edited table with the database's own definitions of it. */
  define(before: Table, after: Table): Table
  /** A sentence on each thing that only this database could not keep through an edit. */
  obstacles?(edit: Edit, catalog: Catalog): string[]
  /** Puts a reshape into steps. */
  steps(reshape: Reshape, catalog: Catalog, syntax: Syntax): Step[]
  readonly generators: Generators
  readonly ownTriggers: OwnTriggers
  /** Where policies can hide rows: a query for those of these tables in which they do, for the connected role. */
  hiddenRows?(tables: readonly TableName[]): string
  /** Takes the lock that one run holds, and returns its release; or `undefined` if another run has it. */
  lock(connection: MigrationConnection): Promise<(() => Promise<unknown>) | undefined>
  /** Where schema changes cannot roll back: text that differs once a table was altered. */
  fingerprint?(connection: MigrationConnection, table: TableName): Promise<string>
}

/** Expressions and statements as SQL text. Arguments are SQL too, unless they are called `text` or `name`. */
export interface Syntax {
  readonly dialect: Dialect
  quote(name: string): string
  table(table: TableName): string
  literal(text: string): string
  /** A statement that fails with `text` if `query` finds a row. */
  guard(query: string, text: string): string
  /** A column's type with its collation. */
  typeOf(column: Column): string
  concat(parts: readonly string[]): string
  /** Whole-number division. */
  divide(dividend: string, divisor: bigint | number): string
  /** An integer as a signed one of 64 bits. */
  int64(value: string): string
  /** A non-negative integer as lower-case hexadecimal digits. */
  hex(value: string, digits: number): string
  /** The character of a string at a position that counts from 1. */
  charAt(string: string, position: string): string
  byteLength(value: string): string
  /** A random version 4 UUID as text, and 60 random bits as an integer. */
  readonly randomUuid: string
  readonly randomBits: string
  /** The Unix milliseconds in a column of times; null where it holds no time. */
  epochMs(value: string, column: Column): string
  /** A value as key maps store it: text that compares byte for byte. */
  toText(value: string, column: Column): string
  fromText(value: string, column: Column): string
  /** The value of the type of `key` that a text column's value spells, or null. It never fails, and suits the key's index. */
  parseKey(value: string, column: Column, key: Column): string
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
