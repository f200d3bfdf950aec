import { type Dialect, quoteTable } from '../dialect/dialect.js'
import type { OwnColumn } from '../dialect/own-column.js'
import { raw, type Statement } from '../statement.js'

/** One of Keywright's tables, as data: migrations and each ORM's schema are written from it. */
export interface OwnTable {
  readonly name: `keywright_${string}`
  readonly columns: readonly OwnColumn[]
  readonly primaryKey: readonly string[]
  readonly indexes?: readonly {
    readonly name: string
    readonly columns: readonly string[]
    readonly unique: boolean
  }[]
}

/** Where Keywright's tables are. A `Host` is one. */
export interface OwnTablesPlace {
  readonly dialect: Dialect
  readonly schema?: string | undefined
}

export function ownName({ dialect, schema }: OwnTablesPlace, table: OwnTable): Statement {
  return raw(quoteTable(dialect, { schema, name: table.name }))
}
