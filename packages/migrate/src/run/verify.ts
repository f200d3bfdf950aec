// Compares a database with what a run's record and progress expect: its constraints, its rows and its links.
import type { Catalog } from '../catalog/catalog.js'
import { dependentLabel, label, sameTable, tableAt } from '../catalog/lookup.js'
import type { Column, Dependent, Table } from '../catalog/model.js'
import { mentions } from '../catalog/sql-text/tokens.js'
import { familyOf, integerRange } from '../catalog/types.js'
import { droppedTriggers } from '../changes/draft/reshape.js'
import { readValue } from '../connection.js'
import type { LinkCount, StoredPlan, StoredProgress, StoredTableChange } from '../journal-format.js'
import type { JournalEntry } from './journal.js'
import { countLinks, isCountable, linkCheck } from './link-counts.js'
import type { Verification } from './model.js'
import { introspect } from './read-catalog.js'

type CheckOutcome = Verification['checks'][number]

const UNCOUNTABLE: CheckOutcome = {
  kind: 'links',
  table: '',
  ok: false,
  message:
    'Rows and links cannot be counted: a table or column has been dropped or renamed since the change.',
}

/** The lists of a table whose items the user may drop while an online change waits. */
export const TABLE_PARTS = ['columns', 'indexes', 'foreignKeys', 'checks', 'triggers'] as const

type PartName = (typeof TABLE_PARTS)[number]

/** As in `indexes posts.by_tag`. The journal stores these. */
export function partLabel(table: Table, part: PartName, name: string | undefined): string {
  return `${part} ${label(table, name)}`
}

/** The plan's tables, without what the user had dropped by the cut-over. */
export function expectedTables({ plan, progress }: JournalEntry): StoredTableChange[] {
  return plan.tables.map(({ after, ...change }) => {
    const kept = TABLE_PARTS.map((part) => [
      part,
      after[part].filter(({ name }) => !progress.droppedAtCutOver?.includes(partLabel(after, part, name))),
    ])
    return { ...change, after: { ...after, ...Object.fromEntries(kept) } }
  })
}

export async function measure(
  { journal, plan }: JournalEntry,
  side: 'before' | 'after',
): Promise<NonNullable<StoredProgress['baseline']>> {
  const rows: number[] = []
  for (const { before } of plan.tables) {
    rows.push(
      Number(await readValue(journal.connection, `select count(*) from ${journal.syntax.table(before)}`)),
    )
  }
  const links: LinkCount[] = []
  for (const link of plan.links) links.push(await countLinks(journal, link[side]))
  return { rows, links }
}

/** The views, policies and the like that use the plan's tables. */
export function dependentsOf(catalog: Catalog, plan: StoredPlan): string[] {
  const used = ({ uses, text }: Dependent): boolean =>
    plan.tables.some(
      ({ before }) =>
        uses.some(({ table }) => sameTable(table, before)) ||
        mentions(catalog.syntax.tokenize(text), before.name),
    )
  // A table's own triggers are dependents on PostgreSQL, and the plan may drop one on purpose.
  const dropped = plan.tables.flatMap(droppedTriggers).map(({ name }) => name)
  const kept = ({ kind, name }: Dependent): boolean => kind !== 'trigger' || !dropped.includes(name)
  return catalog.dependents.filter(used).filter(kept).map(dependentLabel)
}

/** Compares the database with a run's record. Unless `exact`, the application may have added rows since. */
export function verify(entry: JournalEntry, exact: boolean): Promise<Verification> {
  const checkCounts = entry.plan.online ? onlineLinkChecks : countChecks
  return compare(entry, (catalog) => checkCounts(catalog, entry, exact))
}

/** What an online change has checked by the time that it is ready. A check that fails stops it before that. */
export function readyVerification({ plan, progress }: JournalEntry): Verification {
  const checks = plan.steps.slice(0, progress.step).flatMap(({ action, table }): CheckOutcome[] => {
    if (action?.kind !== 'verify' || !table) return []
    const message = `The old and the new values agree in every row of ${label(table)}.`
    return [{ kind: 'rows', table: label(table), ok: true, message }]
  })
  return { title: plan.title, ok: true, checks, left: plan.left ?? [] }
}

/** The part of `verify` that no write of the application can fail. */
export function verifySchema(entry: JournalEntry): Promise<Verification> {
  return compare(entry, async () => [])
}

