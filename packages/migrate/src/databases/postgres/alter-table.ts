import { columnOf, nameOf } from '../../catalog/lookup.js'
import type { Column, Index, PrimaryKey, Table, Trigger } from '../../catalog/model.js'
import { afterColumns } from '../../catalog/sql-text/tokens.js'
import { columnList, fitName } from '../../catalog/standard-sql.js'
import { familyOf, unsized } from '../../catalog/types.js'
import { type Edit, keyChanges, type Lookup, missingFrom, type Value } from '../../changes/draft/reshape.js'
import type { Step } from '../../changes/draft/step.js'
import { firstOf } from '../../changes/draft/work-tables.js'
import { type Rewrite, rewritten } from '../../changes/references/held-keys.js'
import { describeEdit } from '../describe-edit.js'
import { alter, beside, commentOn, dollarQuoted, syntax, tokenize } from './syntax.js'

const { quote } = syntax

/**
 * Values change through `alter column ... type ... using`. It rewrites the table once, fires no trigger, and
 * keeps each column's place, comment and grants, and every index and check on it. An inherited column changes
 * with its parent's.
 */
export function alterTable(edit: Edit): Step {
  const { before, after } = edit
  const table = syntax.table(before)
  const own = after.columns.filter(({ inherited }) => !inherited)
  const alterAll = (actions: readonly string[]): string[] =>
    actions.length > 0 ? [`alter table ${table}\n  ${actions.join(',\n  ')}`] : []
  const kept = own.flatMap((column) => {
    const old = columnOf(before, column.name)
    return old && old !== column ? { old, column } : []
  })
  const added = own.filter((column) => !columnOf(before, column.name))
  const dropped = before.columns.filter(({ name, inherited }) => !inherited && !columnOf(after, name))
  const retyped = own.flatMap((column) => retype(edit, column))
  const rewrites = own.map(({ name }) => edit.values.get(name)).filter((value) => value?.kind === 'keys')
  const oldKey = keyChanges(edit) ? before.primaryKey : undefined
  const sql = [
    ...(before.parents ? [] : dropParts(edit)),
    ...kept.flatMap(({ old, column }) => dropGenerator(table, old, column)),
    ...alterAll(added.map((column) => addColumn(column, edit.values.has(column.name)))),
    ...rewrites.map(createRewriter),
    ...alterAll(retyped),
    ...rewrites.map((rewrite) => `drop function ${rewriterOf(rewrite)}`),
    ...alterAll([
      ...dropped.map((column) => `drop column ${quote(column.name)}`),
      ...own.flatMap((column) => setNullable(edit, column)),
    ]),
    ...kept.flatMap(({ old, column }) => addGenerator(table, old, column)),
    ...(keyChanges(edit) && after.primaryKey ? addPrimaryKey(after, after.primaryKey, oldKey) : []),
    ...missingFrom(after.indexes, before.indexes).map((index) => addIndex(after, index)),
    ...missingFrom(after.triggers, before.triggers).flatMap(({ definition, routine }) => [
      ...(routine ? [routine.create] : []),
      definition,
    ]),
  ]
  const reason = describeEdit(edit)
  return { ...schemaStep(reason, sql), table: nameOf(before), rewrites: retyped.length > 0 }
}

/** A child must lose these before its parent is altered, which would take some of them along. */
export function dropParts(edit: Edit): string[] {
  const { before, after } = edit
  const oldKey = keyChanges(edit) ? before.primaryKey : undefined
  return [
    ...missingFrom(before.triggers, after.triggers).flatMap((trigger) => dropTrigger(before, trigger)),
    ...(oldKey
      ? [`alter table ${syntax.table(before)}\n  drop constraint ${quote(oldKey.name as string)}`]
      : []),
    ...missingFrom(before.indexes, after.indexes).map((index) => dropIndex(before, index)),
  ]
}

export function dropTrigger(table: Table, { name, routine }: Trigger): string[] {
  return [`drop trigger ${quote(name)} on ${syntax.table(table)}`, ...(routine ? [routine.drop] : [])]
}

/** `using` takes no subquery, so each field of a lookup is read through a function. */
export function lookupFunction(lookup: Lookup, field: string): string {
  return `${lookup.name}_${field}`
}

/** For the same reason, keys that are held as text, in an array or in some rows are replaced through a function. */
function rewriterOf({ from }: Rewrite): string {
  return quote(fitName(`keywright_rewrite_${from.name}`))
}

/** The columns that the function is given. All conditions of a column are on one other. */
function inputsOf({ from, changes }: Rewrite): Column[] {
  const condition = changes[0]?.where
  return condition ? [from, condition.column] : [from]
}

function createRewriter(rewrite: Rewrite): string {
  const inputs = inputsOf(rewrite)
  const parameter = (name: string): string => `$${inputs.findIndex((input) => input.name === name) + 1}`
  const result = unsized(rewrite.to)
  const body = `select ${rewritten(syntax, rewrite, parameter)}::${result}`
  return `create function ${rewriterOf(rewrite)}(${inputs.map(unsized).join(', ')}) returns ${result}
language sql stable as ${dollarQuoted(body)}`
}

