import { isImplicitJoinTable } from '../../catalog/bookkeeping.js'
import {
  findColumns,
  label,
  plainUniqueIndexes,
  sameList,
  typedName,
  typedTable,
  uniqueColumns,
} from '../../catalog/lookup.js'
import type { Column, Table } from '../../catalog/model.js'
import { leavesOf, parentsOf, partitionColumns, treeOf } from '../../catalog/partitions.js'
import { familyOf, textLength } from '../../catalog/types.js'
import type { Examination } from '../examination.js'
import { addKey, command } from '../fixes.js'
import type { Finding, Fix } from '../model.js'
import { whyUnreadable } from '../read/index-ends.js'

/** How many rows are tried for duplicates. The fix checks them all. */
const TRIED_ROWS = 1000

export async function checkPrimaryKeys(exam: Examination): Promise<Finding[]> {
  const { syntax } = exam
  const tables = exam.tables.filter(
    (table) => lacksKey(exam, table) && !table.obstacle && !isImplicitJoinTable(table),
  )
  const guesses = tables.flatMap((table) => {
    const columns = uniqueColumns(table) ? undefined : likelyKey(exam, table)
    return columns && !whyUnreadable(table) ? { table, columns } : []
  })
  const clashes = await exam.reader.probe(guesses, ({ table, columns }) => {
    const names = columns.map(({ name }) => syntax.quote(name))
    return {
      about: label(table),
      select: `select 'clash' as found from (select ${names.join(', ')} from ${syntax.table(table)} limit ${TRIED_ROWS}) as tried
        group by ${names.join(', ')} having count(*) > 1 or ${names.map((name) => `${name} is null`).join(' or ')} limit 1`,
    }
  })
  const guessed = new Map(
    [...clashes].flatMap(([{ table, columns }, found]) => (found.length === 0 ? [[table, columns]] : [])),
  )
  const findings: Finding[] = []
  for (const table of tables) {
    const unique = uniqueColumns(table)
    const names = (unique ?? guessed.get(table))?.map(({ name }) => name)
    // ORMs and replication can address a row by a unique key too.
    const isIndexed = plainUniqueIndexes(table).some(({ columns }) => names && sameList(columns, names))
    const remedy = names
      ? `(${names.join(', ')}) ${unique ? 'is unique and never null' : `has no duplicate or null in up to ${TRIED_ROWS} rows`}, and can be it.`
      : 'No column is known to be unique, so the fix adds one.'
    // A table has one `auto_increment` at most. The change names the rows that share a value of it.
    const counted = table.columns.find(({ generator }) => generator?.kind === 'auto-increment')
    const columns = names ?? (counted && [counted.name])
    findings.push({
      code: 'NO_PRIMARY_KEY',
      severity: isIndexed ? 'info' : 'warning',
      table: label(table),
      message: `${label(table)} has no primary key, ${isIndexed ? 'though it has a unique one' : 'which ORMs and replication need to address a row'}. ${remedy}`,
      fix: await fixFor(exam, table, columns),
    })
  }
  return findings
}

/** Where every leaf has a key of its own, the parent needs none. A child that lacks one is reported with its parent. */
function lacksKey({ catalog }: Examination, table: Table): boolean {
  const isKeyless = (each: Table): boolean =>
    !each.primaryKey && (!each.isPartition || parentsOf(catalog, each).every(isKeyless))
  const isReportedAbove = parentsOf(catalog, table).some(isKeyless)
  return isKeyless(table) && !isReportedAbove && leavesOf(catalog, table).some(isKeyless)
}

async function fixFor(exam: Examination, table: Table, known: readonly string[] | undefined): Promise<Fix> {
  const tree = treeOf(exam.catalog, table)
  const cannotHaveOne = tree.some(
    (each) => each.partitionKey?.computed || (each.isPartition && each.primaryKey),
  )
  if (cannotHaveOne || (!known && tree.length > 1))
    return {
      kind: 'edit',
      text: `Give each table under ${label(table)} that holds rows a primary key of its own.`,
    }
  if (!known) return addKey(exam, table)
  const columns = [...new Set([...known, ...partitionColumns(exam.catalog, table)])].map(typedName)
  return command({ kind: 'composite-key', table: typedTable(table), columns })
}

/** A generated column, one called `id`, a unique key that allows nulls, or all columns of a table that only links others. */
function likelyKey({ database }: Examination, table: Table): readonly Column[] | undefined {
  const single =
    table.columns.find(({ generator }) => generator) ??
    table.columns.find(({ name }) => name.toLowerCase() === 'id')
  const [unique] = plainUniqueIndexes(table)
  if (unique && !single) return findColumns(table, unique.columns)
  const linked = table.foreignKeys.flatMap((key) => key.columns)
  const onlyLinks = table.columns.length > 1 && table.columns.every(({ name }) => linked.includes(name))
  const columns = single ? [single] : onlyLinks ? table.columns : undefined
  const fits = (column: Column): boolean =>
    familyOf(column) === 'text'
      ? textLength(column) <= database.longestKeyText
      : ['integer', 'uuid', 'binary'].includes(familyOf(column))
  return columns?.every(fits) ? columns : undefined
}
