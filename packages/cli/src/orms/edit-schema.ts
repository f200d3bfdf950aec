// Compares each table before and after a plan, and asks the ORM's editor for each difference in turn. An edit that
// the editor cannot make safely is described in words and left to the user; the others are still made.
import { definitionOf, strategyCode } from '@keywright/core/internal'
import {
  type Catalog,
  type Column,
  changeOf,
  elementOf,
  type Index,
  isArray,
  label,
  type Plan,
  type Reference,
  sameTable,
  type Table,
  type TableChange,
} from '@keywright/migrate/internal'
import { dialects, isCaseSensitive, ownTables, type TableName } from '@keywright/sql/internal'
import type { TargetStrategy } from '../changes/strategy.js'
import { sameList } from './names.js'
import {
  CannotEdit,
  type ColumnEdit,
  type EditStrategy,
  type ManualEdit,
  type SchemaEditor,
  type TableEditor,
} from './orm.js'
import { sameType } from './sql-type.js'

interface WantedEdit {
  readonly table: TableName
  readonly column?: string
  /** What the user is told to do, should `make` fail. */
  readonly text: string
  /** Whether the declaration is still right if `make` fails. */
  readonly mayStay?: boolean
  make(editor: TableEditor): void
}

/** Brings the ORM's schema to the state after the plan, and gives the edits that it could not make. */
export function editSchema(
  schema: SchemaEditor,
  catalog: Catalog,
  planned: Plan,
  target: TargetStrategy | undefined,
  references: readonly Reference[],
): ManualEdit[] {
  const plan = { ...planned, tables: declaredAnew(planned) }
  // The schema may have the new names of an online change already, and the edits look for the old ones.
  makeEdits(schema, renames(plan, 'back'))
  const strategy = target && editStrategy(target, plan)
  const declared = plan.tables.filter((change) => !(schema.isJoinTable?.(change.after) && sameWidth(change)))
  // Constraints follow all columns, as they name columns that other tables gain.
  const edits = [
    ...declared.flatMap((change) => columnEdits(change, strategy, plan)),
    ...plan.tables.flatMap((change) => [
      ...constraintEdits(change, catalog),
      ...relationEdits(change, plan, references),
    ]),
    ...plan.tables.flatMap(droppedColumns),
    ...renames(plan, 'forth'),
  ]
  const manual = makeEdits(schema, edits)
  if (plan.includesSetup) schema.declareOwnTables?.(ownTables)
  schema.finish?.()
  return manual
}

/** The tables whose declarations a plan changes, under the columns' old names. */
export function declaredAnew({ online, tables, redeclared = [] }: Plan): TableChange[] {
  const changed = online?.unrenamed ?? tables
  const others = redeclared.filter(({ after }) => !changed.some((each) => sameTable(each.after, after)))
  return [...changed, ...others]
}

function editStrategy({ call, strategy }: TargetStrategy, plan: Plan): EditStrategy {
  const { column, valueType } = definitionOf(strategy)
  const sqlType = dialects[plan.dialect].columnType(column)
  const mayHoldOtherIds = column.kind === 'uuid' && sqlType !== 'uuid' && keepsValues(plan)
  const needsNamedType = mayHoldOtherIds || isCaseSensitive(strategy)
  return { name: call.name, code: strategyCode(call), valueType, sqlType, needsNamedType }
}

/** Whether a strategy takes over columns that keep their keys. */
function keepsValues(plan: Plan): boolean {
  return changeOf(plan).keepsOldKeys === true
}

function makeEdits(schema: SchemaEditor, edits: readonly WantedEdit[]): ManualEdit[] {
  return edits.flatMap(({ table, column, text, mayStay, make }): ManualEdit[] => {
    try {
      make(schema.table(table))
      return []
    } catch (error) {
      if (!(error instanceof CannotEdit)) throw error
      return mayStay ? [] : [{ table: label(table), column, edit: text, reason: error.message }]
    }
  })
}

