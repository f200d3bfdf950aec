import { KeywrightError } from '@keywright/core'

/** The error for a change that is turned down before anything has changed. */
export function refusal(message: string): KeywrightError {
  return new KeywrightError('MIGRATION_REFUSED', message)
}

/** Throws `MIGRATION_REFUSED` with a list of the problems, if there are any. */
export function refuseAny(outcome: string, problems: readonly string[]): void {
  if (problems.length > 0) throw refusal([outcome, ...new Set(problems)].join('\n- '))
}
