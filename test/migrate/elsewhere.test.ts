import { hilo, tsid, typeid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { kinds, open } from './support/session.ts'
import { SHOP } from './support/shop.ts'

describe.each(kinds)('the way back of a re-key on %s', (kind) => {
  it('stops where the re-key has not run', async () => {
    const { apply, plan, migrate, rows } = await open(
      kind,
      'create table notes (id bigint primary key)',
      'insert into notes values (5), (9)',
    )
    await apply({ kind: 'setup' })
    for (const to of [tsid(), uuidv7(), typeid('note'), hilo()]) {
      const planned = await plan({ kind: 'rekey', tables: ['notes'], to })
      await expect(migrate(planned, 'down')).rejects.toThrow(/notes has not been re-keyed/)
    }
    expect(await rows('select id from notes order by id')).toEqual([['5'], ['9']])
  })

  it.each([tsid({ node: 1 }), uuidv7(), typeid('note')])(
    'runs on a table that was empty ($name)',
    async (to) => {
      const { plan, migrate, run, rows } = await open(kind, 'create table notes (id SERIAL)')
      const planned = await plan({ kind: 'rekey', tables: ['notes'], to })
      await migrate(planned)
      await run(`insert into notes values ('${to.next()}')`)
      await migrate(planned, 'down')
      expect(await rows('select id from notes')).toEqual([['1']])
    },
  )
})

describe.each(kinds.filter((kind) => kind !== 'postgres'))('a migration on %s', (kind) => {
  it('stops at an index that it was not made for', async () => {
    const { plan, migrate, run, rows } = await open(kind, ...SHOP, 'create index by_user on posts (user_id)')
    const planned = await plan({ kind: 'rekey', tables: ['users'], to: tsid() })
    await run('create unique index one_tag on posts (user_id, tag)')
    await expect(migrate(planned)).rejects.toThrow(/posts has other columns.* indexes/)
    expect(await rows('select max(id) from users')).toEqual([['3']])
  })
})
