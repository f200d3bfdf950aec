// The settings that a locking change needs, whatever the role's defaults are. A generated migration cannot count
// on a transaction, so it sets them for the session, and puts the former values back for the migrations that follow.
import { ATTEMPT_MS } from './locks.js'

/** With its tables locked, a change seldom waits again, and would lose all its work by giving up. */
const LATER_LOCK_MS = 2000

/** They would cancel a long rewrite. A server before PostgreSQL 17 lacks the second. */
const TIME_LIMITS = "'statement_timeout', 'transaction_timeout'"
/** Each `if not exists` that finds its table raises a notice, which postgres.js prints at length. */
const NOTICES = "'client_min_messages'"
const CHANGED = `from pg_settings where name in (${TIME_LIMITS}, 'lock_timeout', ${NOTICES})`
const FORMER = "'keywright.former_' || name"

export function useSettings(lockTimeoutMs: number, scope: 'transaction' | 'session'): string {
  const isLocal = scope === 'transaction'
  const laterLockMs = Math.max(lockTimeoutMs, LATER_LOCK_MS)
  const value = `case name when 'lock_timeout' then '${laterLockMs}' when ${NOTICES} then 'warning' else '0' end`
  return `select set_config(${FORMER}, setting, ${isLocal}), set_config(name, ${value}, ${isLocal}),
  set_config('${ATTEMPT_MS}', '${lockTimeoutMs}', ${isLocal})
${CHANGED}`
}

export const RESTORE_SETTINGS: string = `select set_config(name, coalesce(nullif(current_setting(${FORMER}, true), ''), setting), false)
${CHANGED}`
