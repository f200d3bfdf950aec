import { uuidv7 } from '@keywright/core'
import { label, typedTable } from '../../catalog/lookup.js'
import { placeLabel } from '../../catalog/references.js'
import { familyOf, integerRange } from '../../catalog/types.js'
import { areChangeable, type Examination, inPrimaryKey, isWholeKey } from '../examination.js'
import { command, retype, runSql } from '../fixes.js'
import type { Finding, Fix } from '../model.js'
import type { MeasuredKey } from '../read/integer-keys.js'
import { about, grouped } from '../wording.js'

const ERROR_SHARE = 0.9
const MAX_INT64: bigint = 2n ** 63n - 1n

export async function checkHeadroom(exam: Examination, keys: readonly MeasuredKey[]): Promise<Finding[]> {
  const findings: Finding[] = []
  for (const key of keys) {
    const { column, sequence, highest, highestInReach, issued } = key
    const [, limit] = integerRange(column, exam.catalog)
    const drawn = sequence && sequence.next - sequence.increment
    const used = highestOf([highest, issued, drawn])
    const counted = highestOf([highestInReach, issued, drawn])
    if (sequence && sequence.max < limit && counted * 2n > sequence.max && sequence.max > 0n) {
      // Others may draw from it, so it is never made as narrow as this column.
      const bounds = { type: 'bigint', falls: false, end: String(sequence.max) }
      const fix = runSql(
        exam.catalog.capabilities.generators.widen({ ...sequence.name, ...bounds })?.up ?? [],
      )
      // MariaDB's sequences end just short of the largest bigint.
      if (sequence.max < MAX_INT64 - 1n)
        findings.push(finding(key, counted, sequence.max, `its sequence ${label(sequence.name)}`, fix))
    }
    // Where nothing counts, a high value in a huge or tiny range is a hash, a time or a code.
    const counts = sequence !== undefined || issued !== undefined
    if (used * 2n > limit && (counts || (limit < MAX_INT64 && limit > 255n)))
      findings.push(finding(key, used, limit, column.type, await moreRoom(exam, key, limit)))
  }
  return findings
}

function highestOf(values: readonly (bigint | undefined)[]): bigint {
  return values.reduce<bigint>((most, each = 0n) => (each > most ? each : most), 0n)
}

function finding(key: MeasuredKey, used: bigint, limit: bigint, limitedBy: string, fix: Fix): Finding {
  const usedShare = Math.min(1, Number(used) / Number(limit))
  const left = limit > used ? limit - used : 0n
  return {
    code: 'KEY_HEADROOM',
    severity: usedShare >= ERROR_SHARE ? 'error' : 'warning',
    ...about(key),
    message: `${placeLabel(key)} has reached ${grouped(used)}, and ${limitedBy} ends at ${grouped(limit)}. Inserts fail once the last ${grouped(left)} are used.`,
    fix,
    usedShare,
  }
}

async function moreRoom(exam: Examination, key: MeasuredKey, limit: bigint): Promise<Fix> {
  const table = typedTable(key.table)
  if (limit >= MAX_INT64) {
    if (isWholeKey(key)) return command({ kind: 'rekey', tables: [table], to: uuidv7() })
    return command({ kind: 'add-key', table, column: 'uid', to: uuidv7() })
  }
  const places = exam.holders(key)
  if (inPrimaryKey(key) && areChangeable(exam, places)) return command({ kind: 'widen', tables: [table] })
  const narrow = places.filter(
    ({ column }) => familyOf(column) === 'integer' && integerRange(column, exam.catalog)[1] < MAX_INT64,
  )
  return retype(exam, narrow, { type: 'bigint' })
}
