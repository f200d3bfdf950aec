/**
 * Rewrites a write to a table with a version, so that it raises the version and matches only the one that it
 * carries. The statement itself is the check: it has lost if it reaches no row.
 */
import { KeywrightError } from '@keywright/core'
import { generatedKeyOf, uncheckable, type VersionField } from '@keywright/sql/internal'
import {
  type AnyExpression,
  BinaryExpr,
  ColumnRef,
  type DeleteAst,
  LiteralExpr,
  LockingClause,
  ProjectionItem,
  SelectAst,
  type TableSource,
  type UpdateAst,
} from '@prisma/orm-postgres/relational-core/ast'
import type { ModelTable } from '../contract/table.js'
import {
  allOf,
  conditionsOn,
  type Equality,
  equalitiesOf,
  type Given,
  isGiven,
  namesOneRow,
} from './conditions.js'

export type VersionedTable = ModelTable & { readonly version: VersionField }

/** A statement that must reach a row. */
export interface VersionCheck {
  readonly table: VersionedTable
  readonly expected: Given
  /** The filter's other values, which name the row in an error. */
  readonly key: readonly Equality[]
  /** Reads the row's version by the same filter, whatever that version is. */
  probe(): SelectAst
}

export interface Rewritten<Ast> {
  readonly ast: Ast
  readonly check?: VersionCheck
}

/** A call of the ORM that sends several statements, in a transaction of its own. It ignores their counts. */
export interface OrmCall {
  /** The tables of which it has just found and locked a row by its version. */
  readonly locked: Set<ModelTable>
  /** Set if it came through one of Keywright's collections, which write each row that they update. */
  readonly prepared: CallPreparation | undefined
}

export interface CallPreparation {
  /** What the caller gets. A count shows a miss by itself. */
  readonly returns: 'row' | 'count'
}

export function isVersioned(table: ModelTable | undefined): table is VersionedTable {
  return table?.version !== undefined
}

export function columnIn(source: TableSource, column: string): ColumnRef {
  return ColumnRef.of(source.alias ?? source.name, column)
}

export function nextVersion(table: VersionedTable, source: TableSource): AnyExpression {
  return new BinaryExpr('add', columnIn(source, table.version.column), LiteralExpr.of(1))
}

/** For a write that names no version. */
export function assertNotRequired({ name, version }: VersionedTable): void {
  if (!version.required) return
  throw new KeywrightError(
    'VERSION_REQUIRED',
    `Every write to "${name}" must name the version that was read: put "${version.property}" in its filter or its data, or use kw.update.`,
    { entity: name },
  )
}

export function severalRows(table: VersionedTable): KeywrightError {
  return uncheckable(
    table,
    'its filter can match several rows',
    `Filter on a whole primary or unique key, or leave "${table.version.property}" out of the data.`,
  )
}

/** Lets a filter find only the row that `copy` was read from, if that has its generated key. */
export function sameRowAs(
  table: ModelTable,
  source: TableSource,
  copy: Readonly<Record<string, { readonly kind: string }>>,
  named: readonly string[],
): AnyExpression[] {
  const generated = generatedKeyOf(table)
  return table.primaryKey.flatMap(({ property, column }) => {
    const value = copy[column]
    const narrows = generated.includes(property) && !named.includes(column)
    return narrows && isGiven(value) ? BinaryExpr.eq(columnIn(source, column), value) : []
  })
}

/** `conditions` find the row at any version. */
export function checkOf(
  table: VersionedTable,
  source: TableSource,
  expected: Given,
  conditions: readonly AnyExpression[],
  from: SelectAst = SelectAst.from(source),
): VersionCheck {
  return {
    table,
    expected,
    key: equalitiesOf(conditions, source.alias ?? source.name),
    probe: () =>
      from
        .withProjection([versionItem(table, source)])
        .withWhere(allOf(conditions))
        .withLimit(1),
  }
}

function versionItem(table: VersionedTable, source: TableSource): ProjectionItem {
  const { column } = table.version
  return ProjectionItem.of(column, columnIn(source, column), table.fields.get(column)?.codec)
}

/** `db.query` and prepared statements report no count, so a write that must be checked returns its rows. */
export function returningOf(
  table: VersionedTable,
  ast: Pick<UpdateAst, 'table' | 'returning'>,
): readonly ProjectionItem[] {
  return ast.returning ?? [versionItem(table, ast.table)]
}

export interface WriteFilter {
  /** Its first condition `version = n`. */
  readonly version: Equality | undefined
  readonly others: readonly AnyExpression[]
  /** The columns that it sets equal to a value. */
  readonly named: readonly string[]
}

export function filterOf(
  table: VersionedTable,
  source: TableSource,
  where: AnyExpression | undefined,
): WriteFilter {
  const conditions = conditionsOn(where, source.alias ?? source.name)
  const equalities = equalitiesOf(conditions, source.alias ?? source.name)
  const version = equalities.find(({ column }) => column === table.version.column)
  return {
    version,
    others: conditions.filter((condition) => condition !== version?.condition),
    named: equalities.map(({ column }) => column),
  }
}

export function checkWrite(
  table: VersionedTable,
  write: UpdateAst | DeleteAst,
  call: OrmCall | undefined,
): Rewritten<UpdateAst | DeleteAst> {
  const { column } = table.version
  const source = write.table
  const { version, others, named } = filterOf(table, source, write.where)
  const wasLocked = call?.locked.delete(table)
  const data = write.kind === 'update' ? write.set : {}
  const ast =
    write.kind === 'update' ? write.withSet({ ...data, [column]: nextVersion(table, source) }) : write
  if (version) {
    // A caller who asked for a count, or for the rows of a wider filter, sees the miss there.
    const hidesMiss = namesOneRow(table, named) && (write.returning !== undefined || call !== undefined)
    return hidesMiss ? { ast, check: checkOf(table, source, version.value, others) } : { ast }
  }
  const carried = data[column]
  if (!isGiven(carried)) {
    // The ORM leaves the filter behind once it has found the row.
    if (!wasLocked) assertNotRequired(table)
    return { ast }
  }
  if (!namesOneRow(table, named)) throw severalRows(table)
  const conditions = [...others, ...sameRowAs(table, source, data, named)]
  const where = allOf([...conditions, BinaryExpr.eq(columnIn(source, column), carried)])
  return {
    ast: ast.withWhere(where).withReturning(returningOf(table, write)),
    check: checkOf(table, source, carried, conditions),
  }
}

/**
 * The select by which the ORM finds the one row that it will write. It then writes by the key alone, or skips the
 * write in silence. So the select must lock the row, and is the check.
 */
export function checkFind(table: VersionedTable, find: SelectAst, call: OrmCall): Rewritten<SelectAst> {
  const source = find.from as TableSource
  const alias = source.alias ?? source.name
  const { version, others, named } = filterOf(table, source, find.where)
  const mentionsVersion = find.where
    ?.collectColumnRefs()
    .some((ref) => ref.table === alias && ref.column === table.version.column)
  if (!mentionsVersion || !(find.limit === 1 || namesOneRow(table, named))) return { ast: find }
  const ast = find.locking ? find : find.withLocking([LockingClause.of('forNoKeyUpdate', { of: [alias] })])
  if (!version) return { ast }
  call.locked.add(table)
  if (call.prepared?.returns === 'count') return { ast }
  return { ast, check: checkOf(table, source, version.value, others, find) }
}
