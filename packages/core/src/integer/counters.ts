import { define, needsDatabase } from '../define.js'
import type { KeySource, ValueType } from '../definition.js'
import type { NotInferred } from '../not-inferred.js'
import { checkOptions, choiceOption, integerOption, invalidOption } from '../options.js'
import type { Strategy } from '../strategy.js'
import { decimal } from './decimal.js'
import { type IntegerKeyAs, MAX_INT64, MAX_SAFE } from './value.js'

export interface CounterOptions<As extends ValueType = 'bigint'> {
  /** The counter's name in the database. Default: `table.column`. */
  readonly name?: string | undefined
  /** The keys' type. `'number'` is for an `int` column, and a string is decimal. */
  readonly as?: As | undefined
}

const MAX_INT32 = 0x7fff_ffff
const MAX_STOCK = 1_000_000_000

function counter<As extends ValueType>(
  name: string,
  type: ValueType,
  source: KeySource,
  remedy?: string,
): Strategy<IntegerKeyAs<As>> {
  const as = choiceOption(name, 'as', type, ['bigint', 'string', 'number']) as As
  return define(
    name,
    { valueType: as, column: { kind: as === 'number' ? 'int32' : 'int64' }, source },
    { next: needsDatabase(name, remedy), ...decimal(as, as === 'number' ? MAX_SAFE : MAX_INT64) },
  )
}

function textOption(owner: string, name: string, value: unknown): Record<string, string> {
  if (value === undefined) return {}
  if (typeof value === 'string' && /^[^\p{Cc}\p{Cs}]{1,128}$/u.test(value)) return { [name]: value }
  throw invalidOption(`${owner}(): ${name} must be text of 1 to 128 characters, without control characters.`)
}

/** Small rising integers, leased in blocks. Without `blockSize`, blocks grow with the rate of use. */
export function hilo<As extends ValueType = 'bigint'>(
  options: CounterOptions<As> & { readonly blockSize?: number | undefined } = {},
): Strategy<IntegerKeyAs<NotInferred<As>>> {
  checkOptions('hilo', options, ['blockSize', 'name', 'as'])
  const { blockSize, name, as = 'bigint' } = options
  return counter<As>('hilo', as, {
    kind: 'hilo',
    ...textOption('hilo', 'name', name),
    ...(blockSize !== undefined && {
      blockSize: integerOption('hilo', 'blockSize', blockSize, 1, MAX_STOCK),
    }),
  })
}

/** Keys from a range that an application id owns: application 37 at size 1,000 owns 37,000 to 37,999. */
export function partitioned<As extends ValueType = 'bigint'>(
  options: CounterOptions<As> & { readonly size: number },
): Strategy<IntegerKeyAs<NotInferred<As>>> {
  checkOptions('partitioned', options ?? {}, ['size', 'name', 'as'])
  const max = options?.as === 'number' ? MAX_INT32 >>> 1 : Number.MAX_SAFE_INTEGER
  const size = integerOption('partitioned', 'size', options?.size, 1, max)
  const name = textOption('partitioned', 'name', options.name)
  return counter<As>('partitioned', options.as ?? 'bigint', { kind: 'partitioned', size, ...name })
}

/** Keys from a stock of `size` (default 1,000), topped up when only `lowWater` (default a quarter) are left. */
export function pooled<As extends ValueType = 'bigint'>(
  options: CounterOptions<As> & {
    readonly size?: number | undefined
    readonly lowWater?: number | undefined
  } = {},
): Strategy<IntegerKeyAs<NotInferred<As>>> {
  checkOptions('pooled', options, ['size', 'lowWater', 'name', 'as'])
  const size = integerOption('pooled', 'size', options.size ?? 1000, 1, MAX_STOCK)
  const lowWater = integerOption('pooled', 'lowWater', options.lowWater ?? Math.floor(size / 4), 0, size - 1)
  const name = textOption('pooled', 'name', options.name)
  return counter<As>('pooled', options.as ?? 'bigint', { kind: 'pooled', size, lowWater, ...name })
}

/** The first column of a two-column key: the id that the database gave this running application. */
export function appId(options: { readonly label?: string | undefined } = {}): Strategy<number> {
  checkOptions('appId', options, ['label'])
  return counter<'number'>('appId', 'number', {
    kind: 'app-id',
    ...textOption('appId', 'label', options.label),
  })
}

/** The second column of a two-column key: a count that is unique within one `appId()`. */
export function localId(options: Record<string, never> = {}): Strategy<number> {
  checkOptions('localId', options, [])
  return counter<'number'>('localId', 'number', { kind: 'local-id' })
}

/** The database's own sequence or auto-increment: an `int` column, or `bigint` with another `as`. */
export function identity<As extends ValueType = 'number'>(
  options: Pick<CounterOptions<As>, 'as'> = {},
): Strategy<IntegerKeyAs<NotInferred<As>>> {
  checkOptions('identity', options, ['as'])
  return counter<As>(
    'identity',
    options.as ?? 'number',
    { kind: 'database' },
    'Insert the row, and read its key',
  )
}
