import { KeywrightError } from '@keywright/core'

/** Carries an error of ours up through Prisma, which would replace one that has a `code` with its own. */
export class Refusal extends Error {
  override readonly name: string = 'KeywrightRefusal'
  override readonly cause: KeywrightError

  constructor(cause: KeywrightError) {
    super(cause.message)
    this.cause = cause
  }
}

/** For a checked write whose SQL the guard does not understand. `what` is the part that it cannot find. */
export function unreadable(what: string): Refusal {
  return new Refusal(
    new KeywrightError(
      'UNSUPPORTED',
      `A write that checks a version was stopped, because Keywright cannot find ${what}. Apply keys.extension after extensions that replace a write's arguments, and let nothing rewrite SQL before keys.adapter. If this is a new release of Prisma, upgrade Keywright.`,
    ),
  )
}

/** Stops a call whose checked write hit no row. Its transaction can go on, as the database saw no error. */
export class MissedCheck extends Error {
  constructor() {
    super('A write that checks a version matched no row.')
  }
}
