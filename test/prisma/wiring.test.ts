import { PrismaLibSql } from '@prisma/adapter-libsql'
import { PrismaMariaDb } from '@prisma/adapter-mariadb'
import { PrismaPg } from '@prisma/adapter-pg'
import { readReplicas } from '@prisma/extension-read-replicas'
import { createPool } from 'mariadb'
import pg from 'pg'
import { describe, expect, it, onTestFinished } from 'vitest'
import { createDatabase, type DatabaseKind, databaseKinds, orms } from '../harness/index.ts'
import { driverAdapter } from '../harness/orms/prisma.ts'
import { isPrisma6 } from '../harness/versions.ts'
import { blogClient, blogDatabase, createBlogTables, startBlog, wire } from './blog.ts'

const on = (kind: DatabaseKind, cases: () => void) => {
  if (orms.includes('prisma') && databaseKinds.includes(kind)) describe(`Prisma's wiring on ${kind}`, cases)
}

/** Each transaction holds the pool's only connection while it needs a new block of keys. */
const createInTransactions = async (prisma: any) => {
  const create = () => prisma.$transaction((tx: any) => tx.entry.create({ data: {} }))
  const rows = await Promise.all(Array.from({ length: 10 }, create))
  return new Set(rows.map((row) => row.id)).size
}

