import { allOrNone, raw, runAsync, wait } from '@keywright/sql/internal'
import { describe, expect, it, onTestFinished } from 'vitest'
import { createDatabase, databaseKinds } from '../harness/index.ts'

describe.each(databaseKinds.filter((kind) => kind !== 'pglite'))('all or none on %s', (kind) => {
  /** Stores the row 1 in a transaction, runs `then`, fails, and gives the error with the rows that are left. */
  async function failAfter(then: string[], undoing: string) {
    const database = await createDatabase(kind)
    onTestFinished(database.drop)
    await database.exec('create table t (n integer primary key)')
    await database.query('begin')
    const spoiled: unknown[] = []
    const spoil = (cause: unknown) => spoiled.push(cause)
    const session = { ...database.port, tx: undefined, inTransaction: true, spoil }
    function* work() {
      for (const text of ['insert into t values (1)', ...then]) yield* wait(session.execute(raw(text)))
      throw new Error('late')
    }
    function* undo() {
      yield* wait(session.execute(raw(undoing)))
    }
    const error = await runAsync(allOrNone(database.dialect, session, { work, undo })).catch((error) => error)
    await database.query('commit').catch(() => {})
    return { error, spoiled, rows: await database.query('select n from t') }
  }

  it('keeps none of the work if it cannot be undone, and spoils the transaction', async () => {
    const { error, spoiled, rows } = await failAfter([], 'delete from forbidden')
    expect([error.message, spoiled, rows]).toEqual(['late', [error], []])
  })

  it("undoes nothing once the transaction has ended, as the row may then be another writer's", async () => {
    const { error, rows } = await failAfter(['rollback', 'insert into t values (1)'], 'delete from t')
    expect([error.code, rows]).toEqual([kind === 'postgres' ? undefined : 'RETRY_TRANSACTION', [{ n: 1 }]])
  })
})
