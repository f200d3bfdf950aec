import { type KeyValue, KeywrightError } from '@keywright/core'
import { definitionOf, type KeyPart, type KeySource } from '@keywright/core/internal'
import { integerText, isText, type RowValues } from './fields.js'
import type { LeaseRoute, Wire } from './messages.js'

/** The part of a key whose values the factory issues. */
export interface LeasedPart extends KeyPart {
  readonly route: LeaseRoute
  /** The most keys that one lease holds. */
  readonly size: number
  /** The stock at which a client tops up. */
  readonly lowWater: number
}

const LOCAL_IDS = 2 ** 31 - 1
const HILO_BLOCK = 1000
const TEXT_KEY_LENGTH = 768
const UUID_TEXT = /^\s*[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\s*$/i

export function sourceOf({ strategy }: KeyPart): KeySource {
  return definitionOf(strategy).source
}

/** An entity's primary key: where its values come from, and how they travel. */
export class KeyShape {
  readonly entity: string
  readonly parts: readonly KeyPart[]
  readonly leased: LeasedPart | undefined
  /** Whether a client can make such a key. Rows with other keys, such as `tsid()`, can still be edited. */
  readonly madeOffline: boolean

  constructor(entity: string, parts: readonly KeyPart[]) {
    this.entity = entity
    this.parts = [...parts].sort((first, second) => (first.property < second.property ? -1 : 1))
    const kinds = parts.map((part) => sourceOf(part).kind)
    const leased = parts.flatMap(leasedPart)
    const count = (kind: KeySource['kind']): number => kinds.filter((each) => each === kind).length
    if (parts.length === 0 || leased.length > 1 || count('app-id') !== count('local-id')) {
      throw new KeywrightError(
        'INVALID_OPTION',
        `Offline clients need a primary key of "${entity}" that is one strategy, or appId() with localId().`,
        { entity },
      )
    }
    this.leased = leased[0]
    this.madeOffline = count('local') + count('local-id') + leased.length === parts.length
  }

  /**
   * The key of `row` as it travels. Throws `INVALID_KEY` or `UNSAFE_NUMBER`. Only a new key must be one of its
   * strategy's, because a table keeps its old keys when it changes strategy.
   */
  encode(row: Readonly<RowValues>, isNew = false): Wire {
    return Object.fromEntries(
      this.parts.map((part) => {
        const text = this.#text(part, row[part.property])
        const canonical = isNew ? String(part.strategy.parse(text)) : text
        const isInt = definitionOf(part.strategy).column.kind === 'int32'
        return [part.property, isInt ? Number(canonical) : canonical]
      }),
    )
  }

  decode(key: Wire): Record<string, KeyValue> {
    const convert = { string: String, number: Number, bigint: BigInt }
    return Object.fromEntries(
      this.parts.map(({ property, valueType }) => [property, convert[valueType](key[property] as string)]),
    )
  }

  /** Orders keys as a database does, an application id before its local id. */
  compare(first: Wire, second: Wire): number {
    const differs = (part: KeyPart): boolean => first[part.property] !== second[part.property]
    const part = this.leased && differs(this.leased) ? this.leased : this.parts.find(differs)
    if (!part) return 0
    const read = definitionOf(part.strategy).column.kind.startsWith('int') ? BigInt : String
    return read(first[part.property] as string) < read(second[part.property] as string) ? -1 : 1
  }

  #text({ property, strategy, valueType }: KeyPart, value: unknown): string {
    const { entity } = this
    const { kind } = definitionOf(strategy).column
    if (Number.isInteger(value) && !Number.isSafeInteger(value)) {
      throw new KeywrightError(
        'UNSAFE_NUMBER',
        `"${entity}.${property}" was given as a number too large to be exact. Pass a bigint or a string.`,
        { entity },
      )
    }
    if (kind === 'uuid' && typeof value === 'string' && UUID_TEXT.test(value))
      return String(strategy.parse(value))
    if (
      (kind === 'text' || kind === 'uuid') &&
      isText(value) &&
      value !== '' &&
      value.length <= TEXT_KEY_LENGTH
    )
      return value
    const digits = kind === 'int32' || kind === 'int64' ? integerText(value) : undefined
    const limit = kind === 'int32' ? 2 ** 31 : valueType === 'number' ? 2 ** 53 : Number.POSITIVE_INFINITY
    if (digits !== undefined && Math.abs(Number(digits)) < limit) return digits
    throw new KeywrightError(
      'INVALID_KEY',
      `"${entity}.${property}" is missing, or is no key of ${strategy.name}(). Give every part of the key.`,
      { entity },
    )
  }
}

function leasedPart(part: KeyPart): LeasedPart[] {
  const source = sourceOf(part)
  const from = (route: LeaseRoute, size: number, lowWater = Math.floor(size / 4)): LeasedPart[] => [
    { ...part, route, size, lowWater },
  ]
  if (source.kind === 'app-id') return from('apps', LOCAL_IDS)
  if (source.kind === 'partitioned') return from('partitions', source.size)
  if (source.kind === 'pooled') return from('keys', source.size, source.lowWater)
  return source.kind === 'hilo' ? from('keys', source.blockSize ?? HILO_BLOCK) : []
}
