import { expect, it } from 'vitest'
import { Author, Cart, Coupon, Item, Line, Shelf, Tag } from './entities.ts'
import { code, type Library, outcomes } from './library.ts'

let lastItem = 100

export function listTests(library: Library) {
  const carts = () => library.orm.getRepository(Cart)
  const relations = { items: true, lines: true, coupons: true, receipt: true }
  const order = { items: { id: 'ASC' }, lines: { id: 'ASC' } } as const
  const read = (id: string) => carts().findOneOrFail({ where: { id }, relations, order })
  const item = () => library.orm.manager.save(Item, { id: String(++lastItem) } as Item)
  const coupon = () => library.orm.manager.save(Coupon, { code: crypto.randomUUID() } as Coupon)
  const create = async () => {
    const lists = { items: [await item()], lines: [{}], coupons: [await coupon()], receipt: {} }
    return read((await carts().save(lists)).id)
  }
  /** As a client would send it back. */
  const sent = (cart: Cart): Cart => JSON.parse(JSON.stringify(cart))
  const list = (name: string) => library.orm.createQueryBuilder().relation(Cart, name)

  const changes: Record<string, (cart: Cart) => unknown> = {
    'a new row by cascade': (cart) => cart.lines.push({ name: 'new' } as Line),
    'a row without a cascade': async (cart) => cart.items.push(await item()),
    'a versioned row': async (cart) => cart.coupons.push(await coupon()),
    'a detached row': (cart) => cart.items.pop(),
    'a deleted orphan': (cart) => cart.lines.pop(),
    'a dropped one-to-one': (cart) => Object.assign(cart, { receipt: null }),
  }

  it.each(Object.entries(changes))('counts %s as a change of the owner', async (_, change) => {
    const cart = await create()
    const [first, second] = [sent(cart), sent(cart)]
    await change(first)
    second.lines.push({ name: 'second' } as Line)
    expect((await carts().save(first)).version).toBe(2)
    const saved = await read(cart.id)
    await expect(carts().save(second)).rejects.toMatchObject(code('STALE_VERSION'))
    expect(await read(cart.id)).toEqual(saved)
  })

  it('stops the second of two saves that both read version 1', async () => {
    const cart = await create()
    const gaining = (name: string) => ({ ...sent(cart), lines: [...cart.lines, { name }] })
    library.afterNextRead(() => carts().save(gaining('first')))
    await expect(carts().save(gaining('second'), { transaction: false })).rejects.toMatchObject(
      code('STALE_VERSION'),
    )
    expect((await read(cart.id)).lines.map(({ name }) => name)).toEqual([null, 'first'])
  })

  it('lets one of 20 racers replace a list', async () => {
    const { id } = await create()
    const items: Item[] = []
    while (items.length < 20) items.push(await item())
    const racers = items.map((one) => carts().save({ id, version: 1, items: [one] }))
    expect(await outcomes(racers)).toEqual({ ok: 1, STALE_VERSION: 19 })
    expect((await read(id)).items).toHaveLength(1)
  })

  it('leaves the owner alone when only a listed row changes, and raises one that names no version', async () => {
    const cart = await create()
    cart.lines[0]!.name = 'renamed'
    expect((await carts().save(cart)).version).toBe(1)
    await carts().save({ id: cart.id, items: [] })
    expect(await read(cart.id)).toMatchObject({ version: 2, items: [], lines: [{ name: 'renamed' }] })
  })

  it('checks the lists of an owner that is reached by a cascade that only inserts', async () => {
    const cart = await create()
    const reaching = () => ({ id: String(++lastItem), cart: { ...sent(cart), name: 'unwritten', lines: [] } })
    await library.orm.manager.save(Item, reaching())
    expect(await read(cart.id)).toMatchObject({ version: 2, name: null, lines: [] })
    await expect(library.orm.manager.save(Item, reaching())).rejects.toMatchObject(code('STALE_VERSION'))
  })

  it('checks and reports the version of a row that is linked without a cascade', async () => {
    const [mine, theirs, shared] = [await carts().save({}), await carts().save({}), await coupon()]
    const copy = { ...shared }
    await carts().save({ ...theirs, coupons: [shared] })
    expect(shared.version).toBe(copy.version + 1)
    await expect(carts().save({ ...mine, coupons: [copy] })).rejects.toMatchObject({
      ...code('STALE_VERSION'),
      entity: 'Coupon',
    })
    expect([(await read(theirs.id)).coupons.length, (await read(mine.id)).version]).toEqual([1, 1])
  })

  it('does not undo a link that was made or removed from the side of the row', async () => {
    const { manager } = library.orm
    const gained = await create()
    await manager.insert(Line, { cart: { id: gained.id } })
    await expect(carts().save({ ...gained, name: 'x' })).rejects.toMatchObject(code('STALE_VERSION'))
    gained.lines = []
    await expect(carts().save(gained)).rejects.toMatchObject(code('STALE_VERSION'))
    expect((await read(gained.id)).lines).toHaveLength(2)

    const lost = await create()
    await manager.delete(Line, lost.lines[0]!.id)
    await expect(carts().save(lost)).rejects.toMatchObject(code('STALE_VERSION'))
    expect((await read(lost.id)).lines).toEqual([])
  })

  const copies: Record<string, (cart: Cart) => Cart | Promise<Cart | undefined>> = {
    'a spread with a longer list': (cart) => ({ ...cart, lines: [...cart.lines, {} as Line] }),
    'its key, version and rows': ({ id, version, lines }) => ({ id, version, lines: [...lines] }) as Cart,
    create: (cart) => carts().create({ ...cart }),
    preload: (cart) => carts().preload({ ...cart }),
  }

  it.each(Object.entries(copies))('does not undo such a link from a copy made by %s', async (_, copy) => {
    const cart = await create()
    const line = await library.orm.manager.save(Line, { cart: { id: cart.id } } as Line)
    await expect(carts().save((await copy(cart)) as Cart)).rejects.toMatchObject(code('STALE_VERSION'))
    await carts().save((await copy(await read(cart.id))) as Cart)
    expect((await read(cart.id)).lines).toContainEqual({ id: line.id, name: null })
  })

  it('does not undo such a link from a lazy list', async () => {
    const { manager } = library.orm
    const { id } = await manager.save(Shelf, {} as Shelf)
    const shelf = await manager.findOneByOrFail(Shelf, { id })
    expect(await shelf.shelves).toEqual([])
    await manager.insert(Shelf, { parent: { id } })
    await expect(manager.save(shelf)).rejects.toMatchObject(code('STALE_VERSION'))
    expect(await manager.countBy(Shelf, { parent: { id } })).toBe(1)
  })

  it.each(['items', 'lines', 'coupons'] as const)('moves one of its %s to another owner', async (name) => {
    const [first, second] = [await create(), await create()]
    const move = (from: Cart, to: Cart) => to[name].push(from[name].pop() as never)
    const lengths = async () => [(await read(first.id))[name].length, (await read(second.id))[name].length]
    move(first, second)
    await carts().save([first, second])
    expect([await lengths(), first.version, second.version]).toEqual([[0, 2], 2, 2])
    move(second, first)
    await carts().save([first, second])
    expect(await lengths()).toEqual([1, 1])
  })

  it.each([
    ['items', Item],
    ['lines', Line],
    ['coupons', Coupon],
  ] as const)('spares one of its %s that moves away while the save drops it', async (name, entity) => {
    const [first, second] = [await create(), await create()]
    const row = first[name].pop() as Item
    const asRead = { ...row }
    const key = library.orm.getMetadata(entity).getEntityIdMap(row) as object
    library.afterNextRead(() => library.orm.manager.update<Item>(entity, key, { cart: { id: second.id } }))
    await carts().save({ id: first.id, version: first.version, [name]: first[name] }, { transaction: false })
    expect((await read(second.id))[name]).toHaveLength(2)
    expect(row).toEqual(asRead)
  })

  it('keeps a row that the same save points at another owner', async () => {
    const [first, second] = [await create(), await create()]
    const line = Object.assign(first.lines.pop() as Line, { cart: { id: second.id } })
    await library.orm.manager.save([first, line])
    expect((await read(second.id)).lines).toHaveLength(2)
  })

  it('reports the version of a row that it unlinks, and leaves a stale copy stale', async () => {
    const [first, second] = [await create(), await create()]
    second.coupons.push(first.coupons.pop() as Coupon)
    await carts().save(first)
    await carts().save(second)
    expect((await read(second.id)).coupons).toHaveLength(2)

    const stale = second.coupons.pop() as Coupon
    await library.orm.manager.update(Coupon, stale.code, { label: 'theirs' })
    await carts().save(second)
    await expect(library.orm.manager.save(stale)).rejects.toMatchObject(code('STALE_VERSION'))
  })

  it('tells soft-deleted rows from those that joined or left a list', async () => {
    const shelves = library.orm.getRepository(Shelf)
    const linked = (withDeleted: boolean) =>
      shelves.findOneOrFail({ where: { id }, relations: { shelves: true, neighbours: true }, withDeleted })
    const neighbours = await shelves.save([{}, {}])
    const { id } = await shelves.save({ neighbours })
    const child = await shelves.save({ parent: { id } })
    await shelves.softDelete([child.id, neighbours[0]!.id])

    await shelves.save(await linked(true))
    await shelves.save(JSON.parse(JSON.stringify(await linked(false))))
    const whole = await linked(true)
    expect([whole.version, whole.neighbours.length, (await whole.shelves).length]).toEqual([1, 2, 1])

    await shelves.insert({ parent: { id } })
    await expect(shelves.save(whole)).rejects.toMatchObject(code('STALE_VERSION'))
  })

  it('recovers an owner with the rows that were soft-removed with it', async () => {
    const shelves = library.orm.getRepository(Shelf)
    const { id } = await shelves.save({})
    await shelves.insert({ parent: { id } })
    const shelf = await shelves.findOneOrFail({ where: { id }, relations: { shelves: true } })
    await shelves.softRemove(shelf)
    expect(await shelves.countBy({ id: (await shelf.shelves)[0]!.id })).toBe(0)
    await shelves.recover(shelf)
    expect(await shelves.countBy({ parent: { id } })).toBe(1)
  })

  it('goes on with one copy through saves, a rollback, and rows that it added itself', async () => {
    const cart = await create()
    cart.items.push(await item())
    const failing = library.orm.transaction((tx) =>
      tx.save(cart).then(() => Promise.reject(new Error('undo'))),
    )
    await expect(failing).rejects.toThrow('undo')
    await carts().save(cart)
    cart.lines.push(await library.orm.manager.save(Line, { cart: { id: cart.id } } as Line))
    await carts().save(cart)
    await carts().save(Object.assign(cart, { lines: [], items: [] }))
    expect(await read(cart.id)).toMatchObject({ version: 3, lines: [], items: [] })
  })

  it('keeps the rows of a list of bare keys', async () => {
    const cart = await create()
    const bare = await carts().findOneOrFail({
      where: { id: cart.id },
      loadRelationIds: { relations: ['items'] },
    })
    await carts().save(Object.assign(bare, { name: 'bare' }))
    expect((await read(cart.id)).items).toEqual(cart.items)
  })

  it('raises the owner through the relation builder, and checks one that holds its version', async () => {
    const cart = await create()
    const [stale, added] = [sent(cart), await item()]
    await list('items').of(cart.id).add(added)
    await expect(carts().save(stale)).rejects.toMatchObject(code('STALE_VERSION'))
    await expect(list('items').of(stale).remove(added)).rejects.toMatchObject(code('STALE_VERSION'))
    const fresh = await read(cart.id)
    await list('items')
      .of(fresh)
      .addAndRemove([await item()], fresh.items)
    await list('receipt').of(fresh).set(null)
    expect(await read(cart.id)).toMatchObject({
      version: 4,
      items: [{ id: expect.anything() }],
      receipt: null,
    })

    const [author, tag] = [
      await library.orm.manager.save(Author, {}),
      await library.orm.manager.save(Tag, {}),
    ]
    const tags = () =>
      library.orm
        .createQueryBuilder()
        .relation(Author, 'tags')
        .of({ ...author })
    await tags().add(tag)
    await expect(tags().remove(tag)).rejects.toMatchObject(code('STALE_VERSION'))
    expect(await tags().loadMany()).toHaveLength(1)
  })

  it('checks a row whose link the relation builder writes', async () => {
    const [cart, row] = [await carts().save({}), await coupon()]
    const stale = { ...row }
    const owner = (of: Coupon) => library.orm.createQueryBuilder().relation(Coupon, 'cart').of(of)
    await list('coupons').of(cart.id).add(row)
    await expect(owner(stale).set(null)).rejects.toMatchObject(code('STALE_VERSION'))
    await expect(list('coupons').of(cart.id).remove(stale)).rejects.toMatchObject(code('STALE_VERSION'))
    expect(await read(cart.id)).toMatchObject({ version: 2, coupons: [{ version: row.version }] })
    await list('coupons').of(cart.id).remove(row)
    expect((await read(cart.id)).coupons).toEqual([])
    await owner(row).set(cart.id)
    expect((await read(cart.id)).coupons).toMatchObject([{ version: stale.version + 3 }])
  })
}
