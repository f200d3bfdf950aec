// Sources that export what Keywright returns, as a monorepo's database package does. With `declaration: true`,
// TypeScript must be able to name each inferred type through an entry point.

const COMMON = `
  import * as k from 'keywright'
  import * as offline from 'keywright/offline'
  export const wide = k.tsid(), uuid = k.uuidv7(), counter = k.hilo(), ticks = k.reverseTicks(), schema = wide.schema
  export const keyed = k.derived('{a}-{at:MMyyyy}'), named = k.derivedUuid('{a}', { namespace: '' })
  export const parts = [wide.inspect(1n), k.typeid('a').inspect('')], range = wide.range(new Date(), new Date())
  export const hidden = k.publicId(wide, { prefix: 'a', secrets: [] }), code = k.confirmationCode(counter)
  export const edge = k.boundary({ id: hidden }), codeOf = (error: k.KeywrightError) => error.code
  const entities = { note: { key: { id: uuid }, fields: { text: 'json' } } } as const
  export const store = offline.indexedDbStore(''), local = offline.versionedStore({ store, entities })
  export const client = offline.offlineClient({ url: '', store, entities })
  export const answers = [await client.list('note'), await client.conflicts(), await client.pending()] as const
  export const factory = offline.idFactory(kw, { authenticate: () => '', authorize: () => true })
  export const handler = offline.nodeHandler(factory)
  export const map = kw.keyMap('legacy', wide), log = kw.revisions(entity)
  export const results = [await map.resolve(''), await map.externalIds(1n), await kw.application(1)] as const`

const WIRING: Record<string, string> = {
  drizzle: `
    import { type BaseSQLiteDatabase, sqliteTable } from 'drizzle-orm/sqlite-core'
    import { keywright } from 'keywright/drizzle'
    import { key, keyRef, version } from 'keywright/drizzle/sqlite'
    declare const db: BaseSQLiteDatabase<'sync', void>
    export const shared = { id: key(k.tsid()).primaryKey(), version: version(), owner: keyRef(k.tsid()) }
    export const entity = sqliteTable('users', shared)
    export const kw = await keywright(db, { schema: { entity } }), sync = kw.sync`,
  typeorm: `
    import { Key, keyColumn, keywright } from 'keywright/typeorm'
    export class entity { id!: string; version!: number }
    export const kw = await keywright(null as never), column = keyColumn(k.tsid()), Id = () => Key(k.tsid())`,
  prisma: `
    import { defineKeywright, type Keywright } from 'keywright/prisma'
    type Models = { User: { primaryKey: 'id'; version: 'version'; key: 'id'; brands: {} } }
    const entity = 'User'
    const adapter = { provider: '', adapterName: '', connect: async () => {} }
    export const keys = defineKeywright<Keywright<Models>>(null as never)(adapter)
    export const kw = keys.bind({ $executeRawUnsafe() {} })`,
  prisma8: `
    import { defineContract, postgres15, postgresDriver } from '@prisma/orm-postgres/contract-builder'
    import postgres from '@prisma/orm-postgres/runtime'
    import { keywright, keywrightExtension, keywrightGen, withKeywright } from 'keywright/prisma8'
    const scaffold = { requiredCapabilities: [...postgres15, ...postgresDriver], extensions: { keywright: keywrightExtension } }
    const contract = defineContract(scaffold, ({ field, model, type, gen }) => ({
      models: { User: model('User', { fields: { id: field.column(type.BigInt()).id().onCreate(gen.tsid()) } }) },
    }))
    const entity = 'User'
    const kw = keywright(withKeywright(postgres)({ contract }))
    export const extension = keywrightExtension
    export const gen = keywrightGen`,
}

export const exportedValues = (orm: string) => WIRING[orm] + COMMON
