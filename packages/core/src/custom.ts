import { define, invalidKey } from './define.js'
import type { ColumnSpec, ValueType } from './definition.js'
import { KeywrightError } from './errors.js'
import type { NotInferred } from './not-inferred.js'
import { checkOptions, integerOption, invalidOption } from './options.js'
import type { KeyValue, Strategy } from './strategy.js'
import { parseUuid } from './uuid/text.js'

/** The columns that can hold a key of each type. */
type ColumnFor<Key> = Key extends string
  ? 'uuid' | 'text' | `varchar(${number})`
  : Key extends bigint
    ? 'bigint'
    : 'int'

export interface CustomOptions<Key extends KeyValue> {
  /** Makes a key. Its uniqueness is up to you. */
  readonly next: () => Key
  /** Reads a key from its text, or throws. */
  readonly parse: (text: string) => Key
  /** A key's text. Default: `String`. */
  readonly format?: ((key: Key) => string) | undefined
  /** `'text'` stands for `'varchar(255)'`. */
  readonly column: ColumnFor<NotInferred<Key>>
}

function columnOf(column: unknown): [ColumnSpec, ValueType, fits: (key: never) => boolean] {
  const type = typeof column === 'string' ? column.trim().toLowerCase() : ''
  if (type === 'uuid')
    return [{ kind: 'uuid' }, 'string', (key: string) => parseUuid(key) === key.toLowerCase()]
  if (type === 'bigint') return [{ kind: 'int64' }, 'bigint', (key: bigint) => BigInt.asIntN(64, key) === key]
  if (type === 'int') return [{ kind: 'int32' }, 'number', (key: number) => (key | 0) === key]
  const size = type === 'text' ? '255' : /^varchar\((\d+)\)$/.exec(type)?.[1]
  if (!size) throw invalidOption("custom(): column must be 'uuid', 'bigint', 'int', 'text' or 'varchar(n)'.")
  const length = integerOption('custom', 'the length of varchar', Number(size), 1, 768)
  return [{ kind: 'text', length }, 'string', (key: string) => key !== '' && [...key].length <= length]
}

/** Your own keys. Each is checked against the column, so that no database can cut or round it. */
export function custom<Key extends KeyValue>(options: CustomOptions<Key>): Strategy<Key> {
  checkOptions('custom', options, ['next', 'parse', 'format', 'column'])
  const { next, parse, format = String } = options
  if ([next, parse, format].some((method) => typeof method !== 'function')) {
    throw invalidOption('custom() needs the functions next and parse; format, if given, is one too.')
  }
  const [column, valueType, fits] = columnOf(options.column)
  const checked = (key: unknown): Key => {
    if (typeof key === valueType && fits(key as never)) return key as Key
    throw invalidKey(`a ${valueType} that fits the custom() column ${options.column}`)
  }
  const read = (text: string): Key => {
    try {
      return parse(text)
    } catch (cause) {
      throw new KeywrightError('INVALID_KEY', 'Invalid key: the custom() parser refused it.', { cause })
    }
  }
  return define(
    'custom',
    { valueType, column, source: { kind: 'local' } },
    {
      next: () => checked(next()),
      format: (key: Key) => format(key),
      parse: (input: unknown) => checked(read(typeof input === 'string' ? input : format(checked(input)))),
    },
  )
}
