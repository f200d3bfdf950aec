import type { Column, Place } from '../../catalog/model.js'
import { placeLabel, placesOf } from '../../catalog/references.js'
import { familyOf, integerRange, isWide, textLength } from '../../catalog/types.js'
import { type Examination, inPrimaryKey, type Pair } from '../examination.js'
import { apply } from '../fixes/command.js'
import { retype } from '../fixes/retype.js'
import type { Finding, Fix } from '../model.js'
import type { IntegerKey } from '../read/integer-keys.js'
import { about, grouped } from '../wording.js'

export async function checkForeignKeyTypes(
  exam: Examination,
  keys: readonly IntegerKey[],
): Promise<Finding[]> {
  const findings = new Map<Column, Finding>()
  // SQLite's types limit neither integers nor text.
  for (const pair of exam.catalog.dialect === 'sqlite' ? [] : exam.pairs) {
    const { from, to } = pair
    if (!isNarrower(exam, from.column, to.column) || findings.has(from.column)) continue
    const key = keys.find(({ column }) => column === to.column)
    const isInteger = familyOf(from.column) === 'integer'
    const [, limit] = integerRange(from.column, exam.catalog)
    const reached = key?.highest === undefined ? '' : `, and the highest is ${grouped(key.highest)}`
    const bound = isInteger
      ? `above ${grouped(limit)}${reached}`
      : `of over ${textLength(from.column)} characters`
    findings.set(from.column, {
      code: 'FOREIGN_KEY_TYPE',
      severity: (key?.highest ?? 0n) * 10n > limit * 9n ? 'error' : 'warning',
      ...about(from),
      message: `${placeLabel(from)} is ${from.column.type}, but refers to ${placeLabel(to)}, which is ${to.column.type}. It cannot hold keys ${bound}.`,
      fix: await widenReference(exam, pair, key !== undefined),
    })
  }
  return [...findings.values()]
}

function isNarrower({ catalog }: Examination, from: Column, to: Column): boolean {
  const family = familyOf(to)
  if (familyOf(from) !== family) return false
  if (family === 'text') return textLength(from) < textLength(to)
  return (
    family === 'integer' && !isWide(from) && integerRange(from, catalog)[1] < integerRange(to, catalog)[1]
  )
}

async function widenReference(exam: Examination, { from, to }: Pair, toOwnKey: boolean): Promise<Fix> {
  const narrow = (place: Place): boolean => isNarrower(exam, place.column, to.column)
  const places = placesOf(exam.follow(from)).filter(narrow)
  const byCommand =
    toOwnKey && isWide(to.column) && inPrimaryKey(to) && !places.some(({ table }) => table.obstacle)
  return byCommand ? apply('widen', to.table) : retype(exam, places, { type: to.column.type })
}
