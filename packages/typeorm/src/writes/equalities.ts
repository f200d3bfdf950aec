/**
 * Reads which columns a write's filter compares with plain values. TypeORM joins objects and text into one SQL
 * condition, in which an `or` of one clause escapes the others, so that condition is what is read.
 * Whatever is not understood pins nothing.
 */
import type { EntityMetadata } from 'typeorm'
import type { TypeOrmColumn } from '../columns/declaration.js'
import { type EntityQueryBuilder, filterOf } from '../internals/shapes.js'

/** For each column, the values of which every matching row has one. */
export type Equalities = Map<TypeOrmColumn, unknown[]>

/** A word, a value or a sign; or what stands between brackets, or from `case` to `end`. */
type FilterToken = string | FilterToken[]

interface FilterSource {
  readonly metadata: EntityMetadata
  readonly parameters: Record<string, unknown>
}

const NAME = /(?:"[^"]*"|`[^`]*`|[\p{L}\d_$]+)/u.source
const TOKEN = new RegExp(
  `(--.*|/\\*[^]*?\\*/)|'(?:[^']|'')*'|:[\\w.]+|${NAME}(?:\\.${NAME})*|\\|\\||\\S`,
  'gu',
)

export function equalitiesOf(builder: EntityQueryBuilder, metadata: EntityMetadata): Equalities {
  return inCondition(tokensOf(filterOf(builder)), { metadata, parameters: builder.expressionMap.parameters })
}

function tokensOf(sql: string): FilterToken[] {
  const root: FilterToken[] = []
  const open = [root]
  for (const [token, comment] of sql.matchAll(TOKEN)) {
    const group = open.at(-1)
    if (!group) return []
    if (token === '(' || is(token, /^case$/i)) {
      const inner = token === '(' ? [] : [token]
      group.push(inner)
      open.push(inner)
    } else if (token === ')' || (is(token, /^end$/i) && is(group[0], /^case$/i))) open.pop()
    else if (!comment) group.push(token)
  }
  return open.length === 1 ? root : []
}

function is(token: FilterToken | undefined, pattern: RegExp): boolean {
  return typeof token === 'string' && pattern.test(token)
}

function split(tokens: readonly FilterToken[], separator: RegExp): FilterToken[][] {
  const parts: FilterToken[][] = [[]]
  for (const token of tokens) {
    if (is(token, separator)) parts.push([])
    else parts.at(-1)?.push(token)
  }
  return parts
}

function inCondition(tokens: readonly FilterToken[], source: FilterSource): Equalities {
  if (is(tokens[0], /^(select|with|case)$/i)) return new Map()
  const [first = new Map(), ...others] = split(tokens, /^(x?or|\|\|)$/i).map((alternative): Equalities => {
    return new Map(split(alternative, /^and$/i).flatMap((term) => [...inTerm(term, source)]))
  })
  for (const other of others) {
    for (const [column, values] of first) {
      const more = other.get(column)
      if (more) for (const value of more) values.push(value)
      else first.delete(column)
    }
  }
  return first
}

function inTerm(tokens: readonly FilterToken[], source: FilterSource): Equalities {
  const [left, operator, right] = tokens
  if (tokens.length === 1 && Array.isArray(left)) return inCondition(left, source)
  if (tokens.length !== 3) return new Map()
  if (operator === '=') return new Map(equality(left, right, source) ?? equality(right, left, source))
  const single = is(operator, /^in$/i) && Array.isArray(right) && right.length === 1
  return new Map(single ? equality(left, right[0], source) : undefined)
}

function equality(
  name: FilterToken | undefined,
  value: FilterToken | undefined,
  source: FilterSource,
): Equalities | undefined {
  if (typeof name !== 'string' || typeof value !== 'string') return undefined
  const column = columnNamed(name, source.metadata)
  const values = valuesIn(value, source)
  return column && values.length === 1 ? new Map([[column, values]]) : undefined
}

function columnNamed(name: string, metadata: EntityMetadata): TypeOrmColumn | undefined {
  const bare = name.replaceAll(/["`]/g, '')
  const qualifier = `${metadata.tableName}.`
  if (bare.startsWith(qualifier) && !metadata.findColumnWithPropertyPath(bare)) {
    return metadata.findColumnWithDatabaseName(bare.slice(qualifier.length))
  }
  // TypeORM replaces the names of properties, unless they are quoted.
  const property = bare === name ? metadata.findColumnWithPropertyPath(name) : undefined
  return metadata.findColumnWithDatabaseName(property?.databaseName ?? bare)
}

function valuesIn(token: string, { parameters }: FilterSource): unknown[] {
  if (token.startsWith(':...')) return [parameters[token.slice(4)]].flat()
  if (token.startsWith(':')) return [parameters[token.slice(1)]]
  if (token.startsWith("'")) return [token.slice(1, -1).replaceAll("''", "'")]
  return /^\d+$/.test(token) ? [token] : []
}
