import { KeywrightError } from '@keywright/core'

/** The project or the database is not fit for the command, and nothing was changed. The exit status is 1. */
export function refusal(message: string, cause?: unknown): KeywrightError {
  return new KeywrightError('MIGRATION_REFUSED', message, { cause })
}
