/** A quoted name as Prisma writes it, for use inside a regular expression. */
export const QUOTED_NAME = '(?:"(?:[^"]|"")+"|`(?:[^`]|``)+`)'
export const PLACEHOLDER = '(?:\\$\\d+|\\?\\d*)'

/** Names and strings are matched so that nothing inside them is taken for a comment. */
const COMMENT_OR_QUOTED = /"[^"]*"|`[^`]*`|'[^']*'|\/\*[\s\S]*?\*\/|--.*/g

/** A statement without its closing semicolon, and with spaces for its comments, so that positions stay. */
export function codeOf(sql: string): string {
  const blank = (text: string): string => (/^[/-]/.test(text) ? ' '.repeat(text.length) : text)
  const commented = sql.includes('/*') || sql.includes('--')
  const code = (commented ? sql.replace(COMMENT_OR_QUOTED, blank) : sql).trimEnd()
  return code.endsWith(';') ? code.slice(0, -1) : code
}

/** The first word of a statement's code, in capitals. */
export function verbOf(code: string): string {
  return /^\s*(\w*)/.exec(code)?.[1]?.toUpperCase() ?? ''
}

export function insertAt(sql: string, position: number, text: string): string {
  return sql.slice(0, position) + text + sql.slice(position)
}

export function unquote(name: string): string {
  return name.slice(1, -1).replaceAll(name.charAt(0).repeat(2), name.charAt(0))
}

const UPDATE = new RegExp(
  `^(\\s*UPDATE\\s+((?:(${QUOTED_NAME})\\.)?(${QUOTED_NAME}))\\s+SET\\s)((?:${QUOTED_NAME}|[^"\`])*?)\\sWHERE\\b`,
  'i',
)

export interface Update {
  /** The table as the statement writes it. */
  readonly qualified: string
  readonly schema: string | undefined
  readonly table: string
  /** The text between `SET` and `WHERE`. */
  readonly assignments: string
  /** The position at which they end. */
  readonly end: number
}

/** The parts of an update that is written as Prisma writes one. */
export function updateOf(code: string): Update | undefined {
  const match = UPDATE.exec(code)
  if (!match) return undefined
  const [, head = '', qualified = '', schema, table = '', assignments = ''] = match
  const end = head.length + assignments.length
  return { qualified, schema: schema && unquote(schema), table: unquote(table), assignments, end }
}
