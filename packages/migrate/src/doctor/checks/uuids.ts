import { uuidv7 } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import { label, typedTable } from '../../catalog/lookup.js'
import { placeLabel } from '../../catalog/references.js'
import { familyOf } from '../../catalog/types.js'
import { areChangeable, type Examination, isWholeKey } from '../examination.js'
import { command } from '../fixes.js'
import type { Finding } from '../model.js'
import { indexEnd, SAMPLE, type SampledKey } from '../read/index-ends.js'
import { about, grouped } from '../wording.js'

const LARGE_ROWS = 100_000
const DAY_MS = 86_400_000
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i

const hasVersion = (key: string, version: number): boolean =>
  UUID.test(key) && key[14] === String(version) && /[89ab]/i.test(key.charAt(19))

/** Keys that `adopt` and `rekey` can change. */
function changeable(exam: Examination, keys: readonly SampledKey[]): SampledKey[] {
  return keys.filter((key) => isWholeKey(key) && areChangeable(exam, exam.holders(key)))
}

export function checkUuidTypes(exam: Examination, keys: readonly SampledKey[]): Finding[] {
  const asText = keys.filter(
    ({ column, sample }) =>
      familyOf(column) === 'text' && sample.length > 0 && sample.every((key) => UUID.test(key)),
  )
  return changeable(exam, asText).flatMap((key): Finding[] => {
    const declared = exam.declared(key)
    const cost = exam.database.uuidTextCost(key.column)
    if (!cost || (declared && definitionOf(declared).column.kind !== 'uuid')) return []
    const to = declared && /^uuidv[467]$/.test(declared.name) ? declared : uuidv7()
    const type = exam.syntax.dialect.columnType({ kind: 'uuid' })
    return [
      {
        code: 'UUID_AS_TEXT',
        severity: 'info',
        ...about(key),
        message: `${placeLabel(key)} is ${key.column.type}, and all ${key.sample.length} keys that were read are UUIDs. ${cost}${losesDefault(key)}`,
        fix: command({ kind: 'adopt', tables: [typedTable(key.table)], to, type }),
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
      const bytes = key.table.keyIndexBytes || rows * (familyOf(key.column) === 'text' ? 50 : 40)
      const remedy =
        key.column.default === undefined
          ? ' The fix replaces the keys. Making only new ones with uuidv7() also ends this finding.'
          : losesDefault(key)
      const request = { tables: [typedTable(key.table)], to: uuidv7() }
      return {
        code: 'RANDOM_KEY',
        severity: 'info',
        ...about(key),
        message: `${placeLabel(key)} holds random UUIDs in about ${grouped(Number(rows.toPrecision(2)))} rows, so each insert lands on any page of an index of about ${grouped(Math.ceil(bytes / 1e6))} MB. Time-ordered keys go to its end.${remedy}`,
        fix: command(
          key.column.default === undefined ? { kind: 'rekey', ...request } : { kind: 'adopt', ...request },
        ),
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
