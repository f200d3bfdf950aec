import { PrismaPg } from '@prisma/adapter-pg'
import pg from 'pg'
import { describe, expect, it, onTestFinished } from 'vitest'
import { type DatabaseKind, databaseKinds, orms } from '../harness/index.ts'
import { driverAdapter } from '../harness/orms/prisma.ts'
import { blogDatabase, wire } from './blog.ts'

type Send = (sql: string) => Promise<unknown>

/** After a rollback, one id still has one key, and no two callers have the same key. */
async function expectNothingKept(
  kind: DatabaseKind,
  adapter: () => Promise<object>,
  begin: string,
  send?: Send,
) {
  const { keys, prisma } = await wire(kind, await adapter())
  const kw = keys.bind(prisma)
  const raw: Send = send ?? ((sql) => prisma.$executeRawUnsafe(sql))
  const map = kw.keyMap('legacy', 'Entry')
  await map.resolve('before')

  await raw(begin)
  await map.resolve('A')
  for (let row = 0; row < 4; row++) await prisma.entry.create({ data: {} })
  await raw('rollback')
  const { key } = await map.resolve('A')

  const other = await wire(kind, await adapter())
  const otherKw = other.keys.bind(other.prisma)
  expect(await otherKw.keyMap('legacy', 'Entry').find('A')).toBe(key)
  const drawn = [key]
  for (let turn = 0; turn < 6; turn++) drawn.push(await kw.next('Entry'), await otherKw.next('Entry'))
  expect(new Set(drawn).size).toBe(drawn.length)
  await Promise.all([kw.close(), otherKw.close()])
}

// Prisma prepares each raw statement, and MySQL refuses to prepare a BEGIN.
const kinds = databaseKinds.filter((kind) => kind !== 'mysql')

for (const kind of orms.includes('prisma') ? kinds : []) {
  describe(`a transaction that Prisma did not begin, on ${kind}`, () => {
    const openers = kind === 'sqlite' ? ['BEGIN IMMEDIATE', 'savepoint test'] : ['/* test */ begin']
    it.each(openers)('keeps no mapping and repeats no key after a raw %s', async (begin) => {
      const database = await blogDatabase(kind)
      await expectNothingKept(kind, () => driverAdapter(database, 1), begin)
    })

    if (kind === 'postgres') {
      it("does the same after one on the application's own pool", async () => {
        const { url } = await blogDatabase(kind)
        const pool = new pg.Pool({ connectionString: url, max: 1 })
        onTestFinished(() => pool.end())
        await expectNothingKept(
          kind,
          async () => new PrismaPg(pool),
          'begin',
          (sql) => pool.query(sql),
        )
      })
    }

    if (kind === 'pglite') {
      it("does the same after one on the application's own PGlite", async () => {
        const database = await blogDatabase(kind)
        await expectNothingKept(
          kind,
          () => driverAdapter(database, 1),
          'begin',
          (sql) => database.pglite!.exec(sql),
        )
      })
    }
  })
}
