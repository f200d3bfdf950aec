// Reads a Prisma schema as blocks of lines, each with its place in the file, so that an edit can replace one line and
// leave every other byte alone. It checks no grammar: `prisma validate` does that, also for syntax that is newer.
import type { ProjectDraft } from '../../../project/draft.js'

/** A field, a setting or a `@@` attribute. */
export interface PrismaLine {
  readonly start: number
  readonly end: number
  /** Without indentation or a closing comment. */
  readonly text: string
}

export interface PrismaField extends PrismaLine {
  readonly property: string
  readonly type: string
  /** Its column's. */
  readonly name: string
}

export interface PrismaBlock {
  readonly path: string
  readonly kind: string
  readonly name: string
  readonly lines: readonly PrismaLine[]
  /** Where the line of the closing brace starts. */
  readonly close: number
}

/** In double quotes. Prisma 8 also takes single quotes in an argument, and backticks behind a tag such as `sql`. */
const STRING = /"(?:[^"\\\n]|\\.)*"|(?<=[(:,[] *)'(?:[^'\\\n]|\\.)*'|(?<=\w)`(?:[^`\\]|\\[\s\S])*`/g
const STRING_OR_COMMENT = new RegExp(`${STRING.source}|//.*|/\\*[\\s\\S]*?\\*/`, 'g')
const blank = (text: string): string => text.replace(/[^\r\n]/g, ' ')

/** The text with the insides of its strings hidden, at the same length. */
export const masked = (text: string): string =>
  text.replace(STRING, (string) => `"${'_'.repeat(string.length - 2)}"`)

export function blocksOf(draft: ProjectDraft, path: string): PrismaBlock[] {
  const code = (draft.read(path) ?? '').replace(STRING_OR_COMMENT, (token) =>
    token.startsWith('/') ? blank(token) : token,
  )
  const hidden = masked(code)
  return [...hidden.matchAll(/^[^\S\r\n]*(\w+(?: mixin)?)(?:[ \t]+([\w-]+))?[ \t]*\{/gm)].map((match) => {
    const lines: PrismaLine[] = []
    let start = match.index + match[0].length
    let at = start
    // Brackets nest, as in the `where: { ... }` of a partial index, and a line goes on inside them.
    for (let depth = 0; depth >= 0 && at < hidden.length; at++) {
      const character = hidden.charAt(at)
      depth += Number('{[('.includes(character)) - Number('}])'.includes(character))
      if (depth > 0 || (depth === 0 && character !== '\n')) continue
      const text = code.slice(start, at).trim()
      const from = code.indexOf(text, start)
      if (text) lines.push({ text, start: from, end: from + text.length })
      start = at + 1
    }
    let close = at - 1
    while (/[ \t]/.test(hidden.charAt(close - 1))) close--
    return { path, kind: match[1] ?? '', name: match[2] ?? '', lines, close }
  })
}

export function fieldsOf(model: PrismaBlock): PrismaField[] {
  return model.lines.flatMap((line) => {
    const [, property, type = ''] = /^([^\s@]+)\s+([^\s?[(]+)/.exec(line.text) ?? []
    if (property === undefined) return []
    return { ...line, property, type, name: stringIn(attribute(line.text, '@map')) ?? property }
  })
}

/** A field's `///` comments, without the slashes: those on the lines above it, and the one behind it. */
export function documentationOf(file: string, { start, end }: PrismaLine): PrismaLine[] {
  const lines = file.slice(0, start).split('\n')
  const first = lines.slice(0, -1).findLastIndex((line) => !/^\s*\/\//.test(line)) + 1
  const above = start - lines.slice(first).join('\n').length
  return [
    { at: above, text: file.slice(above, start) },
    { at: end, text: /^.*/.exec(file.slice(end))?.[0] ?? '' },
  ].flatMap(({ at, text }) =>
    [...text.matchAll(/(?<=^[ \t]*\/\/\/).*/gm)].map(({ 0: comment, index }) => ({
      text: comment,
      start: at + index,
      end: at + index + comment.length,
    })),
  )
}

function attributeSpan(text: string, name: string): [number, number] | undefined {
  const hidden = masked(text)
  const match = new RegExp(`(?<![@\\w])${name}(?![\\w.])`).exec(hidden)
  if (!match) return undefined
  let end = match.index + match[0].length
  for (let depth = 0; end < hidden.length && (depth > 0 || hidden[end] === '('); end++) {
    depth += Number(hidden[end] === '(') - Number(hidden[end] === ')')
  }
  return [match.index, end]
}

/** An attribute with its arguments. `name` is a regular expression. */
export function attribute(text: string, name: string): string | undefined {
  const span = attributeSpan(text, name)
  return span && text.slice(...span)
}

/** Replaces, adds or (with `undefined`) removes an attribute of a line. */
export function withAttribute(text: string, name: string, next: string | undefined): string {
  const span = attributeSpan(text, name)
  if (!span) return next === undefined ? text : `${text} ${next}`
  const rest = text.slice(span[1])
  return (text.slice(0, span[0]) + (next === undefined ? rest.trimStart() : next + rest)).trimEnd()
}

export function stringIn(text: string | undefined): string | undefined {
  return text?.match(STRING)?.[0]?.slice(1, -1).replace(/\\(.)/g, '$1')
}

/** The field names in the first list, or in the list called `name`. */
export function listIn(text: string | undefined, name?: string): string[] {
  const list = new RegExp(`${name ? `\\b${name}\\s*:\\s*` : ''}\\[([^\\]]*)\\]`).exec(text ?? '')?.[1] ?? ''
  return list.replace(/\([^)]*\)/g, '').match(/[^\s,]+/g) ?? []
}

export function blockValue(block: PrismaBlock | undefined, name: string): string | undefined {
  return stringIn(block?.lines.find((line) => new RegExp(`^${name}\\b`).test(line.text))?.text)
}
