// The history's record, and one for each counter that has skipped, are rows of keywright_layouts. Every application
// may write there, and the first release passes over them. Their names have no dot, so no column can have one.
import { createHash } from 'node:crypto'
import { KeywrightError } from '@keywright/core'
import type { HistoryMarks } from '../../dialect/history-marks.js'
import { retryTransaction } from '../../failure.js'
import { join, raw, type Statement, sql } from '../../statement.js'
import { layoutTable } from '../../tables/leases.js'
import type { Task } from '../../task.js'
import type { Ledger } from '../ledger.js'

const PREFIX = 'keywright:'
const FORMAT = 1
/** Keeps a statement far below every database's limit on parameters. */
const ROWS_PER_INSERT = 200

export const HISTORY_ROW: string = `${PREFIX}history`

/** A counter's own name may fill the column. */
export function skipRowOf(counter: string): string {
  return `${PREFIX}skip:${createHash('sha256').update(counter).digest('hex')}`
}

/** How far a counter has skipped. Keys are decimal strings. */
export interface SkipRecord {
  /** The generation of the history whose losses it has allowed for. */
  readonly generation: number
  /** The first key above all that were lost. */
  readonly floor: string
  /** How many keys it has skipped in all. */
  readonly skipped: string
}

/** The rows, the server's marks and its clock, all read by one statement and so in one history. */
export interface HistoryReading {
  readonly rows: ReadonlyMap<string, string>
  /** A mark that the server could not tell is empty. */
  readonly marks: Readonly<Record<string, string>>
  readonly nowMs: number
}

export function* readRows(
  ledger: Ledger,
  expressions: HistoryMarks['expressions'] = {},
): Task<HistoryReading> {
  const { asText, bytes, selectBytes, decodeBytes, nowMs } = ledger.dialect
  const columns = [
    sql`${selectBytes(sql`name`)} as owner`,
    sql`${selectBytes(sql`layout`)} as content`,
    sql`${asText(nowMs)} as clock`,
    ...Object.entries(expressions).map(([name, mark]) => sql`${asText(mark)} as ${raw(`mark_${name}`)}`),
  ]
  const found = yield* ledger.query(sql`
    select ${join(columns)} from (select 1 as one) as one
    left join ${ledger.name(layoutTable)} on name like ${bytes(`${PREFIX}%`)}`)
  const [first = {}] = found
  return {
    rows: new Map(found.map((row) => [decodeBytes(row.owner ?? ''), decodeBytes(row.content ?? '')])),
    marks: Object.fromEntries(Object.keys(expressions).map((name) => [name, first[`mark_${name}`] ?? ''])),
    nowMs: Number(first.clock),
  }
}

/** Throws `FORMAT_TOO_NEW` for a row that a later release wrote. */
export function recordIn<Content>({ rows }: HistoryReading, name: string): Content | undefined {
  const text = rows.get(name)
  if (text === undefined) return undefined
  const { format, ...content } = JSON.parse(text)
  if (format <= FORMAT) return content
  throw new KeywrightError(
    'FORMAT_TOO_NEW',
    `The record of this database's failovers has format ${format}, and this release reads up to ${FORMAT}. Upgrade Keywright.`,
  )
}

/** The condition that the server still shows the marks that were read. */
export function marksHold(
  ledger: Ledger,
  { expressions, safeInWrites }: HistoryMarks,
  { marks }: HistoryReading,
): Statement {
  const { asText, bytes } = ledger.dialect
  const conditions = Object.entries(safeInWrites ? expressions : {}).map(
    ([name, mark]) => sql`coalesce(${asText(mark)}, '') = ${bytes(marks[name] as string)}`,
  )
  return conditions.length > 0 ? join(conditions, ' and ') : sql`1 = 1`
}

/** The condition that the history's record is still as it was read. */
export function recordHolds(ledger: Ledger, { rows }: HistoryReading): Statement {
  const { bytes } = ledger.dialect
  const record = sql`select 1 from ${ledger.name(layoutTable)} where name = ${bytes(HISTORY_ROW)}`
  const text = rows.get(HISTORY_ROW)
  return text === undefined
    ? sql`not exists (${record})`
    : sql`exists (${record} and layout = ${bytes(text)})`
}

/** Stores the same record under each name that has none yet. */
export function* addRecords(ledger: Ledger, names: readonly string[], record: object): Task<void> {
  const { bytes, skipDuplicates } = ledger.dialect
  const rows = names.map((name) => sql`(${bytes(name)}, ${bytes(textOf(record))})`)
  for (let at = 0; at < rows.length; at += ROWS_PER_INSERT) {
    yield* ledger.execute(sql`
      insert into ${ledger.name(layoutTable)} (name, layout)
      values ${join(rows.slice(at, at + ROWS_PER_INSERT))} ${skipDuplicates(sql`name`)}`)
  }
}

/** Replaces a stored record, unless someone has written it since it was read. */
export function* replaceRecord(
  ledger: Ledger,
  { rows }: HistoryReading,
  name: string,
  record: object,
  condition: Statement = sql`1 = 1`,
): Task<boolean> {
  const { bytes } = ledger.dialect
  const changed = yield* ledger.execute(sql`
    update ${ledger.name(layoutTable)} set layout = ${bytes(textOf(record))}
    where name = ${bytes(name)} and layout = ${bytes(rows.get(name) as string)} and ${condition}`)
  if (changed === 1) return true
  // A transaction's snapshot would go on showing the old row.
  if (ledger.inTransaction) throw retryTransaction(undefined)
  return false
}

function textOf(record: object): string {
  return JSON.stringify({ format: FORMAT, ...record })
}
