// A generated migration keeps the journal just as `executor.ts` does, so `finish` and `abort` can take over after any
// statement. `conditional.ts` has it pass over a change that has run.
import { journalTable } from '@keywright/sql/internal'
import { recordStep } from '../../changes/draft/own-tables.js'
import { countedAt, type Step } from '../../changes/draft/step.js'
import type { StoredProgress } from '../../journal-format.js'
import type { JournalledMigration, Journalling } from '../generated.js'
import { awaitingLocks } from './await-locks.js'
import { bulk } from './bulk.js'
import { DUE, skippingOf, when } from './conditional.js'
import { isAlter, NO_FINGERPRINT } from './executor.js'
import { RELEASE_LOCK, TAKE_LOCK } from './run-lock.js'
import { failIf, isTable, literal, standard } from './syntax.js'

const JOURNAL: string = journalTable.name
const ENTRY = '@keywright_entry'
const ANOTHER_RUN = 'another change is at work on this database.'
const HAS_JOURNAL = `exists (select 1 from information_schema.tables where ${isTable({ name: JOURNAL })})`

export const generated: Journalling = {
  resumes: true,
  returnsEarly: false,
  hasColumn(table, { name, type, filled }) {
    const conditions = [
      isTable(table),
      `column_name = ${literal(name)}`,
      // Only some servers show the width of an integer.
      ...(type ? [`data_type = ${literal(/^\w*/.exec(type)?.[0] ?? type)}`] : []),
      ...(type && !/int/.test(type) ? [`column_type = ${literal(type)}`] : []),
      ...(filled ? ["(instr(extra, 'auto_increment') > 0 or column_default <> 'NULL')"] : []),
    ]
    return `exists (select 1 from information_schema.columns where ${conditions.join(' and ')})`
  },
  up,
  timed: awaitingLocks,
  forgetIfFound: (forget) => ({ ...forget, sql: forget.sql.flatMap((sql) => when(HAS_JOURNAL, sql)) }),
}

function up(migration: JournalledMigration): Step[] {
  const { steps, offset, isSetUp, hasRun, stopIfRun, journalChecks, insert } = migration
  const { ifDue, isUnable, session } = skippingOf(migration)
  const ifJournal = (sql: string): string[] => (isSetUp ? [sql] : when(HAS_JOURNAL, sql))
  const conditional = (step: Step): Step => {
    if (step.kind !== 'session') return { ...step, sql: ifDue(step.sql) }
    return step === steps[0] ? { ...step, sql: [...step.sql, ...session] } : step
  }
  // A check that fails before the first change leaves no entry, so the migration can simply be run again.
  const start = steps.findIndex(({ kind }) => kind === 'schema' || kind === 'data')
  const lastFrozen = steps.findLastIndex(({ frozen }) => frozen)
  const counted = countedAt(steps)
  const noted = (step: Step, at: number): Step[] => {
    const next = steps[at + 1]
    // Where the change has run there is no entry, and a note finds no row.
    const note = ifJournal(
      saving([
        `'$.step', ${offset + at + 1}`,
        ...(next && isAlter(next)
          ? [`'$.fingerprints', json_object('${offset + at + 1}', '${NO_FINGERPRINT}')`]
          : []),
      ]),
    )
    const work = [...conditional(step).sql, ...note]
    return [
      ...(at === counted ? [conditional(countBefore(migration))] : []),
      { ...step, sql: step.kind === 'data' ? ['start transaction', ...work, 'commit'] : work },
      ...(at === lastFrozen ? [conditional(compareCounts(migration))] : []),
    ]
  }
  const first = steps[start] as Step
  const progress: StoredProgress = {
    step: offset + start,
    fingerprints: isAlter(first) ? { [offset + start]: NO_FINGERPRINT } : {},
  }
  const checks = journalChecks.map((step) => ({ ...step, sql: step.sql.flatMap(ifJournal) }))
  const makesEntry = isSetUp ? DUE : `${DUE} and ${HAS_JOURNAL}`
  return [
    ...checks,
    check('Finds out whether this database has had the change.', [
      `set ${DUE} = true, ${ENTRY} = null`,
      ...ifJournal(`set ${DUE} = not exists (${hasRun})`),
    ]),
    stopIfRun(`not ${DUE} and (${isUnable ?? 'false'})`),
    ...steps.slice(0, start).map(conditional),
    // It is taken late, as a migrator's pool may keep the connection of a migration that has failed a check.
    {
      ...check('Keeps a second run of Keywright out, and checks that none has come meanwhile.', [
        // The migrator's transaction would show the journal as it was.
        'commit',
        `set @keywright_locked = ${TAKE_LOCK}`,
        failIf('not (@keywright_locked <=> 1)', `Keywright: ${ANOTHER_RUN} Wait for it to end.`),
        ...checks.flatMap(({ sql }) => sql),
        ...ifJournal(failIf(`${DUE} = exists (${hasRun})`, `Keywright: ${ANOTHER_RUN} Migrate again.`)),
      ]),
      lock: 'named lock',
    },
    recordStep('Stores the steps in keywright_changes, for "keywright finish" and "keywright abort".', [
      ...when(makesEntry, insert('unfinished', progress)),
      ...when(makesEntry, `set ${ENTRY} = (select max(id) from ${JOURNAL})`),
      ...bulk.setRecordAside(ENTRY).flatMap(ifJournal),
    ]),
    ...steps.flatMap((step, at) => (at < start ? [] : noted(step, at))),
    recordStep('Notes in keywright_changes that the change is done.', [
      ...bulk.putBack(ENTRY).flatMap(ifJournal),
      ...ifJournal(
        `update ${JOURNAL} set state = 'done', finished_at = ${standard.dialect.nowMs.text(standard.dialect)} where id = ${ENTRY}`,
      ),
      'commit',
      RELEASE_LOCK,
    ]),
  ]
}

/** Each change is a path in the progress and its new value. */
function saving(changes: readonly string[]): string {
  return `update ${JOURNAL} set progress = json_set(progress, ${changes.join(', ')}) where id = ${ENTRY}`
}

function countBefore({ counts }: JournalledMigration): Step {
  const rows = counts.rows.map((query) => `(${query})`)
  const links = counts.links.map(
    ({ before }) =>
      `(select concat('{"intact":', intact, ',"broken":', total - intact, '}') from (${before}) as counted)`,
  )
  const list = (values: readonly string[]): string => `concat_ws(',', ${[...values, 'null'].join(',\n  ')})`
  return recordStep('Counts the rows and links.', [
    `set @keywright_counts = concat('{"rows":[', ${list(rows)}, '],"links":[', ${list(links)}, ']}')`,
    saving(["'$.baseline', json_extract(@keywright_counts, '$')"]),
    ...bulk.setCountsAside(ENTRY),
  ])
}

function compareCounts({ counts }: JournalledMigration): Step {
  const was = (path: string): string => `json_extract(@keywright_counts, '$.${path}') + 0`
  const losses = [
    ...counts.rows.map((query, at) => `(${query}) <> ${was(`rows[${at}]`)}`),
    ...counts.links.map(
      ({ after }, at) =>
        `(select intact <> ${was(`links[${at}].intact`)} or total - intact > ${was(`links[${at}].broken`)} from (${after}) as counted)`,
    ),
  ]
  return check('Checks that every row and link is still there, before writes are allowed again.', [
    failIf(losses.join('\n  or '), 'Keywright: rows or links were lost. "keywright finish" says which.'),
    saving(["'$.verified', json_extract('true', '$')"]),
  ])
}

function check(reason: string, sql: readonly string[]): Step {
  return { kind: 'guard', reason, sql, lock: 'none' }
}
