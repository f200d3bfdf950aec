import { uuidv7 } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import { label } from '../../catalog/lookup.js'
import { placeLabel, placesOf } from '../../catalog/references.js'
import { familyOf, textLength } from '../../catalog/types.js'
import { type Examination, isWholeKey } from '../examination.js'
import { apply } from '../fixes/command.js'
import type { Finding } from '../model.js'
import { indexEnd, SAMPLE, type SampledKey } from '../read/index-ends.js'
import type { Schema } from '../read/schema.js'
import { about, grouped } from '../wording.js'

const LARGE_ROWS = 100_000
const DAY_MS = 86_400_000
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i

const hasVersion = (key: string, version: number): boolean =>
  UUID.test(key) && key[14] === String(version) && /[89ab]/i.test(key.charAt(19))

/** Keys that `adopt` and `rekey` can change. */
function changeable(exam: Examination, keys: readonly SampledKey[]): SampledKey[] {
  return keys.filter(
    (key) => isWholeKey(key) && !placesOf(exam.follow(key)).some(({ table }) => table.obstacle),
  )
}

export function checkUuidTypes(exam: Examination, keys: readonly SampledKey[]): Finding[] {
  const { dialect } = exam.catalog
  // SQLite has nothing but text, and on MySQL 36 characters are what Keywright would choose.
  const wasteful = keys.filter(
    ({ column, sample }) =>
      familyOf(column) === 'text' &&
      (dialect === 'postgres' || (dialect === 'mysql' && textLength(column) > 36)) &&
      sample.length > 0 &&
      sample.every((key) => UUID.test(key)),
  )
  return changeable(exam, wasteful).flatMap((key): Finding[] => {
    const declared = exam.declared(key)
    if (declared && definitionOf(declared).column.kind !== 'uuid') return []
    const cost =
      dialect === 'postgres'
        ? 'Each takes 37 bytes in the table, its indexes and every reference, where uuid takes 16.'
        : 'char(36) holds them too, and keeps longer text out.'
    const strategy = /^uuidv[467]$/.test(declared?.name ?? '') ? (declared?.name as string) : 'uuidv7'
    return [
      {
        code: 'UUID_AS_TEXT',
        severity: 'info',
        ...about(key),
        message: `${placeLabel(key)} is ${key.column.type}, and all ${key.sample.length} keys that were read are UUIDs. ${cost}${losesDefault(key)}`,
        fix: apply('adopt', key.table, '--to', strategy),
      },
    ]
  })
}

function losesDefault({ column }: SampledKey): string {
  return column.default === undefined
    ? ''
    : " The fix keeps the keys but removes the column's default, so the application must then supply them."
}

export async function checkRandomKeys(
  exam: Examination,
  schema: Schema,
  keys: readonly SampledKey[],
  nowMs: number,
): Promise<Finding[]> {
  const { syntax } = exam
  const suspects = changeable(
    exam,
    keys.filter((key) => isRandom(key) && rowsOf(key) >= LARGE_ROWS && !isOrderedNow(exam, key)),
  )
  // Old keys stay random when an application moves to version 7. Its new ones lie together, at today's time.
  const { start, end } = uuidv7().range(new Date(nowMs - 90 * DAY_MS), new Date(nowMs + DAY_MS / 24))
  const recent = await exam.reader.probe(suspects, (key) => {
    const [from, to] = [start, end].map((bound) => syntax.fromText(syntax.literal(bound), key.column))
    return indexEnd(exam, key, 'desc', `t.${syntax.quote(key.column.name)} between ${from} and ${to}`)
  })
  return suspects
    .filter((key) => !recent.get(key)?.some((each) => hasVersion(each, 7)))
    .map((key) => {
      const rows = rowsOf(key)
      // SQLite can only measure an index by reading all of it.
      const bytes =
        schema.storage.get(label(key.table))?.keyIndexBytes ||
        rows * (familyOf(key.column) === 'text' ? 50 : 40)
      const remedy =
        key.column.default === undefined
          ? ' The fix replaces the keys. Making only new ones with uuidv7() also ends this finding.'
          : losesDefault(key)
      return {
        code: 'RANDOM_KEY',
        severity: 'info',
        ...about(key),
        message: `${placeLabel(key)} keys about ${grouped(Number(rows.toPrecision(2)))} rows with random UUIDs, so each insert lands on any page of an index of about ${grouped(Math.ceil(bytes / 1e6))} MB. Time-ordered keys go to its end.${remedy}`,
        fix: apply(key.column.default === undefined ? 'rekey' : 'adopt', key.table, '--to', 'uuidv7'),
      }
    })
}

function isRandom({ column, lowest, highest }: SampledKey): boolean {
  if (highest.length < SAMPLE || !highest.every((key) => hasVersion(key, 4))) return false
  // Time-ordered bytes, as from uuid_to_bin(uuid(), 1), can have a 4 in the version's place by chance.
  return familyOf(column) !== 'binary' || lowest[0]?.[0] !== highest[0]?.[0]
}

function isOrderedNow(exam: Examination, key: SampledKey): boolean {
  const applied = key.column.default === undefined ? exam.records.applied.get(label(key.table)) : undefined
  const strategy = exam.declared(key)?.name ?? applied
  return strategy !== undefined && strategy !== 'uuidv4'
}

/** From the statistics. Without any, from how closely the highest random keys crowd the end of their range. */
function rowsOf({ table, highest }: SampledKey): number {
  if (table.estimatedRows) return table.estimatedRows
  const first = Math.min(...highest.map((key) => Number.parseInt(key.slice(0, 8), 16)))
  return Math.round((highest.length - 1) / (1 - first / 2 ** 32))
}
