import { applyChange, type ChangeRequest, type Pace } from '@keywright/migrate/internal'
import { tsid, uuidv7 } from 'keywright'
import { describe, expect, it, onTestFinished } from 'vitest'
import { inProcess, testProject } from '../../cli/run.ts'
import { open } from '../support/session.ts'
import { SHOP as PORTABLE_SHOP, refused } from '../support/shop.ts'
import { openOnline, openSideBySide, postgres, until } from './support/online.ts'

const SHOP = PORTABLE_SHOP.join(';\n').replaceAll('SERIAL', 'serial primary key')
const rekey: ChangeRequest = { kind: 'rekey', tables: ['users'], to: uuidv7() }
const widen: ChangeRequest = { kind: 'widen', tables: ['users'] }
const composite: ChangeRequest = { kind: 'composite-key', table: 'users', columns: ['tenant', 'id'] }
const [A, B] = [uuidv7().next(), uuidv7().next()]
const AUTHORS = (key: string, reference: string) =>
  `select p.tag, u.tag as author from posts p left join users u on u.${key} = p.${reference} order by 1`
const isBackfill = ({ phase }: { phase: string }) => phase === 'backfill'

describe.each(postgres)('races with an online change on %s', () => {
  it.each([
    ['widen', widen, 'id', 'user_id'],
    ['rekey', rekey, 'id_new', 'user_id_new'],
  ])(
    '%s follows a key that is updated, and a row that is deleted, while a batch waits for them',
    async (_, change, key, reference) => {
      const db = await openSideBySide(SHOP)
      await db.upTo(change, isBackfill)
      const app = await db.database.connect()
      await app.exec('begin; update users set id = 50 where id = 1; delete from users where id = 2')
      const running = db.online(change, { lockTimeoutMs: 600_000 })
      await db.blocked('ctid')
      await app.exec('commit')
      await running
      await db.finish()
      expect(await db.rows(AUTHORS(key, reference))).toEqual([
        ['a1', 'ada'],
        ['a2', 'ada'],
      ])
    },
  )

  it('lets the application past while a long transaction keeps it from its lock', async () => {
    const db = await openOnline(SHOP)
    const long = await db.database.connect()
    await long.exec('begin; select from users')
    const waits: string[] = []
    const running = db.online(widen, { lockTimeoutMs: 20, onWait: (reason) => waits.push(reason) })
    await until(() => waits.length > 0)
    // Behind an `alter table` without a timeout, this would wait for the commit below.
    for (let n = 0; n < 20; n++) await db.run("insert into users (tag) values ('dee')")
    const [{ pid }] = (await long.query('select pg_backend_pid() as pid')) as [{ pid: number }]
    expect(waits[0]).toContain(`process ${pid}`)
    await expect(applyChange(db.connection, widen, { online: true })).rejects.toMatchObject(
      refused(/at work/),
    )
    await long.exec('commit')
    expect(await running).toMatchObject({ outcome: 'applied' })
  })

  it('links a child that comes before its parent, through either shape', async () => {
    const db = await openSideBySide(
      `${SHOP}; alter table posts alter constraint posts_user deferrable initially deferred`,
    )
    await db.online(rekey)
    await db.database.exec(`begin;
      insert into posts (tag, user_id) values ('old', 70);
      insert into posts (tag, user_id_new) values ('new', '${A}');
      insert into users (id, tag) values (70, 'olga');
      insert into users (id_new, tag) values ('${A}', 'nina');
      commit`)
    const later = [
      ['new', 'nina'],
      ['old', 'olga'],
    ]
    expect((await db.rows(AUTHORS('id', 'user_id'))).slice(3)).toEqual(later)
    expect((await db.rows(AUTHORS('id_new', 'user_id_new'))).slice(3)).toEqual(later)
  })

  it('gives two transactions that race for one old key the same new key', async () => {
    const db = await openSideBySide(`${SHOP}; create table audit (user_id integer)`)
    await db.online({ ...rekey, also: ['audit.user_id'] } as ChangeRequest)
    const [first, second] = [await db.database.connect(), await db.database.connect()]
    await first.exec("begin; insert into users (id, tag) values (80, 'eve')")
    const racing = second.exec('insert into audit values (80)')
    await db.blocked('audit')
    await first.exec('commit')
    await racing
    expect(await db.rows('select tag from audit join users on id_new = user_id_new')).toEqual([['eve']])
  })

  it.each(['repeatable read', 'serializable'])(
    'fails a %s transaction that cannot see a mapping, and never makes a second',
    async (level) => {
      const db = await openSideBySide(SHOP)
      await db.migrator.exec(
        `set default_transaction_isolation = '${level}'; set statement_timeout = '10min'`,
      )
      await db.upTo(rekey, (_, index) => index === 1)
      const app = await db.database.connect()
      await app.exec(`begin isolation level ${level}; select 1`)
      await db.upTo(rekey, isBackfill)
      const insert = "insert into posts (tag, user_id) values ('c1', 3)"
      await expect(app.exec(insert)).rejects.toMatchObject({ code: '40001' })
      await app.exec(`rollback; begin isolation level ${level}; ${insert}; commit`)
      await db.online(rekey)
      expect((await db.rows(AUTHORS('id_new', 'user_id_new'))).at(-1)).toEqual(['c1', 'cy'])
      expect(await db.migrator.query('show statement_timeout')).toEqual([{ statement_timeout: '10min' }])
    },
  )

  it("keeps the new application's key in an upsert, and refuses two keys of different rows", async () => {
    const db = await openSideBySide(SHOP)
    await db.online(rekey)
    const upsert = `insert into users (id_new, tag) values ('${A}', ?) on conflict (id_new) do update set tag = excluded.tag returning id`
    expect(await db.database.query(upsert, ['second'])).toEqual(await db.database.query(upsert, ['third']))
    await expect(
      db.run(`insert into posts (tag, user_id, user_id_new) values ('x', 1, '${A}')`),
    ).rejects.toThrow(/not those of one row/)
    await expect(db.run(`insert into posts (tag, user_id_new) values ('x', '${B}')`)).rejects.toMatchObject({
      code: '23503',
    })
    await db.run(
      "update users set boss_id_new = null where tag = 'ada'",
      "update users set boss_id = null where tag = 'bob'",
    )
    expect(await db.value('select count(boss_id) + count(boss_id_new) from users')).toBe('0')
  })

  it('cascades through the copy of a foreign key when that fires first', async () => {
    const db = await openSideBySide(SHOP)
    await db.online(widen)
    // Triggers fire by name, and theirs end in an OID, so 100000 comes before 99999.
    await db.database.exec(`alter table posts drop constraint posts_user,
        add constraint posts_user foreign key (user_id) references users on delete cascade on update cascade;
      begin; insert into posts (tag, user_id) values ('a3', 1); update users set id = 60 where id = 1; commit`)
    expect(await db.value('select count(*) from posts where user_id = 60 and user_id_new = 60')).toBe('3')
  })

  it('passes a new tenant on to a child that is inserted at the same time', async () => {
    const db = await openOnline(`${SHOP}; update users set boss_id = null`)
    await db.upTo(composite, isBackfill)
    const [mover, writer] = [await db.database.connect(), await db.database.connect()]
    await mover.exec('begin; update users set tenant = 8 where id = 2')
    const racing = writer.exec("insert into posts (tag, user_id) values ('b2', 2)")
    await db.blocked('b2')
    await mover.exec('commit')
    await racing
    await db.online(composite)
    await db.run('update users set tenant = 9 where id = 1')
    await db.finish()
    expect((await db.rows('select tenant from posts order by tag')).flat()).toEqual(['9', '9', '8', '8'])
  })

  it('gives a row that reuses a primary key a second key of its own', async () => {
    const db = await openOnline(SHOP)
    const change: ChangeRequest = { kind: 'add-key', table: 'posts', column: 'uid', to: tsid() }
    await db.upTo(change, isBackfill)
    await db.run(
      'update posts set id = 9 where id = 1',
      "insert into posts (id, tag, user_id) values (1, 'again', 1)",
    )
    await db.online(change)
    expect(await db.value('select count(distinct uid) from posts')).toBe('4')
  })

  it("does not fire the user's triggers in the backfill, and sees what they write", async () => {
    const db = await openSideBySide(`${SHOP}; create table log (n serial);
      create function note() returns trigger language plpgsql as $$ begin insert into log default values; return new; end $$;
      create trigger noted before update on posts for each row execute function note();
      create function redirect() returns trigger language plpgsql as $$ begin new.user_id := 3; return new; end $$;
      create trigger zz_redirect before insert on posts for each row execute function redirect()`)
    const { plan } = await db.online(rekey)
    expect(plan?.warnings).toContainEqual(expect.stringMatching(/zz_redirect uses posts.user_id/))
    expect(await db.value('select count(*) from log')).toBe('0')
    await db.run(
      "insert into posts (tag, user_id) values ('c1', 1)",
      "update posts set tag = 'c2' where tag = 'c1'",
    )
    expect(await db.value('select count(*) from log')).toBe('1')
    await expect(db.finish()).rejects.toMatchObject(
      refused(/zz_redirect uses posts.user_id, which is about to be dropped/),
    )
    await db.run('drop trigger zz_redirect on posts')
    await db.online(rekey)
    await db.finish()
    expect((await db.rows(AUTHORS('id_new', 'user_id_new'))).at(-1)).toEqual(['c2', 'cy'])
  })

  it('serves a role with few grants and another search_path, and migrates as an owner who is no superuser', async () => {
    const admin = await open('postgres')
    const [owner, app] = [`${admin.database.name}_owner`, `${admin.database.name}_app`]
    await admin.run(`create role ${owner}`, `create role ${app}`)
    onTestFinished(() => admin.run(`drop role ${owner}, ${app}`))
    const db = await openSideBySide(`create schema shop authorization ${owner}`)
    await db.migrator.exec(`set role ${owner}; set search_path = shop; ${SHOP};
      create trigger quiet before update on posts for each row execute function suppress_redundant_updates_trigger();
      grant usage on schema shop to ${app}; grant usage on all sequences in schema shop to ${app};
      grant insert (id, tag), select (id) on users to ${app}`)
    await expect(db.online(rekey)).rejects.toMatchObject(
      refused(/may not create the schema.*set off the trigger quiet/s),
    )
    await expect(db.online(rekey, { maxLagMs: 1000 })).rejects.toMatchObject(refused(/pg_read_all_stats/))
    await db.run(
      `grant create on database ${db.database.name} to ${owner}`,
      'drop trigger quiet on shop.posts',
    )
    await db.online(rekey)
    const writer = await db.database.connect()
    await writer.exec(
      `create temporary table keywright_key_maps (decoy integer); set role ${app}; set search_path = ''`,
    )
    const [old] = await writer.query("insert into shop.users (tag) values ('dee') returning id, id_new")
    await writer.query(`insert into shop.users (id_new, tag) values ('${A}', 'eve')`)
    await db.finish()
    expect(
      await db.value(`select internal_key from shop.keywright_key_maps where external_id = '${old?.id}'`),
    ).toBe(old?.id_new)
    expect(await writer.query('select count(id_new) as n from shop.users')).toEqual([{ n: 5 }])
  })

  it('starts a table again if it is rewritten between two batches', async () => {
    const db = await openSideBySide(
      `${SHOP}; insert into users (tag) select 'u' || n from generate_series(1, 5000) as n`,
    )
    const stop = () => {
      throw new Error('stopped')
    }
    await expect(db.online(widen, { onBatch: stop })).rejects.toThrow('stopped')
    const { online } = await db.status()
    expect(online).toMatchObject({ phase: 'backfill', step: expect.stringContaining('users') })
    expect(online?.backfill?.share).toBeGreaterThan(0)
    expect(online?.backfill?.share).toBeLessThan(0.5)
    expect((await inProcess(testProject(), ['status', '--url', db.database.url])).stdout).toMatch(
      /backfill, step \d+ of \d+: .* \d+% of the rows are done, about \d+ (s|min) left/,
    )
    await db.run('vacuum full users')
    await db.online(widen)
    expect(await db.value('select count(*) from users where id_new = id')).toBe('5003')
  })

  it('doubles its batches while they are quick, and halves one that overruns', async () => {
    // One row a page, and each write to a row takes at least 5 ms.
    const db = await openOnline(`
      create table users (id serial primary key, pad text check (pg_sleep(0.005)::text = '')) with (fillfactor = 10);
      insert into users (pad) select repeat('x', 900) from generate_series(1, 12)`)
    const shares = async (pace: Pace) => {
      const done: number[] = []
      await db.online(widen, { ...pace, onBatch: ({ share }) => done.push(share) })
      await db.abort()
      return done
    }
    expect(await shares({ batchMs: 600_000 })).toEqual([4 / 12, 12 / 12])
    expect(await shares({ batchMs: 1, lockTimeoutMs: 1 })).toEqual(
      Array.from({ length: 12 }, (_, at) => (at + 1) / 12),
    )
  })
})
