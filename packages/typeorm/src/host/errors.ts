import { KeywrightError } from '@keywright/core'
import { failureOf, retryTransaction } from '@keywright/sql/internal'
import { OptimisticLockVersionMismatchError } from 'typeorm'

/** A deadlock or serialization failure as `RETRY_TRANSACTION`, and any other error as `alsoTypeOrms` leaves it. */
export function translated(error: unknown): unknown {
  if (error instanceof KeywrightError) return alsoTypeOrms(error)
  return failureOf(error) === 'retry' ? retryTransaction(error) : error
}

export function throwTranslated(error: unknown): never {
  throw translated(error)
}

/**
 * Gives `STALE_VERSION` the class and name of TypeORM's own error for a stale version, which applications catch
 * already. It stays a `KeywrightError`, as `instanceof` knows those by a brand and not by their class.
 */
export function alsoTypeOrms(error: unknown): unknown {
  if (!(error instanceof KeywrightError) || error.code !== 'STALE_VERSION') return error
  Object.setPrototypeOf(error, OptimisticLockVersionMismatchError.prototype)
  return Object.assign(error, { name: 'OptimisticLockVersionMismatchError' })
}
