import { KeywrightError } from '@keywright/core'
import { failureOf, retryTransaction } from '@keywright/sql/internal'

/** A deadlock or serialization failure as `RETRY_TRANSACTION`, and any other error as it is. */
export function translated(error: unknown): unknown {
  return !(error instanceof KeywrightError) && failureOf(error) === 'retry' ? retryTransaction(error) : error
}

export function throwTranslated(error: unknown): never {
  throw translated(error)
}
