import type { Task } from '../task.js'
import type { Ledger } from './ledger.js'

/** Keys in hand, and the way to lease more. A `KeySupply` decides when, and on which connection. */
export interface Stock<Key> {
  /** The next key, if there is one. Never waits. */
  take(): Key | undefined
  /** A lower bound on the keys in hand. */
  readonly left: number
  /** Whether it is time to lease again. True whenever `take` has found nothing. */
  readonly low: boolean
  /** Whether the key just taken is unique but bears a wrong time, so that a caller who can wait should. */
  readonly stale: boolean
  /** How long after a lease the next is due, even if no key is taken. */
  readonly dueInMs?: number | undefined
  /**
   * Leases more, aiming to hold at least `need()` keys; inside a transaction, no more than that. Nothing is
   * added until the last statement has answered, so a lease of unknown outcome is abandoned.
   */
  lease(ledger: Ledger, need: () => number): Task<void>
  /** Gives up the keys in hand. Later ones still lie above them. */
  drop(): void
  /** Whether what a transaction leased is still held. A stock that cannot tell is not kept after one use. */
  confirm?(ledger: Ledger): Task<boolean>
  /** Gives back what is unused. No key is taken afterwards. */
  release?(ledger: Ledger): Task<void>
}
