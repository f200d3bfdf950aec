/*
 * Splits the text of a Prisma schema into blocks, fields and attributes. Prisma has validated that text
 * already, so nothing here checks it.
 */

export interface SchemaTextBlock {
  /** Such as `model`, `view` or `enum`. */
  readonly keyword: string
  readonly name: string
  readonly fields: FieldLine[]
  /** Those written with `@@`. */
  readonly attributes: Attribute[]
}

export interface FieldLine {
  readonly name: string
  readonly type: string
  /** `?`, `[` for a list, or nothing. */
  readonly modifier: string | undefined
  readonly attributes: readonly Attribute[]
  readonly documentation: string
}

export interface Attribute {
  /** Without its `@` or `@@`. */
  readonly name: string
  readonly args: readonly Argument[]
}

export interface Argument {
  readonly label: string | undefined
  readonly tokens: readonly string[]
}

interface SchemaTextLine {
  readonly tokens: string[]
  documentation: string[]
}

const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\.|[^"\\])*"|@*[\p{L}\p{N}_.-]+|\n(?:\s*\n)?|\S/gu
/** Prisma reformats a block comment with a star on each line, also one in which an annotation had none. */
const STAR_BEFORE_ANNOTATION = /^[ \t]*\*(?=[ \t]*@(key(Ref)?\s*\(|version[ \t]*(\(|$)))/gm
const DEPTHS: ReadonlyMap<string, number> = new Map([
  ['(', 1],
  ['[', 1],
  [')', -1],
  [']', -1],
])

export function blocksOf(text: string): SchemaTextBlock[] {
  const blocks: SchemaTextBlock[] = []
  let block: SchemaTextBlock | undefined
  for (const { tokens, documentation } of linesOf(text)) {
    const [first = '', second = '', third] = tokens
    if (!block) {
      block = { keyword: first, name: second, fields: [], attributes: [] }
      blocks.push(block)
    } else if (first.startsWith('@@')) {
      block.attributes.push(...attributesOf(tokens))
    } else if (first !== '}') {
      block.fields.push({
        name: first,
        type: second,
        modifier: third === '?' || third === '[' ? third : undefined,
        attributes: attributesOf(tokens),
        documentation: documentation.join('\n'),
      })
    }
    if (tokens.at(-1) === '}') block = undefined
  }
  return blocks
}

/** The lines that hold code, each with the doc comments above and behind it. */
function linesOf(text: string): SchemaTextLine[] {
  const lines: SchemaTextLine[] = []
  let line: SchemaTextLine = { tokens: [], documentation: [] }
  let depth = 0
  let afterBlankLine = false
  for (const [token] of `${text}\n`.matchAll(TOKEN)) {
    // Of several groups of comments, only the last belongs to the line.
    if (afterBlankLine && token.startsWith('/')) line.documentation = []
    const endsLine = token.startsWith('\n')
    afterBlankLine = endsLine && token.length > 1
    if (token.startsWith('///')) {
      line.documentation.push(token.slice(3).trim())
    } else if (token.startsWith('/*')) {
      line.documentation.push(token.slice(2, -2).replace(STAR_BEFORE_ANNOTATION, ''))
    } else if (!endsLine && !token.startsWith('//')) {
      depth += DEPTHS.get(token) ?? 0
      line.tokens.push(token)
    } else if (endsLine && depth === 0 && line.tokens.length > 0) {
      lines.push(line)
      line = { tokens: [], documentation: [] }
    }
  }
  return lines
}

function attributesOf(tokens: readonly string[]): Attribute[] {
  return tokens.flatMap((token, at) => {
    if (!token.startsWith('@')) return []
    const args = tokens[at + 1] === '(' ? itemsOf(tokens.slice(at + 1)) : []
    return { name: token.replace(/^@+/, ''), args }
  })
}

/** What stands between the first token, which is a bracket, and the one that closes it. */
export function itemsOf(tokens: readonly string[]): Argument[] {
  const items: string[][] = [[]]
  let depth = 0
  for (const token of tokens.slice(1)) {
    depth += DEPTHS.get(token) ?? 0
    if (depth < 0) break
    if (token === ',' && depth === 0) items.push([])
    else items.at(-1)?.push(token)
  }
  return items
    .filter((item) => item.length > 0)
    .map((item) =>
      item[1] === ':' ? { label: item[0], tokens: item.slice(2) } : { label: undefined, tokens: item },
    )
}
