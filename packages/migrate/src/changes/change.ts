// A change says what it wants, for any database. It edits the tables of a `Draft`, says there how the rows get their
// values in both directions, and returns what becomes of each key. A `Database` turns that into steps.
import type { Strategy } from '@keywright/core'
import type { ColumnSpec } from '@keywright/core/internal'
import type { Catalog } from '../catalog/catalog.js'
import type { MigrationConnection } from '../connection.js'
import type { Draft } from './draft/draft.js'
import type { AnyRequest } from './request.js'
import type { FlagsOf, Usage } from './usage.js'
import type { ChangingKey } from './user-maps/user-maps.js'

/** One kind of change. */
export interface Change<Request extends AnyRequest, Flags = FlagsOf<Request>> {
  readonly kind: Request['kind']
  readonly usage: Usage<Request, Flags>
  /** What it does to the rows, as a plan's first sentence. */
  readonly outcome: string
  /** What its reverse does. It follows "the reverse migration" in a sentence, and is absent if there is none. */
  readonly reverse?: string
  /** Whether it makes nothing but Keywright's own tables, and so needs no schema, nor a file that exists. */
  readonly onlyOwnTables?: boolean
  /** Whether the columns that refer to a key change with it, so that an ORM's relations matter. */
  readonly followsReferences?: boolean
  /** Whether every value and name stays. Then no link can break, and the application needs no change. */
  readonly onlyRetypes?: boolean
  /** Whether rows get other keys, so that any text that spells the old ones out goes stale. */
  readonly replacesKeys?: boolean
  /** Whether a strategy's keys come to stand beside older ones, which may have another format. */
  readonly keepsOldKeys?: boolean
  /**
   * Present if it only adds to a table, so that the next change can be planned on top of a migration that has not
   * run. Gives the request with which that migration is worked out again.
   */
  replay?(request: Request): Request
  /** The tables that the request names, as they were typed. Their schemas are read too. */
  namedTables(request: Request): readonly string[]
  /** Adds to the catalog what `draft` must know of the rows. */
  readRows?(connection: MigrationConnection, catalog: Catalog, request: Request): Promise<Catalog>
  /** Fills an empty draft in. It reads no rows. Throws `MIGRATION_REFUSED`. */
  draft(draft: Draft, request: Request): Wanted
  /** Why it never runs online. It follows the kind's name in a sentence. */
  readonly neverOnline?: string
}

/** What a change wants, besides the tables and values of its draft. */
export interface Wanted {
  /** One line, as in `rekey users, posts to tsid`. */
  readonly title: string
  readonly keys: readonly WantedKey[]
  /** The refusal of `--online`, if the kind can run online but this request cannot. */
  readonly onlineRefusal?: string | undefined
}

/** A key's column as it is before the change, or as it is added. */
export interface WantedKey extends ChangingKey {
  /**
   * - `retyped`: only its type changes.
   * - `handed-over`: its values stay, and the strategy makes the next ones.
   * - `remapped`: each value is replaced by one of the strategy's, in all its holders.
   * - `merged`: several values may become one, so no column can follow it.
   * - `added`: it is a new column, to which nothing refers yet.
   */
  readonly effect: 'retyped' | 'handed-over' | 'remapped' | 'merged' | 'added'
  /** What makes its values afterwards, if that changes. */
  readonly strategy?: Strategy
  /** Set if copies of the key go on matching it, so that only a column without room for this spec is harmed. */
  readonly needs?: ColumnSpec | undefined
  /** Whether the keys that are made from now on would not fit the holders as they are. */
  readonly outgrowsHolders?: boolean
}

/** A change that is worked out for one schema, but has no steps yet. */
export interface DraftedChange extends Wanted {
  readonly request: AnyRequest
  readonly draft: Draft
}

export function hasEffect({ keys }: Pick<Wanted, 'keys'>, ...effects: WantedKey['effect'][]): boolean {
  return keys.some(({ effect }) => effects.includes(effect))
}
