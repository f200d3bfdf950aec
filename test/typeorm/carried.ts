import { Brackets, In, Like } from 'typeorm'
import { expect, it } from 'vitest'
import { DIALECT_OF, isTypeOrm03 } from '../harness/index.ts'
import { Account, Author, Book, Coupon, Folder, Order, Profile, Tag, Ticket } from './entities.ts'
import { code, type Library, statementsOf } from './library.ts'

/** Writes that carry a version outside their filter: in their data, in a lock, or in an upsert. */
export function carriedTests(library: Library) {
  const authors = () => library.orm.getRepository(Author)
  const read = (id: string) => authors().findOne({ where: { id }, withDeleted: true })
  const builder = () => library.orm.createQueryBuilder()
  const locked = (version: number) => builder().setLock('optimistic', version)
  const set = (row: Author) => builder().update(Author).set({ name: 'mine', version: row.version })
  const create = async () => (await read((await authors().save({ email: crypto.randomUUID() })).id))!

  const updates: Record<string, (row: Author) => Promise<unknown>> = {
    'update(id, row)': (row) => authors().update(row.id, { ...row, name: 'mine' }),
    'update by a unique key': ({ email, version }) =>
      authors().update({ email: email! }, { name: 'mine', version: String(version) as never }),
    'a filter in text': (row) =>
      set(row).where('(:id = id and (name is null or name is not null))', { id: row.id }).execute(),
    'a filter in brackets': (row) =>
      set(row)
        .where(new Brackets((where) => where.where({ id: In([row.id]) })))
        .execute(),
    'a lock on an update': ({ id, version }) =>
      locked(version).update(Author).set({ name: 'mine' }).whereInIds(id).execute(),
    upsert: (row) => authors().upsert({ ...row, name: 'mine' }, ['id']),
    'upsert by a unique key': ({ email, version }) =>
      authors().upsert({ email, version, name: 'mine' }, ['email']),
    orUpdate: ({ id, version }) =>
      builder()
        .insert()
        .into(Author)
        .values({ id, version, name: 'mine' })
        .orUpdate(['name'], ['id'])
        .execute(),
    'a lock on an upsert': ({ id, version }) =>
      locked(version).insert().into(Author).values({ id, name: 'mine' }).orUpdate(['name'], ['id']).execute(),
  }

  it.each(Object.entries(updates))('checks %s', async (_, write) => {
    const row = await create()
    await authors().update(row.id, { name: 'theirs' })
    await expect(write(row)).rejects.toMatchObject({
      ...code('STALE_VERSION'),
      expectedVersion: 1,
      currentVersion: 2,
    })
    const theirs = (await read(row.id))!
    expect(theirs).toMatchObject({ name: 'theirs', version: 2 })
    await write(theirs)
    expect(await read(row.id)).toEqual({ ...row, name: 'mine', version: 3 })
    await authors().delete(row.id)
    await expect(write({ ...row, version: 3 })).rejects.toMatchObject(code('NOT_FOUND'))
    expect(await read(row.id)).toBeNull()
  })

  it('does not take a later row with the same unique value for the one that was read', async () => {
    const copy = await create()
    const where = { email: copy.email! }
    await authors().delete(copy.id)
    const { id } = await authors().save({ ...where, name: 'later' })
    await expect(authors().update(where, copy)).rejects.toMatchObject(code('STALE_VERSION'))
    const later = (await read(id))!
    expect(later).toMatchObject({ name: 'later', version: 1 })
    await authors().update(where, { ...later, name: 'mine' })
    expect(await read(id)).toMatchObject({ name: 'mine', version: 2 })
  })

  it('checks a lock on a soft delete, a restore and a delete', async () => {
    const { id } = await create()
    for (const [at, method] of (['softDelete', 'restore', 'delete'] as const).entries()) {
      const write = (version: number) => locked(version)[method]().from(Author).whereInIds(id).execute()
      await expect(write(at + 2)).rejects.toMatchObject({ ...code('STALE_VERSION'), currentVersion: at + 1 })
      expect((await write(at + 1)).affected).toBe(1)
    }
    expect(await read(id)).toBeNull()
  })

  it('checks an embedded version, a binary key, and a version that is required', async () => {
    const { manager } = library.orm
    const ticket = await manager.save(Ticket, { audit: { by: 'a' } })
    const [folder, account] = [
      await manager.save(Folder, {} as Folder),
      await manager.save(Account, {} as Account),
    ]
    const writes = [
      () => manager.update(Ticket, ticket.id, { audit: { by: 'b', version: 1 } }),
      () => manager.upsert(Ticket, { id: ticket.id, audit: { by: 'c', version: 2 } }, ['id']),
      () => manager.update(Folder, folder.id, { version: 1 }),
      () => manager.update(Account, account.id, { balance: 1, version: 1 }),
      () => manager.upsert(Account, { id: account.id, balance: 2, parent: account, version: 2 }, ['id']),
    ]
    for (const write of writes) {
      await write()
      await expect(write()).rejects.toMatchObject(code('STALE_VERSION'))
    }
    const stored = await manager.findOne(Account, { where: { id: account.id }, loadRelationIds: true })
    expect(stored).toMatchObject({ balance: 2, parent: account.id, version: 3 })
  })

  it('writes nulls and defaults in a checked upsert, as its insert would', async () => {
    const accounts = library.orm.getRepository(Account)
    const { id } = await accounts.save({ balance: 5, parent: await accounts.save({}) })
    const upsert = builder().insert().into(Account).values({ id, version: 1, parent: null })
    await upsert.orUpdate(['balance', 'parentId'], ['id']).execute()
    const stored = await accounts.findOne({ where: { id }, relations: { parent: true } })
    expect(stored).toMatchObject({ balance: 0, parent: null, version: 2 })
  })

  it("lets the filter's version win, and reports its miss as a count", async () => {
    const { id } = await create()
    expect((await authors().update({ id, version: 7 }, { name: 'x', version: 1 })).affected).toBe(0)
    const next = builder()
      .update(Author)
      .set({ version: 2 })
      .where('(id = :id AND version = :v)', { id, v: 1 })
    expect((await next.execute()).affected).toBe(1)
  })

  it('reports NOT_FOUND when the rest of the filter matches no row', async () => {
    const { id } = await create()
    await expect(authors().update({ id, name: 'other' }, { version: 1 })).rejects.toMatchObject(
      code('NOT_FOUND'),
    )
  })

  it('refuses, before any statement, what it cannot check', async () => {
    const [row, other] = [await create(), await create()]
    const { id } = row
    for (const write of [
      () => authors().update([id, other.id], { name: 'x', version: 1 }),
      () => authors().update({ email: Like('%') }, { name: 'x', version: 1 }),
      () => set(row).where('id = :id or name = :id', { id }).execute(),
      () => set(row).where('case when 1 = 1 and id = :id and 1 = 1 then 1 else 1 end = 1', { id }).execute(),
      () => set(row).execute(),
      () => locked(1).delete().from(Author).where({ name: 'x' }).execute(),
      () =>
        builder().setLock('optimistic', new Date()).update(Author).set({ name: 'x' }).where({ id }).execute(),
      () => locked(1).update(Tag).set({ name: 'x' }).where({ id: 1 }).execute(),
      () => authors().upsert([row, other], ['id']),
      () => authors().upsert({ name: 'x', version: 1 }, ['id']),
      async () => builder().addCommonTableExpression(set(row).where({ id }), 'changed'),
    ]) {
      const refused = () => expect(write()).rejects.toMatchObject(code('UNSAFE_WRITE'))
      expect(await statementsOf(library, refused)).toEqual([])
    }
  })

  it('takes one statement, and tells listeners only of a write that happened', async () => {
    const row = await create()
    const heard: unknown[] = []
    library.orm.subscribers.push({ afterUpdate: ({ entity }) => void heard.push(entity?.name) })
    expect(await statementsOf(library, () => authors().update(row.id, { ...row, name: 'won' }))).toHaveLength(
      1,
    )
    await expect(authors().update(row.id, { ...row, name: 'lost' })).rejects.toMatchObject(
      code('STALE_VERSION'),
    )
    library.orm.subscribers.pop()
    expect(heard).toEqual(['won'])
    const upsert = (version?: number) =>
      statementsOf(library, () => authors().upsert({ id: row.id, version }, ['id']))
    expect((await upsert(2)).length).toBeLessThanOrEqual((await upsert()).length)
  })

  it('reports the stored keys and the new version of a checked upsert', async () => {
    const { id, publicId } = await library.orm.manager.save(Order, { note: 'reported' })
    const row = { note: 'reported', version: 1 }
    expect((await library.orm.manager.upsert(Order, row, ['note'])).identifiers).toEqual([{ id }])
    expect(row).toMatchObject({ id, publicId, version: 2 })
  })

  it('takes version 0 in an upsert to mean that there is no row yet, also in a transaction', async () => {
    const email = crypto.randomUUID()
    await library.orm.transaction(async (tx) => {
      const [first, second] = [
        { email, name: 'first', version: 0 },
        { email, name: 'second', version: 0 },
      ]
      await tx.upsert(Author, first, ['email'])
      await expect(tx.upsert(Author, second, ['email'])).rejects.toMatchObject({
        ...code('STALE_VERSION'),
        expectedVersion: 0,
      })
      expect([first.version, second.version]).toEqual([1, 0])
    })
    expect(await authors().findOneBy({ email })).toMatchObject({ name: 'first', version: 1 })
    const required = () => library.orm.manager.upsert(Account, { id: '900000', version: 0 }, ['id'])
    await required()
    await expect(required()).rejects.toMatchObject(code('STALE_VERSION'))
  })

  it('does not let the copy of a deleted row overwrite a later one with its unique value', async () => {
    const row = await create()
    await authors().delete(row.id)
    await authors().insert({ email: row.email })
    await expect(authors().upsert({ ...row, name: 'old' }, ['email'])).rejects.toMatchObject(
      code('NOT_FOUND'),
    )
  })

  it('finds the row of a checked upsert by its derived key', async () => {
    const { manager } = library.orm
    const { authorId, kind, id } = await manager.save(manager.create(Profile, { kind: 'a', author: {} }))
    const row = { authorId, kind, version: (await manager.findOneByOrFail(Profile, { id })).version }
    expect((await manager.upsert(Profile, row, ['id'])).identifiers).toEqual([{ id }])
  })

  if (DIALECT_OF[library.kind] === 'postgres') {
    it('checks an upsert that skips an unchanged row', async () => {
      const { id } = await create()
      const upsert = (version: number) =>
        authors().upsert(
          { id, version, name: 'same' },
          { conflictPaths: ['id'], skipUpdateIfNoValuesChanged: true },
        )
      await upsert(1)
      await expect(upsert(1)).rejects.toMatchObject(code('STALE_VERSION'))
      await upsert(2)
      expect(await read(id)).toMatchObject({ name: 'same', version: 2 })
    })
  }

  const creates: Record<string, (row: Partial<Coupon>) => Promise<unknown>> = {
    save: (row) => library.orm.manager.save(Coupon, row, { reload: false }),
    insert: (row) => library.orm.manager.insert(Coupon, [row, { code: crypto.randomUUID() }]),
    upsert: (row) => library.orm.manager.upsert(Coupon, row, ['code']),
    'a column list': (row) => builder().insert().into(Coupon, ['code']).values(row).execute(),
    'kw.put': async (row) => Object.assign(row, await library.kw.put(Coupon, row)),
  }

  it.each(Object.entries(creates))(
    'stops the copy of a deleted row whose key came again by %s',
    async (name, insert) => {
      const coupons = library.orm.getRepository(Coupon)
      const [copy, later] = [{ code: name }, { code: name }] as [Coupon, Coupon]
      await insert(copy)
      await coupons.delete(name)
      await insert(later)
      await expect(coupons.save({ ...copy, label: 'old' })).rejects.toMatchObject(code('STALE_VERSION'))
      expect(await coupons.findOneBy({ code: name })).toMatchObject({ label: null, version: later.version })
    },
  )

  if (!isTypeOrm03) {
    it('starts rows from a select at such a version too', async () => {
      const { id } = await library.orm.manager.save(Book, { title: 'selected' })
      const insert = builder().insert().into(Coupon, ['code', 'label'])
      const titles = builder()
        .select('lower(book.title)', 'a')
        .addSelect('lower(book.title)', 'b')
        .from(Book, 'book')
      await insert.valuesFromSelect(titles.where({ id })).execute()
      const { label, version } = await library.orm.manager.findOneByOrFail(Coupon, { code: 'selected' })
      expect([label, version >= 2 ** 20]).toEqual(['selected', true])
    })
  }
}
