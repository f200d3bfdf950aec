import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { type Database, databaseKinds, orms } from '../harness/index.ts'
import { driverAdapter } from '../harness/orms/prisma.ts'
import { isPrisma6 } from '../harness/versions.ts'
import { blogClient, blogDatabase, createBlogDatabase, wire } from './blog.ts'
import { refused } from './filter-cases.ts'

type Query = { sql: string; args: any[]; argTypes: unknown[] }
type Rewrite = (query: Query) => Query

/** Passes the statements of an adapter and of its transactions through `rewrite`, and their counts through `count`. */
function alter(factory: any, rewrite: Rewrite, count = (rows: number): unknown => rows): any {
  const patch = (target: any) => {
    const [query, execute] = [target.queryRaw.bind(target), target.executeRaw.bind(target)]
    target.queryRaw = (given: Query) => query(rewrite(given))
    target.executeRaw = (given: Query) => execute(rewrite(given)).then(count)
    const start = target.startTransaction?.bind(target)
    if (start) target.startTransaction = (level: string) => start(level).then(patch)
    return target
  }
  const connect = factory.connect.bind(factory)
  factory.connect = () => connect().then(patch)
  return factory
}

const text =
  (edit: (sql: string) => string): Rewrite =>
  (query) => ({ ...query, sql: edit(query.sql) })
const isOurs = (value: unknown) => Number(value) < -1e9
const signatureAt = ({ args }: Query) => args.findIndex(isOurs)

const HARMLESS: Record<string, Rewrite> = {
  'a comment before it': text((sql) => `/* UPDATE "x" WHERE ' */ ${sql}`),
  'a line comment after it': text((sql) => `${sql} -- traced`),
  'small letters, line breaks and a semicolon': text(
    (sql) =>
      `${sql.replace(/\b(SELECT|UPDATE|DELETE|SET|WHERE|AND|COMMIT)\b/g, (word) => `\n${word.toLowerCase()}`)};`,
  ),
}

const UNKNOWN: Record<string, Rewrite> = {
  'a common table expression before it': (query) =>
    signatureAt(query) < 0 ? query : { ...query, sql: `WITH one AS (SELECT 1) ${query.sql}` },
  'its parameters written into it': (query) => {
    if (signatureAt(query) < 0) return query
    const literals = query.args.map((value) => (typeof value === 'number' ? value : `'${value}'`))
    return { sql: query.sql.replace(/\$\d+|\?/g, () => String(literals.shift())), args: [], argTypes: [] }
  },
  'its conditions in another order': (query) => {
    const at = signatureAt(query)
    return at < 0
      ? query
      : { ...query, args: query.args.toSpliced(at, 4, ...query.args.slice(at, at + 4).reverse()) }
  },
  'another signature': (query) =>
    signatureAt(query) < 0 ? query : { ...query, args: query.args.with(signatureAt(query), -1) },
  'no lower bound on the version': text((sql) => sql.replace(/ >= (\$\d+|\?)/, ' <> -1 - $1')),
}

