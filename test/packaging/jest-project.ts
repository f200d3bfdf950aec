/** A project with the Jest settings that `nest new` writes, and a spec for each ORM. */

export const JEST_PACKAGES = {
  '@nestjs/testing': '11.1.6',
  '@types/jest': '29.5.14',
  jest: '29.7.0',
  // Version 4 is an ES module, which Jest cannot load.
  postgres: '3.4.7',
  'ts-jest': '29.4.15',
  typescript: '5.9.3',
}

export const JEST_SETTINGS = {
  moduleFileExtensions: ['js', 'json', 'ts'],
  rootDir: 'src',
  testRegex: '.*\\.spec\\.ts$',
  transform: { '^.+\\.(t|j)s$': 'ts-jest' },
  testEnvironment: 'node',
}

const compilerOptions = {
  module: 'commonjs',
  target: 'ES2021',
  declaration: true,
  emitDecoratorMetadata: true,
  experimentalDecorators: true,
  esModuleInterop: true,
  isolatedModules: true,
  skipLibCheck: true,
  strictNullChecks: true,
}

const nest = `
  import { Test } from '@nestjs/testing'
  import { getRepositoryToken, TypeOrmModule } from '@nestjs/typeorm'
  import { tsid } from 'keywright'
  import { Key, keywright, Version } from 'keywright/typeorm'
  import { Column, DataSource, Entity } from 'typeorm'
  import { expectOneWinner, url } from './checks'

  @Entity('users')
  class User {
    @Key(tsid()) id: string
    @Version() version: number
    @Column() name: string
  }

  it('NestJS', async () => {
    const app = await Test.createTestingModule({
      imports: [
        TypeOrmModule.forRoot({ type: 'postgres', url, autoLoadEntities: true }),
        TypeOrmModule.forFeature([User]),
      ],
      providers: [{ provide: 'KEYWRIGHT', useFactory: keywright, inject: [DataSource] }],
    }).compile()
    const users = app.get(getRepositoryToken(User))
    await expectOneWinner(await users.save({ name: 'Ada' }), (user) => users.save(user))
    await app.get('KEYWRIGHT').close()
    await app.close()
  })`

const drizzle = `
  import { pgTable, text } from 'drizzle-orm/pg-core'
  import { drizzle } from 'drizzle-orm/postgres-js'
  import { tsid } from 'keywright'
  import { keywright } from 'keywright/drizzle'
  import { key, version } from 'keywright/drizzle/pg'
  import { expectOneWinner, url } from './checks'

  const users = pgTable('users', { id: key(tsid()).primaryKey(), version: version(), name: text() })

  it('Drizzle', async () => {
    const db = drizzle(url)
    const kw = await keywright(db, { schema: { users } })
    const [ada] = await db.insert(users).values({ name: 'Ada' }).returning()
    await expectOneWinner(ada, (user) => kw.update(users, user, { name: user.name }))
    await kw.close()
    await db.$client.end()
  })`

const prismaSchema = `
  datasource db {
    provider = "postgresql"
  }
  generator client {
    provider     = "prisma-client"
    output       = "./src/generated/client"
    moduleFormat = "cjs"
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
`

const prisma = `
  import { PrismaPg } from '@prisma/adapter-pg'
  import { expectOneWinner, url } from './checks'
  import { PrismaClient } from './generated/client/client'
  import { keywright } from './generated/keywright'

  it('Prisma', async () => {
    const keys = keywright(new PrismaPg({ connectionString: url }))
    const prisma = new PrismaClient({ adapter: keys.adapter }).$extends(keys.extension)
    const ada = await prisma.user.create({ data: { name: 'Ada' } })
    await expectOneWinner(ada, ({ id, version, name }) =>
      prisma.user.update({ where: { id, version }, data: { name } }),
    )
    await keys.bind(prisma).close()
    await prisma.$disconnect()
  })`

const core = `
  import { randomBytes } from 'node:crypto'
  import { cuid2, derived, nanoid, publicId, reverseTicks, tsid, uuidv7 } from 'keywright'
  import { idFactory } from 'keywright/offline'

  it('strategies that use a library', () => {
    expect(cuid2().next()).toMatch(/^[a-z][a-z0-9]{23}$/)
    expect(nanoid().next()).toHaveLength(21)
    const ids = publicId(tsid(), { prefix: 'user', secrets: [randomBytes(32)] })
    expect(ids.decode(ids.encode(42n))).toBe(42n)
    expect(idFactory).toBeInstanceOf(Function)
  })

  it('a Date that Node made', () => {
    const own = new Date('2024-05-06')
    const foreign = structuredClone(own)
    expect(foreign instanceof Date).toBe(false)
    expect(uuidv7().range(foreign, foreign)).toEqual(uuidv7().range(own, own))
    expect(reverseTicks().inspect(reverseTicks().at(foreign)).time).toEqual(own)
    const byDay = derived('{at:yyyyMMdd}')
    expect(byDay.of({ at: foreign })).toBe(byDay.of({ at: own }))
  })`

const checks = (url: string) => `
  import { KeywrightError, tsid } from 'keywright'

  export const url = ${JSON.stringify(url)}

  jest.setTimeout(120_000)

  export async function expectOneWinner(row: any, write: (row: any) => Promise<unknown>) {
    expect(tsid().inspect(BigInt(row.id)).time.getUTCFullYear()).toBeGreaterThan(2020)
    await write({ ...row, name: 'Won' })
    const error = await write({ ...row, name: 'Lost' }).catch((thrown) => thrown)
    expect(error).toBeInstanceOf(KeywrightError)
    expect(error.code).toBe('STALE_VERSION')
  }`

export const jestFiles = (url: string): Record<string, string> => ({
  'tsconfig.json': JSON.stringify({ compilerOptions }),
  'schema.prisma': prismaSchema,
  'src/checks.ts': checks(url),
  'src/core.spec.ts': core,
  'src/drizzle.spec.ts': drizzle,
  'src/nest.spec.ts': nest,
  'src/prisma.spec.ts': prisma,
})
