// Here because `sql` implements these types and `offline`, which a browser loads, may not import `sql`.
import type { ValueType } from './definition.js'
import type { Strategy } from './strategy.js'

type BackendRow = Record<string, unknown>

/** Names a request that may arrive again. Both parts are digests. */
export interface Ticket {
  readonly id: string
  readonly request: string
}

/** What was asked under a ticket's id the first time, and what was answered. */
export interface Receipt {
  readonly request: string
  readonly answer: unknown
}

interface IssuedColumn {
  readonly entity: unknown
  readonly property: string
}

export type LeaseRequest =
  | { readonly kind: 'apps'; readonly label: string }
  | ({ readonly kind: 'partitions'; readonly label: string } & IssuedColumn)
  | ({ readonly kind: 'keys'; readonly count: number } & IssuedColumn)

export interface KeyPart {
  readonly property: string
  readonly strategy: Strategy
  /** The type that rows hold this part in. */
  readonly valueType: ValueType
}

/** The id factory's way to the database. An `entity` is whatever the user's ORM calls one. */
export interface FactoryBackend {
  /** Whether a `write` must use `kw.sync`. */
  readonly synchronous: boolean
  model(entity: unknown): {
    readonly table: { readonly name: string }
    readonly properties: readonly string[]
    readonly primaryKey: readonly { readonly property: string }[]
    readonly keys: readonly KeyPart[]
    readonly version: { readonly property: string } | undefined
  }
  recall(ticketId: string): Promise<Receipt | undefined>
  /** Commits `write`, if any, with a receipt for the answer to its result, unless the ticket has been answered. */
  commit(
    ticket: Ticket,
    answerTo: (written: unknown) => unknown,
    write?: (tx: unknown) => unknown,
  ): Promise<Receipt>
  /** A `write` that creates a row under the key of a deleted one, at a random version. Gives its key and version. */
  recreate(entity: unknown, row: BackendRow, tx: unknown): unknown
  /** Leases keys to `holder`. The answer is the protocol's, with 64-bit values as text. */
  lease(wanted: LeaseRequest, holder: string, ticket: Ticket | undefined): Promise<Receipt>
  /** Who was given this value of a counted column or an `appId()` column. */
  holderOf(entity: unknown, property: string, key: bigint): Promise<string | undefined>
  find(entity: unknown, key: BackendRow): Promise<BackendRow | undefined>
  /** Whether a statement was turned down for its values, so that repeating it cannot help. */
  refusesValues(error: unknown): boolean
}
