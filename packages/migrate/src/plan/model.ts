import type { DialectName, TableName } from '@keywright/sql/internal'
import type { Column, Table } from '../catalog/model.js'
import type { RowCondition } from '../catalog/references.js'
import type { Change, Reference } from '../changes/request.js'
import type { OnlinePlan } from '../databases/online.js'
import type { Suspect } from './suspects/model.js'

/** A change worked out for one schema. It is JSON, and its SQL holds no data. */
export interface Plan {
  readonly kind: Change['kind']
  /** One line, as in `rekey users, posts to tsid`. */
  readonly title: string
  readonly dialect: DialectName
  /** Empty if the schema already is as the change would leave it. */
  readonly steps: readonly Step[]
  /** The way back. Where there is none, its one step fails and says why. */
  readonly down: readonly Step[]
  /** Whether the steps create Keywright's own tables, which the ORM's schema may have to declare. */
  readonly includesSetup: boolean
  readonly tables: readonly TableChange[]
  /** The references that lead to or from those tables, which `verify` follows. */
  readonly links: readonly { readonly before: CountedLink; readonly after: CountedLink }[]
  readonly tree: readonly TreeNode[]
  /** `key-map`: a query for each `external_id` that has several `internal_ids`. */
  readonly merges?: string | undefined
  /** What `--leave` named. A key map is the column `map:<name>` of `keywright_key_maps`, and `*` stands for any name. */
  readonly left?: readonly { readonly table: string; readonly column: string }[] | undefined
  /** The undeclared references that are not settled. Only a plan that was tried against the rows has them. */
  readonly suspects?: readonly Suspect[] | undefined
  /** What may go wrong. */
  readonly warnings: readonly string[]
  /** What the user has to know or do. */
  readonly notes: readonly string[]
  /** Present if the steps are those of `--online`, which only its own runner can take. */
  readonly online?: OnlinePlan | undefined
}

/** A reference, with all that it takes to count its links. */
export interface CountedLink extends Reference {
  readonly where?: RowCondition | undefined
  /** Of a single column without a constraint, which may hold the key as text or in an array. */
  readonly types?: { readonly holder: Column; readonly key: Column }
}

export interface Step {
  /** Statements without a closing semicolon. A trigger's or a function's body may hold some. */
  readonly sql: readonly string[]
  readonly reason: string
  /** The strongest lock that it takes, in the database's own words, or `none`. */
  readonly lock: string
  /** A `session` step changes only the connection, and a `data` step only rows. A `guard` changes nothing. */
  readonly kind: 'session' | 'guard' | 'schema' | 'data'
  readonly table?: TableName | undefined
  /** Whether it writes every row of `table`. */
  readonly rewrites?: boolean
  /** How many those are: an estimate from `planChange`, and a count from `prepareChange`. */
  readonly rows?: number | undefined
  /** On a guard that can run before any other step: a query for the rows that would stop it. */
  readonly offenders?: { readonly query: string; readonly problem: string } | undefined
  /** Whether other writers are locked out of the plan's tables while it runs. */
  readonly frozen?: boolean
  /** MySQL: whether a `schema` step may run twice. One that may not is a single `alter table`. */
  readonly repeatable?: boolean
  /** MySQL: what takes the step back. A run can be aborted until it reaches a change without this. Online: see `OnlinePlan.abort`. */
  readonly undo?: readonly string[]
}

/** One table before and after. What the plan leaves alone is equal in both. */
export interface TableChange {
  readonly before: Table
  readonly after: Table
  /** The columns that take their keys from the change's strategy (`key`), refer to those, or hold a version. */
  readonly roles: Readonly<Record<string, 'key' | 'reference' | 'version'>>
}

/** A table, under the one whose key it follows. */
export interface TreeNode {
  readonly table: TableName
  readonly columns: readonly string[]
  /** Whether no constraint backs the reference. */
  readonly declared: boolean
  /** As in `where owner_type=User`, if only some rows refer to the key. */
  readonly where?: string | undefined
  readonly children: readonly TreeNode[]
}
