import { expect, it } from 'vitest'
import { type DatabaseKind, DIALECT_OF } from '../harness/index.ts'
import type { Blog, RelationMode } from './blog.ts'
import { refused } from './filter-cases.ts'

type Write = (client: any, post: any, data: object) => PromiseLike<unknown>

const nested = (client: any, { authorId }: any, posts: object) =>
  client.author.update({ where: { id: authorId }, data: { posts } })

const WRITES: Record<string, Write> = {
  update: (client, { id }, data) => client.post.update({ where: { id }, data }),
  upsert: (client, { id }, update) => client.post.upsert({ where: { id }, update, create: { id } }),
  updateMany: (client, { id }, data) =>
    client.post.updateMany({ where: { AND: [{ id: { equals: id } }] }, data }),
  'updateMany with a limit': (client, { id }, data) =>
    client.post.updateMany({ where: { id }, data, limit: 1 }),
  updateManyAndReturn: (client, { id }, data) => client.post.updateManyAndReturn({ where: { id }, data }),
  'nested update': (client, post, data) => nested(client, post, { update: { where: { id: post.id }, data } }),
  'nested upsert': (client, post, update) =>
    nested(client, post, { upsert: { where: { id: post.id }, update, create: { id: post.id } } }),
  'nested updateMany': (client, post, data) =>
    nested(client, post, { updateMany: { where: { id: post.id }, data } }),
}

