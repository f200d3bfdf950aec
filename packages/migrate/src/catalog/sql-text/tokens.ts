// Splits SQL text into tokens. It is no parser: it knows only where names, strings, comments and parentheses end.

/** A piece of SQL text. Comments are skipped, and a `group` is a pair of parentheses with all that is inside. */
export interface Token {
  readonly kind: 'word' | 'name' | 'string' | 'number' | 'symbol' | 'group'
  /** Without its quotes, for a name or a string. */
  readonly text: string
  readonly start: number
  readonly end: number
  readonly children: readonly Token[]
}

export type Tokenize = (sql: string) => Token[]

/** Regular expressions for what databases read differently. Each defaults to standard SQL. */
interface LexicalRules {
  readonly quotedName?: string
  readonly string?: string
  readonly lineComment?: string
}

export function tokenizer(rules: LexicalRules = {}): Tokenize {
  const { quotedName = '"(?:[^"]|"")*"', string = "'(?:[^']|'')*'", lineComment = '--' } = rules
  const alternatives = [
    String.raw`(?<skip>\s+|(?:${lineComment})[^\n]*|/\*[^]*?\*/)`,
    `(?<name>${quotedName})`,
    `(?<string>${string})`,
    String.raw`(?<number>\d[\w.]*)`,
    String.raw`(?<word>[\w$\u0080-\uffff]+)`,
    String.raw`(?<symbol>::|<=>|<>|[<>!=]=|\|\||!?~~?\*?|[^])`,
  ]
  const pattern = new RegExp(alternatives.join('|'), 'g')
  return (sql) => readTokens(sql, pattern)
}

/** Takes names in double quotes, backticks or square brackets. */
export const tokenizeAnyQuotes: Tokenize = tokenizer({
  quotedName: '"(?:[^"]|"")*"|`(?:[^`]|``)*`|\\[[^\\]]*\\]',
})

function readTokens(sql: string, pattern: RegExp): Token[] {
  const outer: { start: number; tokens: Token[] }[] = []
  let tokens: Token[] = []
  for (const match of sql.matchAll(pattern)) {
    const [raw] = match
    const kind = Object.keys(match.groups ?? {}).find((group) => match.groups?.[group] !== undefined)
    const end = match.index + raw.length
    const open = raw === ')' ? outer.pop() : undefined
    if (open) {
      const { start } = open
      open.tokens.push({ kind: 'group', text: sql.slice(start, end), start, end, children: tokens })
      tokens = open.tokens
    } else if (raw === '(') {
      outer.push({ start: match.index, tokens })
      tokens = []
    } else if (kind !== 'skip') {
      const text = kind === 'name' || kind === 'string' ? unquote(raw) : raw
      tokens.push({ kind: kind as Token['kind'], text, start: match.index, end, children: [] })
    }
  }
  return [...outer.flatMap((open) => open.tokens), ...tokens]
}

function unquote(raw: string): string {
  const quote = raw.charAt(0)
  return quote === '[' ? raw.slice(1, -1) : raw.slice(1, -1).replaceAll(quote + quote, quote)
}

/** Whether the token is one of these keywords or symbols, given in lower case. */
export function is(token: Token | undefined, ...words: readonly string[]): boolean {
  return (token?.kind === 'word' || token?.kind === 'symbol') && words.includes(token.text.toLowerCase())
}

/** Whether the token is this name, quoted or not, in any letter case. */
export function isName(token: Token | undefined, name: string): boolean {
  return (token?.kind === 'word' || token?.kind === 'name') && token.text.toLowerCase() === name.toLowerCase()
}

export function flatten(tokens: readonly Token[]): Token[] {
  return tokens.flatMap((token) => [token, ...flatten(token.children)])
}

export function mentions(tokens: readonly Token[], name: string): boolean {
  return flatten(tokens).some((token) => isName(token, name))
}

/** One entry of a list in parentheses. `from` and `to` reach to the commas or parentheses around it. */
export interface ListItem {
  readonly tokens: readonly Token[]
  readonly from: number
  readonly to: number
}

export function itemsOf(group: Token | undefined): ListItem[] {
  if (!group) return []
  const items: ListItem[] = []
  let tokens: Token[] = []
  let from = group.start + 1
  for (const token of group.children) {
    if (is(token, ',')) {
      items.push({ tokens, from, to: token.start })
      tokens = []
      from = token.end
    } else tokens.push(token)
  }
  return [...items, { tokens, from, to: group.end - 1 }]
}

/** The runs of tokens between these keywords or symbols. */
export function splitAt(tokens: readonly Token[], ...words: readonly string[]): Token[][] {
  const parts: Token[][] = [[]]
  for (const token of tokens) {
    if (is(token, ...words)) parts.push([])
    else parts.at(-1)?.push(token)
  }
  return parts
}

export function firstGroup(tokens: readonly Token[]): Token | undefined {
  return tokens.find((token) => token.kind === 'group')
}

/** What follows the list of columns in a key's definition, such as `deferrable`. */
export function afterColumns(definition: string, tokenize: Tokenize): string {
  return definition.slice(firstGroup(tokenize(definition))?.end)
}

/** The names that start the entries of a list of columns. */
export function namesIn(group: Token | undefined): string[] {
  return itemsOf(group).flatMap(({ tokens: [first] }) => (first && first.kind !== 'group' ? first.text : []))
}

export interface Splice {
  readonly start: number
  readonly end: number
  readonly text: string
}

/** Replaces spans of `source`. Insertions at one place keep their order. */
export function splice(source: string, splices: readonly Splice[]): string {
  let result = ''
  let at = 0
  for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += source.slice(at, Math.max(at, start)) + text
    at = Math.max(at, end)
  }
  return result + source.slice(at)
}

/** A statement without the semicolon or comment after it, which would break the script that it goes into. */
export function bare(sql: string, tokenize: Tokenize): string {
  return sql.slice(0, tokenize(sql).findLast((token) => !is(token, ';'))?.end)
}
