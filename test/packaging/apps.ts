import type { OrmName } from '../harness/index.ts'

/** What an application imports Keywright's core and its adapter as. */
export type Names = (entry?: string) => string

interface AppSource {
  /** All that the project installs beside Keywright. */
  readonly dependencies: readonly string[]
  /** `src/users.ts` exports `open()`, which gives `create`, `rename`, `all` and `close`. */
  files(url: string, name: Names): Record<string, string>
}

/** Adds a user, lets two writers race on one version, and prints what happened. */
export const mainOf = (name: Names) => `
import { KeywrightError } from '${name()}'
import { open } from './users.js'

open().then(async (users) => {
  const grace = await users.create('Grace')
  await users.rename(grace, 'Grace H.')
  const stale = await users.rename(grace, 'Lost').then(
    () => 'accepted',
    (error: unknown) => (error instanceof KeywrightError ? error.code : String(error)),
  )
  const rows = (await users.all()).map(({ id, name, version }) => ({ id: String(id), name, version }))
  console.log(JSON.stringify({ stale, created: String(grace.id), rows }))
  await users.close()
})
`

export const apps: Record<OrmName, AppSource> = {
  drizzle: {
    dependencies: ['drizzle-orm', 'pg', '@types/pg'],
    files: (url, name) => ({
      'src/users.ts': `
        import { drizzle } from 'drizzle-orm/node-postgres'
        import { pgTable, text } from 'drizzle-orm/pg-core'
        import { tsid } from '${name()}'
        import { keywright } from '${name('drizzle')}'
        import { key, keyRef, version } from '${name('drizzle/pg')}'

        const users = pgTable('users', { id: key(tsid()).primaryKey(), version: version(), name: text() })
        export const posts = pgTable('posts', { userId: keyRef(tsid()).references(() => users.id) })

        export async function open() {
          const db = drizzle(${JSON.stringify(url)})
          const kw = await keywright(db, { schema: { users } })
          return {
            create: async (name: string) => (await db.insert(users).values({ name }).returning())[0],
            rename: (user: { id: bigint; version: number }, name: string) =>
              db.transaction((tx) => kw.update(users, user, { name }, { tx })),
            all: () => db.select().from(users).orderBy(users.id),
            close: () => kw.close().then(() => db.$client.end()),
          }
        }`,
    }),
  },
  typeorm: {
    dependencies: ['typeorm', 'pg'],
    files: (url, name) => ({
      'src/users.ts': `
        import { Column, DataSource, Entity } from 'typeorm'
        import { tsid } from '${name()}'
        import { Key, keywright, Version } from '${name('typeorm')}'

        @Entity('users')
        class User {
          @Key(tsid()) id!: string
          @Version() version!: number
          @Column() name!: string
        }

        export async function open() {
          const source = new DataSource({ type: 'postgres', url: ${JSON.stringify(url)}, entities: [User] })
          const kw = await keywright(await source.initialize())
          const users = source.getRepository(User)
          return {
            create: (name: string) => users.save({ name }),
            rename: (user: User, name: string) => users.save({ ...user, name }),
            all: () => users.find({ order: { id: 'ASC' } }),
            close: () => kw.close().then(() => source.destroy()),
          }
        }`,
    }),
  },
  prisma: {
    dependencies: ['@prisma/client', '@prisma/adapter-pg'],
    files: (url) => ({
      'schema.prisma': `
        datasource db {
          provider = "postgresql"
        }
        generator client {
          provider            = "prisma-client"
          output              = "./src/generated/client"
          importFileExtension = "js"
          moduleFormat        = "MODULE_FORMAT"
        }
        generator keywright {
          provider = "keywright-prisma"
          output   = "./src/generated/keywright"
        }
        model User {
          /// @key(tsid())
          id      BigInt  @id @default(dbgenerated())
          /// @version
          version Int     @default(1)
          name    String?

          @@map("users")
        }
      `,
      'src/users.ts': `
        import { PrismaPg } from '@prisma/adapter-pg'
        import { PrismaClient } from './generated/client/client.js'
        import { keywright } from './generated/keywright/index.js'

        export async function open() {
          const keys = keywright(new PrismaPg({ connectionString: ${JSON.stringify(url)} }))
          const prisma = new PrismaClient({ adapter: keys.adapter }).$extends(keys.extension)
          const kw = keys.bind(prisma)
          return {
            create: (name: string) => prisma.user.create({ data: { name } }),
            rename: ({ id, version }: { id: bigint; version: number }, name: string) =>
              prisma.user.update({ where: { id, version }, data: { name } }),
            all: () => prisma.user.findMany({ orderBy: { id: 'asc' } }),
            close: () => kw.close().then(() => prisma.$disconnect()),
          }
        }`,
    }),
  },
}
