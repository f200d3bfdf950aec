import {
  type Catalog,
  type ChangeRequest,
  changeOf,
  label,
  type Table,
  typedName,
  typedTable,
} from '@keywright/migrate/internal'
import { findNamed, findTable } from '../orms/names.js'
import type { ModelNames } from '../orms/orm.js'

const same = (a: string, b: string): boolean => a.toLowerCase() === b.trim().toLowerCase()

/** The names at the head of an entry of `--also` or `--leave`: `table.column=parent where other`. */
const ENTRY = /^(\w+|\*)\.(\w+|\*)(?:=(\w+))?(?:\s+where\s+(\w+))?(?=$|[=\s])/i

/** Lets a change name models and fields as the ORM's schema does. A name that the database has always wins. */
export function inDatabaseNames(
  change: ChangeRequest,
  catalog: Catalog,
  models: readonly ModelNames[],
): ChangeRequest {
  const known = (typed: string): Table | undefined =>
    catalog.tables.find((table) => same(table.name, typed) || same(label(table), typed))
  const tableFor = (typed: string): string => {
    const [model, twin] = known(typed) ? [] : models.filter((each) => same(each.model, typed))
    const table = model && !twin && findTable(catalog, catalog.tables, model)
    return table ? label(table) : typed
  }
  const names = 'table' in change ? [change.table] : 'tables' in change ? change.tables : 'all'
  const tablesFor = (typed: readonly string[]): Table[] =>
    typed.flatMap((name) => known(tableFor(name)) ?? [])
  const changing = names === 'all' ? catalog.tables : tablesFor(names)
  const columnFor = (typed: string, tables: readonly Table[] = changing): string => {
    if (tables.some(({ columns }) => columns.some(({ name }) => same(name, typed)))) return typed
    const found = tables.flatMap((table) => {
      const field = findTable(catalog, models, table)?.fields.find(({ property }) => same(property, typed))
      return (field && findNamed(table.columns, field.name)?.name) ?? []
    })
    return new Set(found).size === 1 ? (found[0] as string) : typed
  }
  const entryFor = (typed: string): string =>
    typed.replace(ENTRY, (_, table: string, column: string, parent?: string, condition?: string) => {
      const owners = table === '*' ? catalog.tables : tablesFor([table])
      const tableText = (name: string): string =>
        known(name) ? name : (tablesFor([name]).map(typedTable)[0] ?? name)
      const columnText = (name: string): string => (name === '*' ? name : typedName(columnFor(name, owners)))
      const target = parent === undefined ? '' : `=${tableText(parent)}`
      const where = condition === undefined ? '' : ` where ${columnText(condition)}`
      return `${tableText(table)}.${columnText(column)}${target}${where}`
    })
  const spellers: Record<string, (typed: string) => string> = {
    table: tableFor,
    tables: tableFor,
    also: entryFor,
    leave: entryFor,
  }
  const entries = Object.entries(change).map(([option, value]: [string, unknown]) => {
    const spell = changeOf(change).usage.columnFields?.includes(option) ? columnFor : spellers[option]
    if (!spell || value === undefined || (option === 'tables' && value === 'all')) return [option, value]
    return [option, Array.isArray(value) ? value.map((name) => spell(name)) : spell(String(value))]
  })
  return Object.fromEntries(entries) as ChangeRequest
}
