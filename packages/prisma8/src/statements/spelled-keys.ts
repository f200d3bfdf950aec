/** Finds the keys and references among a statement's parameters, so that each can be given its one spelling. */
import { KeywrightError } from '@keywright/core'
import { definitionOf } from '@keywright/core/internal'
import {
  type Engine,
  type KeyColumn,
  type KeyUse,
  type Session,
  type Spell,
  type Task,
  wait,
} from '@keywright/sql/internal'
import type { AnyExpression, AnyQueryAst, TableSource } from '@prisma/orm-postgres/relational-core/ast'
import type { ModelTable } from '../contract/table.js'
import type { ModelTables } from '../contract/tables.js'
import type { Given } from './conditions.js'
import { NEW_KEY } from './placeholders.js'
import type { RunValues } from './values.js'

export interface KeyParameter {
  readonly node: Given
  readonly column: KeyColumn
  readonly use: KeyUse
}

/** The tables that a part of a statement can name, innermost first. */
type AliasScope = readonly { readonly alias: string; readonly table: ModelTable | undefined }[]

/** A range may begin at text that is no key, so only these compare with a key. */
const EQUALITIES: readonly string[] = ['eq', 'neq', 'in', 'notIn', 'isDistinctFrom', 'isNotDistinctFrom']
const LEAVES: ReadonlySet<unknown> = new Set(['param-ref', 'prepared-param-ref', 'literal', 'column-ref'])

export function* spellKeys(
  engine: Engine,
  keys: readonly KeyParameter[],
  values: RunValues,
  session: Session,
): Task<void> {
  const spellAll = (spell: Spell): unknown[] =>
    keys.map(({ node, column, use }) => {
      const value = values.get(node)
      if (value === NEW_KEY && use === 'filter') return keyOfNoRow(column)
      return Array.isArray(value) ? value.map((item) => spell(column, item, use)) : spell(column, value, use)
    })
  const spelled = yield* wait(engine.keys.spellings.apply(() => session, spellAll))
  for (const [at, { node }] of keys.entries()) values.set(node, spelled[at])
}

/** For an upsert that looks for its row by a key that is yet to be made. Only a derived key can have a row by then. */
function keyOfNoRow({ strategy, table, column }: KeyColumn): null {
  if (definitionOf(strategy).source.kind !== 'derived') return null
  throw new KeywrightError(
    'UNSUPPORTED',
    `This upsert looks for its row before "${table.name}.${column}" is derived. Fill the key in first, with "await kw.withKeys(entity, [row])".`,
  )
}

export function keyParametersOf(tables: ModelTables, statement: AnyQueryAst): KeyParameter[] {
  const found: KeyParameter[] = []

  function add(
    node: { readonly kind: string } | undefined,
    column: KeyColumn | undefined,
    use: KeyUse,
  ): void {
    if (!node || !column) return
    const expression = node as AnyExpression
    if (expression.kind === 'list') for (const item of expression.values) add(item, column, use)
    if (expression.kind === 'param-ref' || expression.kind === 'prepared-param-ref') {
      found.push({ node: expression, column, use })
    }
  }

  function addWritten(
    table: ModelTable | undefined,
    cells: Readonly<Record<string, { kind: string }>>,
  ): void {
    for (const [name, column] of table?.keyColumns ?? []) add(cells[name], column, 'value')
  }

  function visit(part: unknown, outer: AliasScope): void {
    if (typeof part !== 'object' || part === null) return
    const node = part as AnyExpression | AnyQueryAst
    if (LEAVES.has(node.kind)) return
    const scope = scopeOf(tables, node, outer)
    if (node.kind === 'insert') {
      for (const row of node.rows) addWritten(scope[0]?.table, row)
      const action = node.onConflict?.action
      if (action?.kind === 'do-update-set') addWritten(scope[0]?.table, action.set)
      return
    }
    if (node.kind === 'update') addWritten(scope[0]?.table, node.set)
    if (node.kind === 'binary' && EQUALITIES.includes(node.op)) {
      add(node.right, keyColumnIn(scope, node.left), 'filter')
      add(node.left, keyColumnIn(scope, node.right), 'filter')
    }
    for (const child of Object.values(node)) visit(child, scope)
  }

  visit(statement, [])
  return found
}

function scopeOf(tables: ModelTables, node: AnyExpression | AnyQueryAst, outer: AliasScope): AliasScope {
  const named = (source: {
    readonly kind: string
    readonly alias?: string | undefined
  }): AliasScope[number] => {
    if (source.kind !== 'table-source') return { alias: source.alias ?? '', table: undefined }
    const table = source as TableSource
    return { alias: table.alias ?? table.name, table: tables.of(table) }
  }
  if (node.kind === 'insert' || node.kind === 'update' || node.kind === 'delete') return [named(node.table)]
  if (node.kind !== 'select' || !node.from) return outer
  const sources = [node.from, ...(node.joins ?? []).map((join) => join.source)]
  return [...sources.map(named), ...outer]
}

function keyColumnIn(scope: AliasScope, node: AnyExpression): KeyColumn | undefined {
  if (node.kind === 'column-ref') {
    return scope.find(({ alias }) => alias === node.table)?.table?.keyColumns.get(node.column)
  }
  if (node.kind !== 'identifier-ref') return undefined
  // A subquery's columns are unknown, so the name may be one of them.
  return scope.find(({ table }) => !table || table.fields.has(node.name))?.table?.keyColumns.get(node.name)
}
