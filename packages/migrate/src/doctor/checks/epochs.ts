import { tsid } from '@keywright/core'
import { definitionOf, endTickOf, type TimeLayout } from '@keywright/core/internal'
import type { LayoutTime } from '@keywright/sql/internal'
import { label, typedName, typedTable } from '../../catalog/lookup.js'
import type { Place } from '../../catalog/model.js'
import { placeLabel } from '../../catalog/references.js'
import { type Examination, isWholeKey } from '../examination.js'
import { command } from '../fixes.js'
import type { Finding } from '../model.js'
import { indexEnd } from '../read/index-ends.js'
import type { MeasuredKey } from '../read/integer-keys.js'
import { about, grouped } from '../wording.js'

const YEAR_MS = 365.25 * 86_400_000
const WARNING_YEARS = 5
const SIGN_BIT: bigint = 2n ** 63n

/** The time layout of a column, as its project declares it or its leases have recorded it. */
export function lifetimeOf(exam: Examination, key: Place): LayoutTime | undefined {
  const strategy = exam.declared(key)
  if (strategy) {
    const { source } = definitionOf(strategy)
    return 'layout' in source ? source.layout : undefined
  }
  if (key.column.generator) return undefined
  const { layouts } = exam.records
  const name = placeLabel(key)
  return (
    layouts.get(name) ??
    layouts.get(`${exam.catalog.schema}.${name}`) ??
    layouts.get(name.replace(/^public\./, ''))
  )
}

export async function checkEpochs(
  exam: Examination,
  keys: readonly MeasuredKey[],
  nowMs: number,
): Promise<Finding[]> {
  const known = keys.flatMap((key): Finding[] => {
    const layout = lifetimeOf(exam, key)
    const endMs = layout
      ? layout.epochMs + endTickOf(layout as TimeLayout) * layout.unitMs
      : Number.POSITIVE_INFINITY
    if (!layout || endMs > nowMs + WARNING_YEARS * YEAR_MS) return []
    const day = (ms: number): string => new Date(ms).toISOString().slice(0, 10)
    const evidence = `${placeLabel(key)} counts time from ${day(layout.epochMs)}, and its bits ${endMs > nowMs ? 'run' : 'ran'} out on ${day(endMs)}. No key can be made from then on.`
    return [finding(exam, key, endMs < nowMs + YEAR_MS ? 'error' : 'warning', evidence)]
  })
  const high = keys.filter(
    (key) =>
      !(lifetimeOf(exam, key) || key.column.generator || key.sequence || key.issued) &&
      key.highest !== undefined &&
      key.highest < SIGN_BIT &&
      key.highest * 10n > SIGN_BIT * 9n &&
      !/unsigned/i.test(key.column.type),
  )
  const tips = await exam.reader.probe(high, (key) => indexEnd(exam, key, 'desc'))
  const unknown = high.flatMap((key) => {
    const highest = key.highest as bigint
    const tip = (tips.get(key) ?? []).map(Number)
    // Hashes are spread up to the very end. Keys that hold a time crowd together, with a gap ahead of them.
    if (tip.length < 3 || (Number(highest) - Math.min(...tip)) * 10 > Number(SIGN_BIT - highest)) return []
    const evidence = `${placeLabel(key)} has reached ${grouped(highest)}, over 90% of the way to the sign bit, and its highest keys crowd together as time-based ones do. At the end, inserts fail or keys turn negative.`
    return finding(exam, key, 'warning', evidence)
  })
  return [...known, ...unknown]
}

/** Another epoch would repeat old keys, so all keys are replaced. */
function finding(exam: Examination, key: Place, severity: Finding['severity'], evidence: string): Finding {
  // Only `generate` edits the declaration too.
  const verb = exam.declared(key) ? 'generate' : 'apply'
  const table = typedTable(key.table)
  const fix = isWholeKey(key)
    ? command({ kind: 'rekey', tables: [table], to: tsid() }, verb)
    : command({ kind: 'add-key', table, column: typedName(`${key.column.name}_next`), to: tsid() }, verb)
  const after = [
    ...(verb === 'generate' ? ['Run the migration that the fix writes.'] : []),
    ...(isWholeKey(key) ? [] : [`Then move ${label(key.table)} to the new column, and drop this one.`]),
  ]
  return { code: 'EPOCH_ENDING', severity, ...about(key), message: [evidence, ...after].join(' '), fix }
}
