import type { Catalog } from '../../catalog/catalog.js'
import { is, type Token } from '../../catalog/sql-text/tokens.js'
import { type MigrationConnection, readRows, readValue } from '../../connection.js'
import type { Server } from './server.js'
import { tokenize } from './syntax.js'

interface Grant {
  /** The words of its privileges. */
  readonly words: readonly Token[]
  /** The database, as a `like` pattern. Absent for the whole server. */
  readonly database: string | undefined
}

/** What the connected account may do. `show grants` includes its active roles. */
export interface Privileges {
  /** Whether a grant on the whole database has this word, as in `trigger`. */
  here(word: string): boolean
  /** Whether it may create a trigger as another account's. */
  readonly setsDefiners: boolean
  /** Whether it may create triggers although the server keeps a binary log. */
  readonly isTrusted: boolean
}

/** `undefined` on a server that runs without accounts. */
export async function readPrivileges(
  connection: MigrationConnection,
  schema: string,
): Promise<Privileges | undefined> {
  const rows = await readRows(connection, 'show grants').catch(() => undefined)
  if (!rows) return undefined
  const grants = rows.flatMap((row) => grantIn(Object.values(row)[0] ?? '') ?? [])
  const has = (among: readonly Grant[], ...privileges: string[]): boolean =>
    among.some(({ words }) => words.some((word) => is(word, 'all', ...privileges)))
  const here = grants.filter(({ database }) => database === undefined || isLike(schema, database))
  const global = grants.filter(({ database }) => database === undefined)
  const isTrusted = has(global, 'super', 'set_user_id', 'set_any_definer')
  // MariaDB calls it `set user`.
  return { here: (word) => has(here, word), isTrusted, setsDefiners: isTrusted || has(global, 'set') }
}

/** Why the account surely cannot create triggers in a database. */
export async function readTriggerObstacle({
  connection,
  schema,
}: Server): Promise<Catalog['triggerObstacle']> {
  const privileges = await readPrivileges(connection, schema)
  if (!privileges) return undefined
  if (!privileges.here('trigger')) return 'privilege'
  if (privileges.isTrusted) return undefined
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
