import { PrismaLibSql } from '@prisma/adapter-libsql'
import { type Branded, uuidv7 } from 'keywright'
import { expectTypeOf } from 'vitest'
import { keywright } from './generated/keywright/index.js'
import { PrismaClient } from './generated/prisma/client.js'

type UserId = Branded<bigint, 'User'>

const adapter = new PrismaLibSql({ url: ':memory:' })
const keys = keywright(adapter, { strategies: { posts: uuidv7() } })
const prisma = new PrismaClient({ adapter: keys.adapter }).$extends(keys.extension)
const kw = keys.bind(prisma.$extends({ client: { $hello: () => 'hello' } }))

// @ts-expect-error The schema uses a strategy named "posts".
keywright(adapter)
// @ts-expect-error Not by this name.
keywright(adapter, { strategies: { post: uuidv7() } })
// @ts-expect-error A URL is no adapter.
keywright('file:app.db', { strategies: { posts: uuidv7() } })

const user = await prisma.user.create({ data: {}, include: { posts: true } })
expectTypeOf(user.id).toEqualTypeOf<UserId>()
expectTypeOf(user.posts[0]!.userId).toEqualTypeOf<UserId | null>()
expectTypeOf(user.posts[0]!.publicId).toEqualTypeOf<string>()

expectTypeOf(await kw.put('User', { name: 'Ada' })).toEqualTypeOf<{ id: UserId; version: number }>()
expectTypeOf(await kw.put('Post', { title: 'a' })).toEqualTypeOf<{ id: number; revision: number }>()
expectTypeOf(await kw.next('User')).toEqualTypeOf<UserId>()
expectTypeOf(await kw.next('Post')).toEqualTypeOf<string>()
expectTypeOf((await kw.keyMap('legacy', 'User').resolve('A')).key).toEqualTypeOf<UserId>()
expectTypeOf((await kw.withKeys('User', [{ name: 'Ada' }]))[0]!.id).toEqualTypeOf<UserId>()
expectTypeOf(await kw.revisions('Shipment').append({ port: 'Hamburg' })).toEqualTypeOf<{
  id: string
  version: number
}>()

await kw.update('User', user, { name: null })
await kw.put('Post', { id: 1, revision: 1, userId: user.id })
await kw.modify('Post', { id: 1 }, (post) => ({ title: post.title.trim() }))
await prisma.$transaction((tx) => kw.remove('User', user, { tx }))

// @ts-expect-error No such model.
await kw.put('Users', {})
// @ts-expect-error A new post needs its title.
await kw.put('Post', {})
// @ts-expect-error The version is missing.
await kw.update('User', { id: user.id }, {})
// @ts-expect-error Any bigint is not a user's key.
await kw.remove('User', { id: 1n, version: 1 })
// @ts-expect-error Nor in a field that refers to one.
await kw.put('Post', { title: 'a', userId: 1n })
// @ts-expect-error No such field.
await kw.update('User', user, { title: 'a' })
// @ts-expect-error Not a transaction.
await kw.next('User', { tx: {} })
