import { tsid } from 'keywright'
import { expect, it } from 'vitest'
import type { Blog } from './blog.ts'
import { refused } from './filter-cases.ts'

/** Prisma's own places for a key. The contract suite has those that every ORM shares. */
export function spellingCases(blog: () => Blog): void {
  /** Each way to read one post and its author by their keys, with the number of rows that it finds. */
  function reads(id: unknown, authorId: unknown): Record<string, () => Promise<number>> {
    const { post, author } = blog().prisma
    const postsOf = async (args: object) =>
      (await author.findUnique({ where: { id: authorId }, ...args })).posts.length
    const filter = { where: { id, authorId } }
    return {
      'foreign key': () => post.count({ where: { authorId: { in: [authorId] } } }),
      range: () => post.count({ where: { id: { gte: id, lte: id }, NOT: { authorId: { not: authorId } } } }),
      compound: async () =>
        (await post.findUnique({ where: { id_version: { id, version: 1 }, authorId } })).version,
      cursor: async () => (await author.findMany({ cursor: { id: authorId }, take: 1 })).length,
      'to-one filter': () => post.count({ where: { author: { is: { id: authorId } } } }),
      'list filter': () => author.count({ where: { posts: { some: filter.where } } }),
      include: () => postsOf({ include: { posts: filter } }),
      'nested cursor': () => postsOf({ select: { posts: { cursor: { id }, where: { authorId } } } }),
      fluent: async () => (await author.findUnique({ where: { id: authorId } }).posts(filter)).length,
      _count: async () =>
        (
          await author.findUnique({
            where: { id: authorId },
            select: { _count: { select: { posts: filter } } },
          })
        )._count.posts,
      aggregate: async () => (await post.aggregate({ ...filter, _count: true }))._count,
      having: async () =>
        (await post.groupBy({ by: ['authorId'], having: { authorId: { equals: authorId } } })).length,
    }
  }

  it('finds a row by any spelling of its keys, and by no rounded one', async () => {
    const { id, authorId } = await blog().prisma.post.create({ data: { author: { create: {} } } })
    for (const [name, read] of Object.entries(reads(id.toUpperCase(), tsid().format(authorId)))) {
      expect(await read(), name).toBe(1)
    }
    for (const read of Object.values(reads(id, Number(authorId)))) {
      await refused(read(), 'UNSAFE_NUMBER')
    }
    const { _max } = await blog().prisma.post.aggregate({ where: { id }, _max: { authorId: true } })
    expect(_max.authorId).toBe(authorId)
  })

  it('stores one spelling through nested writes, and leaves other text alone', async () => {
    const { prisma, kw } = blog()
    const [authorId, postId, tagId, profileId] = await Promise.all(
      ['Author', 'Post', 'Tag', 'Profile'].map((model) => kw.next(model)),
    )
    const where = { id: tsid().format(authorId) }
    const post = { id: postId.toUpperCase() }
    const tags = {
      connectOrCreate: { where: { id: tagId.toUpperCase() }, create: { id: tagId.toUpperCase() } },
    }
    const profile = { create: { id: profileId.toLowerCase(), data: post.id } }
    await prisma.author.create({ data: { ...where, profile, posts: { createMany: { data: [post] } } } })
    const writes = [
      { posts: { update: { where: post, data: { ...post, title: post.id, tags } } } },
      { posts: { disconnect: [post] } },
      { posts: { connect: post }, profile: { update: { id: { set: profileId.toLowerCase() } } } },
    ]
    for (const data of writes) await prisma.author.update({ where, data })
    expect((await prisma.month.create({ data: { authorId: where.id, label: 'a' } })).id).toBe(`${authorId}-a`)
    const include = { profile: true, posts: { include: { tags: true } } }
    expect(await blog().stock.author.findUnique({ where: { id: authorId }, include })).toMatchObject({
      profile: { id: profileId, data: post.id },
      posts: [{ id: postId, version: 4, title: post.id, tags: [{ id: tagId }] }],
    })
  })

  it('reaches a row that is stored in another spelling, and keeps that', async () => {
    const { prisma, stock, kw } = blog()
    const id = (await kw.next('Post')).toUpperCase()
    const row = await stock.post.create({ data: { id } })
    await prisma.$transaction((tx: any) =>
      tx.post.update({ where: { id }, data: { ...row, tags: { create: {} } } }),
    )
    await prisma.$transaction([prisma.tag.create({ data: { posts: { connect: { id } } } })])
    const found = await prisma.post.findUnique({ where: { id }, include: { _count: true } })
    expect(found).toMatchObject({ id, version: 2, _count: { tags: 2 } })
  })
}
