import { readValue } from '../connection.js'
import { refusal } from '../refusal.js'
import type { Entry, Journal } from './journal.js'
import { ANOTHER_RUN } from './lock.js'
import type { Verification } from './model.js'
import { execute, failure, findingsOf, type Listener, runSteps } from './run-steps.js'

/** PostgreSQL and SQLite: the steps, their verification and the journal's entry commit together or not at all. */
export async function runAtomically(
  journal: Journal,
  record: Entry['record'],
  last: Entry | undefined,
  listener: Listener,
): Promise<Verification> {
  const { connection } = journal
  const sqlite = connection.dialect === 'sqlite'
  const enforced = sqlite && (await readValue(connection, 'pragma foreign_keys')) === '1'
  // The steps are safe with foreign keys enforced, but slower.
  if (enforced) await connection.execute('pragma foreign_keys = off')
  try {
    await connection
      .execute(sqlite ? 'begin immediate' : 'begin isolation level read committed')
      .catch((cause) => {
        throw /locked|busy/i.test(String(cause))
          ? refusal('Another process is writing to the database. Try again when it is done.')
          : cause
      })
    try {
      const verification = await runInTransaction(journal, record, last, listener)
      await connection.execute('commit')
      return verification
    } catch (error) {
      await execute(journal, ['rollback', ...(sqlite ? ['pragma legacy_alter_table = off'] : [])]).catch(
        () => {},
      )
      throw error
    }
  } finally {
    if (enforced) await connection.execute('pragma foreign_keys = on').catch(() => {})
  }
}

async function runInTransaction(
  journal: Journal,
  record: Entry['record'],
  last: Entry | undefined,
  listener: Listener,
): Promise<Verification> {
  await journal.create()
  if ((await journal.latest())?.id !== last?.id) throw refusal(ANOTHER_RUN)
  const entry = await journal.start(record)
  try {
    const verification = await runSteps(journal, entry, listener, async (step, index) => {
      await execute(journal, step.sql)
      entry.progress.step = index + 1
    })
    if (!verification.ok) throw new Error(`its result is not what was planned.${findingsOf(verification)}`)
    await journal.save({ ...entry, state: 'done' })
    return verification
  } catch (cause) {
    throw failure(entry, cause, 'Nothing was changed.')
  }
}
