import { isCaseSensitive } from '@keywright/sql/internal'
import type { Collation, Column, Place } from '../../catalog/model.js'
import { placeLabel } from '../../catalog/references.js'
import { familyOf } from '../../catalog/types.js'
import type { Retyping } from '../../changes/repairs.js'
import type { Examination } from '../examination.js'
import { retype } from '../fixes.js'
import type { Finding } from '../model.js'
import type { SampledKey } from '../read/index-ends.js'
import { about } from '../wording.js'

export async function checkCollations(exam: Examination, sampled: readonly SampledKey[]): Promise<Finding[]> {
  const { catalog } = exam
  const { ignoresCase, bytewise } = catalog.capabilities
  const findings: Finding[] = []
  const mended = new Set<Column>()
  const report = async (place: Place, message: string, parts: Retyping): Promise<void> => {
    if (mended.has(place.column)) return
    const places = exam.holders(place).filter(({ column }) => familyOf(column) === 'text')
    for (const { column } of places) mended.add(column)
    const fix = await retype(exam, places, parts)
    findings.push({ code: 'KEY_COLLATION', severity: 'warning', ...about(place), message, fix })
  }
  const collationOf = (name = 'default'): Collation | undefined =>
    catalog.collations?.find((each) => each.name === name)
  const nameOf = ({ collation }: Column): string =>
    collation ?? `the database's collation ${collationOf()?.locale}`

  for (const key of sampled) {
    if (!ignoresCase(key.column)) continue
    if (!isCaseSensitive(exam.declared(key)) && !areMixedCaseTokens(key.sample)) continue
    const how = key.column.type === 'citext' ? 'the type citext' : nameOf(key.column)
    await report(
      key,
      `${placeLabel(key)} holds ids in which letter case counts, but ${how} ignores it. A look-up can find another id's row, and two different ids can collide.`,
      bytewise(key.column),
    )
  }
  for (const key of catalog.collations ? exam.keys() : []) {
    const { column } = key
    if (exam.declared(key)?.name !== 'derived' || familyOf(column) !== 'text') continue
    if (collationOf(column.collation)?.bytewise) continue
    await report(
      key,
      `${placeLabel(key)} holds derived keys under ${nameOf(column)}, which does not sort byte by byte. A prefix range can find the wrong rows.`,
      bytewise(column),
    )
  }
  for (const { from, to } of catalog.capabilities.usesTargetCollation ? [] : exam.pairs) {
    if (![from, to].every(({ column }) => familyOf(column) === 'text')) continue
    if (from.column.collation === to.column.collation || mended.has(to.column)) continue
    await report(
      from,
      `${placeLabel(from)} has ${nameOf(from.column)}, but refers to ${placeLabel(to)}, which has ${nameOf(to.column)}. A join of the two fails, or cannot use an index of one.`,
      { collation: to.column.collation },
    )
  }
  return findings
}

/**
 * Whether keys look like Nano IDs, KSUIDs or other base-62 tokens: of one length after any prefix, and with letter
 * case that keeps changing. Names and addresses are often meant to ignore case, and ULIDs have only one.
 */
function areMixedCaseTokens(sample: readonly string[]): boolean {
  const prefix = /^[a-z]+_/.exec(sample[0] ?? '')?.[0] ?? ''
  const shared = sample.every((key) => key.startsWith(prefix)) ? prefix.length : 0
  const bodies = sample.map((key) => key.slice(shared))
  const length = bodies[0]?.length ?? 0
  if (length < 6 || !bodies.every((body) => body.length === length && /^[\w+/=-]+$/.test(body))) return false
  const mixed = bodies.filter((body) => /[a-z]\d*[A-Z]/.test(body) && !isWords(body))
  return mixed.length * 2 >= bodies.length && (length >= 16 || bodies.some((body) => /\d/.test(body)))
}

/** As in `orderPlaced2`. */
function isWords(text: string): boolean {
  return !/[A-Za-z]/.test(text.replace(/[A-Z]?[a-z]{2,}/g, ''))
}
