import type { Catalog } from '../../catalog/catalog.js'
import { columnOf, label } from '../../catalog/lookup.js'
import type { Column } from '../../catalog/model.js'
import {
  firstGroup,
  flatten,
  is,
  isName,
  itemsOf,
  mentions,
  type Token,
} from '../../catalog/sql-text/tokens.js'
import { familyOf, textLength } from '../../catalog/types.js'
import { disturbed, type Edit } from '../../changes/draft/reshape.js'
import { tokenize } from './syntax.js'

/** Indexes and checks that could not be put back. That would show only after the old columns have gone. */
export function obstacles(edit: Edit, { product }: Catalog): string[] {
  const { after, values } = edit
  const columns = disturbed(edit).flatMap(({ name }) => columnOf(after, name) ?? [])
  const parts = [
    ...[after.primaryKey ?? [], after.indexes].flat().map((index) => ({ kind: 'index', ...index })),
    ...after.checks.map((check) => ({ kind: 'check', ...check })),
  ]
  return parts.flatMap(({ kind, name, definition = '' }) => {
    const tokens = tokenize(definition)
    const what = `The ${kind} ${name} of ${label(after)}`
    const used = columns.filter((column) => mentions(firstGroup(tokens)?.children ?? [], column.name))
    const misfits = used
      .filter((column) => kind === 'index' && !suits(tokens, column, values.has(column.name)))
      .map(
        (column) => `${what} takes ${column.name} as text or by a prefix, which its new keys do not allow.`,
      )
    // MySQL shows each byte of a four-byte character as a question mark.
    const garbled =
      product === 'MySQL' &&
      flatten(tokens).some((token) => token.kind === 'string' && token.text.includes('????'))
    const rewritten = used.some((column) => values.has(column.name))
    return [
      ...misfits,
      ...(garbled && rewritten
        ? [`${what} holds a character that MySQL cannot show, such as an emoji.`]
        : []),
    ]
  })
}

function suits(index: readonly Token[], column: Column, rewritten: boolean): boolean {
  const isText = familyOf(column) === 'text'
  if (is(index[0], 'fulltext')) return isText
  const [, prefix] =
    itemsOf(firstGroup(index)).find(({ tokens }) => isName(tokens[0], column.name))?.tokens ?? []
  if (prefix?.kind !== 'group') return true
  // Keys that hold a time start alike.
  if (rewritten && is(index[0], 'primary', 'unique')) return false
  return isText && Number(prefix.children[0]?.text) <= textLength(column)
}
