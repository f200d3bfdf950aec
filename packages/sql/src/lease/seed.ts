import type { TableName } from '../dialect/index.js'
import { isAnySpelling } from '../dialect/table-case.js'
import { type Statement, sql } from '../statement.js'
import { counterTable, layoutTable } from '../tables/leases.js'
import { type OwnTablesPlace, ownName } from '../tables/own-table.js'

/**
 * The default name of a column's counter. It leaves the schema out: one process may spell the default
 * schema and another not, and two counters for one column would give duplicates.
 */
export function counterName(table: TableName, column: string): string {
  return `${table.name}.${column}`
}

/** The name under which a column's bit layout is recorded. */
export function layoutName(table: TableName, column: string): string {
  const name = counterName(table, column)
  return table.schema === undefined || table.schema === 'public' ? name : `${table.schema}.${name}`
}

/**
 * Statements that raise a counter to `next`, an integer expression for the first free key. They never
 * lower it, and are safe to repeat.
 */
export function seedCounter(
  site: OwnTablesPlace,
  name: string,
  next: Statement,
): [create: Statement, raise: Statement] {
  const counters = ownName(site, counterTable)
  return [
    createCounter(site.dialect, counters, name),
    sql`update ${counters} set next_value = (${next}) where ${isAnySpelling(site.dialect, sql`name`, [name])} and next_value < (${next})`,
  ]
}

export function createCounter(
  dialect: OwnTablesPlace['dialect'],
  counters: Statement,
  name: string,
): Statement {
  return sql`insert into ${counters} (name, next_value) values (${dialect.bytes(name)}, 1) ${dialect.skipDuplicates(sql`name`)}`
}

/** Lets a column whose keys were all replaced take another bit layout. */
export function forgetLayout(site: OwnTablesPlace, table: TableName, column: string): Statement {
  const isOfColumn = isAnySpelling(site.dialect, sql`name`, [layoutName(table, column)])
  return sql`delete from ${ownName(site, layoutTable)} where ${isOfColumn}`
}
