// The `sqlite3` shell carries on after an error, and a failed statement leaves its transaction open. So a script
// notes each check that passes, and ends with a statement that rolls everything back unless all have.
import type { Step } from '../../changes/draft/step.js'
import { LOCK } from './rebuild.js'

/** What makes a rebuild atomic. */
export const SAVEPOINT = 'savepoint keywright'

const PASSED = 'keywright_passed'
const CREATE = `create table if not exists ${PASSED} (mark constraint "Keywright: a step failed, so nothing was changed" check (mark is not null))`

/** A full disk ends the transaction. What follows must then be in another, to be rolled back in its turn. */
const STAY_IN_TRANSACTION = 'savepoint keywright_rest'

export function script(steps: readonly Step[], ownsTransaction: boolean): readonly Step[] {
  // D1 allows no savepoint. So under a migrator, steps that set none get none here.
  const mayRollBack = ownsTransaction || steps.some(({ sql }) => sql.includes(SAVEPOINT))
  if (!mayRollBack || steps.every(({ kind, repeatable }) => kind === 'guard' || repeatable))
    return steps.map(rowless)
  const checks = steps.flatMap(({ kind, sql }) => (kind === 'guard' ? sql : []))
  return [
    step('Starts a list of the checks that pass.', [
      'savepoint keywright_script',
      CREATE,
      // It is missing if another process held the database until now.
      `insert into ${PASSED} values ('start')`,
    ]),
    ...steps.map(watched),
    step('Takes everything back unless every check has passed.', [
      CREATE,
      `insert or rollback into ${PASSED} select null where (select count(*) from ${PASSED}) <> ${checks.length + 1}`,
      `drop table ${PASSED}`,
      'release keywright_script',
    ]),
  ]
}

/** A Durable Object's migrator may leave a row unread, and no table can be dropped until it is read. */
function rowless(each: Step): Step {
  if (each.kind !== 'guard') return each
  return { ...each, sql: each.sql.map((check) => `select 1 where (${check}) is null`) }
}

function watched(each: Step): Step {
  const { kind, sql } = each
  if (kind === 'guard') return { ...each, sql: sql.map((check) => `insert into ${PASSED} ${check}`) }
  return kind === 'data' ? { ...each, sql: [...sql, STAY_IN_TRANSACTION] } : each
}

function step(reason: string, sql: readonly string[]): Step {
  return { kind: 'schema', reason, sql, lock: LOCK }
}