async function compare(
  entry: JournalEntry,
  checkCounts: (catalog: Catalog) => Promise<CheckOutcome[]>,
): Promise<Verification> {
  const { journal, record, plan, progress } = entry
  const catalog = await introspect(
    journal.connection,
    [...plan.tables.map(({ after }) => after), ...plan.links.map(({ after }) => after.table)].flatMap(
      ({ schema }) => schema ?? [],
    ),
  )
  const checks = constraintChecks(catalog, entry)
  const present = catalog.dependents.map(dependentLabel)
  const expected = progress.dependentsAtCutOver ?? record.dependents
  for (const lost of expected.filter((name) => !present.includes(name))) {
    checks.push({ kind: 'constraints', table: lost, ok: false, message: `The ${lost} is missing.` })
  }
  checks.push(...(await checkCounts(catalog)))
  return { title: plan.title, ok: checks.every((check) => check.ok), checks, left: plan.left ?? [] }
}

function constraintChecks(catalog: Catalog, entry: JournalEntry): CheckOutcome[] {
  return expectedTables(entry).map(({ after }) => {
    const actual = tableAt(catalog, after)
    const present = actual ? partsOf(catalog, actual) : []
    const missing = partsOf(catalog, after).filter((part) => !present.includes(part))
    const table = label(after)
    const message =
      missing.length > 0
        ? `${table} lacks: ${missing.join('; ')}.`
        : `${table} has its columns, keys, indexes and triggers.`
    return { kind: 'constraints', table, ok: missing.length === 0, message }
  })
}

/** Each column, key, index, check and trigger of a table, in words. */
export function partsOf(catalog: Catalog, table: Table): string[] {
  const kindOf = (column: Column): string =>
    familyOf(column) === 'integer' ? `integer up to ${integerRange(column, catalog)[1]}` : familyOf(column)
  const action = (stated: string): string =>
    catalog.capabilities.restrictIsNoAction && stated === 'restrict' ? 'no action' : stated
  const list = (columns: readonly string[]): string => `(${columns.join(', ')})`
  return [
    ...table.columns.map(
      (column) => `column ${column.name} (${kindOf(column)}${column.nullable ? '' : ', not null'})`,
    ),
    ...(table.primaryKey ? [`primary key ${list(table.primaryKey.columns)}`] : []),
    ...table.indexes.map(
      ({ unique, name, columns }) => `${unique ? 'unique ' : ''}index ${name ?? ''} ${list(columns)}`,
    ),
    ...table.foreignKeys.map(
      (key) =>
        `foreign key ${list(key.columns)} to ${label(key.target)} ${list(key.targetColumns)} on delete ${action(key.onDelete)} on update ${action(key.onUpdate)}`,
    ),
    ...table.foreignKeys
      .filter(({ options }) => options?.includes('not enforced'))
      .map((key) => `not enforced foreign key ${list(key.columns)}`),
    ...table.checks.map(({ name, definition }) => `check ${name ?? definition}`),
    ...table.triggers.map(({ name }) => `trigger ${name}`),
  ]
}

async function countChecks(catalog: Catalog, entry: JournalEntry, exact: boolean): Promise<CheckOutcome[]> {
  const { plan } = entry
  const { baseline } = entry.progress
  if (!baseline) return []
  const countable =
    plan.tables.every(({ after }) => tableAt(catalog, after)) &&
    plan.links.every(({ after }) => isCountable(catalog, after))
  if (!countable) return [UNCOUNTABLE]
  const now = await measure(entry, 'after')
  // Where writers were never locked out, they may have deleted rows between the two counts.
  const stopsWriters = plan.steps.some(({ frozen }) => frozen)
  const kept = (was: number, is: number): boolean => !stopsWriters || (exact ? is === was : is >= was)
  const rows = plan.tables.map(({ after }, at): CheckOutcome => {
    const [was = 0, is = 0] = [baseline.rows[at], now.rows[at]]
    const message = `${label(after)} had ${was} rows before the change, and has ${is}.`
    return { kind: 'rows', table: label(after), ok: kept(was, is), message, before: was, after: is }
  })
  const links = plan.links.map(({ after }, at) =>
    linkCheck(after, baseline.links[at] as LinkCount, now.links[at] as LinkCount, kept),
  )
  return [...(stopsWriters ? rows : []), ...links]
}

/** `exact` gives the counts of the cut-over. Later the application may have deleted rows, so only new orphans fail. */
async function onlineLinkChecks(
  catalog: Catalog,
  { journal, progress }: JournalEntry,
  exact: boolean,
): Promise<CheckOutcome[]> {
  const checks: CheckOutcome[] = []
  for (const { link, before, after } of progress.linksAtCutOver ?? []) {
    if (exact) checks.push(linkCheck(link, before, after, (was, is) => was === is))
    else if (!isCountable(catalog, link)) checks.push(UNCOUNTABLE)
    else checks.push(linkCheck(link, before, await countLinks(journal, link), () => true))
  }
  return checks
}
