import { KeywrightError } from './errors.js'

export function invalidOption(message: string): KeywrightError {
  return new KeywrightError('INVALID_OPTION', message)
}

/** Refuses an unknown option, as a misspelt one would silently get the default. */
export function checkOptions(owner: string, options: object, known: readonly string[]): void {
  if (typeof options !== 'object' || !options) throw invalidOption(`${owner}(): options must be an object.`)
  for (const name in options) {
    if (!known.includes(name))
      throw invalidOption(`${owner}(): "${name}" is not one of its options: ${known.join(', ') || 'none'}.`)
  }
}

/** `value`, if it is an integer from `min` to `max`, both included. */
export function integerOption(owner: string, name: string, value: unknown, min: number, max: number): number {
  if (Number.isInteger(value) && (value as number) >= min && (value as number) <= max) return value as number
  throw invalidOption(`${owner}(): ${name} must be an integer from ${min} to ${max}.`)
}

export function choiceOption<T>(owner: string, name: string, value: unknown, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T
  throw invalidOption(`${owner}(): ${name} must be one of ${choices.join(', ')}.`)
}
