// Reads what a check, an index or a view does with one column, to tell whether it survives other values or another type.
import { flatten, is, isName, itemsOf, type Token } from './tokens.js'

/** What an expression does with a column, as far as its text tells. */
interface ColumnUses {
  /** The constants that it is compared with. */
  readonly constants: string[]
  /** Whether arithmetic is done on it. */
  arithmetic: boolean
  /** Whether it goes, without a cast, to a function or operator class that is made for one type. */
  typed: boolean
}

const COMPARISONS = '= == <> != < > <= >= <=> in between like glob regexp ~ ~* ~~ ~~* !~ !~~'.split(' ')
const ARITHMETIC = '+ - * / % & | div mod'.split(' ')
const ANY_TYPE = 'coalesce nullif least greatest num_nulls num_nonnulls row'.split(' ')
const NO_FUNCTION = 'check where and or not when then else case on in using include unique key'.split(' ')

export function columnUses(tokens: readonly Token[], column: string): ColumnUses {
  const uses: ColumnUses = { constants: [], arithmetic: false, typed: false }
  const isColumn = (token: Token | undefined): boolean =>
    isName(token, column) || (token?.children.length === 1 && isColumn(token.children[0]))
  const visit = (list: readonly Token[]): void => {
    for (const [at, token] of list.entries()) {
      visit(token.children)
      if (isTypedCall(list, at, isColumn)) uses.typed = true
      if (!isColumn(token)) continue
      let before = at - 1
      while (is(list[before], '.')) before -= 2
      const cast = is(list[at + 1], '::')
      let after = at + (cast ? 3 : 1)
      if (is(list[after], 'not')) after += 1
      if (is(list[after], ...ARITHMETIC) || is(list[before], ...ARITHMETIC)) uses.arithmetic = true
      if (!cast && /_ops$/.test(list[after]?.text ?? '')) uses.typed = true
      if (is(list[after], ...COMPARISONS)) uses.constants.push(...constantsOf(list.slice(after + 1)))
      if (is(list[before], ...COMPARISONS)) {
        const other = before - (is(list[before - 2], '::') ? 3 : 1)
        uses.constants.push(...constantsOf(list.slice(Math.max(other, 0), before)))
      }
    }
  }
  visit(tokens)
  return uses
}

function isTypedCall(list: readonly Token[], at: number, isColumn: (token?: Token) => boolean): boolean {
  const [callee, group] = [list[at], list[at + 1]]
  if (callee?.kind !== 'word' || group?.kind !== 'group' || callee.end !== group.start) return false
  const args = itemsOf(group).map((item) => item.tokens)
  if (is(callee, ...NO_FUNCTION) || !args.some((arg) => arg.length === 1 && isColumn(arg[0]))) return false
  return !is(callee, ...ANY_TYPE) || flatten(group.children).some(isConstant)
}

/** The constants of the operand that `tokens` start with: one value, or a list of them. */
function constantsOf(tokens: readonly Token[]): string[] {
  const [first, second] = tokens
  if (!first) return []
  if (is(first, '-') && second?.kind === 'number') return [`-${second.text}`]
  const introduced = first.kind === 'word' && first.text.startsWith('_') && second?.kind === 'string'
  if (introduced || is(first, 'any', 'all', 'array', '[')) return constantsOf(tokens.slice(1))
  if (first.kind === 'group') return itemsOf(first).flatMap((item) => constantsOf(item.tokens))
  return isConstant(first) ? [first.text] : []
}

function isConstant(token: Token): boolean {
  return token.kind === 'number' || token.kind === 'string'
}
