import type { Column, Place } from '../../catalog/model.js'
import { placeLabel, placesOf } from '../../catalog/references.js'
import { familyOf } from '../../catalog/types.js'
import type { Examination } from '../examination.js'
import { type Retyping, retype } from '../fixes/retype.js'
import type { Finding } from '../model.js'
import type { SampledKey } from '../read/index-ends.js'
import type { Schema } from '../read/schema.js'
import { about } from '../wording.js'

export async function checkCollations(
  exam: Examination,
  schema: Schema,
  sampled: readonly SampledKey[],
): Promise<Finding[]> {
  const findings: Finding[] = []
  const mended = new Set<Column>()
  const report = async (place: Place, message: string, parts: Retyping): Promise<void> => {
    if (mended.has(place.column)) return
    const places = placesOf(exam.follow(place)).filter(({ column }) => familyOf(column) === 'text')
    for (const { column } of places) mended.add(column)
    const fix = await retype(exam, places, parts)
    findings.push({ code: 'KEY_COLLATION', severity: 'warning', ...about(place), message, fix })
  }
  const nameOf = ({ collation }: Column): string =>
    collation ?? `the database's collation ${schema.collations.get('default')?.locale}`

  for (const key of sampled) {
    if (!ignoresCase(exam, schema, key.column) || !areMixedCaseTokens(key.sample)) continue
    const how = isCitext(key.column) ? 'the type citext' : nameOf(key.column)
    await report(
      key,
      `${placeLabel(key)} holds ids in which letter case counts, but ${how} ignores it. A look-up can find another id's row, and two different ids can collide.`,
      bytewise(exam, key.column),
    )
  }
  for (const key of exam.catalog.dialect === 'postgres' ? exam.keys() : []) {
    const { column } = key
    if (exam.declared(key)?.name !== 'derived' || familyOf(column) !== 'text') continue
    if (schema.collations.get(column.collation ?? 'default')?.bytewise) continue
    await report(
      key,
      `${placeLabel(key)} holds derived keys under ${nameOf(column)}, which does not sort byte by byte. A prefix range can find the wrong rows.`,
      bytewise(exam, column),
    )
  }
  // SQLite compares a reference under its target's collation.
  for (const { from, to } of exam.catalog.dialect === 'sqlite' ? [] : exam.pairs) {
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

function isCitext({ type }: Column): boolean {
  return type === 'citext'
}

function ignoresCase({ catalog }: Examination, schema: Schema, column: Column): boolean {
  const { collation = '' } = column
  if (catalog.dialect !== 'postgres') return /_ci$|^nocase$/i.test(collation)
  return isCitext(column) || schema.collations.get(collation)?.deterministic === false
}

function bytewise({ catalog }: Examination, column: Column): Retyping {
  if (catalog.dialect === 'mysql') return { collation: `${column.collation?.split('_')[0]}_bin` }
  return { collation: '"C"', ...(isCitext(column) ? { type: 'text' } : {}) }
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
