// The steps of "From Prisma 7" in docs/prisma8.md, after an application has run on Prisma 7.
import { describe, expect, it } from 'vitest'
import { sampled } from '../../harness/selection.ts'
import { projectAt } from '../projects/prisma.ts'
import { configText, drift, kinds, prisma, projectFiles, withClient } from '../projects/prisma8.ts'
import { json, read, testDatabase, testProject, writeFiles } from '../run.ts'

const schemaWith = (userKey: string) => `datasource db {
  provider = "postgresql"
}

model User {
  /// @key(${userKey})
  id      BigInt @id @default(dbgenerated())
  name    String
  /// @version
  version Int    @default(1)
  posts   Post[]
}

model Post {
  /// @key(hilo({ as: "number", blockSize: 10 }))
  id     Int    @id @default(dbgenerated())
  userId BigInt
  user   User   @relation(fields: [userId], references: [id])
}
`
const TABLES = `create table "User" (id bigint primary key, name text not null, version integer not null default 1);
  create table "Post" (id integer primary key,
    "userId" bigint not null references "User" on delete restrict on update cascade);`

const READS_OLD_SCHEMA = configText(
  "prisma7Schema('prisma/schema.prisma', { requiredCapabilities: [...postgres15, ...postgresDriver] })",
  "import { postgres15, postgresDriver, prisma7Schema } from '@prisma/orm-postgres/config'",
)
const KEYS = [{ name: 'tsid({ as: "string" })' }, { name: 'tsid()' }]

describe.each(kinds)('a project that moves from Prisma 7 to 8 on %s', (kind) => {
  it.each(sampled(KEYS, /\(\)/))(
    'keeps its keys of $name, its leases, maps and versions',
    async ({ name }) => {
      const database = await testDatabase(kind)
      const folder = testProject({
        '.env': `DATABASE_URL=${database.url}\n`,
        'prisma.config.ts': `export default { schema: 'prisma', datasource: { url: '${database.url}' } }\n`,
        'prisma/schema.prisma': schemaWith(name),
      })
      const seven = await projectAt(folder, database, TABLES)
      await json(folder, 'generate setup')
      await seven.migrate()
      let [ada, mapped]: any[] = []
      await seven.use(async (app) => {
        await app.insert('User', { name: 'ada' })
        ada = await app.find('User', { name: 'ada' })
        for (let count = 0; count < 3; count++) await app.insert('Post', { userId: ada.id })
        mapped = (await app.keyMap('Post').resolve('legacy-1')).key
      })
      const leases = () =>
        database.query(
          'select name from keywright_counters union all select name from keywright_layouts order by 1',
        )
      const before = await leases()
      expect(before).not.toEqual([])

      writeFiles(folder, {
        ...projectFiles(database, { 'prisma.config.ts': READS_OLD_SCHEMA }),
        'prisma/schema.prisma': read(folder, 'prisma/schema.prisma').replace(/^\s*@@ignore$/gm, ''),
      })
      await prisma(folder, 'contract print --output src/contract.prisma')
      writeFiles(folder, { 'prisma.config.ts': configText() })
      await prisma(folder, 'contract emit')
      await prisma(folder, 'db sign')
      expect(await json(folder, 'init --yes')).toMatchObject({ manual: [] })
      await prisma(folder, 'db migrate')
      await database.exec('drop table _prisma_migrations')
      expect(await drift(folder)).toEqual([])

      await withClient(folder, async ({ db, kw }) => {
        const { User, Post } = db.orm.public
        expect(await User.where({ id: ada.id }).first()).toEqual(ada)
        expect(await kw.keyMap('Post', 'Post').resolve('legacy-1')).toMatchObject({ key: mapped })
        const post = await Post.create({ userId: ada.id })
        expect(post.userId).toBe(ada.id)
        expect(post.id).toBeGreaterThan(mapped)
        expect(BigInt((await User.create({ name: 'bob' })).id)).toBeGreaterThan(BigInt(ada.id))
        const rename = () => User.where({ id: ada.id, version: 1 }).updateFirst({ name: 'Ada' })
        expect(await rename()).toMatchObject({ version: 2 })
        await expect(rename()).rejects.toMatchObject({ code: 'STALE_VERSION' })
      })
      expect(await leases()).toEqual(before)
    },
  )
})
