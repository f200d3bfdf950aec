import { columnOf } from '../../catalog/lookup.js'
import type { Column, Table } from '../../catalog/model.js'
import { is, type Splice, splice, type Token } from '../../catalog/sql-text/tokens.js'
import { missingFrom } from '../../changes/draft/reshape.js'
import { defaultClause } from './create-table.js'
import { standard, tokenize } from './syntax.js'

/** Gives each new or changed column its definition. A changed one keeps its comment, check and other options. */
export function define(before: Table, after: Table): Table {
  const columns = after.columns.map((column) => {
    const old = columnOf(before, column.name)
    if (old === column) return column
    const own = column.collation === after.collation ? { ...column, collation: undefined } : column
    return { ...column, definition: old ? redefine(old, own) : definition(own) }
  })
  // The index that MySQL made for a foreign key has that key's name, and goes with it.
  const gone = missingFrom(before.foreignKeys, after.foreignKeys).map((key) => key.name)
  const implicit = after.indexes.filter((index) => !index.unique && gone.includes(index.name))
  return {
    ...after,
    columns,
    indexes: implicit.length > 0 ? missingFrom(after.indexes, implicit) : after.indexes,
  }
}

function definition(column: Column): string {
  const fallback = column.default === undefined ? '' : ` default ${column.default}`
  const counted = column.generator ? ' auto_increment' : ''
  return `${standard.quote(column.name)} ${standard.typeOf(column)} ${column.nullable ? 'null' : 'not null'}${fallback}${counted}`
}

function redefine(old: Column, column: Column): string {
  const source = old.definition ?? ''
  const tokens = tokenize(source)
  const replace = (span: readonly Token[], text = ''): Splice[] =>
    span[0] ? [{ start: span[0].start - 1, end: span.at(-1)?.end ?? 0, text }] : []
  let typeEnd = tokens[2]?.kind === 'group' ? 3 : 2
  while (is(tokens[typeEnd], 'unsigned', 'zerofill')) typeEnd += 1
  if (is(tokens[typeEnd], 'character')) typeEnd += 3
  if (is(tokens[typeEnd], 'collate')) typeEnd += 2
  const required = old.nullable && !column.nullable
  const keepsDefault = column.default === old.default && !(required && old.default === undefined)
  const added = column.default !== undefined && !keepsDefault ? ` default ${column.default}` : ''
  return splice(source, [
    ...replace(tokens.slice(1, typeEnd), ` ${standard.typeOf(column)}${required ? ' not null' : ''}${added}`),
    ...(required && is(tokens[typeEnd], 'null') ? replace(tokens.slice(typeEnd, typeEnd + 1)) : []),
    ...(keepsDefault ? [] : replace(defaultClause(tokens))),
    ...(column.generator ? [] : replace(tokens.filter((token) => is(token, 'auto_increment')))),
  ])
}