on('sqlite', () => {
  it("binds SQLite's named and numbered placeholders, as the Rust engine did", async () => {
    const { prisma } = await wire('sqlite', await driverAdapter(await blogDatabase('sqlite'), 1))
    const joined = (client: any, code: string, ...values: string[]) =>
      client.$queryRawUnsafe(`select ${code} as text`, ...values).then(([row]: any) => row.text)
    expect(await joined(prisma, ':x || @y || :x', 'a', 'b')).toBe('aba')
    expect(await joined(prisma, '?2 || ?1 || ?', 'a', 'b', 'c')).toBe('bac')
    expect(await joined(prisma, "$1 || ':x ''?1' /* @y */ || $2 || $1 -- ?\n", 'a', 'b')).toBe("a:x '?1ba")
    expect(await joined(prisma, '(select a$b || [:c] from (select ? as a$b, ? as [:c]))', 'a', 'b')).toBe(
      'ab',
    )
    await prisma.$transaction(async (tx: any) => {
      await tx.$executeRawUnsafe('create table pairs (a text, b text)')
      expect(await tx.$executeRawUnsafe('insert into pairs values (:x, :x)', 'a')).toBe(1)
      expect(await joined(tx, '(select a || b from pairs where a = ?1)', 'a')).toBe('aa')
    })
    await expect(joined(prisma, ':x', 'a', 'b')).rejects.toThrow(/parameter/)
    await expect(joined(prisma, '$2 || $1', 'a', 'b')).rejects.toThrow(/parameter/)
  })

  it("refuses Prisma 6's Rust engine", async () => {
    const { PrismaClient, keywright } = await blogClient('sqlite')
    const keys = keywright(await driverAdapter(await blogDatabase('sqlite'), 1))
    const client = new PrismaClient({ adapter: keys.adapter })
    // That engine is a download, so this one takes its name.
    expect(client._engine.name).toBe('ClientEngine')
    client._engine.name = 'LibraryEngine'
    expect(() => client.$extends(keys.extension)).toThrow('engineType = "client"')
  })

  it('refuses to run without keys.adapter, and writes nothing', async () => {
    const database = await blogDatabase('sqlite')
    const { PrismaClient, keywright } = await blogClient('sqlite')
    const adapter = await driverAdapter(database, 1)
    const keys = keywright(adapter)
    const prisma = new PrismaClient({ adapter }).$extends(keys.extension)
    const refusal = { code: 'INVALID_OPTION', message: expect.stringContaining('keys.adapter') }
    await expect(prisma.post.create({ data: {} })).rejects.toMatchObject(refusal)
    expect(() => keys.bind(prisma)).toThrow('keys.adapter')
    expect(() => keys.bind(new PrismaClient({ adapter: keys.adapter }))).toThrow('keys.extension')
    expect(() => keywright('file:blog.db')).toThrow('driver adapter')
    expect(() => keywright(adapter, { strategy: {} })).toThrow('no option "strategy"')
    expect(await database.query('select * from Post')).toEqual([])
  })

  it('takes read replicas only as the last extension, since $primary() skips those after it', async () => {
    const { PrismaClient, keywright } = await blogClient('sqlite')
    const adapter = await driverAdapter(await blogDatabase('sqlite'), 1)
    const keys = keywright(adapter)
    const base = new PrismaClient({ adapter: keys.adapter })
    const replicas = readReplicas({ replicas: [new PrismaClient({ adapter })] })
    expect(() => base.$extends(replicas).$extends(keys.extension)).toThrow('last extension')
    const prisma = base.$extends(keys.extension).$extends(replicas)
    expect(() => keys.bind(prisma.$extends({ name: 'tenant' }))).toThrow('last extension')
    expect(keys.bind(prisma)).toHaveProperty('modify')
  })

  it('takes only its own transactions and models', async () => {
    const { kw, prisma, stock, stop } = await startBlog('sqlite')
    onTestFinished(stop)
    const invalid = { code: 'INVALID_OPTION' }
    await expect(kw.put('Post', {}, { tx: prisma })).rejects.toMatchObject(invalid)
    await expect(stock.$transaction((tx: any) => kw.put('Post', {}, { tx }))).rejects.toMatchObject(invalid)
    await expect(kw.put('Posts', {})).rejects.toMatchObject(invalid)
  })

  it("keeps a write out of another caller's transaction, unlike the stock client", async () => {
    const { prisma, stock, stop } = await startBlog('sqlite')
    onTestFinished(stop)
    const survives = async (client: any, id: string) => {
      let bystander: Promise<unknown> | undefined
      const rolledBack = client.$transaction(async (tx: any) => {
        bystander = Promise.resolve(client.post.create({ data: { id } }))
        for (let turn = 0; turn < 5; turn++) await tx.post.count()
        throw new Error('Roll back')
      })
      await expect(rolledBack).rejects.toThrow('Roll back')
      await bystander
      return (await client.post.count({ where: { id } })) === 1
    }
    expect([await survives(stock, 'a'), await survives(prisma, 'b')]).toEqual([false, true])
  })

  it("sends the handle through the application's later extensions and past its omit", async () => {
    const adapter = await driverAdapter(await blogDatabase('sqlite'), 1)
    const { keys, prisma } = await wire('sqlite', adapter, {}, { omit: { post: { version: true } } })
    const onlyMine = prisma.$extends({
      query: {
        post: {
          $allOperations: ({ args, operation, query }: any) =>
            query(operation === 'create' ? args : { ...args, where: { ...args.where, title: 'mine' } }),
        },
      },
    })
    const kw = keys.bind(onlyMine)
    const [mine, theirs] = [
      await kw.put('Post', { title: 'mine' }),
      await kw.put('Post', { title: 'theirs' }),
    ]
    expect(await kw.modify('Post', { id: mine.id }, () => ({}))).toEqual({ ...mine, version: 2 })
    await expect(kw.update('Post', theirs, {})).rejects.toMatchObject({ code: 'NOT_FOUND' })
    await expect(onlyMine.post.delete({ where: theirs })).rejects.toMatchObject({ code: 'NOT_FOUND' })
    expect(await keys.bind(prisma).update('Post', theirs, {})).toEqual({ ...theirs, version: 2 })
  })

  it('shares one stock of keys between the clients of all requests', async () => {
    const { keys, prisma } = await wire('sqlite', await driverAdapter(await blogDatabase('sqlite'), 1))
    const ids = []
    for (let request = 0; request < 4; request++) ids.push(await keys.bind(prisma.$extends({})).next('Entry'))
    expect([...ids, (await prisma.entry.create({ data: {} })).id]).toEqual([1n, 2n, 3n, 4n, 5n])
  })

  it('keeps the check when a later extension turns a delete into an update, and stops one that drops it', async () => {
    const { prisma } = await wire('sqlite', await driverAdapter(await blogDatabase('sqlite'), 1))
    const soft = prisma.$extends({
      query: {
        post: {
          delete: ({ args }: any) => prisma.post.update({ where: args.where, data: { title: 'deleted' } }),
          update: ({ args, query }: any) => query({ ...args, where: { id: args.where.id } }),
        },
      },
    })
    const where = await prisma.post.create({ data: {}, select: { id: true, version: true } })
    expect(await soft.post.delete({ where })).toMatchObject({ title: 'deleted', version: 2 })
    await expect(soft.post.delete({ where })).rejects.toMatchObject({ code: 'STALE_VERSION' })
    const lost = soft.post.update({ where, data: { title: 'lost' } })
    await expect(lost).rejects.toMatchObject({ code: 'UNSUPPORTED' })
    expect(await prisma.post.findMany()).toMatchObject([{ title: 'deleted', version: 2 }])
  })

  it('refuses libsql before any write unless it reads bigints, and then works on it', async () => {
    const database = await blogDatabase('sqlite')
    const rounding = await wire('sqlite', new PrismaLibSql({ url: database.url }))
    const refusal = {
      code: 'UNSAFE_NUMBER',
      name: 'KeywrightError',
      message: expect.stringContaining('intMode'),
    }
    await expect(rounding.prisma.author.create({ data: {} })).rejects.toMatchObject(refusal)
    await expect(rounding.prisma.author.findMany()).rejects.toMatchObject(refusal)

    const { keys, prisma } = await wire('sqlite', new PrismaLibSql({ url: database.url, intMode: 'bigint' }))
    const kw = keys.bind(prisma)
    const where = await kw.put('Author', {})
    expect(await prisma.author.findMany()).toMatchObject([where])
    const racers = Array.from({ length: 50 }, () =>
      prisma.author.update({ where, data: { posts: { create: {} } } }),
    )
    const outcomes = await Promise.allSettled(racers)
    expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(1)
    expect(await prisma.post.count()).toBe(1)
    expect(await createInTransactions(prisma)).toBe(10)
    const map = kw.keyMap('legacy', 'Author')
    expect(await map.resolve('A')).toEqual({ key: await map.find('A'), created: true })
    await kw.close()
  })
})

