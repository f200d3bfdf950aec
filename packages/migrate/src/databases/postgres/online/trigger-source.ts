// What the body of a user's trigger does with its rows, as far as its text shows.

import type { Reaction } from '../../../catalog/model.js'
import { flatten, is, splitAt, type Token } from '../../../catalog/sql-text/tokens.js'
import { tokenize } from '../syntax.js'

const LISTED = String.raw`(?:select|distinct|values\s*\(|,)\s*\(?`
/** A row that is cast stays one value. */
const UNCAST = String.raw`(?!\s*\)\s*::)`

/** `$1` is the row in `execute ... using new`. */
const COPIES_ROW: RegExp = new RegExp(String.raw`${LISTED}(?:new|old|\$\d+)\)?\s*\.\s*\*${UNCAST}`, 'i')
const COPIES_TABLE: RegExp = new RegExp(
  String.raw`\binsert\s+into\b[^;]*?(?:\btable\s|${LISTED}(?:[\w"]+\)?\s*\.\s*)?\*${UNCAST})`,
  'i',
)

/** Whether it counts on the number and the order of the columns, as `insert into log select new.*` does. */
export function copiesRows({ source, transitions }: Reaction): boolean {
  const code = withoutComments(source).replace(/\bexists\s*\(\s*select\s*\*/gi, 'exists (')
  return COPIES_ROW.test(code) || (transitions.length > 0 && COPIES_TABLE.test(code))
}

/** Whether it names this field of its row, or this column of a transition table. */
export function readsField({ source, transitions }: Reaction, column: string): boolean {
  const fields = withoutComments(source).matchAll(
    /(?:\b(?:new|old)|\(\$\d+\))\s*\.\s*(?:"((?:[^"]|"")*)"|([\p{L}\p{N}_$]+))/giu,
  )
  const named = [...fields].map(([, quoted, plain]) => quoted?.replaceAll('""', '"') ?? plain?.toLowerCase())
  return named.includes(column) || (transitions.length > 0 && readsColumn(source, transitions, column))
}

function withoutComments(source: string): string {
  return source.replace(/('[^']*'|"[^"]*")|--[^\n]*|\/\*.*?\*\//gs, (_, quoted?: string) => quoted ?? ' ')
}

function nameIn(token: Token | undefined): string | undefined {
  if (token?.kind === 'name') return token.text
  return token?.kind === 'word' ? token.text.toLowerCase() : undefined
}

function readsColumn(source: string, tables: readonly string[], column: string): boolean {
  const tokens = tokenize(source)
  const isTable = (token: Token): boolean => tables.some((table) => table === nameIn(token))
  const statements = splitAt(tokens, ';').filter((statement) => flatten(statement).some(isTable))
  const passesAllOn = ({ children }: Token): boolean =>
    children.some(isTable) && children.some((each) => is(each, '*'))
  // The tables' aliases, the `with` queries that pass all their columns on, and the variables of loops.
  const rows = flatten(statements.flat()).flatMap((token, at, all) => {
    if (is(token, 'for')) return nameIn(all[at + 1])
    if (passesAllOn(token) && is(all[at - 1], 'as')) return nameIn(all[at - 2])
    return isTable(token) ? [nameIn(token), nameIn(all[is(all[at + 1], 'as') ? at + 2 : at + 1])] : []
  })
  const qualified = flatten(tokens).some(
    (token, at, all) =>
      nameIn(token) === column && is(all[at - 1], '.') && rows.includes(nameIn(all[at - 2]) ?? ''),
  )
  return qualified || statements.some((statement) => readsBare(statement, column))
}

/** A name that is written to, as in `into log (id)` or `set id =`, is another table's and cannot be qualified. */
function readsBare(tokens: readonly Token[], column: string): boolean {
  return tokens.some((token, at) => {
    const [before, after] = [tokens[at - 1], tokens[at + 1]]
    if (token.kind === 'group') {
      const clause = tokens.slice(0, at).findLast((each) => is(each, 'into', 'select', 'values', 'from'))
      const written = is(before, 'conflict') || (is(clause, 'into') && !is(token.children[0], 'select'))
      return !written && readsBare(token.children, column)
    }
    const assigned = is(before, 'set', ',') && is(after, '=')
    return nameIn(token) === column && !assigned && !is(before, '.', 'as') && !is(after, '.')
  })
}