/** Maps properties to the columns that an online change names anew, or back to the old columns. */
function renames(plan: Plan, direction: 'back' | 'forth'): WantedEdit[] {
  const renamed = (plan.online?.shadows ?? []).filter(({ keepsName }) => keepsName)
  const final = direction === 'forth'
  return renamed.map(({ table, column, name }) => {
    const alike = renamed.filter((other) => other.column === column).map((other) => other.table)
    const rename = { from: final ? column : name, to: final ? name : column, final, alike }
    const text = `Map the property of ${column} to the column ${name}`
    return { table, column: name, text, make: (editor) => editor.renameColumn(rename) }
  })
}

const sameWidth = ({ before, after }: TableChange): boolean => before.columns.length === after.columns.length

function primaryIn({ primaryKey }: Table, column: string): ColumnEdit['primary'] {
  if (!primaryKey?.columns.includes(column)) return 'no'
  return primaryKey.columns.length === 1 ? 'whole' : 'part'
}

function sameColumn(a: Column, b: Column): boolean {
  const sameSource = a.default === b.default && !a.generator === !b.generator
  return sameType(a.type, b.type) && a.nullable === b.nullable && sameSource
}

/** The tables in which the column of this name ends up as it does in `change`. */
function tablesAlike(plan: Plan, change: TableChange, name: string): Table[] {
  const outcome = ({ after, roles }: TableChange): unknown[] => {
    const column = after.columns.find((candidate) => candidate.name === name)
    return [column?.type, column?.nullable, !column?.generator, roles[name], primaryIn(after, name)]
  }
  return plan.tables.filter((other) => sameList(outcome(other), outcome(change))).map(({ after }) => after)
}

function columnEdits(change: TableChange, target: ColumnEdit['strategy'], plan: Plan): WantedEdit[] {
  const { before, after, roles } = change
  return after.columns.flatMap((column): WantedEdit[] => {
    const previous = before.columns.find(({ name }) => name === column.name)
    const primary = primaryIn(after, column.name)
    const given = Object.hasOwn(roles, column.name) ? roles[column.name] : undefined
    // A version inside the primary key numbers revisions, and no update raises it.
    const role = given !== undefined && (given === 'version' ? primary === 'no' : target) ? given : 'plain'
    const stays = previous && sameColumn(previous, column) && primary === primaryIn(before, column.name)
    if (role === 'plain' && stays) return []

    const strategy = role === 'key' || role === 'reference' ? target : undefined
    const alike = tablesAlike(plan, change, column.name)
    const keepsJsType = !sameType(elementOf(column).type, 'bigint')
    const mayStay = role === 'reference' && stays === true && keepsJsType && keepsValues(plan)
    const edit: ColumnEdit = { column, previous, role, primary, alike, strategy, mayStay }
    const make = (editor: TableEditor): void => {
      if (role === 'version' && !sameType(column.type, 'int'))
        throw new CannotEdit(`the adapters declare a version as an int, and this is ${column.type}`)
      editor.setColumn(isArray(column) ? ofElements(edit) : edit)
    }
    return [{ table: after, column: column.name, text: describeColumn(edit), mayStay, make }]
  })
}

function describeColumn({ column, primary, role, strategy }: ColumnEdit): string {
  const fallback = column.default ? `default ${column.default}` : 'no database default'
  const parts = [
    column.type,
    column.nullable ? 'nullable' : 'not null',
    column.generator ? 'generated by the database' : fallback,
    { whole: 'the primary key', part: 'part of the primary key', no: '' }[primary],
    strategy && `${role === 'key' ? 'a Keywright key' : 'holding keys'} of ${strategy.code}`,
    role === 'version' && 'the Keywright version',
  ]
  return `Declare ${column.name} as ${parts.filter(Boolean).join(', ')}`
}

