/** A name that says its value is secret, and the rest of its line. */
const SECRET_SETTING = /((?:password|passwd|pwd|secret|token|api_?key)\w*['"]?\s*[:=])([^\n]*)/gi
/** A string, or one mark of the code between strings. */
const TOKEN = /(['"`])(?:\\.|(?!\1).)*\1|[\w$.]+\(|./gs
/** Calls whose argument is the secret itself. Any other takes a name, as `integer('token')` and `env('TOKEN')` do. */
const HOLDS_SECRET = /^(String|atob|Buffer\.from|(de|en)codeURI(Component)?)\($/
/** How a Drizzle column is read, as in `token: bigint('token', { mode: 'number' })`. */
const COLUMN_MODE = /\bmode:\s*$/

/** The lines around an edit are often the connection's settings. This hides the strings that a secret is set to. */
export function withoutPasswords(diff: string): string {
  return diff.replace(SECRET_SETTING, (_all, name: string, rest: string) => name + hiddenValue(rest))
}

/** `text` starts with the value, which ends at the first comma or closing bracket that is not its own. */
function hiddenValue(text: string): string {
  const isNameNext: boolean[] = []
  let shown = ''
  for (const { 0: token, 1: quote, index } of text.matchAll(TOKEN)) {
    const endsValue = isNameNext.length === 0 && /^[,;)\]}]$/.test(token)
    if (endsValue) return shown + withoutPasswords(text.slice(index))
    if (quote) {
      shown += isNameNext.at(-1) || COLUMN_MODE.test(shown.slice(-8)) ? token : `${quote}***${quote}`
      // What follows a name may be a default, as in `config.get('TOKEN', 'secret')`.
      if (isNameNext.length > 0) isNameNext[isNameNext.length - 1] = false
      continue
    }
    shown += token
    if (/[([{]$/.test(token))
      isNameNext.push(token === '[' || (token.length > 1 && !HOLDS_SECRET.test(token)))
    else if (/^[)\]}]$/.test(token)) isNameNext.pop()
  }
  return shown
}
