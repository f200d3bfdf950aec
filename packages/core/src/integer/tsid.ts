import { define, invalidKey } from '../define.js'
import type { NotInferred } from '../not-inferred.js'
import { checkOptions, choiceOption, invalidOption } from '../options.js'
import { randomWord } from '../random.js'
import type { NodeKeyParts, TimeStrategy } from '../strategy.js'
import { BASE32, readDigits, tidyBase32, toBase32 } from '../text/digits.js'
import { millisecondLayout, NODE_OPTIONS, type NodeOptions, timed } from './timed.js'
import { converterTo, type IntegerKeyAs, MAX_UINT64, readInteger } from './value.js'

export interface TsidOptions<As extends 'bigint' | 'string' = 'bigint'> extends NodeOptions<As> {
  /** How many of the low 22 bits hold the node: 0 to 20. Default: 10. */
  readonly nodeBits?: number | undefined
}

/** A strategy of 64-bit keys, whose methods also read the decimal strings that TypeORM and JSON hold. */
export interface WideStrategy<Key extends bigint | string, Parts = NodeKeyParts>
  extends TimeStrategy<Key, Parts> {
  format(key: bigint | string): string
  inspect(key: bigint | string): Parts
}

/** Text of 13 characters is base 32, and other text decimal. */
function readText(input: unknown): bigint {
  const text = tidyBase32(input)
  return /^[\dA-F][\dA-TV-Z]{12}$/.test(text)
    ? readDigits(text, BASE32)
    : readInteger(input, MAX_UINT64, 'a TSID')
}

/** The one spelling that is both decimal and base 32. */
function isAmbiguous(input: unknown): input is string {
  return typeof input === 'string' && /^\s*[1-9]\d{12}\s*$/.test(input)
}

function refuseAmbiguous(): never {
  throw invalidKey('a bigint: 13 digits may be base 32')
}

/** Where a key is due and not its text, 13 digits are decimal. */
function readKey(key: unknown): bigint {
  return isAmbiguous(key) ? BigInt(key) : readText(key)
}

/** Keeps `parse(next())` right. Only keys from the 4th to the 40th minute of an epoch have 13 digits. */
function unambiguous<Key>(key: Key): Key {
  if ((key as string).length !== 13) return key
  throw invalidOption('tsid(): epoch must be an hour ago or more for string keys.')
}

/**
 * TSIDs: 42 bits of milliseconds, then node and counter. The canonical text is 13 characters of base 32.
 * Keys of one node rise strictly; a burst borrows later milliseconds, up to a minute.
 */
export function tsid<As extends 'bigint' | 'string' = 'bigint'>(
  options: TsidOptions<As> = {},
): WideStrategy<IntegerKeyAs<NotInferred<As>>> {
  checkOptions('tsid', options, [...NODE_OPTIONS, 'nodeBits'])
  const as = choiceOption('tsid', 'as', options.as ?? 'bigint', ['bigint', 'string']) as As
  const layout = millisecondLayout('tsid', options, 42, 22, options.nodeBits ?? 10, randomWord)
  const [definition, methods] = timed('tsid', layout, options, as, (key) =>
    // `inspect` is given keys and texts alike, and only a string strategy knows a string for its key.
    as === 'bigint' && isAmbiguous(key) ? refuseAmbiguous() : readKey(key),
  )
  const convert = converterTo(as)
  return define('tsid', definition, {
    ...methods,
    next: as === 'string' ? () => unambiguous(methods.next()) : methods.next,
    format: (key: unknown) => toBase32(readKey(key), 13, BASE32),
    parse: (input: unknown) => convert(readText(input)),
  })
}