/** Writes whose version is in their data, and not in their filter. */
export function carriedCases(blog: () => Blog, kind: DatabaseKind, mode: RelationMode): void {
  const newPost = () => blog().prisma.post.create({ data: { author: { create: {} } } })
  const stored = ({ id }: any) => blog().stock.post.findUnique({ where: { id } })

  const names = Object.keys(WRITES).filter((name) => DIALECT_OF[kind] !== 'mysql' || !name.endsWith('Return'))
  it.each(names)('checks a version in the data of %s, alone and in transactions', async (name) => {
    const { prisma } = blog()
    const post = await newPost()
    const write = (client: any, title: string, version: unknown) =>
      WRITES[name]!(client, post, { title, version })
    const ways: ((title: string, version: unknown) => PromiseLike<unknown>)[] = [
      (...data) => write(prisma, ...data),
      (...data) => prisma.$transaction([prisma.tag.count(), write(prisma, ...data)]),
      (...data) => prisma.$transaction((tx: any) => write(tx, ...data)),
    ]
    for (const [at, version] of [1, { set: 2 }, '3'].entries()) {
      await ways[at]!('kept', version)
      await refused(ways[at]!('lost', version), 'STALE_VERSION')
      expect(await stored(post)).toMatchObject({ title: 'kept', version: at + 2 })
    }
    for (const none of [{ increment: 5 }, undefined]) await write(prisma, 'raised', none)
    expect(await stored(post)).toMatchObject({ title: 'raised', version: 6 })

    await prisma.post.delete({ where: { id: post.id } })
    await refused(write(prisma, 'revived', 6), 'NOT_FOUND')
    expect(await stored(post)).toBeNull()
  })

  it('checks a version in the data of a to-one update, in every spelling', async () => {
    const { prisma } = blog()
    const { id } = await prisma.author.create({ data: { profile: { create: {} } } })
    const spellings = [
      (version: number) => ({ update: { version, data: 'a field named data' } }),
      (version: number) => ({ update: { data: { version } } }),
      (version: number) => ({ upsert: { create: {}, update: { version } } }),
    ]
    for (const [at, profile] of spellings.entries()) {
      const write = () => prisma.author.update({ where: { id }, data: { profile: profile(at + 1) } })
      await write()
      await refused(write(), 'STALE_VERSION')
    }
    expect(await prisma.profile.findUnique({ where: { authorId: id } })).toMatchObject({ version: 4 })
  })

  it("prefers the filter's version, and takes the data's where one is required", async () => {
    const { post, entry } = blog().prisma
    const { id } = await newPost()
    expect(await post.updateMany({ where: { id, version: 1 }, data: { version: 7 } })).toEqual({ count: 1 })
    expect(await post.updateMany({ where: { id, version: 1 }, data: { version: 2 } })).toEqual({ count: 0 })
    expect(await post.updateMany({ where: { id }, data: { version: 2 }, limit: 0 })).toEqual({ count: 0 })
    await refused(post.update({ where: { id }, data: { version: 'two' } }), 'VERSION_REQUIRED')
    const row = await entry.create({ data: {} })
    expect(await entry.update({ where: { id: row.id }, data: row })).toEqual({ ...row, version: 2 })
  })

  it('refuses a version in the data unless the filter pins one row', async () => {
    const { prisma } = blog()
    const post = await newPost()
    const data = { version: 1 }
    for (const where of [
      {},
      { id: { in: [post.id] } },
      { OR: [{ id: post.id }] },
      { authorId: post.authorId },
    ]) {
      await refused(prisma.post.updateMany({ where, data }), 'UNSAFE_WRITE')
      await refused(nested(prisma, post, { updateMany: { where, data } }), 'UNSAFE_WRITE')
    }
    const revive = { connectOrCreate: { where: { id: post.id, version: 1 }, create: {} } }
    await refused(nested(prisma, post, revive), 'UNSAFE_WRITE')
    expect(await stored(post)).toEqual(post)

    await prisma.author.create({ data: { name: 'Pinned' } })
    const byName = () => prisma.author.updateMany({ where: { name: 'Pinned' }, data })
    expect(await byName()).toEqual({ count: 1 })
    await refused(byName(), 'STALE_VERSION')
  })

  it('creates through an upsert of a row at version 0, once', async () => {
    const row = { name: 'Unsaved', version: 0 }
    const upsert = () => blog().prisma.author.upsert({ where: { name: row.name }, create: row, update: row })
    expect(await upsert()).toMatchObject({ version: 1 })
    await refused(upsert(), 'STALE_VERSION')
  })

  it('does not take a later row with the same unique value or parent for the one that was read', async () => {
    const { author, post } = blog().prisma
    const where = { name: 'Reused' }
    const copy = await author.create({ data: where })
    await author.delete({ where })
    const { id: postId, author: later } = await post.create({
      data: { author: { create: where } },
      include: { author: true },
    })
    const writes = [
      (row: object) => author.update({ where, data: row }),
      (row: object) => author.updateMany({ where, data: row }),
      (row: object) => author.upsert({ where, create: row, update: where }),
      (row: object) => post.update({ where: { id: postId }, data: { author: { update: row } } }),
    ]
    // Where it emulates foreign keys, Prisma itself fails on an upsert that sets the key.
    if (mode === 'foreignKeys') writes.push((row) => author.upsert({ where, create: {}, update: row }))
    for (const write of writes) await refused(write(copy), 'NOT_FOUND')
    expect(await author.findUnique({ where })).toEqual(later)
    for (const write of writes) await write(await author.findUnique({ where }))
    expect(await author.findUnique({ where })).toEqual({ ...later, version: 1 + writes.length })
  })

  it("checks a version that only an upsert's new row has, if the update writes fields and no version", async () => {
    const { post } = blog().prisma
    const row = await newPost()
    const upsert = (update: object) => post.upsert({ where: { id: row.id }, create: row, update })
    await upsert({ title: 'kept' })
    await refused(upsert({ title: 'lost' }), 'STALE_VERSION')
    for (const update of [{}, { version: { increment: 1 } }]) await upsert(update)
    expect(await stored(row)).toMatchObject({ title: 'kept' })
    await post.delete({ where: { id: row.id } })
    await refused(upsert({ title: 'revived' }), 'NOT_FOUND')
  })

  it('runs the calls that were started together with a loser', async () => {
    const { prisma } = blog()
    const { id } = await newPost()
    const outcomes = await prisma.$transaction((tx: any) => {
      const save = (version: number) => tx.post.update({ where: { id }, data: { version } })
      return Promise.allSettled([save(7), save(1), save(1), save(2)])
    })
    expect(outcomes.map(({ reason }: any) => reason?.code)).toEqual([
      'STALE_VERSION',
      undefined,
      'STALE_VERSION',
      undefined,
    ])
    const [, raised] = await prisma.$transaction((tx: any) =>
      Promise.allSettled([
        tx.post.update({ where: { id }, data: { version: 1 } }),
        tx.post.update({ where: { id }, data: { title: 'kept' } }),
      ]),
    )
    expect(raised.value).toMatchObject({ title: 'kept', version: 4 })
    expect(await stored({ id })).toEqual(raised.value)
  })

  it('calls a row stale, not gone, when an earlier write of the same batch changed it', async () => {
    const { prisma } = blog()
    const { id } = await newPost()
    const save = () => prisma.post.update({ where: { id }, data: { version: 1 } })
    await refused(prisma.$transaction([save(), save()]), 'STALE_VERSION')
    expect(await stored({ id })).toMatchObject({ version: 1 })
  })

  it('checks and raises a parent whose list changes', async () => {
    const { prisma } = blog()
    const [mine, other] = [await newPost(), await newPost()]
    const { id: tagId } = await prisma.tag.create({ data: {} })
    const lists: [string, unknown, string, unknown][] = [
      ['author', mine.authorId, 'posts', other.id],
      ['post', mine.id, 'tags', tagId],
    ]
    for (const [model, id, list, childId] of lists) {
      const child = { id: childId }
      const changes = [
        { create: {} },
        { connect: child },
        { disconnect: child },
        { set: [child] },
        { delete: child },
      ]
      const read = () =>
        prisma[model].findUnique({ where: { id }, include: { [list]: { orderBy: { id: 'asc' } } } })
      for (const change of changes) {
        const before = await read()
        const write = (version: number) =>
          prisma[model].update({ where: { id }, data: { version, [list]: change } })
        await refused(write(before.version + 1), 'STALE_VERSION')
        expect(await read()).toEqual(before)
        expect(await write(before.version)).toMatchObject({ version: before.version + 1 })
      }
    }
  })

  it('accepts a nested check that Prisma has no row or no reason to send', async () => {
    const { prisma } = blog()
    const { id } = await prisma.author.create({ data: {} })
    const none = { version: 1 }
    const posts = { updateMany: { where: none, data: {} }, deleteMany: none }
    const unsent = { posts: { update: { where: { id: 'none' }, data: none } } }
    await prisma.author.update({ where: { id }, data: { posts } })
    expect(await prisma.author.upsert({ where: { id: id + 1n }, create: {}, update: unsent })).toMatchObject(
      none,
    )
    expect(await prisma.post.deleteMany({ where: { ...none, id: { in: [] }, OR: [] } })).toEqual({ count: 0 })
  })
}
