import type { Catalog } from '../../catalog/catalog.js'
import { is, type Token } from '../../catalog/sql-text/tokens.js'
import { readRows, readValue } from '../../connection.js'
import type { Server } from './server.js'
import { tokenize } from './syntax.js'

interface Grant {
  /** The words of its privileges. */
  readonly words: readonly Token[]
  /** The database, as a `like` pattern. Absent for the whole server. */
  readonly database: string | undefined
}

/** Why the account surely cannot create triggers in a database. `show grants` includes its active roles. */
export async function readTriggerObstacle({
  connection,
  schema,
}: Server): Promise<Catalog['triggerObstacle']> {
  // A server that runs without accounts has no grants to show.
  const rows = await readRows(connection, 'show grants').catch(() => undefined)
  if (!rows) return undefined
  const grants = rows.flatMap((row) => grantIn(Object.values(row)[0] ?? '') ?? [])
  const has = (among: readonly Grant[], ...privileges: string[]): boolean =>
    among.some(({ words }) => words.some((word) => is(word, 'all', ...privileges)))
  const here = grants.filter(({ database }) => database === undefined || isLike(schema, database))
  if (!has(here, 'trigger')) return 'privilege'
  const global = grants.filter(({ database }) => database === undefined)
  if (has(global, 'super', 'set_user_id', 'set_any_definer')) return undefined
  const guarded = await readValue(connection, 'select @@log_bin and not @@log_bin_trust_function_creators')
  return guarded === '1' ? 'binary-log' : undefined
}

function grantIn(statement: string): Grant | undefined {
  const tokens = tokenize(statement)
  const on = tokens.findIndex((token) => is(token, 'on'))
  if (!is(tokens[0], 'grant') || on < 0) return undefined
  const target = tokens[on + 1]
  return { words: tokens.slice(1, on), database: is(target, '*') ? undefined : target?.text }
}

function isLike(name: string, pattern: string): boolean {
  const source = pattern.replace(/\\?./gsu, (part) => {
    if (part === '%') return '.*'
    return part === '_' ? '.' : part.replace(/^\\(?=.)/su, '').replace(/[\\^$.*+?()[\]{}|]/, '\\$&')
  })
  return new RegExp(`^${source}$`, 'isu').test(name)
}
