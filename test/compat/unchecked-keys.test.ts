import type { ChangeRequest } from '@keywright/migrate/internal'
import { tsid } from 'keywright'
import { describe, expect, it } from 'vitest'
import { isCompatPass } from '../harness/selection.ts'
import { openOnline, postgres } from '../migrate/online/support/online.ts'

/** PostgreSQL knows `not enforced` from 18, which the compat pass runs. */
const STATES = isCompatPass ? ['NOT VALID', 'NOT ENFORCED'] : ['NOT VALID']

const CHANGES: ChangeRequest[] = [
  { kind: 'composite-key', table: 'users', columns: ['app', 'id'], fill: { app: '0' } },
  { kind: 'widen', tables: ['users'] },
  { kind: 'rekey', tables: ['users'], to: tsid() },
]

const CASES = STATES.flatMap((state) => CHANGES.map((change) => ({ state, change })))

describe.each(postgres)('a foreign key that is not checked on %s', () => {
  it.each(CASES)('stays $state through $change.kind, back, and online', async ({ state, change }) => {
    const db = await openOnline(`create table users (id serial primary key);
      create table posts (id serial primary key, user_id integer);
      alter table posts add constraint author foreign key (user_id) references users ${state};
      insert into users default values; insert into posts (user_id) values (1)`)
    const definitions = () =>
      db.rows("select pg_get_constraintdef(oid) from pg_constraint where contype = 'f'")
    const asItWas = [[expect.stringMatching(new RegExp(`\\) ${state}$`))]]

    const plan = await db.plan(change)
    await db.migrate(plan)
    expect(await definitions()).toEqual(asItWas)
    await db.migrate(plan, 'down')
    expect(await definitions()).toEqual(asItWas)

    await db.online(change)
    await db.finish()
    expect(await definitions()).toEqual(asItWas)
  })
})
