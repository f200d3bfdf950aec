// Compares a sample of each candidate's values with the sought keys.

import { memoized } from '../../catalog/lists.js'
import type { Column, Table } from '../../catalog/model.js'
import { isArray } from '../../catalog/types.js'
import { type Candidate, keysMeant } from './candidates.js'
import { kindColumnsOf } from './discriminators.js'
import { contentOf, isIntegerKey } from './holders.js'
import type { NameReader } from './name-reader.js'
import type { SampledRow, Sampler } from './sampler.js'
import type { SoughtKey } from './search.js'
import { type KeyAnswer, type KeyQuestion, StoredKeys } from './stored-keys.js'
import { isLongKey, piecesOf, type ValuePiece } from './value-pieces.js'

export interface Evidence {
  readonly candidate: Candidate
  /** The sampled rows in which it holds a value that no `where` accounts for. */
  readonly rows: readonly EvidenceRow[]
  /** Whether its values, or the keys that its name suggests, cannot all be seen. */
  readonly isUnreadable: boolean
}

export interface EvidenceRow {
  readonly value: string
  /** The keys that the value holds. */
  readonly keys: readonly SoughtKey[]
  /** Whether they stand inside JSON or longer text. */
  readonly isEmbedded: boolean
  readonly row: SampledRow
}

/** A piece of a value, and the keys that it could be. */
interface Guess {
  readonly piece: ValuePiece
  readonly keys: readonly SoughtKey[]
}

const NO_VALUE = /^\s*(|null|\[\s*\]|\{\s*\})\s*$/

export class EvidenceReader {
  readonly #sampler: Sampler
  readonly #stored: StoredKeys
  readonly #names: NameReader

  constructor(sampler: Sampler, names: NameReader) {
    this.#sampler = sampler
    this.#stored = new StoredKeys(sampler)
    this.#names = names
  }

  /** One sample serves all the candidates of a table. */
  async read(table: Table, candidates: readonly Candidate[]): Promise<Evidence[]> {
    const beside = candidates.flatMap((each) => [...kindColumnsOf(each), ...conditionColumnsOf(each)])
    const own = candidates.map(({ column }) => column)
    const sample = await this.#sampler.sample(table, [...new Set([...own, ...beside])], own)
    const evidence: Evidence[] = []
    for (const candidate of candidates) {
      const rows = await this.#compare(candidate, sample.rows)
      const isUnreadable =
        sample.unreadable.has(candidate.column) ||
        candidate.named.some((key) => this.#stored.isUnreadable(key))
      evidence.push({ candidate, rows, isUnreadable })
    }
    return evidence
  }

  async #compare(candidate: Candidate, sampled: readonly SampledRow[]): Promise<EvidenceRow[]> {
    const { column, meaning, declared, whole } = candidate
    const isDeclared = (row: SampledRow): boolean =>
      !whole && declared.some(({ where }) => where && row.get(where.column) === where.value)
    const guess = this.#guesser(candidate)
    const rows = sampled.flatMap((row) => {
      const value = plainValue(column, row.get(column) ?? '')
      return NO_VALUE.test(value) || isDeclared(row) ? [] : { row, value, guesses: guess(value, row) }
    })
    const answer = await this.#stored.ask(questionsOf(rows.flatMap(({ guesses }) => guesses)))
    const found = rows.map((each) => ({ ...each, guesses: confirmed(each.guesses, answer) }))
    // A name that points at another table is wrong only about values that this table does not have.
    const texts = found.flatMap(({ guesses }) => guesses.map(({ piece }) => piece.text))
    const elsewhere =
      meaning.kind === 'elsewhere' && !candidate.discriminator
        ? await this.#stored.ask([{ keys: [meaning.key], values: [...new Set(texts)] }])
        : undefined
    const isElsewhere = ({ piece }: Guess): boolean =>
      meaning.kind === 'elsewhere' && elsewhere?.(piece.text).includes(meaning.key.column) === true
    return found.map(({ row, value, guesses }) => {
      const held = guesses.filter((each) => !isElsewhere(each))
      const isWhole = isArray(column) || held.some(({ piece }) => piece.text === value.trim())
      const keys = [...new Set(held.flatMap((each) => each.keys))]
      return { row, value, keys, isEmbedded: held.length > 0 && !isWhole }
    })
  }

  /** Any number may equal an integer key, and any word a short text key, so those need a name to back them. */
  #guesser(candidate: Candidate): (value: string, row: SampledRow) => Guess[] {
    const { column, keys, named, discriminator } = candidate
    const byValue = contentOf(column) === 'number' ? [] : keys.filter((key) => !isIntegerKey(key.column))
    const ofProperty = memoized((property) => keysMeant(this.#names.meaningOf(candidate, property), keys))
    const ofKind = memoized((kind) =>
      (this.#names.keysNamedBy(kind) ?? []).filter((key) => keys.includes(key)),
    )
    return (value, row) => {
      const kind = discriminator && candidate.meaning.kind !== 'nothing' ? row.get(discriminator) : undefined
      return piecesOf(value).flatMap((piece) => {
        const { text, property, isWord } = piece
        const lists = [
          named,
          !isWord || isLongKey(text) ? byValue : [],
          property === undefined || isWord ? [] : ofProperty(property),
          kind ? ofKind(kind) : [],
        ]
        return lists.filter((list) => list.length > 0).map((list) => ({ piece, keys: list }))
      })
    }
  }
}

function conditionColumnsOf({ discriminator, declared }: Candidate): Column[] {
  return [discriminator, ...declared.map(({ where }) => where?.column)].flatMap((column) => column ?? [])
}

/** A decimal column spells the key 7 as `7.00`. */
function plainValue(column: Column, text: string): string {
  return text.endsWith('0') && text.includes('.') && contentOf(column) === 'number'
    ? text.replace(/\.0+$/, '')
    : text
}

/** Guesses share their lists of keys, so there are few questions. */
function questionsOf(guesses: readonly Guess[]): KeyQuestion[] {
  const values = new Map<Guess['keys'], Set<string>>()
  for (const { piece, keys } of guesses)
    values.set(keys, (values.get(keys) ?? new Set<string>()).add(piece.text))
  return [...values].map(([keys, texts]) => ({ keys, values: [...texts] }))
}

function confirmed(guesses: readonly Guess[], answer: KeyAnswer): Guess[] {
  return guesses.flatMap(({ piece, keys }) => {
    const holders = new Set(answer(piece.text))
    const held = holders.size === 0 ? [] : keys.filter(({ column }) => holders.has(column))
    return held.length > 0 ? { piece, keys: held } : []
  })
}
