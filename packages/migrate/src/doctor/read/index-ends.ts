import { label } from '../../catalog/lookup.js'
import type { Column, Place, Table } from '../../catalog/model.js'
import { childrenOf, isParent } from '../../catalog/partitions.js'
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
    return !unreadable && orderedParts(exam, table, column).length > 0
  })
}

/** Those of a table and its descendants in which an index starts with the column. That of a partitioned one covers its partitions. */
function orderedParts(exam: Examination, table: Table, column: Column): Table[] {
  const ordered = table.indexes.filter(({ unique, computed, definition = '' }) => {
    return unique && !computed && !/\bcollate\b|_ops\b/i.test(definition)
  })
  const isOrdered = [table.primaryKey, ...ordered].some((index) => index?.columns[0] === column.name)
  const own = isOrdered && !whyUnreadable(table) ? [table] : []
  if (own.length > 0 && table.partitionKey) return own
  return [...own, ...childrenOf(exam.catalog, table).flatMap((child) => orderedParts(exam, child, column))]
}

/** SQL for `from`, with the alias `t`: the rows of a column that an index keeps in order. */
export function orderedRows(exam: Examination, { table, column }: Place): string {
  const { syntax, catalog } = exam
  if (!isParent(catalog, table)) return `${syntax.table(table)} as t`
  const selects = orderedParts(exam, table, column).map(
    (part) =>
      `select ${syntax.quote(column.name)} from ${part.partitionKey ? '' : 'only '}${syntax.table(part)}`,
  )
  return `(${selects.join(' union all ')}) as t`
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
      from ${orderedRows(exam, { table, column })} ${range ? `where ${range}` : ''} order by ${key} ${end} limit ${SAMPLE}) as tip`,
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
