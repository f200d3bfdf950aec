/**
 * Fills in the keys and first versions of an insert. Nested creates are inserts too, and have their parents' keys
 * by then. The values are set as a statement runs, and not as it is compiled, so that each run of a prepared
 * statement gets keys of its own.
 */
import { definitionOf } from '@keywright/core/internal'
import { type Engine, generatedKeyOf, type Row, type Session, type Task } from '@keywright/sql/internal'
import { DefaultValueExpr, type InsertAst, ParamRef } from '@prisma/orm-postgres/relational-core/ast'
import type { ModelTable } from '../contract/table.js'
import type { Given } from './conditions.js'
import { NEW_KEY } from './placeholders.js'
import type { RunValues } from './values.js'

export type Cells = InsertAst['rows'][number]

interface Columns {
  /** Those that Keywright fills in. */
  readonly filled: readonly string[]
  /** Those of `identity()`. */
  readonly counted: readonly string[]
}

const columnsByTable = new WeakMap<ModelTable, Columns>()

function columnsOf(table: ModelTable): Columns {
  const known = columnsByTable.get(table)
  if (known) return known
  const isCounted = table.keys.map((key) => definitionOf(key.strategy).source.kind === 'database')
  const keys = table.keys.map((key) => key.column)
  // Where a key can come again, rows start at a random version.
  const version = table.version && generatedKeyOf(table).length === 0 ? [table.version.column] : []
  const columns = {
    filled: [...keys.filter((_, at) => !isCounted[at]), ...version],
    counted: keys.filter((_, at) => isCounted[at]),
  }
  columnsByTable.set(table, columns)
  return columns
}

export function fillsRows(table: ModelTable): boolean {
  return columnsOf(table).filled.length > 0
}

/** Gives each value that Keywright fills in a parameter, and leaves those of `identity()` to the database. */
export function withParameters(table: ModelTable, insert: InsertAst): InsertAst {
  const { filled, counted } = columnsOf(table)
  let changed = false
  const rows = insert.rows.map((row) => {
    const added: Record<string, Cells[string]> = {}
    for (const column of filled) {
      if (row[column] && row[column].kind !== 'default-value') continue
      added[column] = ParamRef.of(NEW_KEY, { name: column, codec: table.fields.get(column)?.codec })
    }
    for (const column of counted) {
      const cell = row[column]
      if (cell?.kind === 'param-ref' && (cell.value ?? NEW_KEY) === NEW_KEY)
        added[column] = new DefaultValueExpr()
    }
    if (Object.keys(added).length === 0) return row
    changed = true
    return { ...row, ...added }
  })
  return changed ? insert.withRows(rows) : insert
}

function isParameter(cell: Cells[string] | undefined): cell is Cells[string] & Given {
  return cell?.kind === 'param-ref' || cell?.kind === 'prepared-param-ref'
}

export function* fillRows(
  engine: Engine,
  table: ModelTable,
  insert: InsertAst,
  values: RunValues,
  session: Session,
): Task<void> {
  const { filled } = columnsOf(table)
  const rows = insert.rows.map((cells) => {
    const row: Row = {}
    for (const column in cells) {
      const cell = cells[column]
      const property = table.fields.get(column)?.property
      if (property === undefined) continue
      const value = isParameter(cell) ? values.get(cell) : undefined
      // A key that is SQL is given, although no other key can be derived from it.
      if (cell?.kind === 'raw-expr' && filled.includes(column)) row[property] = cell
      else if (value !== NEW_KEY) row[property] = value
    }
    return row
  })
  yield* engine.keys.fill(table, rows, session)
  for (const [at, cells] of insert.rows.entries()) {
    for (const column of filled) {
      const cell = cells[column]
      if (isParameter(cell)) values.set(cell, rows[at]?.[table.fields.get(column)?.property as string])
    }
  }
}
