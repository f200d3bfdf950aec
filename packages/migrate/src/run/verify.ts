import type { Catalog } from '../catalog/catalog.js'
import { dependentLabel, label, sameTable, tableAt } from '../catalog/lookup.js'
import type { Column, Dependent, Table } from '../catalog/model.js'
import { mentions } from '../catalog/sql-text/tokens.js'
import { familyOf, integerRange } from '../catalog/types.js'
import { droppedTriggers } from '../changes/draft/reshape.js'
import { readValue } from '../connection.js'
import type { Plan } from '../plan/model.js'
import type { Entry, Journal } from './journal.js'
import { countLinks, isCountable, type LinkCount, linkCheck } from './link-counts.js'
import type { Verification } from './model.js'
import { introspect } from './read-catalog.js'

type Outcome = Verification['checks'][number]

const UNCOUNTABLE: Outcome = {
  kind: 'links',
  table: '',
  ok: false,
  message: 'Rows and links cannot be counted: a table or column is gone.',
}

/** Counts in the order of the plan's tables and links. */
export interface Baseline {
  readonly rows: readonly number[]
  readonly links: readonly LinkCount[]
}

export async function measure(journal: Journal, plan: Plan, side: 'before' | 'after'): Promise<Baseline> {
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
export function dependentsOf(catalog: Catalog, plan: Plan): string[] {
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
export async function verify(journal: Journal, entry: Entry, exact: boolean): Promise<Verification> {
  const { record } = entry
  const { plan } = record
  const catalog = await introspect(
    journal.connection,
    [...plan.tables.map(({ after }) => after), ...plan.links.map(({ after }) => after.table)].flatMap(
      ({ schema }) => schema ?? [],
    ),
  )
  const checks = constraintChecks(catalog, plan)
  const present = catalog.dependents.map(dependentLabel)
  for (const lost of record.dependents.filter((name) => !present.includes(name))) {
    checks.push({ kind: 'constraints', table: lost, ok: false, message: `The ${lost} is missing.` })
  }
  const counts = plan.online
    ? await onlineLinkChecks(journal, catalog, entry, exact)
    : await countChecks(journal, catalog, entry, exact)
  checks.push(...counts)
  return { title: plan.title, ok: checks.every((check) => check.ok), checks, left: plan.left ?? [] }
}

export function constraintChecks(catalog: Catalog, plan: Plan): Outcome[] {
  return plan.tables.map(({ after }) => {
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

function partsOf(catalog: Catalog, table: Table): string[] {
  const kindOf = (column: Column): string =>
    familyOf(column) === 'integer' ? `integer up to ${integerRange(column, catalog)[1]}` : familyOf(column)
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

  /** To MySQL the two are one, and it does not always report the one that it was given. */
  function action(stated: string): string {
    return catalog.dialect === 'mysql' && stated === 'restrict' ? 'no action' : stated
  }
}

async function countChecks(
  journal: Journal,
  catalog: Catalog,
  { record: { plan }, progress: { baseline } }: Entry,
  exact: boolean,
): Promise<Outcome[]> {
  if (!baseline) return []
  const countable =
    plan.tables.every(({ after }) => tableAt(catalog, after)) &&
    plan.links.every(({ after }) => isCountable(catalog, after))
  if (!countable) return [UNCOUNTABLE]
  const now = await measure(journal, plan, 'after')
  // Where writers were never locked out, they may have deleted rows between the two counts.
  const stopsWriters = plan.steps.some(({ frozen }) => frozen)
  const kept = (was: number, is: number): boolean => !stopsWriters || (exact ? is === was : is >= was)
  const rows = plan.tables.map(({ after }, at): Outcome => {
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
  journal: Journal,
  catalog: Catalog,
  { progress }: Entry,
  exact: boolean,
): Promise<Outcome[]> {
  const checks: Outcome[] = []
  for (const { link, before, after } of progress.linksAtCutOver ?? []) {
    if (exact) checks.push(linkCheck(link, before, after, (was, is) => was === is))
    else if (!isCountable(catalog, link)) checks.push(UNCOUNTABLE)
    else checks.push(linkCheck(link, before, await countLinks(journal, link), () => true))
  }
  return checks
}
