import { flake53, httpStatus, KeywrightError, tsid } from 'keywright'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { createDatabase, type DatabaseKind, databaseKinds, isPrisma6, orms } from '../harness/index.ts'
import { driverAdapter, transactionOptions } from '../harness/orms/prisma.ts'
import { generated } from '../harness/orms/prisma-generate.ts'
import { datasource } from '../harness/orms/prisma-schema.ts'

const hasLists = (kind: DatabaseKind) => kind === 'postgres' || kind === 'pglite'

const models = (kind: DatabaseKind) => `
model Member {
  /// @key(flake53())
  id      BigInt  @id @default(dbgenerated())
  /// @version({ errors: "prisma" })
  version Int     @default(1)
  bytes   BigInt?
  notes   Note[]
  @@map("members")
}
model Note {
  /// @key(tsid({ as: "string" }))
  id       BigInt  @id @default(dbgenerated())
  /// @version
  version  Int     @default(1)
  memberId BigInt? @map("member_id")
  member   Member? @relation(fields: [memberId], references: [id])
  pins     Pin[]
  @@map("notes")
}
model Pin {
  noteId BigInt @map("note_id")
  place  Int
  note   Note   @relation(fields: [noteId], references: [id])
  @@id([noteId, place])
  @@map("pins")
}
model Visit {
  id      Int    @id
  /// @keyRef(use("members", { as: "number" }))
  visitor BigInt
  ${hasLists(kind) ? '/// @keyRef(flake53())\n  guests BigInt[]' : ''}
  @@map("visits")
}`

const client = (kind: DatabaseKind) =>
  generated(datasource(kind) + models(kind), kind === 'postgres' && !isPrisma6 ? ['relationJoins'] : [])

async function start(kind: DatabaseKind) {
  const { PrismaClient, Prisma, keywright } = await client(kind)
  const database = await createDatabase(kind)
  await database.exec(`
    create table members (id bigint not null primary key, version integer not null default 1, bytes bigint);
    create table notes (id bigint not null primary key, version integer not null default 1, member_id bigint);
    create table pins (note_id bigint not null, place integer not null, primary key (note_id, place));
    create table visits (id integer not null primary key, visitor bigint not null${hasLists(kind) ? ', guests bigint[]' : ''})`)
  await database.setUp()
  const keys = keywright(await driverAdapter(database), { strategies: { members: flake53() } })
  const prisma = new PrismaClient({ adapter: keys.adapter, transactionOptions }).$extends(keys.extension)
  const kw = keys.bind(prisma)
  const stop = async () => {
    await kw.close()
    await prisma.$disconnect()
    await database.drop()
  }
  return { database, prisma, kw, Prisma, stop }
}

