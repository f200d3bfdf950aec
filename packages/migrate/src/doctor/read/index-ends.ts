import { label } from '../../catalog/lookup.js'
import type { Place, Table } from '../../catalog/model.js'
import type { Examination } from '../examination.js'
import type { RowProbe } from './reader.js'

/** How many keys are read at each end of an index. */
export const SAMPLE = 32

/** Why a table's rows cannot be read, or not without a scan. */
export function whyUnreadable({ forbidden, filtered, primaryKey }: Table): string | undefined {
  if (forbidden) return 'this user may not select from it'
  if (filtered) return 'row-level security hides rows from this user'
  return primaryKey?.computed ? 'its primary key is a prefix or a hash, and has no order' : undefined
}

/** The places that start an ordered index, so that their lowest and highest values cost no scan. */
export function seekable<P extends Place>(exam: Examination, places: readonly P[]): P[] {
  return places.filter(({ table, column }) => {
    const unreadable = whyUnreadable(table)
    if (unreadable) exam.reader.miss(label(table), unreadable)
    const ordered = table.indexes.filter(({ unique, computed, definition = '' }) => {
      return unique && !computed && !/\bcollate\b|_ops\b/i.test(definition)
    })
    return !unreadable && [table.primaryKey, ...ordered].some((index) => index?.columns[0] === column.name)
  })
}

/** A table that inherits another's columns does not inherit its indexes, so its rows are left out. */
export function fromTable({ syntax }: Examination, table: Table): string {
  return `${table.obstacle?.kind === 'inheritance' ? 'only ' : ''}${syntax.table(table)}`
}

/** The keys at one end of a column's index, as text. `where` must be a range of that column. */
export function indexEnd(
  exam: Examination,
  { table, column }: Place,
  end: 'asc' | 'desc',
  where?: string,
): RowProbe {
  const { syntax } = exam
  const key = `t.${syntax.quote(column.name)}`
  const range = where ?? (column.nullable ? `${key} is not null` : undefined)
  return {
    about: label(table),
    select: `select ${syntax.toText('sampled', column)} as found from (select ${key} as sampled
      from ${fromTable(exam, table)} as t ${range ? `where ${range}` : ''} order by ${key} ${end} limit ${SAMPLE}) as tip`,
  }
}

/** A key of text or UUIDs, with the values at both ends of its index. They overlap in a small table. */
export interface SampledKey extends Place {
  readonly lowest: readonly string[]
  readonly highest: readonly string[]
  readonly sample: readonly string[]
}

export async function sampleKeys(exam: Examination, keys: readonly Place[]): Promise<SampledKey[]> {
  const low = await exam.reader.probe(keys, (key) => indexEnd(exam, key, 'asc'))
  const long = keys.filter((key) => low.get(key)?.length === SAMPLE)
  const high = await exam.reader.probe(long, (key) => indexEnd(exam, key, 'desc'))
  return [...low].map(([key, lowest]) => {
    const highest = high.get(key) ?? lowest
    return { ...key, lowest, highest, sample: [...new Set([...lowest, ...highest])] }
  })
}
