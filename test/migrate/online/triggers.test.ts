import { type ChangeRequest, prepareChange } from '@keywright/migrate/internal'
import { uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { refused } from '../support/shop.ts'
import { openSideBySide, postgres, SUFFIXED } from './support/online.ts'

const rekey: ChangeRequest = { kind: 'rekey', tables: ['users'], to: uuidv7(), leave: ['log.id'] }

const audit = (body: string) =>
  `create or replace function audit() returns trigger language plpgsql as $$ declare r record; u users; begin ${body}; return null; end $$`

const audited = (body: string) =>
  openSideBySide(`create table users (id serial primary key, tag text); create table log (id text unique, tag text);
    ${audit(body)}; create trigger audited after insert on users referencing new table as added for each row execute function audit();
    insert into users default values`)

describe.each(postgres)("a user's audit trigger in an online change on %s", () => {
  it.each([
    'insert into log select * from added',
    'insert into log select a.* from added a',
    'insert into log table added',
    'insert into log select distinct * from added',
    'for u in select * from added loop insert into log values (u.*); end loop',
    "execute format('insert into %I select ($1).*', 'log') using new",
  ])('is refused where a new column would break it: %s', async (body) => {
    const db = await audited(body)
    await expect(db.online(rekey)).rejects.toMatchObject(refused(/audited of users copies whole rows/))
  })

  it.each([
    'insert into log (id) select id from added',
    'insert into log (select id from added)',
    'with x as (select * from added) insert into log select x.id from x',
    'insert into log select lower(a."id"::text) from added as a',
    'for r in select * from added loop insert into log values (r.id); end loop',
    "execute 'insert into log values (($1).id)' using new",
  ])('stops the cut-over while it reads the old key: %s', async (body) => {
    const db = await audited(body)
    const { plan } = await db.online(rekey)
    expect(plan?.warnings).toContainEqual(expect.stringContaining('The trigger audited uses users.id'))
    await expect(db.finish()).rejects.toMatchObject(
      refused(/audited uses users.id, which is about to be dropped/),
    )
    await db.database.exec(audit('insert into log (id) select id_new as id from added'))
    await db.finish()
    await db.run('insert into users (id_new) values (gen_random_uuid())')
    expect(await db.value('select count(*) from log')).toBe('2')
  })

  it.each([
    'insert into log (tag) select to_jsonb(a.*) from added a',
    'insert into log (tag) select count(*) from added',
    "insert into log (id) select tag from added on conflict (id) do update set tag = 'x', id = log.id",
    'perform from added; perform id from log',
    '-- Insert into the log table all but new.id\n insert into log (tag) select tag from added',
    'insert into log (tag) select tag from added where not exists (select * from log)',
  ])('is let be where it needs neither: %s', async (body) => {
    const { plan } = await prepareChange((await audited(body)).connection, rekey, {
      online: true,
      ...SUFFIXED,
    })
    expect(plan.warnings).not.toContainEqual(expect.stringContaining('The trigger audited uses'))
  })
})
