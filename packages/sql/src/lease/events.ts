import { type Channel, channel } from 'node:diagnostics_channel'

/** What the `keywright:lease` diagnostics channel carries. `name` is a counter's, or a key column's. */
export type LeaseEvent = { readonly name: string } & (
  | {
      readonly type: 'window'
      readonly node: number
      readonly start: Date
      readonly end: Date
      /** The database's clock less this process's. */
      readonly clockOffsetMs: number
    }
  | { readonly type: 'release'; readonly node: number }
  /** `end` is the first key that is not part of it. */
  | { readonly type: 'block'; readonly start: bigint; readonly end: bigint }
  | { readonly type: 'partition'; readonly appId: number; readonly start: bigint; readonly end: bigint }
  | { readonly type: 'application'; readonly appId: number }
  /** The handle has found that its database failed over or was restored, and has dropped its leases. */
  | { readonly type: 'history' }
  /** A counter has skipped these keys, which lost commits may have leased. */
  | { readonly type: 'skip'; readonly start: bigint; readonly end: bigint }
  /** A refill failed. Keys go on while stock lasts. */
  | { readonly type: 'failure'; readonly error: unknown }
  /** Most of a column's range is used. */
  | { readonly type: 'low'; readonly next: bigint; readonly max: bigint }
)

const events: Channel = channel('keywright:lease')

export function publish(event: LeaseEvent): void {
  if (events.hasSubscribers) events.publish(event)
}
