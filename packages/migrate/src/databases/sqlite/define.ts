import { columnOf } from '../../catalog/lookup.js'
import type { Column, Table } from '../../catalog/model.js'
import { is, type ListItem, type Splice, splice } from '../../catalog/sql-text/tokens.js'
import { columnList, foreignKeyClause } from '../../catalog/standard-sql.js'
import { familyOf } from '../../catalog/types.js'
import { missingFrom } from '../../changes/draft/reshape.js'
import { type Clause, type ColumnItem, parseCreateTable } from './create-table.js'
import { syntax } from './syntax.js'

/** Edits the table's own `create table` text, so that all which the change does not concern stays as it was written. */
export function define(before: Table, after: Table): Table {
  const source = before.definition ?? ''
  const parsed = parseCreateTable(source)
  const strict = parsed.options.some((token) => is(token, 'strict'))
  const lostGenerator = before.columns.some(
    ({ name, generator }) => generator && !columnOf(after, name)?.generator,
  )
  const newKey = before.primaryKey !== after.primaryKey
  const removed = [
    ...(newKey ? [before.primaryKey] : []),
    ...missingFrom(before.foreignKeys, after.foreignKeys),
    ...missingFrom(before.indexes, after.indexes),
  ]
  const isRemoved = (clause: Clause): boolean =>
    removed.some(
      (part) =>
        part?.definition === source.slice(clause.start, clause.end) &&
        part.columns.join().toLowerCase() === clause.columns.join().toLowerCase(),
    )
  const splices: Splice[] = []
  const cut = (start: number, end: number): number => splices.push({ start, end, text: '' })
  const append = (item: ListItem | undefined, lines: readonly string[]): void => {
    const end = item?.tokens.at(-1)?.end ?? 0
    splices.push({ start: end, end, text: lines.map((line) => `, ${line}`).join('') })
  }
  const keptColumns = parsed.columns.filter((item) => columnOf(after, item.name.text))
  for (const item of parsed.columns) {
    const [old, column] = [columnOf(before, item.name.text), columnOf(after, item.name.text)]
    if (column && old && column !== old) splices.push(...redefine(item, old, column, strict))
    if (column) continue
    const leading = item.from < (keptColumns[0]?.from ?? 0)
    cut(leading ? item.from : item.from - 1, leading ? item.to + 1 : item.to)
  }
  const keptConstraints = parsed.constraints.filter((item) => !item.clauses.every(isRemoved))
  for (const item of missingFrom(parsed.constraints, keptConstraints)) cut(item.from - 1, item.to)
  for (const clause of [...keptColumns, ...keptConstraints].flatMap((item) => item.clauses)) {
    if (isRemoved(clause)) cut(clause.start - (source[clause.start - 1] === ' ' ? 1 : 0), clause.end)
    else if (lostGenerator && clause.kind === 'primary') {
      const words = clause.tokens.flatMap((token) => [token, ...token.children])
      for (const word of words) if (is(word, 'autoincrement')) cut(word.start - 1, word.end)
    }
  }
  const added = after.columns.filter(({ name }) => !columnOf(before, name))
  const addedDefinitions = added.map((column) => columnDefinition(column, strict))
  append(keptColumns.at(-1), addedDefinitions)
  append(keptConstraints.at(-1) ?? keptColumns.at(-1), newConstraints(before, after))
  return { ...after, definition: splice(source, splices) }
}

export function columnDefinition(column: Column, strict: boolean): string {
  const fallback = column.default === undefined ? '' : ` DEFAULT ${column.default}`
  return `${syntax.quote(column.name)} ${typeOf(column, strict)}${column.nullable ? '' : ' NOT NULL'}${fallback}`
}

/** A strict table knows few type names. */
function typeOf(column: Column, strict: boolean): string {
  if (!strict || /^(int|integer|text|any|blob|real)$/i.test(column.type)) return syntax.typeOf(column)
  return syntax.typeOf({ ...column, type: familyOf(column) === 'integer' ? 'int' : 'text' })
}

function redefine(item: ColumnItem, old: Column, column: Column, strict: boolean): Splice[] {
  const has = (kind: string): boolean => item.clauses.some((clause) => clause.kind === kind)
  const dropped = [
    ...(column.default === old.default ? [] : ['default']),
    ...(column.collation === old.collation ? [] : ['collate']),
    ...(column.nullable ? [] : ['null']),
  ]
  const text = [
    ` ${typeOf({ ...column, collation: undefined }, strict)}`,
    column.nullable || has('not') ? '' : ' NOT NULL',
    column.default === old.default || column.default === undefined ? '' : ` DEFAULT ${column.default}`,
  ].join('')
  return [
    { start: item.name.end, end: item.type.at(-1)?.end ?? item.name.end, text },
    ...item.clauses
      .filter(({ kind }) => dropped.includes(kind))
      .map(({ start, end }) => ({ start, end, text: '' })),
  ]
}

function newConstraints(before: Table, after: Table): string[] {
  const clause = (kind: string, part: { name?: string | undefined; columns: readonly string[] }): string =>
    `${part.name === undefined ? '' : `CONSTRAINT ${syntax.quote(part.name)} `}${kind} (${columnList(syntax, part.columns)})`
  const uniques = missingFrom(after.indexes, before.indexes).filter((index) => index.constraint)
  return [
    ...uniques.map((index) => clause('UNIQUE', index)),
    ...missingFrom(after.foreignKeys, before.foreignKeys).map((key) => foreignKeyClause(syntax, key)),
    ...(after.primaryKey && after.primaryKey !== before.primaryKey
      ? [clause('PRIMARY KEY', after.primaryKey)]
      : []),
  ]
}
