import type { EntityMetadata } from 'typeorm'
import type { TypeOrmColumn } from './declaration.js'

/** Columns whose values name at most one row. */
export interface UniqueKey {
  readonly name: string | undefined
  readonly columns: readonly TypeOrmColumn[]
  /** Set on an index that covers only some rows. */
  readonly partial: boolean
}

/** The primary key, and then the other unique keys that the entity declares. */
export function uniqueKeysOf({ primaryColumns, uniques, indices }: EntityMetadata): UniqueKey[] {
  return [
    { name: primaryColumns[0]?.primaryKeyConstraintName, columns: primaryColumns, partial: false },
    ...uniques.map(({ name, columns }) => ({ name, columns, partial: false })),
    ...indices
      .filter((index) => index.isUnique)
      .map(({ name, columns, where }) => ({ name, columns, partial: Boolean(where) })),
  ].filter(({ columns }) => columns.length > 0)
}
