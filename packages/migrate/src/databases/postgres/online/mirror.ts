// What the mirrors of indexes, checks and foreign keys share.
import type { TableName } from '@keywright/sql/internal'
import { label } from '../../../catalog/lookup.js'
import type { Check, ForeignKey } from '../../../catalog/model.js'
import { is, type Splice, splice, type Token } from '../../../catalog/sql-text/tokens.js'
import type { OnlineStep } from '../../online.js'
import { alter, syntax, tokenize } from '../syntax.js'
import type { BuiltIndex } from './facts.js'
import type { Original } from './originals.js'
import { pairsIn, type Shape } from './shape.js'
import { transaction } from './step.js'

const { quote } = syntax

/** An index or a constraint of the new shape, which is built under a name of its own beside the one it replaces. */
export interface Mirror {
  readonly kind: 'index' | 'check' | 'foreign key'
  /** The tables that dropping or adding it locks. */
  readonly tables: readonly TableName[]
  readonly build: readonly OnlineStep[]
  /** At the start of `finish`: what builds it in the partitions that were added since. */
  readonly catchUp?: readonly OnlineStep[]
  readonly original?: Original | undefined
  /** At the cut-over: what removes the original, and what puts the mirror in its place. */
  readonly retire?: readonly string[]
  readonly promote: readonly string[]
  readonly cleanup?: readonly OnlineStep[]
  readonly abort: readonly string[]
  readonly replaces?: BuiltIndex | undefined
}

/** Gives the next mirror its name, from that of its original. */
export type NameMirror = (original: string) => string

/** SQL that PostgreSQL wrote, with each column replaced by its shadow. */
export function shadowed(shape: Shape, table: TableName, sql: string): string {
  const pairs = pairsIn(shape, table)
  const visit = (list: readonly Token[]): Splice[] =>
    list.flatMap((token, at) => {
      const pair = /word|name/.test(token.kind) && pairs.find(({ old }) => old.name === token.text)
      const isCall = list[at + 1]?.kind === 'group' && list[at + 1]?.start === token.end
      const isOther = isCall || is(list[at - 1], '::', '.', 'collate', 'using') || is(list[at + 1], '.')
      return pair && !isOther ? { ...token, text: quote(pair.shadow.name) } : visit(token.children)
    })
  return splice(sql, visit(tokenize(sql)))
}

export function validation(
  phase: OnlineStep['phase'],
  table: TableName,
  name: string,
  what: string,
): OnlineStep {
  const sql = [alter(table, `validate constraint ${quote(name)}`)]
  const reason = `Checks every row of ${label(table)} against ${what}.`
  return transaction(phase, reason, sql, 'share update exclusive')
}

export function dropConstraint(table: TableName, name: string): string {
  return alter(table, `drop constraint if exists ${quote(name)}`)
}

/** The parts of a mirror that replaces this constraint, by `copy` if it has one before the cut-over. */
export function replacing(
  table: TableName,
  old: Check | ForeignKey,
  copy?: string,
): Pick<Mirror, 'original' | 'retire' | 'abort'> {
  const name = old.name as string
  return {
    original: { kind: 'constraint', table, name, definition: old.definition as string, copy },
    retire: [dropConstraint(table, name)],
    abort: copy === undefined ? [] : [dropConstraint(table, copy)],
  }
}
