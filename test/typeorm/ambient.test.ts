import { type Keywright, keywright } from 'keywright/typeorm'
import {
  addTransactionalDataSource,
  deleteDataSourceByName,
  initializeTransactionalContext,
  runInTransaction,
} from 'typeorm-transactional'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { isServer } from '../harness/index.ts'
import { Account, Author, Book } from './entities.ts'
import { setups, signal, useLibrary } from './library.ts'

initializeTransactionalContext()

describe.each(setups)('typeorm-transactional with $name', (target) => {
  const library = useLibrary(target)

  describe.each([
    { first: 'Keywright', patch: true },
    { first: 'the library', patch: true },
    { first: 'the library', patch: false },
  ])('$first wired first, patch: $patch', ({ first, patch }) => {
    let kw: Keywright
    let source: typeof library.orm
    const name = `${first} ${patch}`
    /** Runs `work` in an ambient transaction that then rolls back. */
    const rolledBack = async (work: () => Promise<unknown>) => {
      const failing = runInTransaction(() => work().then(() => Promise.reject(new Error('undo'))))
      await expect(failing).rejects.toThrow('undo')
    }

    beforeAll(async () => {
      // PGlite has one connection, and so one data source.
      source = target.kind === 'pglite' ? library.orm : await library.open()
      if (first === 'Keywright') kw = await keywright(source)
      addTransactionalDataSource({ dataSource: source, patch })
      kw ??= await keywright(source)
    })
    afterAll(async () => {
      deleteDataSourceByName('default')
      await kw.close()
    })

    it("takes back kw's write with the transaction", async () => {
      const book = await kw.put(Book, { title: 'before' })
      await rolledBack(() => kw.update(Book, book, { title: 'undone' }))
      expect(await source.manager.findOneBy(Book, { id: book.id })).toMatchObject({
        title: 'before',
        version: 1,
      })
    })

    it('modifies a row that the transaction has locked', async () => {
      const authors = source.getRepository(Author)
      const author = await authors.save({ name: 'a' })
      await runInTransaction(async () => {
        await authors.save({ ...author, name: 'b' })
        await kw.modify(Author, author, (row) => ({ name: `${row.name}c` }))
      })
      expect(await authors.findOneBy({ id: author.id })).toMatchObject({ name: 'bc', version: 3 })
    })

    it('keeps no mapping of a transaction, and reuses no key that another may get', async () => {
      const map = kw.keyMap(name, Account)
      await rolledBack(() => map.resolveMany(['A', 'B', 'C', 'D', 'E', 'F', 'G', 'H']))
      expect(await map.find('A')).toBeUndefined()
      const { key } = await map.resolve('A')
      const [{ next }] = await source.query('select max(next_value) as next from keywright_counters')
      expect(BigInt(next)).toBeGreaterThan(BigInt(key))
      expect(await library.kw.keyMap(name, Account).find('A')).toBe(key)
    })

    it("keeps another caller's write out of the transaction", async () => {
      const [open, sent] = [signal(), signal()]
      const failing = rolledBack(async () => {
        open.fire()
        await sent.fired
      })
      await open.fired
      const put = kw.put(Book, {})
      if (isServer(target.kind)) await put
      sent.fire()
      await failing
      expect(await source.manager.existsBy(Book, { id: (await put).id })).toBe(true)
    })
  })
})
