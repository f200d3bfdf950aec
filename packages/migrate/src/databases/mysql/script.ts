// A client such as `mariadb --force` carries on after an error, and no script can tell it to stop. So each statement
// is followed by two that make the session read-only if it failed. The server then refuses the rest, and the database
// is as under a client that had stopped. Such a client never gets that far, so its connection stays writable.
import type { Step } from '../../changes/draft/step.js'
import { failIf } from './syntax.js'

/** The second is prepared, as its setting has two names. MySQL cannot prepare the first. */
const WATCH = ['set @keywright_failed = @keywright_failed or @@error_count > 0', 'execute keywright_watch']

const HAS_OLD_NAME = "version() regexp '^(10|11[.]0)[.].*MariaDB'"

const watchWith = (setting: string): string =>
  `'set session ${setting} = @@session.${setting} or @keywright_failed'`

const START = [
  // A transaction that is open stays writable, so none may be open but those of the steps.
  'set @keywright_failed = false, @keywright_autocommit = @@session.autocommit',
  failIf(
    '@keywright_failed is null',
    'Keywright: this migration needs one session for all its statements. Nothing was changed. Run it with the migrator of your ORM.',
  ),
  'set session autocommit = 1',
  // MariaDB forgets an earlier error only at a statement that reads a table.
  `set @keywright_watch = (select if(${HAS_OLD_NAME},\n  ${watchWith('tx_read_only')},\n  ${watchWith('transaction_read_only')}) from (select 1) as one)`,
  'prepare keywright_watch from @keywright_watch',
]

const COMMIT_UNLESS_FAILED = [
  "set @keywright_end = if(@keywright_failed, 'rollback', 'commit')",
  'prepare keywright_end from @keywright_end',
  'execute keywright_end',
]

const END = [
  'deallocate prepare keywright_watch',
  'set session autocommit = @keywright_autocommit',
  failIf(
    '@keywright_failed',
    'Keywright: nothing after the first error was run. This session is now read-only. Reconnect and see "keywright status".',
  ),
]

export function script(steps: readonly Step[]): readonly Step[] {
  if (steps.every(({ kind, repeatable }) => kind === 'guard' || repeatable)) return steps
  const watched = (statement: string): string[] => [
    ...(statement === 'commit' ? COMMIT_UNLESS_FAILED : [statement]),
    ...WATCH,
  ]
  return [
    session('Makes the server refuse every statement that follows an error.', START),
    ...steps.map((step) => ({ ...step, sql: step.sql.flatMap(watched) })),
    session('Fails if an earlier statement has failed.', END),
  ]
}

function session(reason: string, sql: readonly string[]): Step {
  return { kind: 'session', reason, sql, lock: 'none' }
}
