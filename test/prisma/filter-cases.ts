import { expect, it } from 'vitest'
import type { Blog } from './blog.ts'

export const refused = (write: PromiseLike<unknown>, code: string) =>
  expect(Promise.resolve(write)).rejects.toMatchObject({ code, name: 'KeywrightError' })

export function filterCases(blog: () => Blog): void {
  it('finds the version however the filter spells it', async () => {
    const { post } = blog().prisma
    const { id } = await post.create({ data: {} })
    const spellings = [
      (version: number) => ({ id, version: { equals: version } }),
      (version: number) => ({ id, AND: { AND: [{ version }] } }),
      (version: number) => ({ id_version: { id, version } }),
    ]
    for (const [at, where] of spellings.entries()) {
      expect(await post.update({ where: where(at + 1), data: { version: 1 } })).toMatchObject({
        version: at + 2,
      })
      await refused(post.update({ where: where(at + 1), data: {} }), 'STALE_VERSION')
    }
    await refused(post.update({ where: { id, version: 4, title: 'another' }, data: {} }), 'NOT_FOUND')
  })

  it('refuses a filter that Prisma would widen or not check', async () => {
    const { post } = blog().prisma
    const row = await post.create({ data: {} })
    const { id } = row
    const data = { title: 'lost' }
    await refused(post.update({ where: { id, version: undefined }, data }), 'VERSION_REQUIRED')
    await refused(post.deleteMany({ where: { id, version: { equals: undefined } } }), 'VERSION_REQUIRED')
    await refused(post.updateMany({ where: { id: undefined, version: 1 }, data }), 'INVALID_KEY')
    await refused(post.deleteMany({ where: { id: { in: undefined } } }), 'INVALID_KEY')
    await refused(post.update({ where: { id, version: { lt: 5 } }, data }), 'UNSAFE_WRITE')
    await refused(post.delete({ where: { id, OR: [{ version: 1 }] } }), 'UNSAFE_WRITE')
    await refused(post.updateMany({ where: { version: 1 }, data, limit: 1 }), 'UNSAFE_WRITE')
    expect(await post.findUnique({ where: { id } })).toEqual(row)
    expect(await post.updateMany({ where: { id, version: { gte: 5, lte: 5 } }, data })).toEqual({ count: 0 })
  })

  it('refuses a 64-bit key that is rounded or out of range, wherever it stands', async () => {
    const { author, post, profile } = blog().prisma
    await refused(author.create({ data: { id: 2 ** 60 } }), 'UNSAFE_NUMBER')
    // This model has a field named `data`.
    await refused(profile.create({ data: { authorId: 2 ** 60 } }), 'UNSAFE_NUMBER')
    for (const update of [{ data: { authorId: 2 ** 60 } }, { where: {}, data: { authorId: 2 ** 60 } }]) {
      await refused(author.update({ where: { id: 1n }, data: { profile: { update } } }), 'UNSAFE_NUMBER')
    }
    await refused(post.findMany({ where: { author: { id: { in: [1n, 2 ** 60] } } } }), 'UNSAFE_NUMBER')
    await refused(post.create({ data: { authorId: 2n ** 64n } }), 'INVALID_KEY')
    await refused(author.findUnique({ where: { id: 2n ** 63n } }), 'INVALID_KEY')
  })

  it('keeps and reports the stored key when an upsert matches another unique field', async () => {
    const { author } = blog().prisma
    const upsert = () => author.upsert({ where: { name: 'Ada' }, create: { name: 'Ada' }, update: {} })
    const first = await upsert()
    expect(await upsert()).toEqual({ ...first, version: 2 })
  })

  it('creates through a checked upsert only for version 0', async () => {
    const { author } = blog().prisma
    const upsert = (version: number) =>
      author.upsert({ where: { name: 'Grace', version }, create: { name: 'Grace' }, update: {} })
    await refused(upsert(1), 'NOT_FOUND')
    const racers = await Promise.allSettled(Array.from({ length: 8 }, () => upsert(0)))
    const codes = racers.flatMap((racer) => (racer.status === 'rejected' ? racer.reason.code : []))
    expect(codes.filter((code) => ['STALE_VERSION', 'RETRY_TRANSACTION'].includes(code))).toHaveLength(7)
    const made = await author.findUnique({ where: { name: 'Grace' } })
    await refused(upsert(0), 'STALE_VERSION')
    expect(await upsert(1)).toEqual({ ...made, version: 2 })
  })

  it('refuses every write that names no version where one is required', async () => {
    const { entry, author } = blog().prisma
    const row = await entry.create({ data: { author: { create: {} } } })
    const where = { id: row.id }
    const nested = (entries: object) => author.update({ where: { id: row.authorId }, data: { entries } })
    for (const write of [
      entry.update({ where, data: {} }),
      entry.upsert({ where, create: {}, update: {} }),
      entry.delete({ where }),
      entry.updateMany({ data: {} }),
      entry.deleteMany(),
      nested({ update: { where, data: {} } }),
      nested({ deleteMany: {} }),
      nested({ disconnect: where }),
      nested({ set: [] }),
    ]) {
      await refused(write, 'VERSION_REQUIRED')
    }
    expect(await entry.update({ where: { ...where, version: 1 }, data: {} })).toEqual({ ...row, version: 2 })
  })
}
