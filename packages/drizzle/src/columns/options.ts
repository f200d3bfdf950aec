import { KeywrightError } from '@keywright/core'

export interface KeyOptions<Brand extends string = never> {
  /** The column's SQL type, such as `'varchar(64)'`, or `'binary(16)'` for a UUID on MySQL. */
  readonly column?: string
  /** Types the key as `Branded<Key, Brand>`. It has no effect at run time. */
  readonly brand?: Brand
  /** Declares that the database still fills the column for other writers: by its `.default()`, or else by counting. */
  readonly keepDefault?: boolean
}

export interface VersionOptions {
  /** Refuse the updates, upserts and deletes that carry no version. */
  readonly required?: boolean
}

/** Splits off the column's name, which Drizzle's helpers take first if at all. */
export function splitName(args: readonly unknown[]): [name: string, ...rest: unknown[]] {
  const [first, ...rest] = args
  return typeof first === 'string' ? [first, ...rest] : ['', ...args]
}

export function wrongColumn(where: string, problem: string): KeywrightError {
  return new KeywrightError('INVALID_OPTION', `${where} ${problem}`)
}

/** Refuses an option that is misspelt or has the wrong type. */
export function assertOptions(
  options: unknown,
  types: Readonly<Record<string, string>>,
  where: string,
): void {
  const known = Object.keys(types).join(', ')
  if (typeof options !== 'object' || options === null) {
    throw wrongColumn(where, `takes its options as an object of: ${known}.`)
  }
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(types, name)) throw wrongColumn(where, `has no option "${name}". It takes: ${known}.`)
    if (value !== undefined && typeof value !== types[name]) {
      throw wrongColumn(where, `needs a value of type ${types[name]} for "${name}".`)
    }
  }
}
