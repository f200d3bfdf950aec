import type { ChangeRequest } from '@keywright/migrate/internal'
import { hilo, tsid, typeid, ulid, uuidv4, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { databaseKinds } from '../../harness/index.ts'
import { needs } from '../../harness/needs.ts'
import { kinds, open } from '../support/session.ts'
import { LOOK_ALIKES } from './planted.ts'
import { found } from './support.ts'

describe.each(databaseKinds)('Chinook on %s', needs('shared'), (kind) => {
  it('has no finding as loaded, nor after any change', async () => {
    const session = await open(kind)
    await session.database.loadChinook()
    expect(await found(session)).toEqual([])
    const spell = (name: string) =>
      session.dialect === 'postgres' ? name.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase() : name
    await session.run(
      'create table shipments (id SERIAL, legacy varchar(20) not null)',
      "insert into shipments (legacy) values ('a'), ('a'), ('b')",
    )
    const changes: ChangeRequest[] = [
      { kind: 'setup' },
      { kind: 'add-version', tables: ['artist'] },
      { kind: 'add-key', table: 'artist', column: 'uid', to: uuidv7() },
      { kind: 'widen', tables: ['artist'] },
      { kind: 'adopt', tables: ['artist'], to: tsid() },
      { kind: 'adopt', tables: ['employee'], to: hilo() },
      { kind: 'rekey', tables: ['employee'], to: ulid() },
      { kind: 'rekey', tables: ['customer'], to: typeid('customer') },
      { kind: 'rekey', tables: ['artist'], to: uuidv4() },
      { kind: 'composite-key', table: 'invoice', columns: ['app', spell('InvoiceId')], fill: { app: '0' } },
      { kind: 'key-map', table: 'shipments', external: 'legacy', to: tsid() },
    ]
    for (const change of changes) {
      await session.apply(change)
      expect(await found(session), JSON.stringify(change)).toEqual([])
    }
  })
})

it.each(kinds)('raises no false alarm on %s', async (kind) => {
  const session = await open(kind, ...LOOK_ALIKES.flatMap(({ on, sql }) => (on.includes(kind) ? sql : [])))
  expect(await found(session)).toEqual([])
})