describe.each(orms.includes('prisma') ? databaseKinds : [])('Prisma on %s', (kind) => {
  let app: Awaited<ReturnType<typeof start>>
  beforeAll(async () => {
    app = await start(kind)
  })
  afterAll(() => app?.stop())

  async function family(): Promise<{ id: number; noteId: string }> {
    const { id, notes } = await app.prisma.member.create({
      data: { bytes: 5n, notes: { create: { pins: { create: { place: 1 } } } } },
      include: { notes: true },
    })
    expect([typeof id, typeof notes[0].id]).toEqual(['number', 'string'])
    return { id, noteId: notes[0].id }
  }

  it('reads keys and their references in the type of `as` at any depth, and no other BigInt', async () => {
    const { member, note, pin } = app.prisma
    const { id, noteId } = await family()
    const where = { id }
    const include = { notes: { include: { pins: true } }, _count: true }
    expect(await member.findUnique({ where, include })).toEqual({
      id,
      version: 1,
      bytes: 5n,
      notes: [{ id: noteId, version: 1, memberId: id, pins: [{ noteId, place: 1 }] }],
      _count: { notes: 1 },
    })
    const select = { note: { select: { member: { select: { id: true } } } } }
    expect(await pin.findMany({ where: { noteId }, select })).toEqual([{ note: { member: { id } } }])
    expect(await member.findUnique({ where }).notes()).toEqual([{ id: noteId, version: 1, memberId: id }])
    expect(await pin.findFirst({ where: { noteId } }).note().member()).toMatchObject({ id })
    expect(await note.create({ data: {}, include: { member: true } })).toMatchObject({
      memberId: null,
      member: null,
    })
  })

  it('converts aggregates, groups and the results of transactions', async () => {
    const { prisma } = app
    const { id, noteId } = await family()
    const where = { memberId: id }
    const both = { id: true, memberId: true }
    const keys = { id: noteId, memberId: id }
    expect(await prisma.note.aggregate({ where, _min: both, _max: both, _sum: both, _count: both })).toEqual({
      _min: keys,
      _max: keys,
      _sum: keys,
      _count: { id: 1, memberId: 1 },
    })
    const having = { id: { _max: { equals: noteId } } }
    expect(await prisma.note.groupBy({ by: ['memberId'], where, having, _max: { id: true } })).toEqual([
      { memberId: id, _max: { id: noteId } },
    ])
    const touch = (db: any) => db.note.update({ where: { id: noteId }, data: where, select: both })
    expect(await prisma.$transaction([touch(prisma), prisma.note.count({ where })])).toEqual([keys, 1])
    expect(await prisma.$transaction(touch)).toEqual(keys)
  })

  it('tells apart decimal strings that one number would stand for', async () => {
    const { note, pin } = app.prisma
    const ids = ['9007199254740992', '9007199254740993', '9007199254740994']
    const [low, middle, high] = ids
    await note.createMany({ data: ids.map((id) => ({ id })) })
    const found = async (args: object) => (await note.findMany(args)).map(({ id }: any) => id)
    expect(await found({ where: { id: middle } })).toEqual([middle])
    expect(await found({ where: { id: { in: [middle, '1'] } } })).toEqual([middle])
    expect(await found({ where: { id: { gt: low, lt: high } } })).toEqual([middle])
    expect(await found({ cursor: { id: middle }, take: 2, orderBy: { id: 'asc' } })).toEqual([middle, high])
    // Prisma makes one query of these.
    const together = await Promise.all(ids.map((id) => note.findUnique({ where: { id } })))
    expect(together.map(({ id }) => id)).toEqual(ids)
    await pin.create({ data: { place: 1, note: { connect: { id: middle } } } })
    const noteId_place = { noteId: middle, place: 1 }
    expect(await pin.update({ where: { noteId_place }, data: { noteId: { set: high } } })).toMatchObject({
      noteId: high,
    })
  })

  it('gives the same types in kw, and to extensions on both sides of its own', async () => {
    const { kw, prisma } = app
    const { id } = await kw.put('Member', {})
    expect([typeof id, typeof (await kw.next('Note'))]).toEqual(['number', 'string'])
    expect(await kw.update('Member', { id, version: 1 }, { bytes: 1n })).toEqual({ id, version: 2 })
    expect((await kw.keyMap('crm', 'Member').resolve('M-1')).key).toBeTypeOf('number')

    const seen: string[] = []
    const findUnique = async ({ args, query }: any) => {
      const row = await query(args)
      seen.push(JSON.stringify([args.where, row]))
      return row
    }
    const label = { needs: { id: true }, compute: (row: any) => typeof row.id }
    const extended = prisma.$extends({ query: { member: { findUnique } }, result: { member: { label } } })
    expect((await extended.member.findUnique({ where: { id }, select: { label: true } })).label).toBe(
      'number',
    )
    expect(seen).toEqual([`[{"id":${id}},{"id":${id}}]`])
    // As a read replica or a cache does.
    const answering = prisma.$extends({ query: { member: { findFirst: async () => ({ id: 7n }) } } })
    expect(await answering.member.findFirst()).toEqual({ id: 7 })
  })

  it('converts a reference that has no relation, and a list of them', async () => {
    const { id } = await family()
    const data = { id: 1, visitor: id, ...(hasLists(kind) && { guests: [id, 2] }) }
    expect(await app.prisma.visit.create({ data })).toEqual(data)
    const where = hasLists(kind) ? { guests: { has: id } } : { visitor: id }
    expect(await app.prisma.visit.findMany({ where })).toEqual([data])
  })

  it('converts the columns of a raw query that can only be keys', async () => {
    const { prisma } = app
    const { id, noteId } = await family()
    expect(await prisma.$queryRaw`select id, bytes from members where id = ${id}`).toEqual([
      { id, bytes: 5n },
    ])
    const ofMember = `where member_id = ${id}`
    expect(await prisma.$queryRawUnsafe(`select id, member_id from notes ${ofMember}`)).toEqual([
      { id: noteId, member_id: id },
    ])
    // The two tables have different types under the name `id`.
    const joined = `select n.id, member_id from notes n join members m on m.id = member_id ${ofMember}`
    expect(await prisma.$transaction([prisma.$queryRawUnsafe(joined)])).toEqual([
      [{ id: BigInt(noteId), member_id: id }],
    ])
  })

  it('never rounds a key, a reference or a sum', async () => {
    const { prisma, database } = app
    const unsafe = { name: 'KeywrightError', code: 'UNSAFE_NUMBER' }
    await database.exec(`
      insert into members (id, bytes) values (9007199254740993, 1), (9007199254740990, 2), (9007199254740991, 2)`)
    onTestFinished(() => database.exec('delete from members where id >= 9007199254740990'))
    const huge = { where: { id: { gt: Number.MAX_SAFE_INTEGER } } }
    await expect(prisma.member.findMany(huge)).rejects.toMatchObject(unsafe)
    await expect(prisma.$transaction([prisma.member.findMany(huge)])).rejects.toMatchObject(unsafe)
    await expect(prisma.$queryRaw`select id from members`).rejects.toMatchObject(unsafe)
    await expect(prisma.member.aggregate({ where: { bytes: 2n }, _sum: { id: true } })).rejects.toMatchObject(
      unsafe,
    )
    await expect(prisma.visit.create({ data: { id: 2, visitor: 2 ** 53 + 2 } })).rejects.toMatchObject(unsafe)
    await expect(prisma.note.findMany({ where: { id: 2 ** 60 } })).rejects.toMatchObject(unsafe)
  })

  it('refuses a named strategy whose type is not the one in its annotation', async () => {
    const { keywright } = await client(kind)
    const adapter = { provider: 'sqlite', adapterName: 'unused', connect: () => Promise.reject() }
    expect(() => keywright(adapter, { strategies: { members: tsid() } })).toThrow(
      'Write use("members", { as: "bigint" })',
    )
  })

  it('throws P2025 for a version with errors: "prisma", and its own error for another', async () => {
    const { prisma, Prisma, kw } = app
    const { id, noteId } = await family()
    await prisma.member.update({ where: { id }, data: {} })
    const old = { id, version: 1 }
    const writes: [string, number, () => Promise<unknown>][] = [
      ['STALE_VERSION', 412, () => prisma.member.update({ where: old, data: {} })],
      ['STALE_VERSION', 412, () => prisma.member.update({ where: { id }, data: { version: 1 } })],
      ['STALE_VERSION', 412, () => prisma.$transaction((tx: any) => tx.member.delete({ where: old }))],
      [
        'STALE_VERSION',
        412,
        () => prisma.$transaction([prisma.note.count(), prisma.member.delete({ where: old })]),
      ],
      [
        'STALE_VERSION',
        412,
        () => prisma.note.update({ where: { id: noteId }, data: { member: { update: { version: 1 } } } }),
      ],
      ['NOT_FOUND', 404, () => prisma.member.update({ where: { id: 1, version: 1 }, data: {} })],
    ]
    for (const [code, status, write] of writes) {
      const error: any = await write().catch((thrown) => thrown)
      expect(error, String(write)).toBeInstanceOf(Prisma.PrismaClientKnownRequestError)
      expect(error).toMatchObject({ code: 'P2025', meta: { modelName: 'Member' }, cause: { code } })
      expect(error.cause).toBeInstanceOf(KeywrightError)
      expect(httpStatus(error)).toBe(status)
    }
    const stale = { name: 'KeywrightError', code: 'STALE_VERSION' }
    await expect(kw.update('Member', old, {})).rejects.toMatchObject(stale)
    await expect(prisma.note.update({ where: { id: noteId, version: 9 }, data: {} })).rejects.toMatchObject(
      stale,
    )
  })
})