on('postgres', () => {
  it("leases outside a pool of one that is the application's own, and leaves that pool open", async () => {
    const { url } = await blogDatabase('postgres')
    const pool = new pg.Pool({ connectionString: url, max: 1 })
    const { prisma } = await wire('postgres', new PrismaPg(pool))
    expect(await createInTransactions(prisma)).toBe(10)
    await prisma.$disconnect()
    expect((await pool.query('select count(*)::int as n from "Entry"')).rows).toEqual([{ n: 10 }])
    await pool.end()
  })

  it("finds its own tables in the adapter's schema", async () => {
    const database = await createDatabase('postgres')
    onTestFinished(database.drop)
    await database.exec('create schema "My App"; set search_path = "My App"')
    await createBlogTables(database)
    await database.setUp()
    const { keys, prisma } = await wire(
      'postgres',
      new PrismaPg({ connectionString: database.url }, { schema: 'My App' }),
    )
    const kw = keys.bind(prisma)
    expect(await kw.keyMap('legacy', 'Entry').resolve('A')).toEqual({ key: 1n, created: true })
    expect(await prisma.entry.create({ data: { author: { create: {} } } })).toMatchObject({ version: 1 })
    await kw.close()
  })

  it.each([null, ''])('takes the schema %j as none', async (schema) => {
    const { url } = await blogDatabase('postgres')
    const { keys, prisma } = await wire(
      'postgres',
      new PrismaPg({ connectionString: url }, { schema } as any),
    )
    expect(await prisma.entry.create({ data: { author: { create: {} } } })).toMatchObject({ id: 1n })
    expect(await keys.bind(prisma).keyMap('legacy', 'Entry').resolve('A')).toMatchObject({ created: true })
  })

  it('refuses a type parser that rounds int8', async () => {
    const { url } = await blogDatabase('postgres')
    const parser = pg.types.getTypeParser(20)
    pg.types.setTypeParser(20, Number)
    onTestFinished(() => pg.types.setTypeParser(20, parser))
    const { prisma } = await wire('postgres', new PrismaPg({ connectionString: url }))
    await expect(prisma.author.findMany()).rejects.toMatchObject({ code: 'UNSAFE_NUMBER' })
  })
})

on('mariadb', () => {
  it.each([null, ''])("takes the adapter's option database: %j as none", async (database) => {
    const adapter = await driverAdapter(await blogDatabase('mariadb'), 1, { database })
    const { prisma } = await wire('mariadb', adapter)
    expect(await prisma.entry.create({ data: {} })).toMatchObject({ id: 1n })
  })

  it('refuses a time-based key on an AUTO_INCREMENT column by name, however it is first used', async () => {
    const database = await blogDatabase('mariadb')
    await database.exec('alter table `the authors` modify id bigint not null auto_increment')
    const uses: ((prisma: any, kw: any) => Promise<unknown>)[] = [
      (prisma) => prisma.author.create({ data: {} }),
      (prisma) => prisma.$transaction([prisma.author.count(), prisma.author.create({ data: {} })]),
      (prisma) => prisma.$transaction((tx: any) => tx.author.create({ data: {} })),
      (_, kw) => kw.put('Author', {}),
      (prisma, kw) => prisma.$transaction((tx: any) => kw.put('Author', {}, { tx })),
    ]
    for (const use of uses) {
      const { keys, prisma } = await wire('mariadb', await driverAdapter(database, 1))
      const refusal = { code: 'UNSUPPORTED', message: expect.stringContaining('AUTO_INCREMENT') }
      for (const _attempt of [1, 2])
        await expect(use(prisma, keys.bind(prisma))).rejects.toMatchObject(refusal)
    }
    expect(await database.query('select id from `the authors`')).toEqual([])
  })
})

// Prisma 6's adapter takes no pool.
if (!isPrisma6)
  on('mariadb', () => {
    it("asks for leaseConnection when the adapter has only the application's pool", async () => {
      const database = await blogDatabase('mariadb')
      const pool = createPool(
        `${database.url.replace(/^mysql/, 'mariadb')}?connectionLimit=1&acquireTimeout=100000`,
      )
      onTestFinished(() => pool.end())
      const alone = await wire('mariadb', new PrismaMariaDb(pool))
      await expect(alone.prisma.entry.create({ data: {} })).rejects.toThrow('leaseConnection')
      const leaseConnection = await driverAdapter(database, 1)
      const { prisma } = await wire('mariadb', new PrismaMariaDb(pool), { leaseConnection })
      expect(await createInTransactions(prisma)).toBe(10)
    })
  })
