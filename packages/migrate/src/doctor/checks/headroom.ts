import { label } from '../../catalog/lookup.js'
import { placeLabel, placesOf } from '../../catalog/references.js'
import { familyOf, integerRange } from '../../catalog/types.js'
import { type Examination, isWholeKey } from '../examination.js'
import { apply, runSql } from '../fixes/command.js'
import { retype } from '../fixes/retype.js'
import type { Finding, Fix } from '../model.js'
import type { IntegerKey } from '../read/integer-keys.js'
import { about, grouped } from '../wording.js'

const ERROR_SHARE = 0.9
const MAX_INT64: bigint = 2n ** 63n - 1n

export async function checkHeadroom(exam: Examination, keys: readonly IntegerKey[]): Promise<Finding[]> {
  const findings: Finding[] = []
  for (const key of keys) {
    const { column, sequence, highest, issued } = key
    const [, limit] = integerRange(column, exam.catalog)
    const drawn = sequence && sequence.next - sequence.increment
    const used = [highest, issued, drawn].reduce<bigint>((most, each = 0n) => (each > most ? each : most), 0n)
    if (sequence && sequence.max < limit && used * 2n > sequence.max && sequence.max > 0n) {
      // Others may draw from it, so it is never made as narrow as this column.
      const resize = exam.catalog.dialect === 'postgres' ? ' as bigint' : ''
      const fix = runSql([`alter sequence ${exam.syntax.table(sequence.name)}${resize} no maxvalue`])
      // MariaDB's sequences end just short of the largest bigint.
      if (sequence.max < MAX_INT64 - 1n)
        findings.push(finding(key, used, sequence.max, `its sequence ${label(sequence.name)}`, fix))
    }
    // Where nothing counts, a high value in a huge or tiny range is a hash, a time or a code.
    const counts = sequence !== undefined || issued !== undefined
    if (used * 2n > limit && (counts || (limit < MAX_INT64 && limit > 255n)))
      findings.push(finding(key, used, limit, column.type, await moreRoom(exam, key, limit)))
  }
  return findings
}

function finding(key: IntegerKey, used: bigint, limit: bigint, limitedBy: string, fix: Fix): Finding {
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

async function moreRoom(exam: Examination, key: IntegerKey, limit: bigint): Promise<Fix> {
  const { table, column, sequence } = key
  if (limit >= MAX_INT64) {
    if (isWholeKey(key)) return apply('rekey', table, '--to', 'uuidv7')
    return apply('add-key', table, '--column', 'uid', '--to', 'uuidv7')
  }
  const places = placesOf(exam.follow(key))
  const byCommand =
    table.primaryKey?.columns.includes(column.name) && !places.some((place) => place.table.obstacle)
  if (byCommand) return apply('widen', table)
  const narrow = places.filter(
    (place) =>
      familyOf(place.column) === 'integer' && integerRange(place.column, exam.catalog)[1] < MAX_INT64,
  )
  const fix = await retype(exam, narrow, { type: 'bigint' })
  if (fix.kind !== 'sql' || !sequence || column.generator?.kind !== 'serial') return fix
  return {
    kind: 'sql',
    text: `${fix.text}\nalter sequence ${exam.syntax.table(sequence.name)} as bigint no maxvalue;`,
  }
}
