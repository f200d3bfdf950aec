import { KeywrightError } from '@keywright/core'

/** The project or the database is not fit for the command, and nothing was changed. The exit status is 1. */
export function refusal(message: string, cause?: unknown): KeywrightError {
  return new KeywrightError('MIGRATION_REFUSED', message, { cause })
}

/** A refusal with further fields for the `error` of `--json`. */
export class DetailedRefusal extends KeywrightError {
  readonly details: object

  constructor(message: string, details: object) {
    super('MIGRATION_REFUSED', message)
    this.details = details
  }
}
