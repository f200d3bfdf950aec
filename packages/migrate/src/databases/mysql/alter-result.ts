// What an `alter table` leaves behind, read from its own text. The journal of every release has that text, and
// nothing else that happens to the table meanwhile, such as a new index, can be mistaken for its result.
import { firstGroup, is, itemsOf, namesIn, splitAt, type Token } from '../../catalog/sql-text/tokens.js'
import { tokenize } from './syntax.js'

/**
 * For each column, index and constraint that the statements add or drop: whether the table, given by its
 * `show create table`, is as they leave it. A statement that only redefines what is there has none, and can be repeated.
 */
export function signsOf(statements: readonly string[], createTable: string): boolean[] {
  const actions = statements.flatMap(actionsOf)
  const added = actions.flatMap(addedBy)
  const dropped = actions.flatMap(droppedBy)
  const definitions = itemsOf(firstGroup(tokenize(createTable))).map(({ tokens }) => tokens)
  const present = new Set(definitions.flatMap(partsIn))
  return [
    ...added.filter((part) => !dropped.includes(part)).map((part) => present.has(part)),
    ...dropped.filter((part) => !added.includes(part)).map((part) => !present.has(part)),
  ]
}

function actionsOf(statement: string): Token[][] {
  const tokens = tokenize(statement)
  if (!is(tokens[0], 'alter')) return []
  const start = tokens.findIndex((token) => is(token, 'add', 'drop', 'change', 'modify'))
  return splitAt(tokens.slice(start), ',')
}

function addedBy([verb, ...rest]: readonly Token[]): string[] {
  if (is(verb, 'change')) return [part('column', rest[2])]
  return is(verb, 'add') ? partsIn(rest).slice(0, 1) : []
}

function droppedBy([verb, ...rest]: readonly Token[]): string[] {
  if (is(verb, 'change')) return [part('column', rest[1])]
  if (!is(verb, 'drop')) return []
  return is(rest[0], 'foreign') ? [part('constraint', rest[2])] : partsIn(rest)
}

/** What a definition is known by. A foreign key that was added without a name is known only by its columns. */
function partsIn(tokens: readonly Token[]): string[] {
  const [first, second] = tokens
  if (first?.kind === 'name') return [part('column', first)]
  if (is(first, 'column')) return [part('column', second)]
  if (is(first, 'primary')) return ['primary key']
  if (is(first, 'foreign')) return [`foreign key ${namesIn(firstGroup(tokens)).join().toLowerCase()}`]
  if (is(first, 'constraint'))
    return [part('constraint', second), ...(is(tokens[2], 'foreign') ? partsIn(tokens.slice(2)) : [])]
  const name = tokens.find(({ kind }) => kind === 'name')
  return [part('index', name)]
}

function part(kind: 'column' | 'index' | 'constraint', name: Token | undefined): string {
  return `${kind} ${name?.text.toLowerCase()}`
}
