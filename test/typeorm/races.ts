import { expect, it } from 'vitest'
import { isServer } from '../harness/index.ts'
import { Author, Book, Order } from './entities.ts'
import { code, type Library, outcomes, signal } from './library.ts'

const fifty = <T>(make: (n: number) => T) => Array.from({ length: 50 }, (_, n) => make(n))

export function raceTests(library: Library) {
  const pair = async () => {
    const books = await library.orm.manager.save(Book, [{ title: 'old' }, { title: 'old' }] as Book[])
    return books.sort((a, b) => (a.id < b.id ? -1 : 1)) as [Book, Book]
  }
  const titleOf = async ({ id }: Book) => (await library.orm.manager.findOneByOrFail(Book, { id })).title

  it('stops the save that the stock ORM lets overwrite a newer row', async () => {
    const stock = (await library.open()).getRepository(Order)
    const wired = library.orm.getRepository(Order)
    const order = await wired.save({ note: 'first' })
    await wired.update(order.id, { note: 'newer' })
    await expect(wired.save({ ...order, note: 'stale' })).rejects.toMatchObject(code('STALE_VERSION'))
    await stock.save({ ...order, note: 'stale' })
    expect(await stock.findOneBy({ id: order.id })).toMatchObject({ note: 'stale', version: 1 })
  })

  it("keeps only the winner's children when 50 saves cascade", async () => {
    const { manager } = library.orm
    const { id } = await manager.save(Author, {} as Author)
    const racers = fifty((n) =>
      manager.save(Author, { id, version: 1, name: `${n}`, books: [{ title: `${n}` }] }),
    )
    expect(await outcomes(racers)).toEqual({ ok: 1, STALE_VERSION: 49 })
    const { name, books } = await manager.findOneOrFail(Author, { where: { id }, relations: { books: true } })
    expect(books.map(({ title }) => title)).toEqual([name])
  })

  it('lets one of 50 racers soft-remove a row, and one recover it', async () => {
    const authors = library.orm.getRepository(Author)
    const { id } = await authors.save({})
    const oneWinner = { ok: 1, STALE_VERSION: 49 }
    expect(await outcomes(fifty(() => authors.softRemove({ id, version: 1 })))).toEqual(oneWinner)
    expect(await outcomes(fifty(() => authors.recover({ id, version: 2 })))).toEqual(oneWinner)
  })

  it('saves batches in opposite order without a deadlock', async () => {
    const books = await pair()
    const racers = fifty((n) => {
      const batch = books.map((book) => ({ ...book, title: `${n}` }))
      return library.orm.manager.save(Book, n % 2 ? batch : batch.reverse())
    })
    expect(await outcomes(racers)).toEqual({ ok: 1, STALE_VERSION: 49 })
    expect(await titleOf(books[0])).toBe(await titleOf(books[1]))
  })

  it.each([true, false])(
    'undoes a batch whose last row went stale (transaction: %s)',
    async (transaction) => {
      const { manager } = library.orm
      for (const method of ['save', 'remove'] as const) {
        const books = await pair()
        for (const book of books) book.title = 'new'
        library.afterNextRead(() => manager.update(Book, books[1].id, { title: 'between' }))
        const write =
          method === 'save'
            ? manager.save(Book, books, { transaction })
            : manager.remove(Book, books, { transaction })
        await expect(write).rejects.toMatchObject({ ...code('STALE_VERSION'), key: { id: books[1].id } })
        expect([await titleOf(books[0]), books[0].version]).toEqual(['old', 1])
      }
    },
  )

  it('does not commit half of a batch when the caller swallows the error', async () => {
    const books = await pair()
    const swallowing = library.orm.transaction(async (tx) => {
      library.afterNextRead(() => tx.update(Book, books[1].id, { title: 'between' }))
      const batch = books.map((book) => ({ ...book, title: 'new' }))
      await expect(tx.save(Book, batch)).rejects.toMatchObject(code('STALE_VERSION'))
    })
    await expect(swallowing).rejects.toMatchObject(code('RETRY_TRANSACTION'))
    expect(await titleOf(books[0])).toBe('old')
  })

  it('lets a transaction go on after a loser that wrote nothing', async () => {
    const { id } = await library.orm.manager.save(Author, {} as Author)
    await library.orm.transaction(async (tx) => {
      library.afterNextRead(() => tx.update(Author, id, { name: 'between' }))
      const loser = tx.save(Author, { id, version: 1, name: 'loser', books: [{}] })
      await expect(loser).rejects.toMatchObject(code('STALE_VERSION'))
    })
    const stored = await library.orm.manager.findOne(Author, { where: { id }, relations: { books: true } })
    expect(stored).toMatchObject({ name: 'between', books: [] })
  })

  if (isServer(library.kind)) {
    it('reports a deadlock between two saves as RETRY_TRANSACTION', async () => {
      const books = await pair()
      const holding = [signal(), signal()]
      const crossing = [0, 1].map((n) =>
        library.orm.transaction(async (tx) => {
          await tx.save(Book, { ...books[n], title: `${n}` })
          holding[n]!.fire()
          await holding[1 - n]!.fired
          await tx.save(Book, { ...books[1 - n], title: `${n}` })
        }),
      )
      expect(await outcomes(crossing)).toEqual({ ok: 1, RETRY_TRANSACTION: 1 })
    })
  }
}
