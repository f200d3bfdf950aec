// Where a driver would round 64-bit keys: the refusal, and each remedy that it names.
import { describe, expect, it } from 'vitest'
import { orms } from '../harness/index.ts'
import { load } from './runtimes.ts'

/** Defines `tryOut(db, strategy)`, which reports what a row's life gives, or the refusal at start-up. */
const PROGRAM = `
  import { eq, sql } from 'drizzle-orm'
  import { sqliteTable } from 'drizzle-orm/sqlite-core'
  import { flake53, tsid } from 'keywright'
  import { keywright } from 'keywright/drizzle'
  import { key, version } from 'keywright/drizzle/sqlite'

  async function tryOut(db, strategy, column = 'bigint') {
    const items = sqliteTable('items', { id: key(strategy, { column }).primaryKey(), version: version() })
    await db.run(sql\`drop table if exists items\`)
    await db.run(sql.raw('create table items (id ' + column + ' primary key, version int not null default 1)'))
    const refusal = await keywright(db, { schema: { items } }).then(() => {}, (error) => error)
    if (refusal) return refusal.code + ': ' + refusal.message
    const id = strategy.next()
    const inserted = await db.insert(items).values([{ id }, ...Array(150).fill({})]).returning()
    const [row] = await db.select().from(items).where(eq(items.id, id))
    const save = () => db.update(items).set(row).where(eq(items.id, id))
    await save()
    const stale = await (async () => (db.batch ? db.batch([save()]) : save()))().catch((error) => error.code)
    return { exact: row.id === id && inserted[0].id === id, rows: Number(await db.$count(items)), stale }
  }`

const WORKS = { exact: true, rows: 151, stale: 'STALE_VERSION' }

if (orms.includes('drizzle')) {
  describe('64-bit keys', () => {
    it('are refused at start-up on D1, unless they are kept as text', async () => {
      const source = `${PROGRAM}
        import { drizzle } from 'drizzle-orm/d1'
        const main = async (_input, DB) => [
          await tryOut(drizzle(DB), tsid({ node: 1 })),
          await tryOut(drizzle(DB), tsid({ node: 1 }), 'varchar(20)'),
          await tryOut(drizzle(DB), flake53({ node: 1 })),
        ]`
      const call = await load('worker', source)
      expect(await call({})).toEqual([expect.stringMatching(/^UNSAFE_NUMBER.*flake53/), WORKS, WORKS])
    })

    it.each([
      ['0.45', expect.stringMatching(/^UNSAFE_NUMBER.*safeIntegers/)],
      ['1', WORKS],
    ])('are exact or refused on bun:sqlite, with Drizzle %s', async (version, withoutSafeIntegers) => {
      const source = `${PROGRAM}
        import { Database } from 'bun:sqlite'
        import { drizzle } from 'drizzle-orm/bun-sqlite'
        const open = (safeIntegers) => drizzle({ client: new Database(':memory:', { safeIntegers }) })
        const main = async () => [await tryOut(open(false), tsid({ node: 1 })), await tryOut(open(true), tsid({ node: 1 }))]`
      const call = await load('bun', source, version === '0.45')
      expect(await call({})).toEqual([withoutSafeIntegers, WORKS])
    })
  })
}
