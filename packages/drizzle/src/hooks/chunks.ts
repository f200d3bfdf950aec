import {
  Column,
  is,
  isSQLWrapper,
  Name,
  Param,
  Placeholder,
  SQL,
  StringChunk,
  Subquery,
  Table,
  View,
} from 'drizzle-orm'

/** A value in a statement, which may be a placeholder. `inline` if it is written into the text. */
export interface ValueChunk {
  readonly kind: 'value'
  readonly value: unknown
  readonly encoder: { mapToDriverValue(value: unknown): unknown } | undefined
  readonly inline: boolean
}

/** One piece of a statement. A `name` is that of anything but a column. */
export type Chunk =
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'column'; readonly column: Column }
  | { readonly kind: 'name' }
  | ValueChunk

/** The pieces of Drizzle's nested SQL, in the order in which it prints them. */
export function chunksOf(source: unknown): Chunk[] {
  const chunks: Chunk[] = []
  const addText = (text: string): void => {
    if (text !== '') chunks.push({ kind: 'text', text })
  }
  const addList = (items: readonly unknown[], inline: boolean): void => {
    addText('(')
    for (const [at, item] of items.entries()) {
      if (at > 0) addText(', ')
      add(item, inline)
    }
    addText(')')
  }
  const add = (part: unknown, inline: boolean): void => {
    if (part === undefined) return
    if (is(part, StringChunk)) addText([part.value].flat().join(''))
    else if (is(part, SQL)) for (const inner of part.queryChunks) add(inner, inline || isInline(part))
    else if (is(part, Column)) chunks.push({ kind: 'column', column: part })
    else if (is(part, Param)) chunks.push({ kind: 'value', value: part.value, encoder: part.encoder, inline })
    else if (Array.isArray(part)) addList(part, inline)
    else if (isName(part)) chunks.push({ kind: 'name' })
    else if (is(part, Subquery)) addList([part._.sql], inline)
    else if (isSQLWrapper(part) && !is(part, Placeholder)) addList([part.getSQL()], inline)
    else chunks.push({ kind: 'value', value: part, encoder: undefined, inline })
  }
  add(source, false)
  return chunks
}

function isInline(part: SQL): boolean {
  return (part as unknown as { shouldInlineParams: boolean }).shouldInlineParams
}

function isName(part: unknown): boolean {
  if (is(part, Subquery)) return part._.isWith
  if (is(part, SQL.Aliased)) return part.fieldAlias !== undefined
  // A PostgreSQL enum is a function.
  return typeof part === 'function' || is(part, Name) || is(part, Table) || is(part, View)
}