function retype({ before, values }: Edit, column: Column): string[] {
  const value = values.get(column.name)
  if (!value && (columnOf(before, column.name) ?? column).type === column.type) return []
  const using = value ? ` using ${expression(value)}` : ''
  return [`alter column ${quote(column.name)} type ${syntax.typeOf(column)}${using}`]
}

function expression(value: Value): string {
  if (value.kind === 'expression') return value.sql(quote)
  if (value.kind === 'keys') {
    const inputs = inputsOf(value).map(({ name }) => name)
    return `${rewriterOf(value)}(${columnList(syntax, inputs)})`
  }
  const { lookup, field } = value
  const args = (by: readonly string[]): string[] =>
    lookup.keys.map((key, at) => `${quote(by[at] as string)}::${key.type}`)
  return firstOf(value.by.map((by) => `${lookupFunction(lookup, field)}(${args(by).join(', ')})`))
}

function addColumn(column: Column, filledLater: boolean): string {
  const required = column.nullable || filledLater ? '' : ' not null'
  const fallback = column.default === undefined ? '' : ` default ${column.default}`
  const counted = column.generator?.kind === 'auto-increment' ? ' generated by default as identity' : ''
  return `add column ${quote(column.name)} ${syntax.typeOf(column)}${required}${fallback}${counted}`
}

function setNullable({ before, values }: Edit, column: Column): string[] {
  const was = columnOf(before, column.name)?.nullable ?? (values.has(column.name) || column.nullable)
  if (was === column.nullable) return []
  return [`alter column ${quote(column.name)} ${column.nullable ? 'drop' : 'set'} not null`]
}

export function dropGenerator(table: string, old: Column, column: Column): string[] {
  const alter = `alter table ${table} alter column ${quote(old.name)}`
  const lost = column.generator ? undefined : old.generator
  if (lost?.kind === 'identity') return [`${alter} drop identity`]
  // The way back could not tell from keys such as 'INV-7' where their sequence had got to, so that one stays.
  const spent = lost?.kind === 'serial' && lost.owned && familyOf(old) === 'integer'
  return [
    ...(old.default !== undefined && old.default !== column.default ? [`${alter} drop default`] : []),
    ...(spent ? [`drop sequence ${syntax.table(lost.sequence)}`] : []),
  ]
}

function addGenerator(table: string, old: Column, column: Column): string[] {
  const name = quote(column.name)
  const alter = `alter table ${table} alter column ${name}`
  const changed = column.default !== undefined && column.default !== old.default
  const setDefault = changed ? [`${alter} set default ${column.default}`] : []
  const { generator } = column
  if (!generator || !('sequence' in generator) || familyOf(column) !== 'integer') return setDefault
  const sequence = syntax.table(generator.sequence)
  if (old.generator) {
    if ('always' in old.generator && old.generator.always !== generator.always)
      return [`${alter} set generated ${generator.always ? 'always' : 'by default'}`]
    // An identity's sequence follows its column. One that others share may grow, but never shrink.
    const resize = generator.kind === 'serial' && (generator.owned || column.type === 'bigint')
    return resize && old.type !== column.type ? [`alter sequence ${sequence} as ${column.type}`] : []
  }
  const create =
    generator.kind === 'identity'
      ? `${alter} add generated ${generator.always ? 'always' : 'by default'} as identity (sequence name ${sequence} ${generator.options})`
      : `create sequence ${sequence} as ${column.type} ${generator.options} owned by ${table}.${name}`
  return [
    ...(generator.kind === 'identity' || generator.owned ? [create, ...generator.grants] : []),
    ...setDefault,
  ]
}

function addPrimaryKey(table: Table, key: PrimaryKey, old: PrimaryKey | undefined): string[] {
  const name = quote(key.name as string)
  const options = afterColumns(key.definition ?? old?.definition ?? '', tokenize)
  return [
    alter(table, `add constraint ${name} primary key (${columnList(syntax, key.columns)})${options}`),
    ...commentOn(table, key),
    ...(key.storage ? [`alter index ${beside(table, key.name as string)} set (${key.storage})`] : []),
    ...(key.clustered ? [alter(table, `cluster on ${name}`)] : []),
    ...(key.replicaIdentity ? [alter(table, `replica identity using index ${name}`)] : []),
  ]
}

function dropIndex(table: Table, index: Index): string {
  const name = index.name as string
  return index.constraint
    ? alter(table, `drop constraint ${quote(name)}`)
    : `drop index ${beside(table, name)}`
}

function addIndex(table: Table, index: Index): string {
  const [name, columns] = [quote(index.name as string), columnList(syntax, index.columns)]
  return index.constraint
    ? alter(table, `add constraint ${name} ${index.definition ?? `unique (${columns})`}`)
    : (index.definition ?? `create unique index ${name} on ${syntax.table(table)} (${columns})`)
}

/** A step that holds `access exclusive` locks. */
export function schemaStep(reason: string, sql: readonly string[]): Step {
  return { kind: 'schema', sql, reason, lock: 'access exclusive' }
}
