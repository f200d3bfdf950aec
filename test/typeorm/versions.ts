import { httpStatus, KeywrightError } from 'keywright'
import { keywright } from 'keywright/typeorm'
import { OptimisticLockVersionMismatchError } from 'typeorm'
import { expect, it } from 'vitest'
import { isTypeOrm03 } from '../harness/versions.ts'
import { Account, Author, Book, Order, Tag, Ticket } from './entities.ts'
import { code, type Library } from './library.ts'

export function versionTests(library: Library) {
  const read = (id: string) => library.orm.manager.findOneOrFail(Author, { where: { id }, withDeleted: true })

  it("checks TypeORM's own @VersionColumn, and never lowers it", async () => {
    const orders = library.orm.getRepository(Order)
    const { id } = await orders.save({})
    const [first, second] = [await orders.findOneByOrFail({ id }), await orders.findOneByOrFail({ id })]
    await orders.save(Object.assign(first, { note: 'one' }))
    await orders.save(Object.assign(first, { note: 'two' }))
    await expect(orders.save(Object.assign(second, { note: 'lost' }))).rejects.toMatchObject({
      ...code('STALE_VERSION'),
      entity: 'Order',
      key: { id },
      expectedVersion: 1,
      currentVersion: 3,
    })
    expect(await orders.findOneBy({ id })).toMatchObject({ note: 'two', version: 3 })
  })

  it("throws a stale version as TypeORM's own error and as Keywright's", async () => {
    const { manager } = library.orm
    const { id } = await manager.save(Author, { name: 'first' })
    await manager.update(Author, id, { name: 'second' })
    const old = { id, version: 1, name: 'lost' }
    const locked = manager.createQueryBuilder(Author, 'a').setLock('optimistic', 1)
    const writes = [
      () => manager.save(Author, { ...old }),
      () => manager.remove(manager.create(Author, old)),
      () => manager.softRemove(Author, { ...old }),
      () => manager.update(Author, id, old),
      () => manager.upsert(Author, { ...old }, ['id']),
      () => manager.transaction((tx) => tx.save(Author, { ...old })),
      () => locked.update().set({ name: 'lost' }).where({ id }).execute(),
    ]
    for (const write of writes) {
      const error = await write().catch((thrown) => thrown)
      expect(error, String(write)).toBeInstanceOf(OptimisticLockVersionMismatchError)
      expect(error).toBeInstanceOf(KeywrightError)
      expect(error).toMatchObject({
        name: 'OptimisticLockVersionMismatchError',
        code: 'STALE_VERSION',
        key: { id },
      })
      expect(httpStatus(error)).toBe(412)
    }
    const gone = await manager.save(Author, { id: '1', version: 1 }).catch((thrown) => thrown)
    expect(gone).toMatchObject({ name: 'KeywrightError', code: 'NOT_FOUND' })
  })

  it('checks a version inside an embedded object', async () => {
    const tickets = library.orm.getRepository(Ticket)
    const { id } = await tickets.save({ audit: { by: 'a' } })
    library.afterNextRead(() => tickets.update(id, { audit: { by: 'b' } }))
    await expect(tickets.save({ id, audit: { by: 'c', version: 1 } })).rejects.toMatchObject(
      code('STALE_VERSION'),
    )
    await library.kw.modify(Ticket, { id }, ({ audit }) => ({ audit: { by: `${audit.by}d` } }))
    expect((await tickets.findOneByOrFail({ id })).audit).toEqual({ by: 'bd', version: 3 })
  })

  it('restores versions and keys after a rollback, so that the same objects can be saved', async () => {
    const { orm } = library
    const [changed, removed] = (await orm.manager.save(Author, [{}, {}])) as [Author, Author]
    const created = { books: [{}] } as Author
    const { id } = removed
    const work = async (tx: typeof orm.manager) => {
      await tx.save(Author, [Object.assign(changed, { name: 'a' }), created])
      await tx.transaction((inner) => inner.save(Author, Object.assign(changed, { name: 'b' })))
      await tx.remove(Author, removed)
    }
    await expect(
      orm.transaction((tx) => work(tx).then(() => Promise.reject(new Error('undo')))),
    ).rejects.toThrow('undo')
    expect([changed.version, removed.id, created.id, created.books[0]!.version]).toEqual([
      1,
      id,
      undefined,
      undefined,
    ])
    await orm.transaction(work)
    expect(await read(changed.id)).toMatchObject({ name: 'b', version: 3 })
    expect(await orm.manager.countBy(Book, { author: { id: created.id } })).toBe(1)
  })

  it('restores only what a savepoint wrote', async () => {
    const author = await library.orm.manager.save(Author, {} as Author)
    await library.orm.transaction(async (tx) => {
      await tx.save(Author, Object.assign(author, { name: 'kept' }))
      const inner = tx.transaction(async () => {
        await tx.save(Author, Object.assign(author, { name: 'undone' }))
        throw new Error('undo')
      })
      await expect(inner).rejects.toThrow('undo')
    })
    expect([author.version, (await read(author.id)).version]).toEqual([2, 2])
  })

  it('checks softRemove and recover, and lets either be repeated', async () => {
    const authors = library.orm.getRepository(Author)
    const author = await authors.save({} as Author)
    const { id } = author
    library.afterNextRead(() => authors.update(id, { name: 'between' }))
    await expect(authors.softRemove(author)).rejects.toMatchObject(code('STALE_VERSION'))
    const fresh = await authors.softRemove(await authors.softRemove(await read(id)))
    // TypeORM 0.3 writes the repeat too.
    const version = isTypeOrm03 ? 4 : 3
    expect(await read(id)).toMatchObject({ version, deletedAt: expect.any(Date) })
    library.afterNextRead(() => authors.update(id, { name: 'again' }))
    await expect(authors.recover(fresh)).rejects.toMatchObject(code('STALE_VERSION'))
    expect(await authors.recover(await read(id))).toMatchObject({ version: version + 2, deletedAt: null })
    await authors.delete(id)
    await expect(authors.softRemove(fresh)).rejects.toMatchObject(code('NOT_FOUND'))
  })

  it('raises the version through every unchecked builder', async () => {
    const { manager } = library.orm
    const { id } = await manager.save(Author, {} as Author)
    await manager.softDelete(Author, id)
    await manager.restore(Author, id)
    await manager
      .createQueryBuilder()
      .update('authors')
      .set({ version: () => '0' })
      .whereInIds(id)
      .execute()
    const insert = manager.createQueryBuilder(Author, 'a').insert().values({ id })
    await insert.orUpdate(['version'], ['id']).execute()
    expect((await read(id)).version).toBe(5)
  })

  it('raises the owner of a many-to-many list, so that a stale list erases no link', async () => {
    const { manager } = library.orm
    const author = await manager.save(Author, { tags: [] })
    const [first, second] = await manager.save(Tag, [{}, {}])
    library.afterNextRead(() => manager.save(Author, { ...author, tags: [first!] }))
    await expect(manager.save(Author, { ...author, tags: [second!] })).rejects.toMatchObject(
      code('STALE_VERSION'),
    )
    const stored = await manager.findOneOrFail(Author, {
      where: { id: author.id },
      relations: { tags: true },
    })
    expect(stored).toMatchObject({ version: 2, tags: [{ id: first!.id }] })
  })

  it('saves an entity that is listed twice once, and starts a copy without a key at 1', async () => {
    const { manager } = library.orm
    const author = Object.assign(await manager.save(Author, {} as Author), { name: 'twice' })
    await manager.save(Author, [author, author])
    expect(author.version).toBe(2)
    const copy = await manager.save(Author, { ...author, id: undefined as never as string })
    expect([copy.version, (await read(copy.id)).version]).toEqual([1, 1])
  })

  it('removes a row together with one that the database deletes by cascade', async () => {
    const accounts = library.orm.getRepository(Account)
    const parent = await accounts.save({} as Account)
    const child = await accounts.save({ parent } as Account)
    const { id } = child
    await accounts.remove([parent, child])
    expect(await accounts.existsBy({ id })).toBe(false)
  })

  it('refuses every write that names no version where one is required', async () => {
    const accounts = library.orm.getRepository(Account)
    const { id } = await accounts.save({})
    const update = () => accounts.createQueryBuilder().update().set({ balance: 9 })
    for (const write of [
      () => accounts.save({ id, balance: 9 }),
      () => accounts.remove({ id } as Account),
      () => accounts.update(id, { balance: 9, version: () => '1' }),
      () => accounts.update([{ id, version: 7 }, { id }], { balance: 9 }),
      () => accounts.increment({ id }, 'balance', 9),
      () => accounts.upsert({ id, balance: 9 }, ['id']),
      () => accounts.delete(id),
      () => update().where('id = :id or id = 0', { id }).andWhere({ version: 7 }).execute(),
    ]) {
      await expect(write()).rejects.toMatchObject(code('VERSION_REQUIRED'))
    }
    expect((await accounts.increment({ id, version: 1 }, 'balance', 1)).affected).toBe(1)
    expect((await update().where('id = :id AND version = :v', { id, v: 1 }).execute()).affected).toBe(0)
    expect(await accounts.findOneBy({ id })).toMatchObject({ balance: 1, version: 2 })
  })

  it('refuses an undefined key or version, even where TypeORM is set to ignore it', async () => {
    const source = await library.open({ invalidWhereValuesBehavior: { undefined: 'ignore' } })
    const kw = await keywright(source)
    const { id } = await source.manager.save(Book, { title: 'wide' })
    const blind = source.manager.update(Book, { id, version: undefined }, { title: 'x' })
    await expect(blind).rejects.toMatchObject(code('VERSION_REQUIRED'))
    const wide = source.manager.delete(Book, { id: undefined, version: 1 })
    await expect(wide).rejects.toMatchObject(code('INVALID_KEY'))
    const counted = source.manager.increment(Account, { id: undefined, version: 1 }, 'balance', 1)
    await expect(counted).rejects.toMatchObject(code('INVALID_KEY'))
    await kw.close()
  })

  it('compares with the stored row, and not with one from the query cache', async () => {
    const source = await library.open({ cache: { alwaysEnabled: true, duration: 600_000 } })
    await source.queryResultCache!.synchronize()
    const kw = await keywright(source)
    const book = await source.manager.save(Book, {} as Book)
    for (const title of ['a', 'b']) await source.manager.save(Book, Object.assign(book, { title }))
    for (const title of ['c', 'd']) await kw.modify(Book, book, () => ({ title }), { attempts: 1 })
    await kw.close()
    expect(await library.orm.manager.findOneBy(Book, { id: book.id })).toMatchObject({
      title: 'd',
      version: 5,
    })
  })

  it('refuses what kw would otherwise drop or run outside the transaction', async () => {
    const { kw, orm } = library
    await expect(kw.put(Author, { books: [{ title: 'dropped' }] })).rejects.toMatchObject(code('UNSUPPORTED'))
    await expect(kw.put(Author, {}, { tx: orm.manager })).rejects.toMatchObject(code('INVALID_OPTION'))
    await expect(kw.put('Nobody', {})).rejects.toThrow(/"Nobody" is no entity/)
  })
}
