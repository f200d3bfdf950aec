import type { TableName } from '@keywright/sql/internal'
import { label, sameTable, tableAt } from '../../catalog/lookup.js'
import type { Column, Place, Table } from '../../catalog/model.js'
import type { Link } from '../../catalog/references.js'
import { splice } from '../../catalog/sql-text/tokens.js'
import { define } from '../../databases/mysql/define.js'
import { parseCreateTable } from '../../databases/sqlite/create-table.js'
import type { Examination } from '../examination.js'
import type { Fix } from '../model.js'
import { withDefinitions } from '../read/mysql-schema.js'
import { runSql } from './command.js'
import { rebuildTables } from './sqlite-rebuild.js'

export type Retyping = Partial<Pick<Column, 'type' | 'collation'>>

/** SQL that gives columns another type or collation, and changes no value. On SQLite it only removes a collation. */
export async function retype(exam: Examination, places: readonly Place[], parts: Retyping): Promise<Fix> {
  const { syntax, catalog } = exam
  const tables = [...new Set(places.map(({ table }) => table))]
  const changes = (table: TableName, name: string): boolean =>
    places.some((place) => sameTable(place.table, table) && place.column.name === name)
  const touched = exam.links.filter(
    ({ table, columns, target, targetColumns }) =>
      columns.some((name) => changes(table, name)) || targetColumns.some((name) => changes(target, name)),
  )
  const guards = 'collation' in parts ? touched.flatMap((link) => exactMatches(exam, link)) : []
  if (catalog.dialect === 'sqlite') {
    const rebuilds = tables.map((table) => ({ table, definition: withoutCollations(table, changes) }))
    return runSql(rebuildTables(rebuilds, guards))
  }
  if (catalog.dialect === 'postgres') {
    const alters = places.map(
      ({ table, column }) =>
        `alter table ${syntax.table(table)} alter column ${syntax.quote(column.name)} type ${syntax.typeOf({ ...column, ...parts })}`,
    )
    return runSql(alters.length > 1 ? ['begin', ...alters, 'commit'] : alters)
  }
  return runSql([...guards, ...(await onMysql(exam, tables, touched, changes, parts))])
}

type Changes = (table: TableName, column: string) => boolean

/** MySQL changes no column under a foreign key, so those make way and are then checked again. */
async function onMysql(
  { syntax, catalog, reader }: Examination,
  tables: readonly Table[],
  links: readonly Link[],
  changes: Changes,
  parts: Retyping,
): Promise<string[]> {
  const constrained = links.filter(({ constraint }) => constraint)
  const owners = constrained.flatMap((link) => tableAt(catalog, link.table) ?? [])
  const [drops, modifies, adds]: [string[], string[], string[]] = [[], [], []]
  for (const outline of new Set([...tables, ...owners])) {
    const table = await withDefinitions(reader.connection, catalog, outline)
    const alter = `alter table ${syntax.table(table)}`
    for (const { name = '', definition } of table.foreignKeys) {
      if (!constrained.some((link) => sameTable(link.table, table) && link.constraint?.name === name))
        continue
      drops.push(`${alter} drop foreign key ${syntax.quote(name)}`)
      adds.push(`${alter} add ${definition}`)
    }
    const columns = table.columns.map((column) =>
      changes(table, column.name) ? { ...column, ...parts } : column,
    )
    const changed = define(table, { ...table, columns }).columns.filter(({ name }) => changes(table, name))
    if (changed.length > 0)
      modifies.push(`${alter} ${changed.map((each) => `modify ${each.definition}`).join(', ')}`)
  }
  return [...drops, ...modifies, ...adds]
}

function withoutCollations(table: Table, changes: Changes): string {
  const definition = table.definition ?? ''
  const spelled = (name: string): string =>
    table.columns.find((column) => column.name.toLowerCase() === name.toLowerCase())?.name ?? name
  const clauses = parseCreateTable(definition)
    .columns.filter(({ name }) => changes(table, spelled(name.text)))
    .flatMap((item) => item.clauses.filter(({ kind }) => kind === 'collate'))
  return splice(
    definition,
    clauses.map(({ start, end }) => ({ start, end, text: 'collate binary' })),
  )
}

/** Stops at a reference that finds its row only because the collation is lenient. */
function exactMatches(exam: Examination, { table, columns, target, targetColumns }: Link): string[] {
  const { syntax } = exam
  const pairs = columns.flatMap((name, at) => {
    const from = exam.placeAt({ table, column: name })
    const to = exam.placeAt({ table: target, column: targetColumns[at] ?? '' })
    if (!from || !to) return []
    // MySQL cannot compare two collations. SQLite takes the one on the left, as its foreign keys do.
    if (exam.catalog.dialect === 'mysql' && from.column.collation !== to.column.collation) return []
    const [child, parent] = [`c.${syntax.quote(name)}`, `p.${syntax.quote(to.column.name)}`]
    return {
      same: `${parent} = ${child}`,
      differ: `${syntax.toText(parent, to.column)} <> ${syntax.toText(child, from.column)}`,
    }
  })
  if (pairs.length < columns.length) return []
  const query = `select 1 from ${syntax.table(table)} as c join ${syntax.table(target)} as p on ${pairs.map(({ same }) => same).join(' and ')} where ${pairs.map(({ differ }) => differ).join(' or ')}`
  return [
    syntax.guard(
      query,
      `Keywright: ${label(table)} spells a key of ${label(target)} differently. Mend those rows first.`,
    ),
  ]
}
