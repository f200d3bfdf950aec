import { appId, localId, pooled } from '@keywright/core'
import { idFactory, indexedDbStore, offlineClient } from '@keywright/offline'
import { expectTypeOf } from 'vitest'

const client = offlineClient({
  url: '/keys',
  store: indexedDbStore('app'),
  entities: {
    contacts: { key: { id: pooled() }, fields: { name: 'string', met: 'date' } },
    notes: { key: { app: appId(), id: localId() } },
  },
})

const written = await client.put('contacts', { name: 'Ada' })
expectTypeOf(written.id).toEqualTypeOf<bigint>()
expectTypeOf(await client.nextKey('notes')).toEqualTypeOf<{ app: number; id: number }>()
expectTypeOf((await client.get('contacts', written))?.met).toEqualTypeOf<Date | null | undefined>()
for (const conflict of await client.sync()) {
  await client.resolve(conflict, 'theirs')
  if (conflict.entity === 'contacts') await client.resolve(conflict, { name: conflict.mine?.name })
}

// @ts-expect-error: not an entity
await client.list('people')
// @ts-expect-error: not a field
await client.put('contacts', { nmae: 'Ada' })
// @ts-expect-error: an update names its version
await client.update('contacts', { id: 1n }, {})

declare const kw: Parameters<typeof idFactory>[0]
idFactory(kw, {
  authenticate: async (request) => (request.headers.has('cookie') ? { id: 1, admin: true } : undefined),
  authorize: ({ caller }) => caller.admin,
})
// @ts-expect-error: there is no open default
idFactory(kw, { authenticate: () => 'ada' })
