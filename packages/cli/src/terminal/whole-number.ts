import { InvalidArgumentError } from 'commander'

/** Reads a flag's value, which may have separators as in 1,000 or 1_000. */
export function wholeNumber(text: string): number {
  const digits = text.trim().replace(/[_,](?=\d{3})/g, '')
  if (!/^\d{1,15}$/.test(digits)) throw new InvalidArgumentError('Give a whole number.')
  return Number(digits)
}