for (const kind of orms.includes('prisma') ? databaseKinds.filter((kind) => kind !== 'pglite') : []) {
  describe(`Prisma's guard on ${kind}`, () => {
    let database: Database
    beforeAll(async () => {
      database = await createBlogDatabase(kind)
    })
    afterAll(() => database?.drop())

    /** `rewrite` stands between Prisma and the guard, as a release that writes other SQL would. */
    async function start(rewrite: Rewrite, options?: object) {
      const { keys, prisma } = await wire(kind, await driverAdapter(database, 2), {}, options)
      alter(keys.adapter, rewrite)
      const { id, authorId } = await prisma.post.create({ data: { author: { create: {} } } })
      const where = { id, version: 1 }
      const data = { title: 'written' }
      const nested = (posts: object) => prisma.author.update({ where: { id: authorId }, data: { posts } })
      const writes = [
        () => prisma.post.update({ where, data }),
        () => prisma.post.updateMany({ where: { id }, data: { ...data, version: 1 } }),
        () => prisma.post.upsert({ where, update: data, create: {} }),
        () => nested({ update: { where, data } }),
        () => keys.bind(prisma).update('Post', where, data),
      ]
      const everything = () => Promise.all(['Post', 'the authors'].map(rowsOf))
      return { prisma, where, nested, writes, everything }
    }
    const rowsOf = (table: string) =>
      database.query(`select * from ${database.dialect.quote(table)} order by id`)

    async function expectChecks({ prisma, where, nested, writes }: Awaited<ReturnType<typeof start>>) {
      const { id } = where
      await writes[0]!()
      for (const write of writes) await refused(write(), 'STALE_VERSION')
      await nested({ disconnect: { id } })
      await nested({ connect: { id } })
      expect(await prisma.post.findUnique({ where: { id } })).toMatchObject({ version: 4 })
      const half = { create: {}, update: { where, data: {} } }
      const { authorId } = await prisma.post.findUnique({ where: { id } })
      const caught = prisma.$transaction((tx: any) =>
        refused(tx.author.update({ where: { id: authorId }, data: { posts: half } }), 'STALE_VERSION'),
      )
      await refused(caught, 'RETRY_TRANSACTION')
    }

    it.each(Object.keys(HARMLESS))('checks and raises in SQL with %s', async (name) => {
      await expectChecks(await start(HARMLESS[name]!))
    })

    if (!isPrisma6) {
      it("checks and raises in SQL with Prisma's own tags", async () => {
        await expectChecks(await start((query) => query, { comments: [() => ({ route: "it's -- /a" })] }))
      })
    }

    it.each(Object.keys(UNKNOWN))('refuses a checked write with %s, and changes nothing', async (name) => {
      let altered = false
      const { writes, everything } = await start((query) => (altered ? UNKNOWN[name]!(query) : query))
      const before = await everything()
      altered = true
      for (const write of writes) await refused(write(), 'UNSUPPORTED')
      expect(await everything()).toEqual(before)
    })

    it('matches no row where it does not see a check at all', async () => {
      const { writes, everything } = await start((query) => ({
        ...query,
        args: query.args.map((value) => (isOurs(value) ? Number(value) + 50_000_000 : value)),
      }))
      const before = await everything()
      for (const write of [writes[0]!, writes[1]!, writes[4]!]) await refused(write(), 'UNSUPPORTED')
      expect(await everything()).toEqual(before)
    })

    it('does not commit a write that came without the check of its select', async () => {
      const byIdAlone: Rewrite = (query) => {
        const at = signatureAt(query)
        if (at < 0 || !query.sql.startsWith('UPDATE')) return query
        return { ...query, args: query.args.toSpliced(at, 4, -1, -1, 0, 1000) }
      }
      const { prisma, writes, everything } = await start(byIdAlone)
      const { id } = await prisma.author.create({ data: { profile: { create: {} } } })
      const stale = { where: { id }, data: { profile: { update: { data: 'lost', version: 9 } } } }
      const before = await everything()
      for (const write of [writes[2]!, writes[3]!, () => prisma.author.update(stale)]) {
        await refused(write(), 'UNSUPPORTED')
      }
      await refused(
        prisma.$transaction((tx: any) => refused(tx.author.update(stale), 'UNSUPPORTED')),
        'UNSUPPORTED',
      )
      expect(await everything()).toEqual(before)
    })

    it('sends nothing of a call from which a later extension takes a check', async () => {
      const { prisma, where, everything } = await start((query) => query)
      const strip = (value: any): any =>
        value?.constructor === Object
          ? Object.fromEntries(
              Object.entries(value).flatMap(([name, part]) => (name === 'AND' ? [] : [[name, strip(part)]])),
            )
          : value
      const later = prisma.$extends({
        query: { $allModels: { $allOperations: ({ args, query }: any) => query(strip(args)) } },
      })
      const { authorId } = await prisma.post.findUnique({ where })
      const before = await everything()
      const stale = { where: { ...where, version: 9 }, data: { title: 'lost' } }
      for (const write of [
        later.post.updateMany(stale),
        later.post.deleteMany({ where: stale.where }),
        later.author.update({ where: { id: authorId }, data: { posts: { update: stale } } }),
      ]) {
        await refused(write, 'UNSUPPORTED')
      }
      await refused(
        later.$transaction([later.post.create({ data: {} }), later.post.update(stale)]),
        'UNSUPPORTED',
      )
      expect(await everything()).toEqual(before)
    })

    it('refuses an adapter that does not count the rows of a write', async () => {
      const adapter = alter(
        await driverAdapter(database, 2),
        (query) => query,
        () => undefined,
      )
      const { prisma } = await wire(kind, adapter)
      const { id } = await (await start((query) => query)).prisma.tag.create({ data: {} })
      const write = prisma.$transaction((tx: any) =>
        tx.tag.updateMany({ where: { id, version: 1 }, data: {} }),
      )
      await refused(write, 'UNSUPPORTED')
      expect(await prisma.tag.findUnique({ where: { id } })).toEqual({ id, version: 1 })
    })
  })
}

const ALTERED: Record<string, (client: any) => unknown> = {
  _engineConfig: (client) => delete client._engineConfig,
  '_engineConfig.adapter': (client) => delete client._engineConfig.adapter,
  '_engineConfig.inlineSchema': (client) => delete client._engineConfig.inlineSchema,
  '_engine.name': (client) => Object.assign(client._engine, { name: 'NextEngine' }),
  _clientVersion: (client) => delete client._clientVersion,
  _previewFeatures: (client) => delete client._previewFeatures,
  requestTransaction: (client) => {
    const create = client._createPrismaPromise
    client._createPrismaPromise = (run: unknown) => ({ ...create(run), requestTransaction: undefined })
  },
  'batch hooks': (client) => Object.assign(client._extensions, { getAllBatchQueryCallbacks: undefined }),
  argsMapper: (client) => {
    const execute = client._executeRequest.bind(client)
    client._executeRequest = ({ argsMapper: _unused, ...request }: any) => execute(request)
  },
}

if (orms.includes('prisma') && databaseKinds.includes('sqlite')) {
  describe('a Prisma whose internals are not as expected', () => {
    async function unextended() {
      const database = await blogDatabase('sqlite')
      const { PrismaClient, keywright } = await blogClient('sqlite')
      const keys = keywright(await driverAdapter(database, 1))
      const client = new PrismaClient({ adapter: keys.adapter })
      onTestFinished(() => client.$disconnect())
      return { database, keys, client }
    }

    it.each(Object.keys(ALTERED))('is refused at start-up without %s', async (name) => {
      const { keys, client } = await unextended()
      ALTERED[name]!(client._originalClient)
      expect(() => client.$extends(keys.extension)).toThrow(expect.objectContaining({ code: 'UNSUPPORTED' }))
    })

    it.each([
      ['no transaction', (request: any) => delete request.transaction],
      [
        'another kind of transaction',
        (request: any) => Object.assign(request, { transaction: { kind: 'next' } }),
      ],
    ])('writes nothing if a call shows %s', async (_, change) => {
      const { database, keys, client } = await unextended()
      const $allOperations = ({ args, query, __internalParams }: any) =>
        change(__internalParams) && query(args)
      const prisma = client.$extends({ query: { $allOperations } }).$extends(keys.extension)
      await refused(prisma.post.create({ data: {} }), 'UNSUPPORTED')
      expect(await database.query('select * from Post')).toEqual([])
    })
  })
}
