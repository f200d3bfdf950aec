import { derived, reverseTicks, tsid, ulid, uuidv7 } from 'keywright'
import { Key, keyColumn, keywright, versionColumn } from 'keywright/typeorm'
import { DataSource, Entity, EntitySchema, type EntitySchemaColumnOptions, Tree, TreeParent } from 'typeorm'
import { expect, it } from 'vitest'
import { DIALECT_OF } from '../harness/index.ts'
import { Author, Book, Tag } from './entities.ts'
import { code, type Library } from './library.ts'

export function columnTests(library: Library) {
  const dialect = DIALECT_OF[library.kind]
  const widget = (columns: Record<string, EntitySchemaColumnOptions>) => ({
    entities: [new EntitySchema({ name: 'Widget', columns })],
  })

  it('gives keys, and the columns that refer to them, the type of this database', async () => {
    const runner = library.orm.createQueryRunner()
    const tables = await runner.getTables(['books', 'pages', 'sections', 'authors_tags_tags'])
    await runner.release()
    const typeOf = (table: string, column: string) => {
      const { type, length } = tables.find(({ name }) => name === table)!.findColumnByName(column)!
      return length ? `${type}(${length})` : type
    }
    const uuid = { postgres: 'uuid', mysql: 'char(36)', sqlite: 'text' }[dialect]
    expect(typeOf('books', 'id')).toBe(uuid)
    expect([typeOf('books', 'authorId'), typeOf('books', 'editorId')]).toEqual(['bigint', 'bigint'])
    expect(typeOf('authors_tags_tags', 'tagsId')).toBe('bigint')
    expect(typeOf('pages', 'folderId')).toBe(dialect === 'mysql' ? 'binary(16)' : uuid)
    expect(typeOf('sections', 'parentId')).toMatch(/^(varchar|character varying)\(64\)$/)
  })

  it('types the closure table of a tree', async () => {
    class Branch {
      declare id: string
    }
    Key(tsid())(Branch.prototype, 'id')
    TreeParent()(Branch.prototype, 'parent')
    Tree('closure-table')(Branch)
    Entity()(Branch)
    const { entityMetadatas } = await library.open({ entities: [Branch] })
    const types = entityMetadatas.flatMap(({ columns }) => columns.map(({ type }) => type))
    expect(types).toEqual(['bigint', 'bigint', 'bigint', 'bigint'])
  })

  it("leaves nothing for TypeORM's own diff, which runs without keywright()", async () => {
    const { upQueries } = await (await library.open()).driver.createSchemaBuilder().log()
    expect(upQueries.map(({ query }) => query)).toEqual([])
  })

  it('refuses to insert without a key, or to save unchecked, until it is wired in', async () => {
    const book = await library.orm.manager.save(Book, {})
    const { manager } = await library.open()
    await expect(manager.insert(Tag, {})).rejects.toMatchObject(code('NOT_CONNECTED'))
    await expect(manager.save(Book, { ...book, title: 'x' })).rejects.toMatchObject(code('NOT_CONNECTED'))
    await manager.insert(Author, { id: '1000000000000000007' })
    expect(await manager.existsBy(Author, { id: '1000000000000000007' })).toBe(true)
  })

  it.each([
    ['an uncalled strategy', keyColumn(tsid as never), /Call the function/],
    ['a type that is too short', keyColumn(uuidv7(), { column: 'varchar(20)' }), /do not fit/],
    ['text in an integer', keyColumn(ulid(), { type: 'bigint' }), /do not fit/],
    ['an unknown type', keyColumn(ulid(), { column: 'varchr(30)' }), /no type "varchr"/],
    ['more than a type', keyColumn(ulid(), { column: 'text); select (1' }), /not a SQL type/],
    ['a template with an unknown field', keyColumn(derived('{owner}-x')), /"owner"/],
  ])('names the entity and field of %s', async (_, id, reason) => {
    const error = await library.open(widget({ id })).catch((thrown) => thrown)
    expect(error).toMatchObject({
      ...code('INVALID_OPTION'),
      message: expect.stringContaining('"Widget.id"'),
    })
    expect(error.message).toMatch(reason)
  })

  it('refuses a second version, and a data source that is not initialized', async () => {
    const source = await library.open(
      widget({ id: keyColumn(ulid()), a: versionColumn(), b: versionColumn() }),
    )
    await expect(keywright(source)).rejects.toThrow(/"Widget.a" is not the only version/)
    await expect(keywright(new DataSource(source.options))).rejects.toMatchObject(code('NOT_CONNECTED'))
  })

  if (dialect === 'postgres') {
    it('sorts derived and reverse-tick keys by byte, unless a column keeps its own type', async () => {
      const options = widget({
        id: keyColumn(derived('{name}-x')),
        place: keyColumn(reverseTicks(), { primary: false }),
        kept: keyColumn(reverseTicks(), { primary: false, column: 'varchar(64)' }),
        name: { type: 'text' },
      })
      const { driver } = await library.open({ ...options, synchronize: true })
      expect((await driver.createSchemaBuilder().log()).upQueries).toEqual([])
      const collated = `select column_name as name from information_schema.columns
        where table_name = 'widget' and collation_name = 'C' order by 1`
      expect(await library.database.query(collated)).toEqual([{ name: 'id' }, { name: 'place' }])
    })
  }

  if (library.driver === 'sqlite3') {
    it('reads large integers exactly in raw results, in their order, or refuses', async () => {
      const rows = `select column1 as n, 1e300 as real, ? as text from (values (9007199254740993), (7), (-9223372036854775808))`
      expect(await library.orm.query(`${rows} order by n;`, ['x'])).toEqual(
        ['-9223372036854775808', 7, '9007199254740993'].map((n) => ({ n, real: 1e300, text: 'x' })),
      )
      await expect(library.orm.query('select 1 as n, 9007199254740993 as n')).rejects.toThrow(
        'a name of its own',
      )
    })
  }

  if (dialect === 'mysql') {
    it('refuses a driver that is set to round 64-bit keys', async () => {
      const source = await library.open({ supportBigNumbers: false, bigNumberStrings: false } as never)
      await expect(keywright(source)).rejects.toMatchObject(code('UNSAFE_NUMBER'))
    })
  }
}
