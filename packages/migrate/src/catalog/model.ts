import type { DialectName, TableName } from '@keywright/sql/internal'

/**
 * How much of a schema is read. `quick` takes a few statements however many tables there are, and is for doctor.
 * Each database's `introspect` says what it leaves out. Plans are made from a `full` catalog.
 */
export type CatalogDepth = 'full' | 'quick'

/** A database's schema as plain data. A `schema` is absent wherever it is the connection's default one. */
export interface CatalogData {
  readonly dialect: DialectName
  /** The server's name in messages, as in `MariaDB`. */
  readonly product: string
  /** The server's version, as in `[10, 11]`. */
  readonly version: readonly [major: number, minor: number]
  /** The name of the default schema. */
  readonly schema: string
  readonly tables: readonly Table[]
  /** In an order in which they can be created. */
  readonly dependents: readonly Dependent[]
  /** PostgreSQL and MariaDB. */
  readonly sequences?: readonly Sequence[]
  /** PostgreSQL: the materialized views that read tables without depending on their columns. */
  readonly hiddenReaders?: readonly HiddenReader[]
  /** PostgreSQL: the collations in use. The database's own is called `default`. */
  readonly collations?: readonly Collation[]
  /** MySQL: why the connected account cannot create triggers. Without the `privilege` it may not see them either. */
  readonly triggerObstacle?: 'privilege' | 'binary-log' | undefined
  /** MySQL: whether the server shows every table's name in lower case, however an application spells it. */
  readonly lowersTableNames?: boolean
  /** For `rekey --all`: the tables whose key is called an id, and holds words. */
  readonly keyedByWords?: readonly TableName[]
}

export interface Sequence extends TableName {
  readonly type: string
  /** Whether it counts down. */
  readonly falls: boolean
  /** The last value that it can give, in decimal. */
  readonly end: string
  /** PostgreSQL: whether the connected role may not select from it. */
  readonly forbidden?: boolean
}

export interface Collation {
  readonly name: string
  readonly locale: string
  /** Whether it sorts byte by byte. */
  readonly bytewise: boolean
  /** Whether only equal bytes are equal. */
  readonly deterministic: boolean
}

/** A partition or a table that inherits lists all its columns, but only the keys, indexes, checks and triggers that are its own. */
export interface Table extends TableName {
  readonly columns: readonly Column[]
  readonly primaryKey?: PrimaryKey | undefined
  /** Indexes and unique constraints, without the primary key. */
  readonly indexes: readonly Index[]
  readonly foreignKeys: readonly ForeignKey[]
  readonly checks: readonly Check[]
  readonly triggers: readonly Trigger[]
  /** From the database's statistics, where it keeps them. */
  readonly estimatedRows?: number | undefined
  /** The size of the primary key's index, from the same statistics. */
  readonly keyIndexBytes?: number | undefined
  /** The highest value that its `auto-increment` column has been given, in decimal. MySQL's may lag in a full catalog. */
  readonly lastGenerated?: string | undefined
  /** Why the table's rows cannot be rewritten. */
  readonly obstacle?: TableObstacle | undefined
  /** PostgreSQL: the tables that it inherits from, or the one of which it is a partition. */
  readonly parents?: readonly TableName[] | undefined
  readonly isPartition?: boolean | undefined
  /** PostgreSQL: the columns by which its rows are divided among partitions, and whether through an expression or a hash. */
  readonly partitionKey?:
    | { readonly columns: readonly string[]; readonly computed: boolean; readonly hashed: boolean }
    | undefined
  /** PostgreSQL: the column that stands for a parent's rows, as `id` does in the key `(id, day)`. */
  readonly idColumn?: string | undefined
  /** PostgreSQL: the publications that replicate it. */
  readonly publications?: readonly string[]
  /** PostgreSQL: whether the connected role owns it, may not select from it, and has rows hidden by a policy. */
  readonly owned?: boolean
  readonly forbidden?: boolean
  readonly filtered?: boolean
  /** PostgreSQL: its rules, and what `create statistics` has made on it. */
  readonly rules?: readonly Reaction[]
  readonly statistics?: readonly { readonly name: string; readonly columns: readonly string[] }[]
  /** MySQL: the default collation. */
  readonly collation?: string | undefined
  /** MySQL: whether its definition names a tablespace. */
  readonly namesTablespace?: boolean | undefined
  /** SQLite: the `create table` statement. */
  readonly definition?: string
}

export interface TableObstacle {
  /** Only on MySQL is it one to be `partitioned`. */
  readonly kind: 'partitioned' | 'foreign-child' | 'detaching' | 'typed' | 'system-versioned'
}

/** `uuid` is the native type only, and `binary` is MySQL's `binary(16)`. */
export type TypeFamily = 'integer' | 'uuid' | 'text' | 'binary' | 'time' | 'other'

export interface Column {
  readonly name: string
  /** As the database spells it. */
  readonly type: string
  readonly nullable: boolean
  /** A SQL expression. A serial column has its `nextval` here. */
  readonly default?: string | undefined
  readonly generator?: Generator | undefined
  /** The expression of a generated column. */
  readonly computed?: string | undefined
  readonly collation?: string | undefined
  /** MySQL: the column's line of `show create table`. */
  readonly definition?: string | undefined
  /** PostgreSQL: whether it comes from a parent table, through which alone it can be altered. */
  readonly inherited?: boolean | undefined
  // The rest is PostgreSQL's: what a column that takes this one's place must be given, or cannot be.
  readonly comment?: string | undefined
  /** Its statistics target and options, as actions of `alter column`. */
  readonly settings?: readonly string[]
  readonly grants?: readonly { readonly privilege: string; readonly to: string }[]
  /** The sequences that would be dropped with it, as SQL, but for an identity's. */
  readonly sequences?: readonly string[]
  /** Whether its type is a domain with a rule or a default of its own, so that it may not stay null. */
  readonly constrained?: boolean
}

