import { KeywrightError } from '@keywright/core'

/** The command line itself is wrong, so the exit status is 2. */
export function usageError(message: string): KeywrightError {
  return new KeywrightError('INVALID_OPTION', message)
}
