import { expect, it } from 'vitest'
import type { DatabaseKind } from '../harness/index.ts'
import { isPrisma6 } from '../harness/versions.ts'
import type { Blog, RelationMode } from './blog.ts'

const stale = { code: 'STALE_VERSION', name: 'KeywrightError' }

export function nestedCases(blog: () => Blog, kind: DatabaseKind, mode: RelationMode): void {
  const family = () =>
    blog().prisma.author.create({
      data: { posts: { create: [{}, {}] }, profile: { create: {} } },
      include: { posts: { orderBy: { id: 'asc' } }, profile: true },
    })
  const versionOf = async (model: string, { id }: any) =>
    (await blog().stock[model].findUnique({ where: { id } })).version
  const reread = ({ id }: any) =>
    blog().prisma.author.findUnique({
      where: { id },
      include: { posts: { orderBy: { id: 'asc' } }, profile: true },
    })

  it('fills keys at any depth, and derives one from a parent that is new, connected or updated', async () => {
    const { prisma } = blog()
    const create = { months: { create: { label: 'a' } }, profile: { create: {} } }
    const post = await prisma.post.create({ data: { author: { create } } })
    const id = post.authorId
    await prisma.month.create({ data: { label: 'b', author: { connect: { id } } } })
    await prisma.author.update({ where: { id }, data: { months: { createMany: { data: { label: 'c' } } } } })
    const months = await prisma.month.findMany({ where: { authorId: id }, orderBy: { label: 'asc' } })
    expect(months.map((month: any) => month.id)).toEqual([`${id}-a`, `${id}-b`, `${id}-c`])
    const made = await prisma.month.create({ data: { label: 'd', author: { create: {} } } })
    expect(made.id).toBe(`${made.authorId}-d`)
  })

  it('reads a 64-bit key exactly through a relation', async () => {
    const id = 1000000000000000002n
    const { id: postId } = await blog().prisma.post.create({ data: { author: { create: { id } } } })
    const post = await blog().prisma.post.findUnique({
      where: { id: postId },
      include: { author: { include: { posts: true } } },
    })
    expect([post.author.id, post.author.posts[0].authorId]).toEqual([id, id])
  })

  it("undoes a loser's nested writes, alone and in a batch", async () => {
    const { prisma } = blog()
    const author = await family()
    const [post] = author.posts
    const lose = () =>
      prisma.author.update({
        where: { id: author.id, version: 1 },
        data: { posts: { create: {}, update: { where: { id: post.id, version: 9 }, data: {} } } },
      })
    const error = { ...stale, entity: 'Post', key: { id: post.id }, expectedVersion: 9, currentVersion: 1 }
    await expect(lose()).rejects.toMatchObject(error)
    const other = prisma.post.create({ data: { authorId: author.id } })
    await expect(prisma.$transaction([other, lose(), prisma.post.count()])).rejects.toMatchObject(error)
    expect(await reread(author)).toEqual(author)
  })

  it('refuses to commit half of a loser whose error was caught, but commits past one that wrote nothing', async () => {
    const { prisma } = blog()
    const author = await family()
    const where = { id: author.posts[0].id, version: 9 }
    const halfWritten = (tx: any) =>
      tx.author.update({ where: { id: author.id }, data: { posts: { update: { where, data: {} } } } })
    const caught = prisma.$transaction(async (tx: any) => {
      await expect(halfWritten(tx)).rejects.toMatchObject(stale)
    })
    await expect(caught).rejects.toMatchObject({ code: 'RETRY_TRANSACTION', name: 'KeywrightError' })
    expect(await reread(author)).toEqual(author)

    await prisma.$transaction(async (tx: any) => {
      await tx.profile.update({ where: { id: author.profile.id }, data: {} })
      await expect(tx.post.update({ where, data: {} })).rejects.toMatchObject(stale)
      // Neither the PGlite adapter nor Prisma 6 has savepoints.
      if (kind !== 'pglite' && !isPrisma6)
        await expect(tx.$transaction(halfWritten)).rejects.toMatchObject(stale)
    })
    expect([await versionOf('author', author), await versionOf('profile', author.profile)]).toEqual([1, 2])
  })

  it('checks and raises through a to-one relation, in every spelling', async () => {
    const { prisma } = blog()
    const author = await family()
    const write = (profile: object) => prisma.author.update({ where: { id: author.id }, data: { profile } })
    await write({ update: { data: 'a field named data' } })
    await write({ update: { data: { data: 'wrapped' } } })
    await write({ update: { where: { version: 3 }, data: {} } })
    await write({ upsert: { where: { version: 4 }, create: {}, update: {} } })
    await write({ upsert: { create: {}, update: {} } })
    expect((await reread(author)).profile).toEqual({ ...author.profile, data: 'wrapped', version: 6 })
    const old = { version: 1 }
    for (const loser of [
      { update: { where: old, data: {} } },
      { upsert: { where: old, create: {}, update: {} } },
      { delete: old },
      { disconnect: old },
    ]) {
      await expect(write(loser), Object.keys(loser)[0]).rejects.toMatchObject({ ...stale, entity: 'Profile' })
    }
    await write({ delete: { version: 6 } })
    await expect(write({ update: { where: old, data: {} } })).rejects.toMatchObject({ code: 'NOT_FOUND' })
  })

  it('fills, checks and raises through a many-to-many relation', async () => {
    const { prisma } = blog()
    const include = { tags: true }
    const post = await prisma.post.create({ data: { tags: { create: {} } }, include })
    const where = { id: post.tags[0].id, version: 1 }
    const write = (tags: object) => prisma.post.update({ where: { id: post.id }, data: { tags }, include })
    expect((await write({ update: { where, data: {} } })).tags).toEqual([{ ...where, version: 2 }])
    for (const loser of [
      { update: { where, data: {} } },
      { upsert: { where, create: {}, update: {} } },
      { delete: where },
    ]) {
      await expect(write(loser), Object.keys(loser)[0]).rejects.toMatchObject({ ...stale, currentVersion: 2 })
    }
    expect((await write({ delete: { ...where, version: 2 } })).tags).toEqual([])
  })

  it('deletes several rows only if all have their versions', async () => {
    const author = await family()
    const [first, second] = author.posts.map(({ id }: any) => ({ id, version: 1 }))
    const remove = (filters: object[]) =>
      blog().prisma.author.update({ where: { id: author.id }, data: { posts: { delete: filters } } })
    await expect(remove([first, { ...second, version: 2 }])).rejects.toMatchObject({
      ...stale,
      key: { id: second.id },
    })
    await expect(remove([first, { id: second.id }])).rejects.toMatchObject({ code: 'UNSAFE_WRITE' })
    expect(await reread(author)).toEqual(author)
    await remove([first, second])
    expect((await reread(author)).posts).toEqual([])
  })

  it('raises a version by exactly one when a relation changes its foreign key', async () => {
    const { prisma } = blog()
    const [author, other] = [await family(), await family()]
    const [post] = author.posts
    const id = { id: post.id }
    const ofOther = (posts: object) => prisma.author.update({ where: { id: other.id }, data: { posts } })
    const ofPost = (relation: object) => prisma.post.update({ where: id, data: { author: relation } })
    const steps = [
      () => ofOther({ connect: id }),
      () => ofOther({ disconnect: { ...id, version: 2 } }),
      () => ofOther({ set: [id] }),
      () => ofPost({ disconnect: true }),
      () => ofPost({ upsert: { create: {}, update: {} } }),
      () => ofPost({ connect: { id: author.id } }),
      () => ofOther({ connect: { ...id, version: 7 } }),
      () => prisma.author.create({ data: { posts: { connectOrCreate: { where: id, create: {} } } } }),
    ]
    for (const [at, step] of steps.entries()) {
      await step()
      expect(await versionOf('post', post), `step ${at}`).toBe(at + 2)
    }
    await expect(ofOther({ connect: { ...id, version: 1 } })).rejects.toMatchObject(stale)

    const connect = { author: { connect: { id: other.id } } }
    expect(await prisma.profile.update({ where: { id: author.profile.id }, data: connect })).toMatchObject({
      version: 2,
    })
    expect(await versionOf('profile', other.profile), 'the displaced row').toBe(2)
    expect(await prisma.profile.create({ data: connect })).toMatchObject({ version: 1, authorId: other.id })
  })

  if (mode === 'prisma') {
    it('leaves the children of a stale delete alone, and raises those that a delete sets to null', async () => {
      const { prisma } = blog()
      const author = await family()
      await prisma.$transaction(async (tx: any) => {
        const where = { id: author.id, version: 2 }
        await expect(tx.author.delete({ where })).rejects.toMatchObject(stale)
        await expect(tx.author.delete({ where, include: { posts: true } })).rejects.toMatchObject(stale)
        await expect(blog().kw.remove('Author', where, { tx })).rejects.toMatchObject(stale)
      })
      expect(await reread(author)).toEqual(author)
      await prisma.author.delete({ where: { id: author.id, version: 1 }, include: { posts: true } })
      expect(await versionOf('post', author.posts[0])).toBe(2)
    })
  }
}
