/**
 * A schema that no ORM owns, as plain JSON. The harness makes its tables and each fixture its entities.
 * Prisma generates a client for every distinct spec, which takes seconds: share a few between tests.
 */
export type SchemaSpec = Readonly<Record<string, EntitySpec>>

export interface EntitySpec {
  /** By default the entity's name in lower case. */
  readonly table?: string
  /** By property name. */
  readonly columns: Readonly<Record<string, ColumnSpec>>
  /** Property names; by default `['id']`. */
  readonly primaryKey?: readonly string[]
  /**
   * A foreign key from these properties to the primary key of an earlier entity. This entity then has
   * the relation `parent`, and that one a list named `<this entity, first letter small>List`.
   */
  readonly parent?: { readonly entity: string; readonly properties: readonly string[] }
}

export interface ColumnSpec {
  /** `serial` is the ORM's own auto-increment key, and `text` is `varchar(191)`. */
  readonly kind: 'key' | 'keyRef' | 'version' | 'serial' | 'text' | 'int' | 'bigint' | 'timestamp'
  /**
   * For `key` and `keyRef`: a call of one of Keywright's strategies, such as `hilo({ blockSize: 2 })`.
   * It may use `runtime`, the option of that name, and `clock`, which is off by `runtime.skewMs`:
   * `tsid({ node: runtime.node, clock })`.
   */
  readonly strategy?: string
  /** The name in the database; by default the property's. */
  readonly column?: string
  readonly unique?: boolean
  /** By default true, but for keys, versions and the primary key. */
  readonly nullable?: boolean
  /** For `version`. */
  readonly required?: boolean
}

/** Values that differ between the processes that share a spec. */
export type Runtime = Readonly<Record<string, unknown>> & { readonly skewMs?: number }
