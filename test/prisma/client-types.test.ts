import { spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { cacheFolder, isPrisma6, orms, root } from '../harness/index.ts'
import { prismaGenerate, withUrl } from '../harness/orms/prisma-generate.ts'

const KEYWRIGHT = 'generator keywright {\n provider = "keywright-prisma"\n output = "./keywright"\n}\n'
const ENGINE = isPrisma6 ? ' engineType = "client"\n' : ''
const SOURCE = `generator source {\n provider = "prisma-client"\n output = "./source"\n${ENGINE}}\n`
const COMPILED = `generator compiled {\n provider = "prisma-client-js"\n output = "./compiled"\n${ENGINE}}\n`

/** One schema before and after `adopt`. `UserRole` begins as `User` does, and has an `id` that stays a bigint. */
const models = (adopted: boolean) => {
  const [type, key, reference] = adopted
    ? ['BigInt', '/// @key(flake53())', '/// @keyRef(flake53())']
    : ['Int', '', '']
  return withUrl(`datasource db {\n provider = "postgresql"\n}
model User {
  ${key}
  id      ${type} @id @default(dbgenerated())
  ${reference}
  friends ${type}[]
  bytes   BigInt
  bossId  ${type}?
  boss    User? @relation("boss", fields: [bossId], references: [id])
  staff   User[] @relation("boss")
  roles   UserRole[]
}
model UserRole {
  id     BigInt @id
  userId ${type}
  name   String
  user   User @relation(fields: [userId], references: [id])
  @@unique([userId, name])
}
model audit_log {
  ${key}
  id      ${type} @id @default(dbgenerated())
  ${reference}
  user_id ${type}[]
}
model Note {
  /// @key(tsid({ as: "string" })) @brand
  id BigInt @id @default(dbgenerated())
}
model Order {
  /// @key(identity())
  id BigInt @id @default(autoincrement())
}`)
}

/** Each is compared as a whole, so that the inputs of related models and the shared filters are too. */
const UNCHANGED = [
  'User',
  'UserRole',
  'Prisma.UserGetPayload<{ include: { roles: { include: { user: true } }; boss: { select: { id: true } } } }>',
  ...[
    'WhereInput',
    'WhereUniqueInput',
    'ScalarWhereWithAggregatesInput',
    'CreateInput',
    'UncheckedCreateInput',
  ]
    .concat(
      'UncheckedUpdateInput',
      'CreateManyInput',
      'GroupByOutputType',
      'SumAggregateOutputType',
      'FieldRefs',
    )
    .flatMap((name) => [`Prisma.User${name}`, `Prisma.UserRole${name}`]),
  'Prisma.IntFilter',
  ...[
    'audit_log',
    'Prisma.audit_logUpdateInput',
    'Prisma.audit_logCreateInput',
    'Prisma.Audit_logMaxAggregateOutputType',
  ],
]

const application = (client: string) => `
  import { expectTypeOf } from 'vitest'
  import type { Branded } from '@keywright/core'
  import type * as before from './before/${client}'
  import type * as after from './after/${client}'
  import { keywright } from './after/keywright/index.js'
  ${UNCHANGED.map((type, at) => `declare let before${at}: before.${type}, after${at}: after.${type}; before${at} = after${at}; after${at} = before${at}`).join('\n')}

  declare const prisma: after.PrismaClient
  const user = await prisma.user.findUniqueOrThrow({ where: { id: 1 }, include: { roles: true } })
  expectTypeOf([user.id, user.roles[0]!.userId, ...user.friends]).toEqualTypeOf<number[]>()
  expectTypeOf([user.bytes, user.roles[0]!.id]).toEqualTypeOf<bigint[]>()
  expectTypeOf((await prisma.user.aggregate({ _max: { id: true } }))._max.id).toEqualTypeOf<number | null>()
  expectTypeOf((await prisma.userRole.groupBy({ by: ['userId'] }))[0]!.userId).toEqualTypeOf<number>()
  expectTypeOf((await prisma.userRole.findFirstOrThrow().user()).id).toEqualTypeOf<number>()
  expectTypeOf<after.Order['id']>().toEqualTypeOf<bigint>()
  expectTypeOf<after.Note['id']>().toEqualTypeOf<string>()
  await prisma.note.update({ where: { id: '1', AND: { id: { in: ['1'], not: { gt: '2' } } } }, data: { id: { set: '2' } } })
  // @ts-expect-error A number could have been rounded.
  await prisma.note.findMany({ where: { id: { in: [1] } } })

  const keys = keywright({ provider: 'postgres', adapterName: '', connect: async () => {} })
  const kw = keys.bind(prisma.$extends(keys.extension))
  expectTypeOf(await kw.next('User')).toEqualTypeOf<number>()
  expectTypeOf(await kw.next('Note')).toEqualTypeOf<Branded<string, 'Note'>>()`

function project(files: Record<string, string>): string {
  const folder = mkdtempSync(join(cacheFolder('prisma-projects'), 'project-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(join(folder, name, '..'), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
  return folder
}

describe.each(orms.includes('prisma') ? ['Prisma'] : [])("%s's generated types", () => {
  it('stay as they were when Int keys adopt flake53(), with both generators', async () => {
    const compilerOptions = { noEmit: true, declaration: false, noUnusedLocals: false }
    const folder = project({
      'package.json': '{ "type": "module" }',
      'tsconfig.json': JSON.stringify({
        extends: join(root, 'tsconfig.base.json'),
        compilerOptions,
        files: ['a.ts', 'b.ts'],
      }),
      'before/schema.prisma': SOURCE + COMPILED + models(false),
      'after/schema.prisma': SOURCE + COMPILED + KEYWRIGHT + models(true),
      'a.ts': application('source/client.js'),
      'b.ts': application('compiled/index.js'),
    })
    await Promise.all(['before', 'after'].map((name) => prismaGenerate(join(folder, name))))
    const tsc = join(root, 'node_modules/typescript/bin/tsc')
    const { status, stdout } = spawnSync(process.execPath, [tsc], { cwd: folder, encoding: 'utf8' })
    expect([stdout, status]).toEqual(['', 0])
  })

  it('are not left to a client that is generated later', async () => {
    const folder = project({ 'schema.prisma': KEYWRIGHT + SOURCE + models(true) })
    await expect(prismaGenerate(folder)).rejects.toThrow(
      'Move "generator keywright" below "generator source"',
    )
  })
})
