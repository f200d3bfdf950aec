// A generated migration keeps the journal just as `executor.ts` does, so `finish` and `abort` can take over after any
// statement. It cannot pass over a change that has run, as no statement on triggers can be made conditional. It stops.
import { journalTable } from '@keywright/sql/internal'
import { recordStep } from '../../changes/draft/own-tables.js'
import { countedAt, type Step } from '../../changes/draft/step.js'
import type { StoredProgress } from '../../journal-format.js'
import type { JournalledMigration, Journalling } from '../generated.js'
import { bulk } from './bulk.js'
import { isAlter, NO_FINGERPRINT } from './executor.js'
import { RELEASE_LOCK, TAKE_LOCK } from './run-lock.js'
import { failIf, literal, standard } from './syntax.js'

const JOURNAL: string = journalTable.name
const ENTRY = '@keywright_entry'

export const generated: Journalling = {
  findsJournal: false,
  resumes: true,
  skips: false,
  hasColumn({ schema, name: table }, { name, type, filled }) {
    const conditions = [
      `table_schema = ${schema === undefined ? 'database()' : literal(schema)}`,
      `table_name = ${literal(table)}`,
      `column_name = ${literal(name)}`,
      // Only some servers show the width of an integer.
      ...(type ? [`data_type = ${literal(/^\w*/.exec(type)?.[0] ?? type)}`] : []),
      ...(type && !/int/.test(type) ? [`column_type = ${literal(type)}`] : []),
      ...(filled ? ["(instr(extra, 'auto_increment') > 0 or column_default <> 'NULL')"] : []),
    ]
    return `exists (select 1 from information_schema.columns where ${conditions.join(' and ')})`
  },
  up,
}

function up(migration: JournalledMigration): Step[] {
  const { steps, offset, stopIfRun, stopIfUnfinished, insert } = migration
  // A check that fails before the first change leaves no entry, so the migration can simply be run again.
  const start = steps.findIndex(({ kind }) => kind === 'schema' || kind === 'data')
  const lastFrozen = steps.findLastIndex(({ frozen }) => frozen)
  const counted = countedAt(steps)
  const noted = (step: Step, at: number): Step[] => {
    const next = steps[at + 1]
    const note = saving([
      `'$.step', ${offset + at + 1}`,
      ...(next && isAlter(next)
        ? [`'$.fingerprints', json_object('${offset + at + 1}', '${NO_FINGERPRINT}')`]
        : []),
    ])
    const sql =
      step.kind === 'data' ? ['start transaction', ...step.sql, note, 'commit'] : [...step.sql, note]
    return [
      ...(at === counted ? [countBefore(migration)] : []),
      { ...step, sql },
      ...(at === lastFrozen ? [compareCounts(migration)] : []),
    ]
  }
  const first = steps[start] as Step
  const progress: StoredProgress = {
    step: offset + start,
    fingerprints: isAlter(first) ? { [offset + start]: NO_FINGERPRINT } : {},
  }
  return [
    stopIfRun,
    stopIfUnfinished,
    ...steps.slice(0, start),
    // It is taken late, as a migrator's pool may keep the connection of a migration that has failed a check.
    check('Takes the lock against a second run, and checks that none has come meanwhile.', [
      `set @keywright_locked = ${TAKE_LOCK}`,
      failIf(
        'not (@keywright_locked <=> 1)',
        'Keywright: another change is at work on this database. Wait for it to end.',
      ),
      ...stopIfRun.sql,
      ...stopIfUnfinished.sql,
    ]),
    recordStep('Stores the steps in the journal, for "keywright finish" and "keywright abort".', [
      insert('unfinished', progress),
      `set ${ENTRY} = (select max(id) from ${JOURNAL})`,
      ...bulk.setRecordAside(ENTRY),
    ]),
    ...steps.flatMap((step, at) => (at < start ? [] : noted(step, at))),
    recordStep('Notes in the journal that the change is done.', [
      ...bulk.putBack(ENTRY),
      `update ${JOURNAL} set state = 'done', finished_at = ${standard.dialect.nowMs.text(standard.dialect)} where id = ${ENTRY}`,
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
