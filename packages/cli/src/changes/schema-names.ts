import { type Catalog, type ChangeRequest, changeOf, label, type Table } from '@keywright/migrate/internal'
import { findNamed, findTable } from '../orms/names.js'
import type { ModelNames } from '../orms/orm.js'

const same = (a: string, b: string): boolean => a.toLowerCase() === b.trim().toLowerCase()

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
  const tables = names === 'all' ? catalog.tables : names.flatMap((name) => known(tableFor(name)) ?? [])
  const columnFor = (typed: string): string => {
    if (tables.some(({ columns }) => columns.some(({ name }) => same(name, typed)))) return typed
    const found = tables.flatMap((table) => {
      const field = findTable(catalog, models, table)?.fields.find(({ property }) => same(property, typed))
      return (field && findNamed(table.columns, field.name)?.name) ?? []
    })
    return new Set(found).size === 1 ? (found[0] as string) : typed
  }
  const entries = Object.entries(change).map(([option, value]: [string, unknown]) => {
    const spell = /^tables?$/.test(option)
      ? tableFor
      : changeOf(change).usage.columnFields?.includes(option)
        ? columnFor
        : undefined
    if (!spell || value === undefined || (option === 'tables' && value === 'all')) return [option, value]
    return [option, Array.isArray(value) ? value.map((name) => spell(name)) : spell(String(value))]
  })
  return Object.fromEntries(entries) as ChangeRequest
}
