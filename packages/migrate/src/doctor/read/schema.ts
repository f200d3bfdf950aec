import type { Catalog } from '../../catalog/catalog.js'

/** A catalog, and what doctor needs to know beyond it. Tables and sequences go by their labels. */
export interface Schema {
  readonly catalog: Catalog
  readonly storage: ReadonlyMap<string, Storage>
  readonly sequences: ReadonlyMap<string, Sequence>
  /** PostgreSQL: how each collation compares, under its name in the catalog. `default` is the database's. */
  readonly collations: ReadonlyMap<string, Collation>
}

export interface Storage {
  /** Why its rows cannot be read, or not without a scan. */
  readonly unreadable?: string | undefined
  readonly keyIndexBytes?: number | undefined
  /** MySQL: the next `auto_increment` value. */
  readonly next?: bigint | undefined
}

interface Sequence {
  readonly increment: bigint
  readonly max: bigint
  readonly cycles: boolean
  readonly readable: boolean
}

export interface Collation {
  readonly locale: string
  readonly bytewise: boolean
  /** Whether only equal bytes are equal. */
  readonly deterministic: boolean
}
