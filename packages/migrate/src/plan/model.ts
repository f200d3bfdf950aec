import type { DialectName } from '@keywright/sql/internal'
import type { Column, Reference } from '../catalog/model.js'
import type { RowCondition } from '../catalog/references.js'
import type { TableChange, TreeNode } from '../changes/draft/draft.js'
import type { Step } from '../changes/draft/step.js'
import type { OnlinePlan } from '../databases/online.js'
import type { Suspect } from './suspects/model.js'

/** A change worked out for one schema. It is JSON, and its SQL holds no data. */
export interface Plan {
  readonly kind: string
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
  /** The tables that stay as they are in the database, and that an ORM's schema must declare anew. */
  readonly redeclared?: readonly TableChange[] | undefined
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
  /** Those of the notes that ask nothing of the application. The journal does not keep this list. */
  readonly asides?: readonly string[] | undefined
  /** Of a migration whose SQL cannot end early where the change has run: a query on the journal that finds a row there. */
  readonly hasRun?: string | undefined
  /** Present if the steps are those of `--online`, which only its own runner can take. */
  readonly online?: OnlinePlan | undefined
}

/** A reference, with all that it takes to count its links. */
export interface CountedLink extends Reference {
  readonly where?: RowCondition | undefined
  /** Of a single column without a constraint, which may hold the key as text or in an array. */
  readonly types?: { readonly holder: Column; readonly key: Column }
}
