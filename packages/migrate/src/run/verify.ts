import { dependentLabel, label, sameTable, tableAt } from '../catalog/lookup.js'
import type { Catalog, Column, Dependent, Table } from '../catalog/model.js'
import { familyOf, integerRange } from '../catalog/types.js'
import type { Reference } from '../change.js'
import { readRows, readValue } from '../connection.js'
import { isSet, refersTo } from '../plan/guards.js'
import type { Plan } from '../plan/model.js'
import { droppedTriggers } from '../plan/reshape.js'
import { mentions, tokenize } from '../text/tokens.js'
import type { Entry, Journal } from './journal.js'
import type { Verification } from './model.js'
import { introspect } from './read-catalog.js'

type Outcome = Verification['checks'][number]

/** Counts in the order of the plan's tables and links. */
export interface Baseline {
  readonly rows: readonly number[]
  readonly links: readonly { readonly intact: number; readonly broken: number }[]
}

export async function measure(journal: Journal, plan: Plan, side: 'before' | 'after'): Promise<Baseline> {
  const rows: number[] = []
  for (const { before } of plan.tables) {
    rows.push(
      Number(await readValue(journal.connection, `select count(*) from ${journal.syntax.table(before)}`)),
    )
  }
  const links: Baseline['links'][number][] = []
  for (const link of plan.links) links.push(await countLinks(journal, link[side]))
  return { rows, links }
}

async function countLinks(
  { connection, syntax }: Journal,
  link: Reference,
): Promise<Baseline['links'][number]> {
  const [row] = await readRows(
    connection,
    `select count(*) as total, count(p.${syntax.quote(link.targetColumns[0] as string)}) as intact
    from ${syntax.table(link.table)} as t left join ${syntax.table(link.target)} as p on ${refersTo(syntax, link)}
    where ${isSet(syntax, link)}`,
  )
  return { intact: Number(row?.intact), broken: Number(row?.total) - Number(row?.intact) }
}

/** The views, policies and the like that use the plan's tables. */
export function dependentsOf(catalog: Catalog, plan: Plan): string[] {
  const used = ({ uses, text }: Dependent): boolean =>
    plan.tables.some(
      ({ before }) =>
        uses.some(({ table }) => sameTable(table, before)) ||
        mentions(tokenize(text, catalog.dialect), before.name),
    )
  // A table's own triggers are dependents on PostgreSQL, and the plan may drop one on purpose.
  const dropped = plan.tables.flatMap(droppedTriggers).map(({ name }) => name)
  const kept = ({ kind, name }: Dependent): boolean => kind !== 'trigger' || !dropped.includes(name)
  return catalog.dependents.filter(used).filter(kept).map(dependentLabel)
}

/** Compares the database with a run's record. Unless `exact`, the application may have added rows since. */
export async function verify(
  journal: Journal,
  { record, progress }: Entry,
  exact: boolean,
): Promise<Verification> {
  const { plan } = record
  const catalog = await introspect(
    journal.connection,
    plan.tables.flatMap(({ after }) => after.schema ?? []),
  )
  const checks = constraintChecks(catalog, plan)
  const present = catalog.dependents.map(dependentLabel)
  for (const lost of record.dependents.filter((name) => !present.includes(name))) {
    checks.push({ kind: 'constraints', table: lost, ok: false, message: `The ${lost} is missing.` })
  }
  const countable = plan.links
    .flatMap(({ after }) => [
      { table: after.table, columns: after.columns },
      { table: after.target, columns: after.targetColumns },
    ])
    .concat(plan.tables.map(({ after }) => ({ table: after, columns: [] })))
    .every(({ table, columns }) => {
      const found = tableAt(catalog, table)
      return found && columns.every((name) => found.columns.some((column) => column.name === name))
    })
  if (progress.baseline && countable) {
    checks.push(...countChecks(plan, progress.baseline, await measure(journal, plan, 'after'), exact))
  } else if (progress.baseline) {
    checks.push({
      kind: 'links',
      table: '',
      ok: false,
      message: 'Rows and links cannot be counted: a table or column is gone.',
    })
  }
  return { title: plan.title, ok: checks.every((check) => check.ok), checks }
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

function partsOf({ dialect }: Catalog, table: Table): string[] {
  const kindOf = (column: Column): string =>
    familyOf(column) === 'integer' ? `integer up to ${integerRange(column, dialect)[1]}` : familyOf(column)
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
    ...table.checks.map(({ name, definition }) => `check ${name ?? definition}`),
    ...table.triggers.map(({ name }) => `trigger ${name}`),
  ]

  /** To MySQL the two are one, and it does not always report the one that it was given. */
  function action(stated: string): string {
    return dialect === 'mysql' && stated === 'restrict' ? 'no action' : stated
  }
}

function countChecks(plan: Plan, before: Baseline, now: Baseline, exact: boolean): Outcome[] {
  const kept = (was = 0, is = 0): boolean => (exact ? is === was : is >= was)
  return [
    ...plan.tables.map(({ after }, at): Outcome => {
      const [was, is] = [before.rows[at], now.rows[at]]
      const message = `${label(after)} had ${was} rows before the change, and has ${is}.`
      return { kind: 'rows', table: label(after), ok: kept(was, is), message }
    }),
    ...plan.links.map(({ after }, at): Outcome => {
      const [was, is] = [before.links[at], now.links[at]]
      const broken = (is?.broken ?? 0) - (was?.broken ?? 0)
      const what = `${label(after.table)} (${after.columns.join(', ')})`
      const message = `${what} had ${was?.intact} links to ${label(after.target)}, and has ${is?.intact}${broken > 0 ? ` and ${broken} new orphans` : ''}.`
      return {
        kind: 'links',
        table: label(after.table),
        ok: kept(was?.intact, is?.intact) && broken <= 0,
        message,
      }
    }),
  ]
}
