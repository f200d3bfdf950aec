import {
  counterTable,
  formatTable,
  journalTable,
  type LayoutTime,
  Ledger,
  layoutTable,
  leaseStatus,
  type OwnTable,
  readLayoutTime,
  runAsync,
} from '@keywright/sql/internal'
import type { Catalog } from '../../catalog/catalog.js'
import { inline } from '../../changes/draft/own-tables.js'
import { readRows } from '../../connection.js'
import { Journal, type JournalOverview } from '../../run/journal.js'
import { checkFormat, hasOwnTable } from '../../run/read-catalog.js'
import type { ProbeReader } from './reader.js'

/** What Keywright's own tables hold. All is empty in a database without them. */
export interface Records extends JournalOverview {
  /** By counter: the highest key that it has given out. */
  readonly counted: ReadonlyMap<string, bigint>
  /** By column: the layout that its keys are leased under. */
  readonly layouts: ReadonlyMap<string, LayoutTime | undefined>
}

/** Throws `FORMAT_TOO_NEW`. */
export async function readRecords(reader: ProbeReader, catalog: Catalog): Promise<Records> {
  const { connection } = reader
  const syntax = catalog.syntax
  const read = async <T>(table: OwnTable, work: () => Promise<T>): Promise<T | undefined> =>
    hasOwnTable(catalog, table) ? reader.attempt(table.name, work) : undefined
  await read(formatTable, () => checkFormat(connection))

  const overview = await read(journalTable, () => new Journal(connection, catalog).overview())

  const ledger = new Ledger(
    { dialect: syntax.dialect },
    {
      query: (statement) => readRows(connection, inline(syntax, statement)),
      execute: () => Promise.reject(new Error('doctor only reads.')),
    },
  )
  const leases = await read(counterTable, () => runAsync(leaseStatus(ledger)))
  const layouts = await read(layoutTable, () =>
    readRows(connection, `select name, layout from ${layoutTable.name}`),
  )
  const counted = new Map<string, bigint>()
  for (const { name, next } of leases?.counters ?? []) {
    const highest = BigInt(next) - 1n
    for (const spelling of spellingsOf(catalog, name))
      if (highest >= (counted.get(spelling) ?? highest)) counted.set(spelling, highest)
  }
  return {
    ...(overview ?? { unfinished: undefined, changing: new Set(), applied: new Map() }),
    counted,
    layouts: new Map(
      layouts?.flatMap(({ name, layout }) =>
        spellingsOf(catalog, name ?? '').map((each) => [each, readLayoutTime(layout ?? '')] as const),
      ),
    ),
  }
}

/** A record's name as it is stored, and with its table as the catalog has it. */
function spellingsOf({ lowersTableNames }: Catalog, name: string): string[] {
  return lowersTableNames ? [name, name.replace(/^.*\./s, (table) => table.toLowerCase())] : [name]
}
