import { In } from 'typeorm'
import { expect, it } from 'vitest'
import { isTypeOrm03 } from '../harness/versions.ts'
import { Account, Author, Book, Folder, Order, Page, Profile, Section, Tag, Ticket } from './entities.ts'
import { code, type Library } from './library.ts'

const ids = (rows: { id: unknown }[]) => rows.map(({ id }) => id).sort()

export function keyTests(library: Library) {
  it('pairs each row of a bulk insert with its own random key', async () => {
    const { manager } = library.orm
    const books = Array.from({ length: 250 }, (_, n) => ({ title: `bulk ${n}` }) as Book)
    const { identifiers } = await manager.insert(Book, books)
    const stored = new Map((await manager.find(Book)).map(({ id, title }) => [id, title]))
    expect(books.map(({ id }) => stored.get(id))).toEqual(books.map(({ title }) => title))
    expect(identifiers).toEqual(books.map(({ id }) => ({ id })))
  })

  it('stores the exact integer keys of a batch, and passes any other text as a value', async () => {
    const { manager } = library.orm
    const editors = ['1000000000000000001', '1000000000000000002']
    await manager.insert(
      Book,
      editors.map((editorId) => ({ editorId, title: 'edited' })),
    )
    const stored = await manager.findBy(Book, { title: 'edited' })
    expect(stored.map(({ editorId }) => editorId).sort()).toEqual(editors)

    const hostile = manager.createQueryBuilder().insert().into(Book)
    hostile.values([{ editorId: '7' }, { editorId: "7'), ('8" }])
    // Whether a column of integers takes such text is up to the database.
    await hostile.execute().catch(() => {})
    const [sql, parameters] = hostile.getQueryAndParameters()
    expect(sql).not.toContain("('8")
    expect(parameters).toContain("7'), ('8")
  })

  it('runs one update builder twice at once, and again afterwards', async () => {
    const { id } = await library.orm.manager.save(Book, { title: 'shared' } as Book)
    const update = library.orm.createQueryBuilder().update(Book).set({ title: 'again' }).where({ id })
    await Promise.all([update.execute(), update.execute()])
    await update.execute()
    expect(await library.orm.manager.findOneBy(Book, { id })).toMatchObject({ version: 4 })
  })

  it('makes a new key each time that one builder runs', async () => {
    const insert = library.orm.createQueryBuilder().insert().into(Book).values({ title: 'twice' })
    await insert.execute()
    await insert.execute()
    expect(await library.orm.manager.countBy(Book, { title: 'twice' })).toBe(2)
  })

  it('reports key and version when TypeORM is told not to reload', async () => {
    const { manager } = library.orm
    const book = await manager.save(Book, { title: 'a' } as Book, { reload: false })
    await manager.save(Book, Object.assign(book, { title: 'b' }), { reload: false })
    expect(await manager.findOneBy(Book, { id: book.id })).toMatchObject({ title: 'b', version: 2 })
    expect(book.version).toBe(2)
  })

  // TypeORM 0.3 has no such insert.
  if (!isTypeOrm03)
    it('refuses an insert from a select that leaves the key out', async () => {
      const insert = library.orm.createQueryBuilder().insert().into(Book, ['title'])
      const copy = insert.valuesFromSelect((select) => select.select('tag.name').from(Tag, 'tag'))
      await expect(copy.execute()).rejects.toMatchObject(code('UNSAFE_WRITE'))
    })

  it('keeps and reports the stored key when an upsert conflicts on another column', async () => {
    const { manager } = library.orm
    const { id } = await manager.save(Author, { email: 'ada@example.com' })
    const rows = [{ email: 'new@example.com' }, { email: 'ada@example.com', name: 'Ada' }] as Author[]
    const { identifiers } = await manager.upsert(Author, rows, ['email'])
    const added = await manager.findOneByOrFail(Author, { email: 'new@example.com' })
    expect(identifiers).toEqual([{ id: added.id }, { id }])
    expect(rows).toMatchObject([
      { id: added.id, version: 1 },
      { id, version: 2 },
    ])
    const supplied = { id: '5', email: 'ada@example.com', name: 'Lovelace' }
    expect((await manager.upsert(Author, supplied, ['email'])).identifiers).toEqual([{ id }])
    expect(await manager.findOneBy(Author, { id })).toMatchObject({ name: 'Lovelace', version: 3 })
  })

  it('keeps both keys of a hybrid through an upsert', async () => {
    const { manager } = library.orm
    const { id, publicId } = await manager.save(Order, { note: 'hybrid' })
    const again = { note: 'hybrid' }
    await manager.upsert(Order, [again, { note: 'another' }], ['note'])
    expect(again).toMatchObject({ id, publicId, version: 2 })
  })

  it('reports no key for a row that an insert skipped', async () => {
    const { manager } = library.orm
    await manager.insert(Author, { email: 'taken@example.com' })
    const rows = [{ email: 'taken@example.com' }, { email: 'free@example.com' }] as Author[]
    await manager.createQueryBuilder().insert().into(Author).values(rows).orIgnore().execute()
    const { id } = await manager.findOneByOrFail(Author, { email: 'free@example.com' })
    expect(rows.map((row) => row.id)).toEqual([undefined, id])
  })

  if (library.kind === 'postgres' || library.kind === 'pglite') {
    it('leaves the version of a row that an upsert finds unchanged', async () => {
      const { manager } = library.orm
      const { id } = await manager.save(Author, { email: 'same@example.com' })
      const options = { conflictPaths: ['email'], skipUpdateIfNoValuesChanged: true }
      const same = { email: 'same@example.com', name: 'Same' }
      await manager.upsert(Author, { ...same }, options)
      expect((await manager.upsert(Author, same, options)).identifiers).toEqual([{ id }])
      expect(same).toMatchObject({ version: 2 })
    })
  }

  if (library.kind === 'mysql' || library.kind === 'mariadb') {
    it('finds the stored key of a value that differs only in case', async () => {
      const { manager } = library.orm
      const { id } = await manager.save(Author, { email: 'case@example.com' })
      const { identifiers } = await manager.upsert(Author, { email: 'CASE@example.com' }, ['email'])
      expect(identifiers).toEqual([{ id }])
    })
  }

  it('derives a key from a cascaded parent, and from what a listener sets', async () => {
    const { manager } = library.orm
    const profile = await manager.save(manager.create(Profile, { kind: 'MAIN', author: {} }))
    expect(profile.id).toBe(`${profile.author.id}-main`)
    await manager.insert(Profile, manager.create(Profile, { kind: 'OTHER', authorId: profile.author.id }))
    expect(await manager.existsBy(Profile, { id: `${profile.author.id}-other` })).toBe(true)
  })

  it('keeps neighbouring 64-bit keys apart in links, relation ids and raw results', async () => {
    const { manager } = library.orm
    const [id, neighbour] = ['1000000000000000002', '1000000000000000003']
    const [kept, dropped, added] = await manager.save(Tag, [{}, {}, {}] as Tag[])
    await manager.save(Author, [
      { id, tags: [kept!, dropped!], books: [{ editorId: neighbour }] },
      { id: neighbour, tags: [dropped!] },
    ])
    await manager.save(Author, { id, tags: [kept!, added!] })
    const order = { id: 'ASC' } as const
    const where = { id: In([id, neighbour]) }
    const found = await manager.find(Author, { where, order, relations: { tags: true, books: true } })
    expect(found.map(({ tags }) => ids(tags))).toEqual([ids([kept!, added!]), ids([dropped!])])
    expect(kept!.id).toBeTypeOf('number')
    const book = await manager.findOne(Book, { where: { editorId: neighbour }, loadRelationIds: true })
    expect(book).toMatchObject({ author: id, editorId: neighbour })
    const raw = manager.createQueryBuilder(Author, 'a').select('max(a.id)', 'top').where(where)
    expect(await raw.getRawOne()).toEqual({ top: neighbour })
  })

  it('takes a key as a bigint, and refuses a number that may be rounded', async () => {
    const { manager } = library.orm
    await manager.save(Author, { id: (2n ** 60n) as never, name: 'a' })
    await manager.save(Author, { id: (2n ** 60n) as never, name: 'b' })
    expect(await manager.findOneBy(Author, { id: String(2n ** 60n) })).toMatchObject({
      name: 'b',
      version: 2,
    })
    await expect(manager.insert(Author, { id: (2 ** 61) as never })).rejects.toMatchObject(
      code('UNSAFE_NUMBER'),
    )
  })

  it('holds small 64-bit keys as strings too, and keeps one that is supplied', async () => {
    const { manager } = library.orm
    const { id } = await manager.save(Account, {} as Account)
    expect((await manager.findOneByOrFail(Account, { id })).id).toMatch(/^\d+$/)
    expect((await manager.save(Ticket, { audit: { by: 'a' } })).id).toBe('1')
    await manager.insert(Ticket, { id: '500' })
    expect((await manager.findOneByOrFail(Ticket, { id: '500' })).id).toBe('500')
  })

  it('reads and writes binary(16) keys as text, through relations too', async () => {
    const { manager } = library.orm
    const folder = await manager.save(Folder, { pages: [{}, {}] } as Folder)
    const { id, pages } = folder
    expect(id).toMatch(/^[\da-f-]{36}$/)
    await manager.save(Folder, Object.assign(folder, { pinned: [pages[0]!] }))
    await manager.save(Folder, Object.assign(folder, { pinned: [pages[1]!] }))
    for (const relationLoadStrategy of ['join', 'query'] as const) {
      const relations = { pages: true, pinned: true }
      const found = await manager.findOneOrFail(Folder, {
        where: { id: In([id]) },
        relations,
        relationLoadStrategy,
      })
      expect([found.id, ids(found.pages), ids(found.pinned)]).toEqual([id, ids(pages), [pages[1]!.id]])
    }
    expect(await manager.countBy(Page, { folder: { id } })).toBe(2)
    expect(await manager.createQueryBuilder(Folder, 'f').where('f.id = :id', { id }).getCount()).toBe(1)
    const linked = await manager.findOneOrFail(Folder, { where: { id }, loadRelationIds: true })
    expect(linked.pinned).toEqual([pages[1]!.id])
    await manager.createQueryBuilder().relation(Folder, 'pinned').of(id).add(pages[0]!.id)
    await manager.createQueryBuilder().relation(Folder, 'pinned').of(id).remove(pages[1]!.id)
    expect(ids(await manager.createQueryBuilder().relation(Folder, 'pinned').of(id).loadMany())).toEqual([
      pages[0]!.id,
    ])
    expect(await library.kw.update(Folder, { id, version: 5 }, {})).toEqual({ id, version: 6 })
  })

  it('builds and reshapes a tree, raising the version of the moved node only', async () => {
    const sections = library.orm.getTreeRepository(Section)
    const root = await sections.save({ children: [{ children: [{}] }, {}] } as Section)
    const [moved, target] = root.children as [Section, Section]
    await sections.save({ id: moved.id, version: 1, parent: target })
    const versions = (await sections.findDescendants(target)).map(({ id, version }) => [id, version])
    expect(Object.fromEntries(versions)).toEqual({
      [target.id]: 1,
      [moved.id]: 2,
      [moved.children[0]!.id]: 1,
    })
    await expect(library.kw.put(Section, {})).rejects.toMatchObject(code('UNSUPPORTED'))
  })
}
