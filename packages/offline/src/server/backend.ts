import { KeywrightError } from '@keywright/core'
import type { Values } from '../protocol/fields.js'
import type { KeyPart } from '../protocol/key-shape.js'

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

export type Wanted =
  | { readonly kind: 'apps'; readonly label: string }
  | {
      readonly kind: 'partitions'
      readonly label: string
      readonly entity: unknown
      readonly property: string
    }
  | { readonly kind: 'keys'; readonly count: number; readonly entity: unknown; readonly property: string }

export interface Model {
  readonly primaryKey: readonly { readonly property: string }[]
  readonly keys: readonly KeyPart[]
  readonly version: { readonly property: string } | undefined
}

/** The database's side of the factory: `OfflineBackend` of `@keywright/sql`, which a browser must not load. */
export interface Backend {
  readonly synchronous: boolean
  model(entity: unknown): Model
  recall(id: string): Promise<Receipt | undefined>
  commit(ticket: Ticket, answer: unknown, write?: (tx: unknown) => unknown): Promise<Receipt>
  lease(wanted: Wanted, holder: string, ticket: Ticket | undefined): Promise<Receipt>
  holderOf(entity: unknown, property: string, key: bigint): Promise<string | undefined>
  find(entity: unknown, key: Values): Promise<Values | undefined>
  refusesValues(error: unknown): boolean
}

/** What any adapter's `keywright(...)` returns. */
export interface AnyHandle {
  application(appId: number): Promise<unknown>
}

/** The handle's checked writes, without promises where its transactions are synchronous. */
export interface Writer {
  put(entity: unknown, row: Values, options: { tx: unknown }): unknown
  remove(entity: unknown, expected: Values, options: { tx: unknown }): unknown
}

export function openHandle(kw: AnyHandle): { backend: Backend; writer: Writer } {
  type Marked = Record<symbol, { offline(): Backend } | undefined> & Writer & { sync: Writer }
  const handle = kw as unknown as Marked | undefined
  const backend = handle?.[Symbol.for('keywright.engine')]?.offline()
  if (handle && backend) return { backend, writer: backend.synchronous ? handle.sync : handle }
  throw new KeywrightError(
    'INVALID_OPTION',
    'idFactory() takes a handle first: what "await keywright(db)" or "keys.bind(prisma)" returns.',
  )
}
