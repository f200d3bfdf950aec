import {
  defineContract,
  field,
  model,
  postgres15,
  postgresDriver,
  type,
} from '@prisma/orm-postgres/contract-builder'
import postgres from '@prisma/orm-postgres/runtime'
import {
  bigIntStringColumn,
  keywright,
  keywrightExtension,
  keywrightGen,
  withKeywright,
} from 'keywright/prisma8'
import { expectTypeOf } from 'vitest'

const Outside = model('Outside', {
  fields: {
    id: field
      .column(bigIntStringColumn)
      .id()
      .onCreate(keywrightGen.tsid({ as: 'string' })),
    n: field.column(type.Int()),
  },
})

const contract = defineContract(
  { requiredCapabilities: [...postgres15, ...postgresDriver], extensions: { keywright: keywrightExtension } },
  ({ field, model, type, gen }) => {
    // @ts-expect-error A TypeID needs its prefix.
    gen.typeid()
    const fields = {
      id: field
        .column(type.BigInt({ as: 'number' }))
        .id()
        .onCreate(gen.flake53()),
      code: field.column(type.keywright.BigIntString()).onCreate(gen.tsid({ as: 'string' })),
      version: field
        .column(type.Int())
        .default(1)
        .onUpdate(gen.version({ required: true })),
      name: field.column(type.String()),
    }
    return { models: { User: model('User', { fields }), Outside } }
  },
)

const db = withKeywright(postgres)({ contract, url: '' })
const kw = keywright(db)

const written = await kw.put('User', { name: 'Ada' })
expectTypeOf(written).toEqualTypeOf<{ id: number; version: number }>()
expectTypeOf(await kw.next('public.User')).toEqualTypeOf<number>()
expectTypeOf(await kw.next('Outside')).toEqualTypeOf<string>()
expectTypeOf((await db.orm.public.User.create({ name: 'Ada' })).code).toEqualTypeOf<string>()
await kw.modify('User', { id: 1 }, (user) => ({ name: user.name.trim() }))
await db.transaction((tx) => kw.update('User', written, { name: 'Grace' }, { tx }))

// @ts-expect-error No such model.
await kw.next('Usr')
// @ts-expect-error A name is needed.
await kw.put('User', {})
// @ts-expect-error The version is needed.
await kw.update('User', { id: 1 }, {})
// @ts-expect-error The key is a number.
await kw.remove('User', { id: 1n, version: 1 })
// @ts-expect-error The client is no transaction.
await kw.remove('User', written, { tx: db })
