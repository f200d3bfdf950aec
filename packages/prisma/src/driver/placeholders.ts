// SQLite binds values to `:name`, `?1` and `$1` by position, and so did Prisma's Rust engine: TypedSQL files use them.
// Prisma's adapter for better-sqlite3 fills only a bare `?`, so such a statement is rewritten to that form.
import type { Queryable, SqlQuery } from './adapter-types.js'

const MAY_HAVE_LABELS = /[:@$][^\s'"]|\?\d/
const WORD = '[\\w\\u0080-\\uffff][\\w$\\u0080-\\uffff]*'
/** Strings, names, comments and words are matched so that nothing inside them is taken for a placeholder. */
const TOKEN = new RegExp(
  `'[^']*'|"[^"]*"|\`[^\`]*\`|\\[[^\\]]*\\]|--[^\\n]*|/\\*[^]*?(?:\\*/|$)|${WORD}|(\\?\\d*|[:@$]${WORD})`,
  'g',
)

/** The query as the driver can bind it. One whose values do not fit its placeholders is left for the driver to refuse. */
export function bindable({ adapterName }: Queryable, query: SqlQuery): SqlQuery {
  if (adapterName !== '@prisma/adapter-better-sqlite3' || !MAY_HAVE_LABELS.test(query.sql)) return query
  const numbers = new Map<string, number>()
  const used: number[] = []
  let highest = 0
  const sql = query.sql.replace(TOKEN, (token, placeholder: string | undefined) => {
    if (placeholder === undefined) return token
    const number = /^\?\d/.test(placeholder)
      ? Number(placeholder.slice(1))
      : (numbers.get(placeholder) ?? highest + 1)
    if (placeholder !== '?') numbers.set(placeholder, number)
    highest = Math.max(highest, number)
    used.push(number)
    return '?'
  })
  // To SQLite `$2` is a name, which takes the first value if it comes first. Its author hardly meant that.
  const misleads = [...numbers].some(([label, number]) => /^\$\d+$/.test(label) && label !== `$${number}`)
  if (misleads || highest !== query.args.length || used.includes(0)) return query
  const inOrder = (list: unknown[]): unknown[] => used.map((number) => list[number - 1])
  return { ...query, sql, args: inOrder(query.args), argTypes: inOrder(query.argTypes) }
}
