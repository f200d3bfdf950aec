import { type Branded, flake53, tsid, uuidv7 } from 'keywright'
import { Key, type KeyProperties, type Keywright, keyColumn, Version } from 'keywright/typeorm'
import { type EntityManager, EntitySchema } from 'typeorm'
import { expectTypeOf } from 'vitest'

declare const kw: Keywright
declare const tx: EntityManager

class User {
  @Key(tsid()) id!: Branded<string, 'User'>
  @Version() version!: number
  name!: string
}

class Invoice {
  declare readonly '~keys'?: KeyProperties<'tenant' | 'serial', 'serial', 'revision'>
  tenant!: string
  @Key(flake53()) serial!: number
  @Version() revision!: number
}

export class Wrong {
  // @ts-expect-error A 64-bit key is a decimal string.
  @Key(tsid()) id!: bigint
  // @ts-expect-error A version is a number.
  @Version() version!: string
}

const Post = new EntitySchema<{ id: Branded<string, 'Post'>; version: number }>({
  name: 'Post',
  columns: { id: keyColumn(uuidv7()) },
})

const user = await kw.put(User, { name: 'Ada' }, { tx })
expectTypeOf(user.id).toEqualTypeOf<Branded<string, 'User'>>()
expectTypeOf(user.version).toEqualTypeOf<number>()
expectTypeOf(await kw.next(Post)).toEqualTypeOf<Branded<string, 'Post'>>()
expectTypeOf((await kw.keyMap('legacy', User).resolve('A')).key).toEqualTypeOf<Branded<string, 'User'>>()
await kw.modify(User, user, (row) => ({ name: row.name.toUpperCase() }))

// @ts-expect-error The version is missing.
await kw.update(User, { id: user.id }, {})
// @ts-expect-error The key is another entity's.
await kw.remove(Post, { id: user.id, version: 1 })
// @ts-expect-error No such property.
await kw.update(User, user, { nmae: 'Ada' })
// @ts-expect-error A name is text.
await kw.put(User, { name: 1 })

expectTypeOf(await kw.next(Invoice)).toEqualTypeOf<number>()
expectTypeOf((await kw.put(Invoice, { tenant: 'a' })).revision).toEqualTypeOf<number>()
// @ts-expect-error A part of the key is missing.
await kw.remove(Invoice, { serial: 1, revision: 1 })
