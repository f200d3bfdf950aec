import type { CounterRange } from '../lease/counters.js'
import { integer, type Ledger } from '../lease/ledger.js'
import { join, sql } from '../statement.js'
import { grantTable } from '../tables/offline.js'
import type { Task } from '../task.js'

/** Keeps a statement far below every database's limit on parameters. */
const ROWS_PER_INSERT = 200

export function* grant(
  ledger: Ledger,
  name: string,
  ranges: readonly CounterRange[],
  holder: string,
): Task<void> {
  const { bytes } = ledger.dialect
  for (let at = 0; at < ranges.length; at += ROWS_PER_INSERT) {
    const rows = ranges
      .slice(at, at + ROWS_PER_INSERT)
      .map(({ start, end }) => sql`(${bytes(name)}, ${start}, ${end}, ${bytes(holder)})`)
    yield* ledger.execute(
      sql`insert into ${ledger.name(grantTable)} (name, range_start, range_end, holder) values ${join(rows)}`,
    )
  }
}

/** Who was granted a key. A counter's ranges never overlap, so only the nearest can hold it. */
export function* holderOf(ledger: Ledger, name: string, key: bigint): Task<string | undefined> {
  const { dialect } = ledger
  const [row] = yield* ledger.query(sql`
    select ${dialect.asText(sql`range_end`)} as beyond, ${dialect.selectBytes(sql`holder`)} as holder
    from ${ledger.name(grantTable)} where name = ${dialect.bytes(name)} and range_start <= ${key}
    order by range_start desc limit 1`)
  return row && key < integer(row, 'beyond') ? dialect.decodeBytes(row.holder ?? '') : undefined
}
