import { describe, expect, it, onTestFinished } from 'vitest'
import { createDatabase, databaseKinds } from './index.ts'
import { needs } from './needs.ts'

describe.each(databaseKinds)('a test database on %s', (kind) => {
  const fresh = async () => {
    const database = await createDatabase(kind)
    onTestFinished(database.drop)
    return database
  }

  it('starts empty, and reads 64-bit integers exactly', async () => {
    for (const _ of [1, 2]) {
      const database = await fresh()
      await database.setUp()
      await database.exec('create table t (n bigint); insert into t values (7), (1000000000000000002)')
      const rows = await database.query('select n from t where n > ? order by n', [0])
      expect(rows).toEqual([{ n: 7 }, { n: '1000000000000000002' }])
      await database.drop()
    }
  })

  it('loads Chinook', needs('shared'), async () => {
    const database = await fresh()
    await database.loadChinook()
    expect(await database.query('select count(*) as n from Track')).toEqual([{ n: 3503 }])
  })
})
