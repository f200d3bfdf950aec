import { soleKeyColumn } from '../../catalog/lookup.js'
import type { Table } from '../../catalog/model.js'
import { firstGroup, is, itemsOf, type ListItem, namesIn, type Token } from '../../catalog/sql-text/tokens.js'
import { tokenize } from './syntax.js'

/** A `create table` statement, with the place of each part in its text. */
export interface CreateTable {
  readonly columns: readonly ColumnItem[]
  /** The entries after the columns. */
  readonly constraints: readonly (ListItem & { readonly clauses: readonly Clause[] })[]
  /** What follows the closing parenthesis, as in `strict`. */
  readonly options: readonly Token[]
}

export interface ColumnItem extends ListItem {
  readonly name: Token
  readonly type: readonly Token[]
  readonly clauses: readonly Clause[]
}

/** One constraint or option of a column or of the table. */
export interface Clause {
  /** Its first keyword, in lower case; `references` for every foreign key. */
  readonly kind: string
  readonly name: string | undefined
  readonly columns: readonly string[]
  readonly tokens: readonly Token[]
  readonly start: number
  readonly end: number
}

const OF_TABLE = ['constraint', 'primary', 'unique', 'check', 'foreign']
const OF_COLUMN = [...OF_TABLE, 'not', 'null', 'default', 'collate', 'references', 'generated', 'as']

export function parseCreateTable(sql: string): CreateTable {
  const tokens = tokenize(sql)
  const body = firstGroup(tokens)
  const items = itemsOf(body).filter((item) => item.tokens.length > 0)
  const ofTable = (item: ListItem): boolean => is(item.tokens[0], ...OF_TABLE)
  return {
    columns: items
      .filter((item) => !ofTable(item))
      .map((item) => {
        const [name, ...rest] = item.tokens as [Token, ...Token[]]
        const end = rest.findIndex((token) => is(token, ...OF_COLUMN))
        const type = end < 0 ? rest : rest.slice(0, end)
        return { ...item, name, type, clauses: clausesOf(rest.slice(type.length), name.text) }
      }),
    constraints: items.filter(ofTable).map((item) => ({ ...item, clauses: clausesOf(item.tokens) })),
    options: tokens.filter((token) => token.start >= (body?.end ?? 0)),
  }
}

function clausesOf(tokens: readonly Token[], column?: string): Clause[] {
  const runs: Token[][] = []
  for (const [at, token] of tokens.entries()) {
    const run = runs.at(-1) ?? []
    const continues =
      (is(run[0], 'constraint') && run.length <= 2) ||
      (is(tokens[at - 1], 'set', 'default', 'not', 'always') && !endsAction(tokens, at - 1)) ||
      (is(tokens[at + 1], 'deferrable') && is(token, 'not'))
    if (is(token, ...(column === undefined ? OF_TABLE : OF_COLUMN)) && !continues) runs.push([token])
    else run.push(token)
  }
  return runs.map((run) => {
    const named = is(run[0], 'constraint')
    const keyword = run[named ? 2 : 0]?.text.toLowerCase() ?? ''
    return {
      kind: keyword === 'foreign' ? 'references' : keyword,
      name: named ? run[1]?.text : undefined,
      columns: column === undefined ? namesIn(firstGroup(run)) : [column],
      tokens: run,
      start: run[0]?.start ?? 0,
      end: run.at(-1)?.end ?? 0,
    }
  })
}

/** Whether the token at `at` is the `default` of `on delete set default`. */
function endsAction(tokens: readonly Token[], at: number): boolean {
  return is(tokens[at], 'default') && is(tokens[at - 1], 'set')
}

export function allClauses({ columns, constraints }: CreateTable): Clause[] {
  return [...columns, ...constraints].flatMap((item) => item.clauses)
}

/** A name for the table's rowid that none of its columns hides; `undefined` if it has none. */
export function rowidOf(table: Table): string | undefined {
  if (isWithoutRowid(table)) return undefined
  return ['rowid', '_rowid_', 'oid'].find(
    (name) => !table.columns.some((column) => column.name.toLowerCase() === name),
  )
}

/** Whether the primary key is the rowid itself, as one column of the type `integer` is, whoever fills it. */
export function keyIsRowid(table: Table): boolean {
  return soleKeyColumn(table)?.type.toLowerCase() === 'integer' && !isWithoutRowid(table)
}

function isWithoutRowid({ definition = '' }: Table): boolean {
  return parseCreateTable(definition).options.some((token) => is(token, 'rowid'))
}
