import { type Column, getTableColumns, type Table } from 'drizzle-orm'
import { configOf, type Named } from './hooks/constraints.js'

/** A column's property. It goes by the name, as constraints and aliases hold copies of the columns. */
export function propertyOf(table: Table, { name }: Named): string | undefined {
  return Object.entries<Column>(getTableColumns(table)).find(([, column]) => column.name === name)?.[0]
}

/** The properties of a table's keys. */
export interface TableKeys {
  readonly primary: readonly string[]
  /** Each set that picks out one row, the primary key first. */
  readonly unique: readonly (readonly string[])[]
}

const knownKeys = new WeakMap<Table, TableKeys>()

export function keysOf(table: Table): TableKeys {
  const keys = knownKeys.get(table) ?? readKeys(table)
  knownKeys.set(table, keys)
  return keys
}

function readKeys(table: Table): TableKeys {
  const { primaryKeys, uniqueConstraints, indexes } = configOf(table)
  const columns = Object.values<Column>(getTableColumns(table))
  /** None, if an index holds an expression. */
  const propertiesOf = (parts: readonly Named[]): string[] => {
    const properties = parts.flatMap((part) => propertyOf(table, part) ?? [])
    return properties.length === parts.length ? properties : []
  }
  const primary = propertiesOf(primaryKeys[0]?.columns ?? columns.filter((column) => column.primary))
  const others = [
    ...columns.filter((column) => column.isUnique).map((column) => [column]),
    ...uniqueConstraints.map((constraint) => constraint.columns),
    ...indexes.filter(({ config }) => config.unique && !config.where).map(({ config }) => config.columns),
  ]
  return { primary, unique: [primary, ...others.map(propertiesOf)].filter((key) => key.length > 0) }
}
