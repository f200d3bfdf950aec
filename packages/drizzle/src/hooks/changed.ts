import { KeywrightError } from '@keywright/core'

/** The error for a Drizzle release that lacks one of the internals on which this folder relies. */
export function drizzleChanged(part: string, cause?: unknown): KeywrightError {
  return new KeywrightError(
    'UNSUPPORTED',
    `This version of Drizzle has changed ${part}, on which Keywright relies. Use drizzle-orm 0.45 or 1.0, or upgrade Keywright.`,
    { cause },
  )
}

type DrizzleMethod = (this: never, ...args: never[]) => unknown

/**
 * Replaces a method once, however many handles or copies of this package ask.
 * `purpose` tells apart two wrappers of one method.
 */
export function wrapOnce<M extends DrizzleMethod>(
  owner: object,
  name: string,
  wrap: (original: M) => M,
  purpose = 'wrapped',
): void {
  const methods = owner as Record<string, M | undefined>
  const original = methods[name]
  if (typeof original !== 'function') throw drizzleChanged(`${name}()`)
  const mark = Symbol.for(`keywright.drizzle.${purpose}`)
  if (!(mark in original)) methods[name] = Object.assign(wrap(original), original, { [mark]: true })
}
