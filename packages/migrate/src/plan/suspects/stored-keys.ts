// Looks sampled values up among the keys. A small table's keys are read once and kept. A large table is asked through
// its index, for a bounded number of values.
import { append, chunksOf } from '../../catalog/lists.js'
import { label, labels } from '../../catalog/lookup.js'
import type { Column, Place } from '../../catalog/model.js'
import { familyOf, textLength } from '../../catalog/types.js'
import type { Sampler } from './sampler.js'
import { isLongKey, UUID } from './value-pieces.js'

/** A table with no more keys than this is read whole, and only once. */
const FEW_KEYS = 500
/** How many values of one column are looked up in all large tables together, and at least in each. */
const LOOKUPS = 4000
const LEAST_LOOKUPS = 20
const VALUES_PER_SELECT = 500
const SELECTS_PER_STATEMENT = 20
const LONGEST_KEY = 255
const WHOLE_UUID = new RegExp(`^\\{?(${UUID.source})\\}?$`, 'i')

/** Equal for all spellings of one key: in either letter case, and a UUID with or without hyphens. */
function canonical(text: string): string {
  const uuid = WHOLE_UUID.exec(text)?.[1]
  return (uuid?.replaceAll('-', '') ?? text).toLowerCase()
}

/** Values to look for among some keys. */
export interface KeyQuestion {
  readonly keys: readonly Place[]
  readonly values: readonly string[]
}

/** The key columns that hold a value. */
export type KeyAnswer = (value: string) => readonly Column[]

/** Tells which of some values are keys of which tables, through their indexes. */
export class StoredKeys {
  readonly #sampler: Sampler
  readonly #sizes = new Map<Column, 'few' | 'many' | 'many and long' | 'unreadable'>()
  /** By canonical value, for the tables that were read whole. */
  readonly #few = new Map<string, Column[]>()

  constructor(sampler: Sampler) {
    this.#sampler = sampler
  }

  /** Whether a look at this key has failed, so that finding no value in it proves nothing. */
  isUnreadable({ column }: Place): boolean {
    return this.#sizes.get(column) === 'unreadable'
  }

  async ask(questions: readonly KeyQuestion[]): Promise<KeyAnswer> {
    const selects: { key: Place; list: string }[] = []
    for (const { keys, values } of questions.filter((question) => question.values.length > 0)) {
      for (const key of keys) if (!this.#sizes.has(key.column)) await this.#load(key)
      const large = keys.filter(({ column }) => this.#sizes.get(column)?.startsWith('many'))
      const share = Math.max(LEAST_LOOKUPS, Math.floor(LOOKUPS / large.length))
      const byKind = new Map<string, string[]>()
      for (const key of large) {
        const kind = `${key.column.type} ${key.column.collation} ${this.#sizes.get(key.column)}`
        const literals = byKind.get(kind) ?? this.#literalsFor(key.column, values, share)
        byKind.set(kind, literals)
        for (const chunk of chunksOf(literals, VALUES_PER_SELECT))
          selects.push({ key, list: chunk.join(', ') })
      }
    }
    const found = new Map<string, Column[]>()
    for (const batch of chunksOf(selects, SELECTS_PER_STATEMENT)) {
      const parts = batch.map(({ key, list }, at) => this.#select(key, at, `in (${list})`))
      const about = labels([...new Set(batch.map(({ key }) => key.table))])
      const rows = await this.#sampler.read(about, parts.join('\nunion all '))
      if (!rows) for (const { key } of batch) this.#sizes.set(key.column, 'unreadable')
      for (const row of rows ?? [])
        append(found, canonical(row.found ?? ''), batch[Number(row.part)]?.key.column as Column)
    }
    return (value) => [this.#few, found].flatMap((columns) => columns.get(canonical(value)) ?? [])
  }

  async #load(key: Place): Promise<void> {
    const select = `${this.#select(key, 0, 'is not null')} limit ${FEW_KEYS + 1}`
    const rows = key.table.filtered ? undefined : await this.#sampler.read(label(key.table), select)
    if (!rows) this.#sizes.set(key.column, 'unreadable')
    else if (rows.length > FEW_KEYS) {
      const areLong = rows.every(({ found }) => isLongKey(found ?? ''))
      this.#sizes.set(key.column, areLong ? 'many and long' : 'many')
    } else {
      this.#sizes.set(key.column, 'few')
      for (const { found } of rows) append(this.#few, canonical(found ?? ''), key.column)
    }
  }

  /** At most `limit` of the values, evenly spaced among those that the column could hold. */
  #literalsFor(column: Column, values: readonly string[], limit: number): string[] {
    const skipsProse = familyOf(column) === 'text' && this.#sizes.get(column) === 'many and long'
    const possible = (skipsProse ? values.filter(isLongKey) : values)
      .map((value) => this.#literals(column, value))
      .filter((literals) => literals.length > 0)
    const step = Math.ceil(possible.length / limit)
    return [...new Set(possible.filter((_, at) => at % step === 0).flat())]
  }

  #select({ table, column }: Place, part: number, condition: string): string {
    const { syntax, sampling } = this.#sampler
    const key = `t.${syntax.quote(column.name)}`
    return `select ${part} as part, ${sampling.asText(key, column)} as found from ${syntax.table(table)} as t where ${key} ${condition}`
  }

  /** The ways in which the column may have stored the value, as SQL. None if it cannot be one of its keys. */
  #literals(column: Column, value: string): string[] {
    const { syntax } = this.#sampler
    const family = familyOf(column)
    if (family === 'integer') return /^-?\d{1,20}$/.test(value) ? [value] : []
    const digits = WHOLE_UUID.test(value) ? canonical(value) : undefined
    const uuid = digits?.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
    const literal = (text: string): string => syntax.fromText(syntax.literal(text), column)
    if (family === 'uuid' || family === 'binary') return uuid ? [literal(uuid)] : []
    if (family !== 'text' || /\p{Cc}/u.test(value)) return []
    return (digits && uuid ? [uuid, digits] : [value])
      .filter((text) => text.length <= Math.min(textLength(column), LONGEST_KEY))
      .flatMap((text) => [text, text.toLowerCase(), text.toUpperCase()])
      .map(literal)
  }
}
