import { tsid, ulid } from 'keywright'
import { keywright, versionColumn } from 'keywright/typeorm'
import { And, Between, EntitySchema, In, LessThan, MoreThan, Not, Raw } from 'typeorm'
import { expect, it } from 'vitest'
import { DIALECT_OF, type Row } from '../harness/index.ts'
import { Author, Book, Cart, Folder, Item, Section, Tag } from './entities.ts'
import { code, type Library, statementsOf } from './library.ts'

export function spellingTests(library: Library) {
  const builder = () => library.orm.createQueryBuilder(Author, 'a')

  /** Each gives the number of rows that it reached by this key of an author, who has one book. */
  const paths: Record<string, (id: never) => Promise<number | null | undefined>> = {
    findOneBy: async (id) => Number((await library.orm.manager.findOneBy(Author, { id })) !== null),
    'a list': (id) => library.orm.manager.countBy(Author, [{ id: In(['1', id]) }]),
    'a range': (id) => library.orm.manager.countBy(Author, { id: Between(id, id) }),
    'nested operators': (id) =>
      library.orm.manager.countBy(Author, { id: And(Not(LessThan(id)), Not(MoreThan(id))) }),
    Raw: (id) =>
      library.orm.manager.countBy(Author, { id: Raw((column) => `${column} IN (:...ids)`, { ids: [id] }) }),
    "a relation's filter": (id) => library.orm.manager.countBy(Book, { author: { id } }),
    'a reference': (id) => library.orm.manager.countBy(Book, { editorId: id }),
    whereInIds: async (id) => builder().whereInIds([id]).getCount(),
    text: (id) => builder().where('a.id>=:id and :id >= a.id', { id }).getCount(),
    'a join': (id) => builder().innerJoin('a.books', 'b', 'b.editorId = :id', { id }).getCount(),
    'a subquery': (id) =>
      builder()
        .where(
          (outer) =>
            `a.id IN ${outer.subQuery().select('b.editorId').from(Book, 'b').where('b.author = :id').getQuery()}`,
          { id },
        )
        .getCount(),
    'the relation builder': async (id) => (await builder().relation('books').of(id).loadMany()).length,
    preload: async (id) =>
      Number((await library.orm.manager.preload(Author, Object.freeze({ id }))) !== undefined),
    update: async (id) => (await library.orm.manager.update(Author, { id }, { name: 'x' })).affected,
    'an assignment': async (id) => {
      await library.orm.manager.update(Book, { author: { id } }, { editorId: id })
      return library.orm.manager.countBy(Book, { editorId: id })
    },
    'a related object in an insert': async (id) => {
      await library.orm.manager.insert(Item, { id: '1', cart: { id } })
      return (await library.orm.manager.delete(Item, { cart: { id } })).affected
    },
    remove: async (id) => {
      const before = await library.orm.manager.count(Author)
      await library.orm.manager.remove(Author, { id } as Author)
      return before - (await library.orm.manager.count(Author))
    },
  }

  it.each(Object.entries(paths))(
    "takes a TSID's text, and refuses a rounded number, in %s",
    async (_, reach) => {
      const { manager } = library.orm
      const id = await library.kw.next(Author)
      await manager.save(Author, { id, books: [{ editorId: id }] })
      await manager.insert(Cart, { id })
      await expect(reach(Number(id) as never)).rejects.toMatchObject(code('UNSAFE_NUMBER'))
      expect(await reach(tsid().format(BigInt(id)).toLowerCase() as never)).toBe(1)
    },
  )

  it('spells the keys that the relation builder puts into a join table', async () => {
    const { manager } = library.orm
    const [{ id }, tag] = [await manager.save(Author, {} as Author), await manager.save(Tag, {} as Tag)]
    const tags = builder()
      .relation('tags')
      .of(tsid().format(BigInt(id)))
    await expect(tags.add(2 ** 60)).rejects.toMatchObject(code('UNSAFE_NUMBER'))
    await tags.add(String(tag.id))
    expect(await manager.countBy(Author, { id, tags: { id: tag.id } })).toBe(1)
  })

  it('leaves a parameter as it is for the other columns that it is compared with', async () => {
    const name = tsid().format(2n ** 59n)
    await library.orm.manager.save(Author, [{ name }, { id: String(2n ** 59n) }])
    expect(await builder().where('a.id = :q OR a.name = :q', { q: name }).getCount()).toBe(2)
  })

  it('keeps listed rows whose keys are given in another type or spelling', async () => {
    const carts = library.orm.getRepository(Cart)
    const items = await library.orm.manager.save(Item, [{ id: '2' }, { id: '3' }])
    const { id, lines, receipt } = await carts.save({
      id: '7',
      items,
      lines: [{ name: 'a' }],
      receipt: {},
    } as Cart)
    const read = () =>
      carts.findOne({ where: { id }, relations: { items: true, lines: true, receipt: true } })
    const before = await read()
    for (const given of [
      [{ id: 2 }, { id: 3 }],
      [{ id: '2' }, { id: 3n }],
    ]) {
      const others = { lines: [{ id: String(lines[0]!.id) }], receipt: { id: receipt!.id.toUpperCase() } }
      await carts.save({ id: 7, version: 1, items: given, ...others } as never)
      expect(await read()).toEqual(before)
    }
    await expect(carts.save({ id, items: [{ id: 2 ** 60 }] } as never)).rejects.toMatchObject(
      code('UNSAFE_NUMBER'),
    )
  })

  it('keeps listed rows under declared keys too', async () => {
    const { manager } = library.orm
    const { id, books } = await manager.save(Author, { books: [{}] } as Author)
    await manager.save(Author, {
      id: BigInt(id),
      version: 1,
      books: [{ id: ` ${books[0]!.id.toUpperCase()}` }],
    } as never)
    expect(await manager.findBy(Book, { author: { id } })).toMatchObject([{ id: books[0]!.id, version: 1 }])
    const folder = await manager.save(Folder, { pages: [{}] } as Folder)
    await manager.save(Folder, {
      id: folder.id.toUpperCase(),
      pages: [{ id: folder.pages[0]!.id.toUpperCase() }],
    })
    expect(await manager.findOne(Folder, { where: { id: folder.id }, relations: { pages: true } })).toEqual(
      folder,
    )
  })

  // SQLite counts only in an `integer` column.
  if (library.kind !== 'sqlite') {
    it("keeps listed rows under TypeORM's own generated bigint keys", async () => {
      const id = { type: 'bigint', primary: true, generated: true } as const
      const entities = [
        new EntitySchema<Row>({
          name: 'Shelf',
          columns: { id, version: versionColumn() },
          relations: { boxes: { type: 'one-to-many', target: 'Box', inverseSide: 'shelf' } },
        }),
        new EntitySchema<Row>({
          name: 'Box',
          columns: { id },
          relations: { shelf: { type: 'many-to-one', target: 'Shelf', inverseSide: 'boxes' } },
        }),
      ]
      const source = await library.open({ entities, synchronize: true })
      await keywright(source)
      const { manager } = source
      await manager.save('Shelf', { boxes: await manager.save('Box', [{}, {}]) })
      await manager.save('Shelf', { id: 1, version: 1, boxes: [{ id: 1 }, { id: 2 }] })
      expect([await manager.countBy('Box', { shelf: { id: 1 } }), await manager.count('Shelf')]).toEqual([
        2, 1,
      ])
      await expect(manager.delete('Box', 2 ** 60)).rejects.toMatchObject(code('UNSAFE_NUMBER'))
      await expect(manager.findOneBy('Box', { id: 2 ** 60 })).rejects.toMatchObject(code('UNSAFE_NUMBER'))
    })
  }

  it('stores a text key in its one spelling, and asks nothing about one that is in it', async () => {
    const sections = library.orm.getRepository(Section)
    const id = ulid().next()
    await sections.save({ id: id.toLowerCase() })
    expect(await sections.findOneBy({ id: ` ${id.toLowerCase()} ` })).toMatchObject({ id })
    expect(await statementsOf(library, () => sections.findBy({ id }))).toHaveLength(1)
  })

  it('reaches a key that is stored in another spelling or format, and refers to it as it is stored', async () => {
    const sections = library.orm.getRepository(Section)
    const parentId = DIALECT_OF[library.kind] === 'mysql' ? 'parentId' : '"parentId"'
    for (const id of [ulid().next().toLowerCase(), 'legacy-1']) {
      await library.orm.query(`insert into sections (id) values ('${id}')`)
      expect(await sections.findOneBy({ id })).toMatchObject({ id })
      await sections.save({ parent: { id } })
      await sections.update((await sections.save({})).id, { parent: { id } })
      const stored = await library.orm.query(
        `select ${parentId} as id from sections where ${parentId} = '${id}'`,
      )
      expect(stored).toEqual([{ id }, { id }])
    }
  })
}
