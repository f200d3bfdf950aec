/** Reading a statement's filter, from Prisma's syntax tree. */
import {
  AndExpr,
  type AnyExpression,
  ExistsExpr,
  type LiteralExpr,
  type ParamRef,
  type PreparedParamRef,
} from '@prisma/orm-postgres/relational-core/ast'
import type { ModelTable } from '../contract/table.js'
import { NEW_KEY, NEXT_VERSION } from './placeholders.js'

/** A value that the caller gave, or will give when it runs a prepared statement. */
export type Given = ParamRef | PreparedParamRef | LiteralExpr

/** A condition `column = value`. */
export interface Equality {
  readonly column: string
  readonly value: Given
  readonly condition: AnyExpression
}

export function isGiven(node: { readonly kind: string } | undefined): node is Given {
  if (node?.kind !== 'param-ref') return node?.kind === 'prepared-param-ref' || node?.kind === 'literal'
  const { value } = node as ParamRef
  return value !== NEW_KEY && value !== NEXT_VERSION
}

/** The conditions that must all hold. */
export function conjunctsOf(where: AnyExpression | undefined): AnyExpression[] {
  if (!where) return []
  return where.kind === 'and' ? where.exprs.flatMap(conjunctsOf) : [where]
}

export function allOf(conditions: readonly AnyExpression[]): AnyExpression | undefined {
  return conditions.length > 1 ? AndExpr.of(conditions) : conditions[0]
}

/** The ORM names a column with its table, and the SQL builder without. Any table counts if `alias` is left out. */
function columnOf(node: AnyExpression, alias: string | undefined): string | undefined {
  if (node.kind === 'identifier-ref') return node.name
  return node.kind === 'column-ref' && (alias ?? node.table) === node.table ? node.column : undefined
}

export function equalitiesOf(conditions: readonly AnyExpression[], alias?: string): Equality[] {
  const found: Equality[] = []
  for (const condition of conditions) {
    if (condition.kind !== 'binary' || condition.op !== 'eq') continue
    const { left, right } = condition
    const [named, value] = isGiven(left) ? [right, left] : [left, right]
    const column = columnOf(named, alias)
    if (column !== undefined && isGiven(value)) found.push({ column, value, condition })
  }
  return found
}

/**
 * The conditions of a write to `alias`. The ORM puts the filter of a variant with its own table inside an `exists`.
 * Its equalities on `alias` mean the same outside, so they are given as conditions of their own.
 */
export function conditionsOn(where: AnyExpression | undefined, alias: string): AnyExpression[] {
  return conjunctsOf(where).flatMap((condition) => {
    if (condition.kind !== 'exists' || condition.notExists) return [condition]
    const { subquery } = condition
    const sources = [subquery.from, ...(subquery.joins ?? []).map(({ source }) => source)]
    const seesAlias = sources.every(
      (each) => each?.kind === 'table-source' && (each.alias ?? each.name) !== alias,
    )
    const listsRows = !subquery.having && subquery.projection.every(({ expr }) => expr.kind === 'column-ref')
    if (!seesAlias || !listsRows) return [condition]
    const inner = conjunctsOf(subquery.where)
    const qualified = inner.filter((each) => each.collectColumnRefs().length > 0)
    const lifted = equalitiesOf(qualified, alias).map((equality) => equality.condition)
    const rest = inner.filter((each) => !lifted.includes(each))
    return [...lifted, ExistsExpr.exists(subquery.withWhere(allOf(rest)))]
  })
}

/** Whether equal values in these columns leave at most one row. */
export function namesOneRow(table: ModelTable, columns: readonly string[]): boolean {
  return table.uniques.some((unique) => unique.every((column) => columns.includes(column)))
}
