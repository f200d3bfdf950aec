import { typedTable } from '../../catalog/lookup.js'
import type { Column, Place } from '../../catalog/model.js'
import { placeLabel } from '../../catalog/references.js'
import { familyOf, integerRange, isWide, textLength } from '../../catalog/types.js'
import { areChangeable, type Examination, inPrimaryKey, type LinkedColumns } from '../examination.js'
import { command, retype } from '../fixes.js'
import type { Finding, Fix } from '../model.js'
import type { MeasuredKey } from '../read/integer-keys.js'
import { about, grouped } from '../wording.js'

export async function checkForeignKeyTypes(
  exam: Examination,
  keys: readonly MeasuredKey[],
): Promise<Finding[]> {
  const findings = new Map<Column, Finding>()
  for (const pair of exam.pairs) {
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
  if (family === 'text') return catalog.capabilities.enforcesTypes && textLength(from) < textLength(to)
  return (
    family === 'integer' && !isWide(from) && integerRange(from, catalog)[1] < integerRange(to, catalog)[1]
  )
}

async function widenReference(
  exam: Examination,
  { from, to }: LinkedColumns,
  toOwnKey: boolean,
): Promise<Fix> {
  const narrow = (place: Place): boolean => isNarrower(exam, place.column, to.column)
  const places = exam.holders(from).filter(narrow)
  const byCommand = toOwnKey && isWide(to.column) && inPrimaryKey(to) && areChangeable(exam, places)
  if (byCommand) return command({ kind: 'widen', tables: [typedTable(to.table)] })
  return retype(exam, places, { type: to.column.type })
}
