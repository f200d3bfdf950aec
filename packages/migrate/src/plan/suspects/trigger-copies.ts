// Finds the columns that a trigger fills from a key, as far as its own text shows: through `insert`, `update`,
// assignments to `new`, and variables. It follows neither calls of other routines nor SQL that is built as text.

import type { Catalog } from '../../catalog/catalog.js'
import { append } from '../../catalog/lists.js'
import { columnInSql, label } from '../../catalog/lookup.js'
import type { Column, Table, Trigger } from '../../catalog/model.js'
import { treeOf } from '../../catalog/partitions.js'
import { flatten, is, isName, itemsOf, namesIn, splitAt, type Token } from '../../catalog/sql-text/tokens.js'
import type { Search, SoughtKey } from './search.js'

export interface TriggerCopy {
  readonly trigger: string
  readonly keys: readonly SoughtKey[]
}

type Tokens = readonly Token[]

const CLAUSES = ['from', 'where', 'returning', 'on', 'into', 'union', 'order', 'limit']

export function triggerCopies({ catalog, keys }: Search): Map<Column, TriggerCopy> {
  const heldByTable = new Map<string, HoldingColumn[]>()
  for (const key of keys) {
    for (const { table, column } of key.holders) {
      for (const each of treeOf(catalog, table)) append(heldByTable, label(each), { name: column.name, key })
    }
  }
  const copies = new Map<Column, TriggerCopy>()
  for (const table of catalog.tables) {
    const held = heldByTable.get(label(table))
    if (!held) continue
    for (const trigger of table.triggers.filter(({ name }) => !name.startsWith('keywright_'))) {
      for (const [column, found] of new TriggerReader(catalog, table, held).read(trigger)) {
        const earlier = copies.get(column) ?? { trigger: trigger.name, keys: [] }
        copies.set(column, { ...earlier, keys: [...new Set([...earlier.keys, ...found])] })
      }
    }
  }
  return copies
}

/** A column of the trigger's own table that holds a key. */
interface HoldingColumn {
  readonly name: string
  readonly key: SoughtKey
}

/** Reads one trigger of a table. */
class TriggerReader {
  readonly #catalog: Catalog
  readonly #table: Table
  readonly #held: readonly HoldingColumn[]
  readonly #filled = new Map<Column, SoughtKey[]>()
  readonly #variables = new Map<string, readonly SoughtKey[]>()
  /** Whether the statement reads the changed rows as a table, whose columns then need no `new.`. */
  #readsRows = false

  constructor(catalog: Catalog, table: Table, held: readonly HoldingColumn[]) {
    this.#catalog = catalog
    this.#table = table
    this.#held = held
  }

  /** The columns that the trigger fills, each with the keys that it puts there. */
  read({ definition, reaction }: Trigger): Map<Column, SoughtKey[]> {
    const { source = definition, transitions = [] } = reaction ?? {}
    for (const statement of splitAt(this.#catalog.syntax.tokenize(source), ';')) {
      this.#readsRows = flatten(statement).some((token) => transitions.some((name) => isName(token, name)))
      this.#readStatement(statement)
    }
    return this.#filled
  }

  #readStatement(tokens: Tokens): void {
    const start = tokens.findLastIndex((token) => is(token, 'begin', 'declare', 'loop'))
    let isWrite = false
    for (const [at, token] of tokens.entries()) {
      const rest = (): Tokens => tokens.slice(at + 1)
      const inserts =
        is(token, 'into') && tokens.slice(Math.max(0, at - 3), at).some((t) => is(t, 'insert', 'replace'))
      if (inserts) isWrite = this.#readInsert(rest()) || isWrite
      else if (is(token, 'into')) this.#readSelectInto(tokens.slice(0, at), rest())
      else if (is(token, 'update') || (is(token, 'from') && is(tokens[at - 1], 'delete')))
        isWrite = this.#readUpdate(rest()) || isWrite
      else if (token.kind === 'group' && is(token.children[0], 'insert', 'update'))
        this.#readStatement(token.children)
    }
    if (!isWrite) this.#readAssignments(tokens.slice(start + 1), is(tokens[start], 'declare'))
  }

  #readInsert(tokens: Tokens): boolean {
    const [table, rest] = this.#tableAt(tokens)
    if (!table) return false
    const at = rest.findIndex((token) => is(token, 'values', 'value', 'select', 'set'))
    const groups = (at < 0 ? rest : rest.slice(0, at)).filter(({ kind }) => kind === 'group')
    const query = groups.find(({ children }) => is(children[0], 'select'))
    const list = groups.find((group) => group !== query)
    const names = list ? namesIn(list) : table.columns.map(({ name }) => name)
    const source = query?.children ?? rest.slice(at)
    const body = until(source.slice(1), CLAUSES)
    const rows = is(source[0], 'select')
      ? [splitAt(body, ',')]
      : body.filter(({ kind }) => kind === 'group').map((row) => itemsOf(row).map((item) => item.tokens))
    for (const row of is(source[0], 'set') ? [] : rows) {
      for (const [index, keys] of row.flatMap((value) => this.#keysPerColumn(value)).entries())
        this.#fill(table, names[index], keys)
    }
    this.#readEqualities(table, rest)
    return true
  }

  /** Also for `delete`: a column that is compared with the key holds it too. */
  #readUpdate(tokens: Tokens): boolean {
    const start = is(tokens[0], 'or') ? 2 : Number(is(tokens[0], 'only', 'ignore'))
    const [table, rest] = this.#tableAt(tokens.slice(start))
    if (table) this.#readEqualities(table, rest)
    return table !== undefined
  }

