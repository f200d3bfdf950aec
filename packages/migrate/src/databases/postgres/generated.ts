import { journalTable } from '@keywright/sql/internal'
import { oneLine } from '../../catalog/standard-sql.js'
import type { Step } from '../../changes/draft/step.js'
import type { Journalling } from '../generated.js'
import { lockStep } from './locks.js'
import { RESTORE_SETTINGS, useSettings } from './settings.js'
import { dollarQuoted, syntax } from './syntax.js'

const { literal } = syntax

/** The whole change is one `do` block, which returns at once where it has run. */
export const generated: Journalling = {
  resumes: false,
  returnsEarly: true,
  hasColumn(table, { name, type, filled }) {
    const conditions = [
      `attrelid = to_regclass(${literal(syntax.table(table))})`,
      `attname = ${literal(name)}`,
      ...(type ? [`format_type(atttypid, atttypmod) = ${literal(type)}`] : []),
      ...(filled ? ["(atthasdef or attidentity <> '')"] : []),
    ]
    return `exists (select from pg_attribute where ${conditions.join(' and ')})`
  },
  up({ steps, hasRun, stopIfRun, journalChecks, insert }) {
    // A timeout that is set inside the block would not apply to the block itself.
    const start = steps.findIndex(({ kind }) => kind !== 'session')
    const body = [
      ifJournal([`if exists (${hasRun}) then return; end if;`, ...executed(journalChecks)]),
      ...executed(steps.slice(start)),
      '-- Notes the change in keywright_changes.',
      ifJournal([`${insert('done', { step: 0, fingerprints: {} })};`]),
    ]
    return [
      ...steps.slice(0, start),
      { kind: 'schema', reason: stopIfRun('false').reason, lock: 'access exclusive', sql: [block(body)] },
    ]
  },
  timed: (steps, locking, lockTimeoutMs) => [
    sessionStep(
      "Lifts the role's time limits, limits each wait for a lock, and turns notices off.",
      useSettings(lockTimeoutMs, 'session'),
    ),
    ...(locking ? [lockStep(locking)] : []),
    ...steps,
    sessionStep('Puts those settings back.', RESTORE_SETTINGS),
  ],
  forgetIfFound: (forget) => ({ ...forget, sql: [block([ifJournal(forget.sql.map(execute))])] }),
}

/** The lines of a `do` block that run these steps. */
export function executed(steps: readonly Step[]): string[] {
  return steps.flatMap(({ reason, sql }) => [`-- ${oneLine(reason)}`, ...sql.map(execute)])
}

function sessionStep(reason: string, sql: string): Step {
  return { kind: 'session', reason, sql: [sql], lock: 'none' }
}

function execute(statement: string): string {
  return `execute ${dollarQuoted(statement)};`
}

function ifJournal(lines: readonly string[]): string {
  return `if to_regclass('${journalTable.name}') is not null then\n    ${lines.join('\n    ')}\n  end if;`
}

function block(lines: readonly string[]): string {
  return `do ${dollarQuoted(`begin\n  ${lines.join('\n  ')}\nend`)}`
}
