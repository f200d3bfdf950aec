// The settings that a locking change needs, whatever the role's defaults are. A generated migration cannot count
// on a transaction, so it sets them for the session, and puts the former values back for the migrations that follow.
import { ATTEMPT_MS } from './locks.js'

/** With its tables locked, a change seldom waits again, and would lose all its work by giving up. */
const LATER_LOCK_MS = 2000

/** They would cancel a long rewrite. A server before PostgreSQL 17 lacks the second. */
const TIME_LIMITS = "'statement_timeout', 'transaction_timeout'"
const CHANGED = `from pg_settings where name in (${TIME_LIMITS}, 'lock_timeout')`
const FORMER = "'keywright.former_' || name"

export function useSettings(lockTimeoutMs: number, scope: 'transaction' | 'session'): string {
  const isLocal = scope === 'transaction'
  const value = `case name when 'lock_timeout' then '${Math.max(lockTimeoutMs, LATER_LOCK_MS)}' else '0' end`
  return `select set_config(${FORMER}, setting, ${isLocal}), set_config(name, ${value}, ${isLocal}),
  set_config('${ATTEMPT_MS}', '${lockTimeoutMs}', ${isLocal})
${CHANGED}`
}

export const RESTORE_SETTINGS: string = `select set_config(name, coalesce(nullif(current_setting(${FORMER}, true), ''), setting), false)
${CHANGED}`
