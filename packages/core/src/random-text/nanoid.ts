import { customRandom, urlAlphabet } from 'nanoid'
import { define, invalidKey } from '../define.js'
import type { Definition } from '../definition.js'
import { checkOptions, integerOption, invalidOption } from '../options.js'
import { randomWord } from '../random.js'
import type { Strategy } from '../strategy.js'

export interface NanoidOptions {
  /** The characters in a key: 2 to 255. Default: 21. */
  readonly size?: number | undefined
  /** Two or more different ASCII characters, without spaces. Default: letters, digits, `_` and `-`. */
  readonly alphabet?: string | undefined
}

/** Takes the place of the library's own buffer, which `resetAfterSnapshot` could not drop. */
function randomBytes(count: number): Uint8Array {
  const bytes = new Uint8Array(count)
  for (let at = 0; at < count; at++) bytes[at] = randomWord()
  return bytes
}

function alphabetOption(alphabet: unknown): string {
  const isAscii = typeof alphabet === 'string' && /^[!-~]{2,}$/.test(alphabet)
  if (isAscii && new Set(alphabet).size === alphabet.length) return alphabet
  throw invalidOption('nanoid(): alphabet must be two or more different ASCII characters, without spaces.')
}

/** Nano IDs, made by `nanoid`. They have no order, and letter case counts, in `parse` and in their column. */
export function nanoid(options: NanoidOptions = {}): Strategy<string> {
  checkOptions('nanoid', options, ['size', 'alphabet'])
  const size = integerOption('nanoid', 'size', options.size ?? 21, 2, 255)
  const alphabet = alphabetOption(options.alphabet ?? urlAlphabet)
  const definition: Definition = {
    valueType: 'string',
    column: { kind: 'text', length: size, caseSensitive: true },
    source: { kind: 'local' },
    alphabets: { first: alphabet, rest: alphabet },
  }
  const parse = (input: unknown): string => {
    const hasSize = typeof input === 'string' && input.length === size
    if (hasSize && [...input].every((character) => alphabet.includes(character))) return input
    throw invalidKey(`a Nano ID: ${size} characters of its alphabet`)
  }
  const create = customRandom(alphabet, size, randomBytes)
  // The library would take an argument, such as the index that `map` passes, for a size.
  return define('nanoid', definition, { next: () => create(), format: parse, parse })
}
