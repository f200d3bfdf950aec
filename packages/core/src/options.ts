import { KeywrightError } from './errors.js'

export function invalidOption(message: string): KeywrightError {
  return new KeywrightError('INVALID_OPTION', message)
}

/** Refuses an unknown option, as a misspelt one would silently get the default. */
export function checkOptions(owner: string, options: object, known: readonly string[]): void {
  const isObject = typeof options === 'object' && options !== null && !Array.isArray(options)
  const unknown = isObject && Object.keys(options).find((name) => !known.includes(name))
  if (unknown === undefined) return
  const fault = isObject ? `has no option "${unknown}"` : 'takes its options as an object'
  throw invalidOption(`${owner}() ${fault}. Options: ${known.join(', ') || 'none'}.`)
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
