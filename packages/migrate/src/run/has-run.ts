// The SQL by which a generated migration finds out whether the database where it runs has had its change. Plain SQL
// cannot read the journal's JSON on every database, so it searches the start of each record for pieces of text.
import { journalTable } from '@keywright/sql/internal'
import type { Catalog } from '../catalog/catalog.js'
import { columnOf } from '../catalog/lookup.js'
import { shortHash } from '../catalog/standard-sql.js'
import { sameType } from '../catalog/types.js'
import { changeOf } from '../changes/index.js'
import { databases } from '../databases/index.js'
import type { StoredRecord } from '../journal-format.js'
import type { Plan } from '../plan/model.js'

/** The part of a record that is searched. It holds the marks of some 4,000 tables. */
const HEAD = 'substr(record, 1, 200000)'

interface RunQueries {
  /** The migration must hold this text, by which a later one counts it. */
  readonly id: string
  /** Finds a row if the database has had the change. */
  readonly hasRun: string
  /** Finds a row if only some of several tables have had their keys replaced. */
  readonly hasPartlyRun: string | undefined
  /** Whether the tables are asked too, so that an entry alone does not count. */
  readonly asksTables: boolean
  /** For the way back: what takes these tables out of entries that named them otherwise, or with others. */
  readonly forget: readonly string[]
}

/** `earlier` has the texts of the project's migrations so far. */
export function runQueries(
  plan: Plan,
  { marks = [], signature, shapes }: StoredRecord,
  catalog: Catalog,
  earlier: readonly string[],
): RunQueries {
  const { literal } = catalog.syntax
  const holds = (text: string, head = 'head'): string =>
    `length(replace(${head}, ${literal(text)}, '')) < length(${head})`
  // Keys must not be replaced twice, whatever the tables were like. Any other command may be given again to do what
  // is still missing, and is then another change.
  const fields = marks.length > 0 ? [{ signature }] : [{ signature }, { shapes }]
  const pieces = fields.map((field) => JSON.stringify(field).slice(1, -1))
  const id = `change ${shortHash(pieces.join(), 12)}`
  const heads = `select ${HEAD} as head from ${journalTable.name} where state = 'done'`
  const entries = `select head, ${pieces.map((piece) => holds(piece)).join(' and ')} as is_same from (${heads}) as heads`

  // A project may hold one change twice. Its second migration is due until the database has had two.
  const isHad = (text: string, condition: string): string => {
    const turn = earlier.filter((migration) => migration.includes(text)).length + 1
    return `case when count(case when ${condition} then 1 end) >= ${turn} then 1 else 0 end`
  }
  const parts =
    marks.length > 0 ? marks.map((mark) => isHad(mark, `is_same or ${holds(mark)}`)) : [isHad(id, 'is_same')]
  const traces = tracesOf(plan, catalog)
  const isVisible = traces.length > 0 ? ` and ${joined(traces, ' or ')}` : ''
  const having = (count: string): string =>
    `select 1 from (select ${joined(parts, '\n  + ')} as had from (${entries}) as entries) as journal where had ${count}${isVisible}`
  const inEntry = (text: string): string => `where id > 0 and state = 'done' and ${holds(text, HEAD)}`
  const forget = [
    ...pieces.map((piece) => `delete from ${journalTable.name} ${inEntry(piece)}`),
    ...marks.map(
      (mark) =>
        `update ${journalTable.name} set record = replace(record, ${literal(mark)}, '') ${inEntry(mark)}`,
    ),
  ]
  return {
    id,
    forget: marks.length > 0 ? forget : [],
    hasRun: having(`= ${parts.length}`),
    hasPartlyRun: parts.length > 1 ? having(`between 1 and ${parts.length - 1}`) : undefined,
    asksTables: traces.length > 0,
  }
}

/** In halves, as SQLite limits the depth of an expression. */
function joined(terms: readonly string[], operator: string): string {
  if (terms.length <= 8) return `(${terms.join(operator)})`
  const half = Math.ceil(terms.length / 2)
  return `(${joined(terms.slice(0, half), operator)}${operator}${joined(terms.slice(half), operator)})`
}

/** Conditions that show that a column is no longer as it was. If none holds, the tables were made anew since the entry. */
function tracesOf(plan: Plan, { dialect }: Catalog): string[] {
  const { hasColumn } = databases[dialect].generated
  // A default can be put back by hand, and that must not bring new keys.
  const trustsDefaults = !changeOf(plan).replacesKeys
  return plan.tables.flatMap(({ before: table, after }) =>
    after.columns.flatMap(({ name, type, generator, default: fallback }) => {
      const old = columnOf(table, name)
      if (!old) return hasColumn(table, { name })
      if (!sameType(old.type, type)) return `not ${hasColumn(table, { name, type: old.type })}`
      const wasFilled = old.generator !== undefined || old.default !== undefined
      const isFilled = generator !== undefined || fallback !== undefined
      return trustsDefaults && wasFilled && !isFilled ? `not ${hasColumn(table, { name, filled: true })}` : []
    }),
  )
}
