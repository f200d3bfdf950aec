import { uuidv4 } from '@keywright/core'
import type { ConflictOutcome, LeaseRoute, SyncWrite, Wire } from '../protocol/messages.js'

/** The version of the records below, which a store holds as JSON. */
export const FORMAT = 1

export interface Meta {
  readonly format: number
  /** Tells this storage from the caller's others. Cleared storage gets a new one. */
  readonly clientId: string
  readonly synced: boolean
  /** The number of the newest queued write. */
  lastWrite: number
  /** The highest version of any row that is gone without a trace. */
  highestGone?: number
  /** What is known of the caller whose store this is. Absent if a release without claims made the store. */
  owner?: { readonly caller?: string | undefined; readonly proof?: string } | undefined
}

export interface LocalRecord {
  readonly entity: string
  readonly key: Wire
  values: Wire
  /** The local version. It only rises, so after a conflict it may be ahead of the server's. */
  version: number
  /** Kept until the server has answered. */
  removed: boolean
  /** Only the version is left of it, which a later copy from the server must pass: see `versionAlone`. */
  readonly evicted?: true | undefined
  /** The version that the server has once the queued writes are applied. Absent for no row there. */
  server?: number | undefined
  queued: number
  conflict?: OpenConflict | undefined
}

export interface OpenConflict extends Omit<ConflictOutcome, 'status'> {
  /** The server's version that the failed write expected. Absent if it was a create. */
  readonly base?: number | undefined
  /** The fields that this client has written since. */
  changed: string[]
}

export interface Queued {
  readonly number: number
  readonly write: SyncWrite
}

export interface StoredStock {
  /** Keys from `next` up to `end` are left, of those from `start`. With `appId`, they are local ids. */
  ranges: { readonly appId?: number; readonly start: string; next: string; readonly end: string }[]
  /** The lease that was asked for and not yet answered. Every tab repeats it, and only one stores the answer. */
  asking?: { readonly id: string; readonly route: LeaseRoute; readonly count?: number | undefined }
}

/** Not `crypto.randomUUID`, which a page served over plain HTTP lacks. */
export function newId(): string {
  return uuidv4().next()
}

export function rowName(entity: string, key: Wire): string {
  return `${JSON.stringify(entity)}/${JSON.stringify(key)}`
}