/** How the database counts a column up. SQLite's `rowid` is an `integer primary key` without `autoincrement`. */
export type Generator =
  | { readonly kind: 'auto-increment' | 'rowid' }
  | {
      readonly kind: 'serial' | 'identity'
      readonly sequence: TableName
      readonly always: boolean
      /** Whether the sequence belongs to this column and serves no other. */
      readonly owned: boolean
      /** Its start, increment and the like, as SQL. A maximum is left out if it is only its type's. */
      readonly options: string
      /** The statements that give a new sequence of that name its grants. */
      readonly grants: readonly string[]
    }

/** Names are absent where SQLite has none. */
interface TablePart {
  readonly name?: string | undefined
  /** The database's own SQL for it. Absent on what a plan adds. */
  readonly definition?: string | undefined
  readonly comment?: string | undefined
}

export interface PrimaryKey extends TablePart {
  /** Plain key columns, in order. */
  readonly columns: readonly string[]
  /** Whether its index has a `where` clause or an expression, or is a hash or a prefix. */
  readonly computed?: boolean
  /** PostgreSQL: whether the table is clustered on it, and whether it is named as the replica identity. */
  readonly clustered?: boolean
  readonly replicaIdentity?: boolean
  /** PostgreSQL: its index's storage parameters, as in `fillfactor=70`. */
  readonly storage?: string | undefined
  readonly build?: IndexBuild | undefined
}

/** It has all that a primary key has. */
export interface Index extends PrimaryKey {
  readonly unique: boolean
  /** Whether it is a table constraint and not a `create index`. */
  readonly constraint: boolean
  readonly computed: boolean
}

/** PostgreSQL: what it takes to build a copy of an index that exists. */
export interface IndexBuild {
  readonly oid: number
  /** The `create index` statement, even where the index is a constraint's. */
  readonly statement: string
  readonly primary: boolean
  readonly valid: boolean
  /** Whether it cannot be deferred. */
  readonly immediate: boolean
  readonly tablespace?: string
  /** On the index itself, where `comment` is on its constraint. */
  readonly indexComment?: string
  /** The foreign keys that rest on it. */
  readonly referrers: readonly string[]
  /** The views that group by this primary key, and so may show the table's other columns. */
  readonly groupers: readonly string[]
}

export type ReferentialAction = 'no action' | 'restrict' | 'cascade' | 'set null' | 'set default'

export interface ForeignKey extends TablePart {
  readonly columns: readonly string[]
  readonly target: TableName
  readonly targetColumns: readonly string[]
  readonly onDelete: ReferentialAction
  readonly onUpdate: ReferentialAction
  /** PostgreSQL 15: the only columns that `on delete set null` clears. */
  readonly clears?: readonly string[] | undefined
  readonly matchFull?: boolean
  /** Such as `deferrable initially deferred` or `not valid`. One that is `not enforced` is `not valid` too. */
  readonly options?: string | undefined
}

export interface Check extends TablePart {
  readonly definition: string
}

export interface Trigger {
  readonly name: string
  /** The `create trigger` statement. */
  readonly definition: string
  /** PostgreSQL: the function that Keywright makes for its own trigger. */
  readonly routine?: { readonly create: string; readonly drop: string }
  /** PostgreSQL: whether it has been switched off for ordinary sessions. */
  readonly disabled?: boolean | undefined
  readonly reaction?: Reaction
  /** MySQL: the event, and the `sql_mode` and `collation_connection` that it was made under. */
  readonly event?: string
  readonly sqlMode?: string
  readonly collation?: string | undefined
  /** MySQL: as `information_schema` shows it. The definer is absent if that is the connected account. */
  readonly listed?: { readonly timing: string; readonly body: string; readonly definer?: string | undefined }
}

/** PostgreSQL: when a trigger or a rule acts, and what a trigger's function does. */
export interface Reaction {
  readonly kind: 'trigger' | 'rule'
  readonly name: string
  /** `pg_trigger.tgenabled`. */
  readonly enabled: string
  readonly onUpdate: boolean
  readonly source: string
  /** The names that `referencing` gives to the old and the new rows. */
  readonly transitions: readonly string[]
}

/** A view, policy or other object that uses columns of tables. */
export interface Dependent extends TableName {
  /** Such as `view`, `policy` or `function`. */
  readonly kind: string
  readonly id: string
  readonly uses: readonly { readonly table: TableName; readonly column: string }[]
  /** The ids of the dependents that it is built on. */
  readonly needs: readonly string[]
  /** The SQL in which it uses them. */
  readonly text: string
  /** PostgreSQL: how to take it out of the way and put it back. Absent if that cannot be done faithfully. */
  readonly rebuild?: { readonly drop: string; readonly create: readonly string[] } | undefined
}

/** A materialized view that reads these tables through a routine or as whole rows, so that no change to a column disturbs it. */
export interface HiddenReader extends TableName {
  readonly reads: readonly TableName[]
}

/** A reference that an ORM's schema shows. It is ignored if a constraint covers it. */
export interface Reference {
  readonly table: TableName
  readonly columns: readonly string[]
  readonly target: TableName
  readonly targetColumns: readonly string[]
}

export interface Place {
  readonly table: Table
  readonly column: Column
}
