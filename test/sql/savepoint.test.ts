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
    const session = { ...database.port, tx: undefined, inTransaction: true }
    function* work() {
      for (const text of ['insert into t values (1)', ...then]) yield* wait(session.execute(raw(text)))
      throw new Error('late')
    }
    function* undo() {
      yield* wait(session.execute(raw(undoing)))
    }
    const error = await runAsync(allOrNone(session, work, undo)).catch((error) => error)
    return { error, rows: await database.query('select n from t') }
  }

  it('goes back to the savepoint if the work cannot be undone', async () => {
    const { error, rows } = await failAfter([], 'delete from forbidden')
    expect([error.message, rows]).toEqual(['late', []])
  })

  it("undoes nothing once the transaction has ended, as the row may then be another writer's", async () => {
    const { error, rows } = await failAfter(['rollback', 'insert into t values (1)'], 'delete from t')
    expect([error.code, rows]).toEqual(['RETRY_TRANSACTION', [{ n: 1 }]])
  })
})