/** Keywright's helpers declare single keys, so an array stays a plain column. It keeps its default, which is empty. */
function ofElements(edit: ColumnEdit): ColumnEdit {
  const element = (column: Column): Column => ({ ...elementOf(column), default: undefined })
  return {
    ...edit,
    column: element(edit.column),
    previous: edit.previous && element(edit.previous),
    role: 'plain',
    strategy: undefined,
    array: { strategy: edit.strategy },
  }
}

function droppedColumns({ before, after }: TableChange): WantedEdit[] {
  const dropped = before.columns.filter((column) => !after.columns.some(({ name }) => name === column.name))
  return dropped.map(({ name }) => {
    return { table: after, column: name, text: `Remove ${name}`, make: (editor) => editor.dropColumn(name) }
  })
}

function constraintEdits({ before, after }: TableChange, { capabilities }: Catalog): WantedEdit[] {
  // ORMs do not declare the index that the server adds for a foreign key, and names after it.
  const isAutomatic = (index: Index, { foreignKeys }: Table): boolean =>
    capabilities.indexesForeignKeys === true && foreignKeys.some(({ name }) => name === index.name)
  const hasTwin = (index: Index, { indexes }: Table): boolean =>
    indexes.some((twin) => twin.unique === index.unique && sameList(twin.columns, index.columns))
  const only = (table: Table, other: Table): Index[] =>
    table.indexes.filter((index) => !isAutomatic(index, table) && !hasTwin(index, other))
  const describe = ({ unique, name, columns }: Index): string =>
    `the ${unique ? 'unique ' : ''}index ${name ? `${name} ` : ''}on (${columns.join(', ')})`

  const edits: WantedEdit[] = []
  const key = after.primaryKey
  if (key && !sameList(key.columns, before.primaryKey?.columns ?? [])) {
    const text = `Make (${key.columns.join(', ')}) the primary key${key.name ? `, named ${key.name}` : ''}`
    edits.push({ table: after, text, make: (editor) => editor.setPrimaryKey?.(key) })
  }
  for (const index of only(before, after))
    edits.push({ table: after, text: `Remove ${describe(index)}`, make: (editor) => editor.dropIndex(index) })
  for (const index of only(after, before))
    edits.push({ table: after, text: `Add ${describe(index)}`, make: (editor) => editor.addIndex(index) })
  return edits
}

/** The references of a table that gain columns, with or without a constraint. */
function relationEdits(change: TableChange, plan: Plan, references: readonly Reference[]): WantedEdit[] {
  const { before, after } = change
  const constrained = before.foreignKeys.map((key): Reference => ({ ...key, table: before }))
  const unconstrained = references
    .filter(({ table }) => sameTable(table, before))
    .filter(({ columns }) => !constrained.some((key) => sameList(key.columns, columns)))
  return [...constrained, ...unconstrained].flatMap((old): WantedEdit[] => {
    const constraint = after.foreignKeys.find(
      (key) => sameTable(key.target, old.target) && old.columns.every((name) => key.columns.includes(name)),
    )
    const next = constraint ? { ...constraint, table: after } : widened(old, after, plan)
    if (!next || sameList(next.columns, old.columns)) return []
    const text = `Make (${next.columns.join(', ')}) refer to ${label(next.target)} (${next.targetColumns.join(', ')})${constraint?.name ? `, named ${constraint.name}` : ''}`
    return [{ table: after, text, make: (editor) => editor.changeRelation(old, next, constraint) }]
  })
}

function widened(old: Reference, table: Table, plan: Plan): Reference | undefined {
  const key = plan.tables.find(({ after }) => sameTable(after, old.target))?.after.primaryKey?.columns
  if (!key || key.length === old.columns.length || !old.targetColumns.every((name) => key.includes(name)))
    return undefined
  const columns = key.map((name) => old.columns[old.targetColumns.indexOf(name)] ?? name)
  const hasAll = columns.every((name) => table.columns.some((column) => column.name === name))
  return hasAll ? { ...old, columns, targetColumns: key } : undefined
}
