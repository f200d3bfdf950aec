/**
 * An upsert that carries a version was read from a row, and must not bring that row back if it is gone. So it
 * becomes a checked update of the row that it would conflict with. No row has version 0, so that one only inserts.
 */
import { uncheckable } from '@keywright/sql/internal'
import {
  type AnyExpression,
  BinaryExpr,
  type InsertAst,
  type InsertOnConflict,
  LiteralExpr,
  UpdateAst,
} from '@prisma/orm-postgres/relational-core/ast'
import {
  assertNotRequired,
  checkOf,
  columnIn,
  nextVersion,
  type Rewritten,
  returningOf,
  sameRowAs,
  type VersionedTable,
} from './checks.js'
import { allOf, type Given, isGiven } from './conditions.js'
import type { Cells } from './new-rows.js'

type Assignments = Readonly<Record<string, AnyExpression>>

const NULL: LiteralExpr = LiteralExpr.of(null)

export function checkUpsert(table: VersionedTable, insert: InsertAst): Rewritten<InsertAst | UpdateAst> {
  const conflict = insert.onConflict
  if (conflict?.action.kind !== 'do-update-set') return { ast: insert }
  const set = conflict.action.set as Assignments
  if (changesNothing(conflict, set)) return { ast: insert }

  const { column } = table.version
  const source = insert.table
  const raising = { ...set, [column]: nextVersion(table, source) }
  const copy = isGiven(set[column]) ? set : insert.rows.find((row) => isGiven(row[column]))
  if (!copy) {
    assertNotRequired(table)
    return { ast: insert.withOnConflict(conflict.doUpdateSet(raising)) }
  }
  if (insert.rows.length > 1) throw uncheckable(table, 'it upserts several rows', 'Upsert one row at a time.')

  const row = insert.rows[0] as Cells
  const expected = copy[column] as Given
  const named = conflict.columns.map((each) => each.column)
  const conflicting = named.map((name) => BinaryExpr.eq(columnIn(source, name), proposed(row, name)))
  const returning = returningOf(table, insert)
  if (isZero(expected)) {
    const { [column]: first, ...unversioned } = row
    const created = insert.withRows([isGiven(first) && isZero(first) ? unversioned : row])
    return {
      ast: created.withOnConflict(conflict.doNothing()).withReturning(returning),
      check: checkOf(table, source, expected, conflicting),
    }
  }
  const conditions = [...conflicting, ...sameRowAs(table, source, copy, named)]
  const update = UpdateAst.table(source)
    .withSet(raising)
    .withWhere(allOf([...conditions, BinaryExpr.eq(columnIn(source, column), expected)]))
    .withReturning(returning)
  return {
    ast: update.rewrite({
      columnRef: (ref) => (ref.table === 'excluded' ? proposed(row, ref.column) : ref),
    }) as UpdateAst,
    check: checkOf(table, source, expected, conditions),
  }
}

/** For an empty `update` the ORM sets a column to itself, so that the row that it finds is returned. */
function changesNothing(conflict: InsertOnConflict, set: Assignments): boolean {
  return Object.entries(set).every(([column, value]) => {
    if (value.kind !== 'column-ref' || value.column !== column) return false
    return value.table !== 'excluded' || conflict.columns.some((each) => each.column === column)
  })
}

/** What the new row gives for a column. */
function proposed(row: Cells, column: string): AnyExpression {
  const cell = row[column]
  return cell && cell.kind !== 'default-value' ? cell : NULL
}

function isZero(version: Given): boolean {
  return version.kind !== 'prepared-param-ref' && String(version.value) === '0'
}
