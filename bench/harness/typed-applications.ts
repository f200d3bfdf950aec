/**
 * The files of an application, by name. Each model has a key, a version, four fields and a parent, and is created,
 * read with its parent, and updated with a version check: by hand without Keywright, and by `kw.update` with it.
 */
export type Application = (models: readonly number[], keywright: boolean) => Record<string, string>

/** The first two models refer to each other. */
const parentOf = (model: number): number => (model === 0 ? 1 : Math.floor(model / 2))
const each = (models: readonly number[], text: (model: number) => string): string =>
  models.map(text).join('\n')

const drizzle: Application = (models, keywright) => ({
  'app.ts': `
    import { and, eq, sql } from 'drizzle-orm'
    import { drizzle } from 'drizzle-orm/node-postgres'
    import { type AnyPgColumn, bigint, boolean, integer, pgTable, text, timestamp } from 'drizzle-orm/pg-core'
    ${
      keywright
        ? `import { tsid } from 'keywright'
           import { keywright } from 'keywright/drizzle'
           import { key, keyRef, version } from 'keywright/drizzle/pg'`
        : ''
    }
    ${each(
      models,
      (n) => `export const t${n} = pgTable('t${n}', {
        id: ${keywright ? 'key(tsid()).primaryKey()' : `bigint({ mode: 'bigint' }).primaryKey().generatedByDefaultAsIdentity()`},
        version: ${keywright ? 'version()' : 'integer().notNull().default(1)'},
        parentId: ${keywright ? 'keyRef(tsid())' : `bigint({ mode: 'bigint' })`}.references((): AnyPgColumn => t${parentOf(n)}.id),
        name${n}: text().notNull(), count: integer(), done: boolean(), at: timestamp(),
      })`,
    )}
    const schema = { ${models.map((n) => `t${n}`)} }
    const db = drizzle('', { schema })
    ${keywright ? 'const kw = await keywright(db)' : ''}
    ${each(
      models,
      (n) => `export async function use${n}(): Promise<number> {
        const [row] = await db.insert(t${n}).values({ name${n}: 'a' }).returning()
        await db.select({ id: t${n}.id }).from(t${n}).innerJoin(t${parentOf(n)}, eq(t${n}.parentId, t${parentOf(n)}.id))
        ${
          keywright
            ? `return (await kw.update(t${n}, row, { name${n}: 'b' })).version`
            : `const where = and(eq(t${n}.id, row.id), eq(t${n}.version, row.version))
               return (await db.update(t${n}).set({ name${n}: 'b', version: sql\`version + 1\` }).where(where).returning())[0].version`
        }
      }`,
    )}`,
})

const typeorm: Application = (models, keywright) => ({
  'app.ts': `
    import { Column, DataSource, Entity, ManyToOne, PrimaryGeneratedColumn, VersionColumn } from 'typeorm'
    ${keywright ? `import { tsid } from 'keywright'\nimport { Key, keywright, Version } from 'keywright/typeorm'` : ''}
    ${each(
      models,
      (n) => `@Entity() export class M${n} {
        ${keywright ? '@Key(tsid())' : `@PrimaryGeneratedColumn({ type: 'bigint' })`} id!: string
        ${keywright ? '@Version()' : '@VersionColumn()'} version!: number
        @ManyToOne(() => M${parentOf(n)}) parent?: M${parentOf(n)}
        @Column() name${n}!: string
        @Column() count!: number
        @Column() done!: boolean
        @Column() at!: Date
      }`,
    )}
    const source = new DataSource({ type: 'postgres', entities: [${models.map((n) => `M${n}`)}] })
    ${keywright ? 'const kw = await keywright(source)' : ''}
    ${each(
      models,
      (n) => `export async function use${n}(): Promise<unknown> {
        const rows = source.getRepository(M${n})
        const row = await rows.save({ name${n}: 'a' })
        await rows.find({ where: { id: row.id }, relations: { parent: true } })
        return ${keywright ? `kw.update(M${n}, row, { name${n}: 'b' })` : `rows.update({ id: row.id, version: row.version }, { name${n}: 'b' })`}
      }`,
    )}`,
})

const prisma: Application = (models, keywright) => ({
  'schema.prisma': `
    datasource db {\n provider = "postgresql"\n}
    generator client {\n provider = "prisma-client"\n output = "./client"\n importFileExtension = "js"\n}
    ${keywright ? 'generator keywright {\n provider = "keywright-prisma"\n output = "./keywright"\n}' : ''}
    ${each(
      models,
      (n) => `model M${n} {
        ${keywright ? '/// @key(tsid())\n id BigInt @id @default(dbgenerated())\n /// @version' : 'id BigInt @id @default(autoincrement())'}
        version Int @default(1)
        parentId BigInt?
        parent M${parentOf(n)}? @relation("r${n}", fields: [parentId], references: [id])
        ${each(
          models.filter((child) => parentOf(child) === n),
          (child) => `all${child} M${child}[] @relation("r${child}")`,
        )}
        name${n} String\n count Int?\n done Boolean?\n at DateTime?
      }`,
    )}\n`,
  'app.ts': `
    import { PrismaPg } from '@prisma/adapter-pg'
    import { PrismaClient } from './client/client.js'
    ${
      keywright
        ? `import { keywright } from './keywright/index.js'
           const keys = keywright(new PrismaPg({}))
           const prisma = new PrismaClient({ adapter: keys.adapter }).$extends(keys.extension)
           const kw = keys.bind(prisma)`
        : 'const prisma = new PrismaClient({ adapter: new PrismaPg({}) })'
    }
    ${each(
      models,
      (n) => `export async function use${n}(): Promise<number> {
        const row = await prisma.m${n}.create({ data: { name${n}: 'a' } })
        await prisma.m${n}.findMany({ where: { id: row.id }, include: { parent: true } })
        ${
          keywright
            ? `return (await kw.update('M${n}', row, { name${n}: 'b' })).version`
            : `const where = { id: row.id, version: row.version }
               return (await prisma.m${n}.update({ where, data: { name${n}: 'b', version: { increment: 1 } } })).version`
        }
      }`,
    )}`,
})

export const APPLICATIONS: Readonly<Record<string, Application>> = {
  Drizzle: drizzle,
  TypeORM: typeorm,
  Prisma: prisma,
}
