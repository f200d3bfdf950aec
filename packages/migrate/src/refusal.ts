import { KeywrightError } from '@keywright/core'

/** The error for a change that is turned down before anything has changed. */
export function refusal(message: string): KeywrightError {
  return new KeywrightError('MIGRATION_REFUSED', message)
}
