import { invalidOption } from '../options.js'

/** What comes before the digits: the prefix and its underscore, or nothing. */
export function headOf(owner: string, prefix: unknown): string {
  if (typeof prefix === 'string' && /^([a-z]([a-z_]{0,61}[a-z])?)?$/.test(prefix))
    return prefix && `${prefix}_`
  throw invalidOption(
    `${owner}() needs a prefix of at most 63 letters from a to z, with underscores only inside.`,
  )
}
