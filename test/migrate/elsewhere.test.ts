import { hilo, tsid, typeid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { schemaOf, structureOf } from './support/oracle.ts'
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

const REKEY = { kind: 'rekey', tables: ['users'], to: tsid() } as const
const only = (...names: string[]) => kinds.filter((kind) => names.includes(kind))

describe.each(only('postgres'))('a migration on %s that was made from another database', (kind) => {
  const laptop = async () =>
    (await open(kind, ...SHOP, 'create view shown as select * from users')).plan(REKEY)

  it('keeps the views, grants, policies and triggers of this one', async () => {
    const planned = await laptop()
    const production = await open(kind, ...SHOP)
    await production.database.exec(`
      create view shown with (security_barrier) as select * from users where tag <> 'bob';
      grant select on shown to pg_monitor;
      create view stacked as select tag from shown;
      create policy own on posts using (user_id::text = current_setting('app.user'));
      create function nothing() returns trigger language plpgsql as $$ begin return new; end $$;
      create trigger moved after update of user_id on posts for each row execute function nothing()`)
    const [schema, structure] = [await schemaOf(production), await structureOf(production)]
    await production.migrate(planned)
    expect(await production.rows('select tag from stacked order by tag')).toEqual([['ada'], ['cy']])
    expect(await structureOf(production)).toEqual(structure)
    await production.script(planned, 'down')
    expect(await schemaOf(production)).toEqual(schema)
  })

  it.each([
    ['create view shown as select * from users where id <> 1', /view shown compares a column whose values/],
    [
      'create function top() returns bigint language sql return (select max(id) from users)',
      /function top\(\) uses a column that changes/,
    ],
  ])('stops at "%s"', async (statement, reason) => {
    const { migrate, rows } = await open(kind, ...SHOP, statement)
    await expect(migrate(await laptop())).rejects.toThrow(reason)
    expect(await rows('select max(id) from users')).toEqual([['3']])
  })
})

describe.each(kinds.filter((kind) => kind !== 'postgres'))('a trigger that makes way on %s', (kind) => {
  const trigger = (body: string) =>
    `create trigger noted after update on posts for each row begin ${body}; end`

  it('may differ in its layout, and in nothing else', async () => {
    const base = [...SHOP, 'create table log (what text)']
    const laptop = await open(kind, ...base, trigger("insert into log values ('a')"))
    const planned = await laptop.plan(REKEY)
    const production = await open(kind, ...base, trigger("insert into log values ('A')"))
    const schema = await schemaOf(production)
    await expect(production.migrate(planned)).rejects.toThrow(/the trigger noted/)
    expect(await schemaOf(production)).toEqual(schema)
    const staging = await open(kind, ...base, trigger("insert into log\r\n  values('a')"))
    await staging.migrate(planned)
    expect(await staging.rows('select count(*) from users where id > 3')).toEqual([['3']])
  })
})

describe.each(only('sqlite'))('a view that makes way on %s', (kind) => {
  const table = 'create table users (id SERIAL, tag text, check (users.tag is not null))'
  const view = 'create view shown as select * from users'

  it.each([
    [[`${view} where tag <> 'bob'`]],
    [[view, 'create trigger kept instead of delete on shown begin select 1; end']],
  ])('stops the migration after %j', async (statements) => {
    const planned = await (await open(kind, table, view)).plan(REKEY)
    const production = await open(kind, table, ...statements)
    await expect(production.migrate(planned)).rejects.toThrow(/the view shown is not as it was/)
  })
})
