import type { KeywrightError } from '@keywright/core'

/** Carries an error of ours up through Prisma, which would replace one that has a `code` with its own. */
export class Refusal extends Error {
  override readonly name: string = 'KeywrightRefusal'
  override readonly cause: KeywrightError

  constructor(cause: KeywrightError) {
    super(cause.message)
    this.cause = cause
  }
}
