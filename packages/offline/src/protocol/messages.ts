/** What the id factory and its clients send each other. docs/offline.md describes it for other languages. */

export type JsonValue =
  string | number | boolean | null | readonly JsonValue[] | { readonly [name: string]: JsonValue }

/** A row's values by field name, as they travel: 64-bit integers and dates are strings. */
export type Wire = Readonly<Record<string, JsonValue>>

/** The version of these messages, sent as each body's `format`. It rises when an older factory would misread them. */
export const WIRE_FORMAT = 1

export const CLIENT_HEADER = 'keywright-client'
export const IDEMPOTENCY_HEADER = 'idempotency-key'

export const LEASE_BODY_BYTES: number = 4 * 1024
export const SYNC_BODY_BYTES: number = 1024 * 1024
export const WRITES_PER_SYNC = 100

export type LeaseRoute = 'apps' | 'partitions' | 'keys'

export type Operation = 'create' | 'update' | 'remove'

export interface SyncWrite {
  /** The client's name for this write. It is applied once, however often it is sent. */
  readonly id: string
  readonly entity: string
  readonly operation: Operation
  readonly key: Wire
  /** The version on the server that an update or a removal expects. */
  readonly version?: number
  readonly values?: Wire
}

/** Asks the factory to tie a store to the caller who is signed in. Each member is a reason to refuse another. */
export interface Claim {
  /** Whom the application made the store for. */
  readonly caller?: string | undefined
  /** The answer to an earlier claim, in case the factory has lost its own record. */
  readonly proof?: string | undefined
  /** Keys or application ids that the store leased before it was claimed. */
  readonly keys?: readonly { readonly entity: string; readonly value: string }[]
  /** Writes that an earlier release queued. They are looked at, and not applied. */
  readonly writes?: readonly SyncWrite[]
}

/** The first three are the errors of the five rules; the others are refusals. */
export type ConflictCode =
  'STALE_VERSION' | 'ALREADY_EXISTS' | 'NOT_FOUND' | 'NOT_AUTHORIZED' | 'KEY_NOT_ISSUED' | 'INVALID_WRITE'

export const CONFLICT_MESSAGES: Readonly<Record<ConflictCode, string>> = {
  STALE_VERSION: 'The row has changed on the server since this client read it.',
  ALREADY_EXISTS: "Another row has this key. The client's storage may be a copy, or restored from a backup.",
  NOT_FOUND: 'The row does not exist on the server.',
  NOT_AUTHORIZED: 'This caller may not make this write.',
  KEY_NOT_ISSUED: 'The key of this new row was not issued to this client.',
  INVALID_WRITE: 'The database refused the values: one is missing, too large, taken, or refers to no row.',
}

export interface ServerCopy {
  readonly version: number
  readonly values: Wire
}

export interface ConflictOutcome {
  readonly status: 'conflict'
  readonly code: ConflictCode
  readonly message: string
  /** The stored row, if there is one and the caller may read it. */
  readonly theirs?: ServerCopy
}

/** `skipped` follows a conflict of the same row in the same request. */
export type WriteOutcome =
  { readonly status: 'applied'; readonly version: number } | ConflictOutcome | { readonly status: 'skipped' }

export type WriteResult = WriteOutcome & { readonly id: string }

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** Whether `value` fits a version column, with room to rise. */
export function isVersion(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) < 2 ** 31 - 1
}
