import { createRequire } from 'node:module'
import { keywright } from 'keywright/typeorm'
import { expect, it } from 'vitest'
import { isServer } from '../harness/index.ts'
import { Account, Author, Book } from './entities.ts'
import { code, type Library, statementsOf } from './library.ts'

const require = createRequire(import.meta.url)

/** Transactions that are begun with `query('begin')`, of which TypeORM knows nothing. */
export function rawTransactionTests(library: Library) {
  if (isServer(library.kind)) {
    // The older driver of each pair cannot say whether a transaction is open.
    const drivers = library.kind === 'postgres' ? ['pg', 'pg-8.16'] : ['mysql2', 'mysql2-3.14']
    it.each(drivers)(
      'refuses a pooled connection that is in one, until it has ended, on %s',
      async (driver) => {
        const source = await library.open({ poolSize: 1, driver: require(driver) })
        const kw = await keywright(source)
        const map = kw.keyMap(driver, Book)
        await source.query('/* by hand */ begin')
        await expect(map.resolve('A')).rejects.toMatchObject(code('UNSUPPORTED'))
        await source.query('rollback')
        const { key } = await map.resolve('A')
        await kw.close()
        expect(await library.kw.keyMap(driver, Book).find('A')).toBe(key)
      },
    )

    it.each(drivers)('reads 64-bit keys exactly and checks versions on %s', async (driver) => {
      const source = await library.open({ driver: require(driver) })
      const kw = await keywright(source)
      const author = await source.manager.save(Author, {} as Author)
      const copy = await source.manager.findOneByOrFail(Author, { id: author.id })
      expect(copy.id).toBe(author.id)
      await kw.update(Author, author, { name: 'first' })
      await expect(source.manager.save(Author, { ...copy, name: 'second' })).rejects.toMatchObject(
        code('STALE_VERSION'),
      )
      await kw.close()
    })

    it('takes a word in a statement for no transaction', async () => {
      const source = await library.open({ poolSize: 1 })
      const kw = await keywright(source)
      await source.query(`select 'begin' as word`)
      expect(await kw.put(Book, {})).toMatchObject({ version: 1 })
      await kw.close()
    })

    it('does not commit one with a transaction of its own', async () => {
      const runner = library.orm.createQueryRunner()
      await runner.query('begin')
      await runner.manager.upsert(Author, { email: 'raw' }, ['email'])
      await runner.query('rollback')
      await runner.release()
      expect(await library.orm.manager.existsBy(Author, { email: 'raw' })).toBe(false)
    })
    return
  }

  it('joins one, and keeps neither its mappings nor its leases after a rollback', async () => {
    const { orm, kw } = library
    const map = kw.keyMap('raw', Book)
    const accounts = () => orm.manager.save(Account, [{}, {}, {}, {}, {}, {}, {}, {}] as Account[])
    await orm.query('begin')
    await map.resolve('A')
    await accounts()
    await orm.query('rollback')
    expect(await map.find('A')).toBeUndefined()
    const { id } = await orm.manager.save(Account, {} as Account)
    const [{ next }] = await orm.query(`select max(next_value) as next from keywright_counters`)
    expect(BigInt(next)).toBeGreaterThan(BigInt(id))
  })

  if (library.kind === 'sqlite' && library.driver !== 'sqlite3') {
    it("notices one that was begun on the driver's own connection", async () => {
      const connection = Reflect.get(library.orm.driver, 'databaseConnection')
      const map = library.kw.keyMap('raw', Book)
      connection.exec('begin')
      await map.resolve('C')
      connection.exec('rollback')
      expect(await map.find('C')).toBeUndefined()
    })
  }

  it('takes a word in a statement for no transaction', async () => {
    await library.orm.query(`select 'begin' as word`)
    // Inside another, this transaction would be a savepoint.
    expect(await statementsOf(library, () => library.orm.transaction(async () => {}))).toEqual([])
  })
}