  #readEqualities(table: Table, tokens: Tokens): void {
    for (const part of splitAt(tokens, ',', 'set', 'update', 'and', 'or', ...CLAUSES)) {
      const [left = [], right = []] = splitAt(part, '=')
      for (const [name, value] of [
        [left, right],
        [right, left],
      ] as const) {
        const isColumn = name.length === 1 || (name.length === 3 && !isRow(name[0]))
        // In `a = b` without any dot, the changed rows can only be on the right.
        if (value === left && value.length === 1 && this.#readsRows) continue
        if (isColumn) this.#fill(table, name.at(-1)?.text, this.#keysIn(value))
      }
    }
  }

  /** `new.c := ...`, `set new.c = ...`, `v := ...` and `declare v int default ...`. */
  #readAssignments(tokens: Tokens, declares: boolean): void {
    const at = tokens.findIndex((token) => is(token, 'set'))
    const afterCondition = splitAt(tokens, 'then', 'else').at(-1) ?? []
    // A `case` in the value has a `then` of its own.
    const plain = is(tokens[0], 'if', 'elsif', 'else') ? afterCondition : tokens
    for (const assignment of at < 0 ? [plain] : splitAt(tokens.slice(at + 1), ',')) {
      const sign = assignment.findIndex((token) => is(token, '=', 'default'))
      const target = assignment.slice(0, Math.max(0, sign)).filter((token) => !is(token, ':', '@'))
      const isTarget = declares || target.length <= 3
      if (isTarget) this.#assign(target, this.#keysIn(assignment.slice(sign + 1)))
    }
  }

  #readSelectInto(before: Tokens, after: Tokens): void {
    const values = splitAt(until(splitAt(before, 'select').at(-1) ?? [], CLAUSES), ',')
    for (const [at, target] of splitAt(until(after, CLAUSES), ',').entries())
      this.#assign(
        target.filter((token) => !is(token, '@', 'strict')),
        this.#keysIn(values[at] ?? []),
      )
  }

  #assign([first, dot, field]: Tokens, keys: readonly SoughtKey[]): void {
    if (isRow(first) && is(dot, '.')) this.#fill(this.#table, field?.text, keys)
    else if (first && keys.length > 0) this.#variables.set(first.text.toLowerCase(), keys)
  }

  #fill(table: Table, name: string | undefined, keys: readonly SoughtKey[]): void {
    const column = name && columnInSql(table, name)
    if (column) for (const key of keys) append(this.#filled, column, key)
  }

  /** `new.*` stands for as many values as the table has columns. */
  #keysPerColumn(value: Tokens): (readonly SoughtKey[])[] {
    const isAll = is(value.at(-1), '*') && (this.#readsRows || flatten(value).some(isRow))
    if (!isAll) return [this.#keysIn(value)]
    const { columns } = this.#table
    return columns.map(({ name }) => this.#held.flatMap((held) => (held.name === name ? held.key : [])))
  }

  #keysIn(value: Tokens): SoughtKey[] {
    return value.flatMap((token, at): readonly SoughtKey[] => {
      if (token.kind === 'group') {
        // A subquery gives what it selects, whatever it filters by.
        const isQuery = is(token.children[0], 'select')
        return this.#keysIn(isQuery ? until(token.children, CLAUSES) : token.children)
      }
      const isField = is(value[at - 1], '.')
      const isWholeRow = isRow(token) && !isField && (!is(value[at + 1], '.') || is(value[at + 2], '*'))
      const owner = isField ? value[at - 2] : undefined
      const isOfRow = isRow(owner) || (this.#readsRows && !this.#tableAt(owner ? [owner] : [])[0])
      const held = this.#held.filter(({ name }) => isWholeRow || (isOfRow && isName(token, name)))
      const variable = token.kind === 'word' && !isField && this.#variables.get(token.text.toLowerCase())
      return [...held.map(({ key }) => key), ...(variable || [])]
    })
  }

  /** The table that the tokens start with, and what follows its name. */
  #tableAt(tokens: Tokens): [Table | undefined, Tokens] {
    const { tables, schema: home } = this.#catalog
    const length = is(tokens[1], '.') ? 3 : 1
    const found = tables.filter(
      ({ schema, name }) =>
        isName(tokens[length - 1], name) && (length === 1 || isName(tokens[0], schema ?? home)),
    )
    const nearest = found.find(({ schema }) => schema === this.#table.schema)
    return [nearest ?? found.find(({ schema }) => schema === undefined) ?? found[0], tokens.slice(length)]
  }
}

function isRow(token: Token | undefined): boolean {
  return isName(token, 'new') || isName(token, 'old')
}

function until(tokens: Tokens, words: readonly string[]): Tokens {
  return splitAt(tokens, ...words)[0] ?? []
}
