import { type ChangeRequest, finishChange, verifyChange } from '@keywright/migrate/internal'
import { hilo, tsid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { connectionOf } from '../support/session.ts'
import { INHERITED, INTACT, intactLinks, PARTITIONED, TREES } from '../support/trees.ts'
import { type Online, openOnline, postgres, SUFFIXED } from './support/online.ts'

const REKEY_USERS: ChangeRequest = { kind: 'rekey', tables: ['users'], to: tsid() }
const REKEY_EVENTS: ChangeRequest = { kind: 'rekey', tables: ['events'], to: tsid() }

const CASES: [string, ChangeRequest][] = [
  ['widen users, events', { kind: 'widen', tables: ['users', 'events'] }],
  ['adopt events', { kind: 'adopt', tables: ['events'], to: hilo() }],
  ['rekey users, events', { kind: 'rekey', tables: ['users', 'events'], to: tsid() }],
  ['add-key events', { kind: 'add-key', table: 'events', column: 'uid', to: uuidv7() }],
  [
    'composite-key users',
    { kind: 'composite-key', table: 'users', columns: ['app', 'id'], fill: { app: '7' } },
  ],
]

const NEXT_PARTITION = `create table events_next partition of events for values from (30) to (40);
  insert into events (day, kind, tenant, tag, user_id, user_tag) values (35, 'click', 1, 'next', 1, 'u1');
  insert into notes select id, day, kind, tag from events_next`

/** Fails the test if a statement of the cut-over builds an index, or checks or rewrites a table. */
async function finishWithoutScan(db: Online) {
  const scans = `select pg_stat_get_xact_tuples_returned(oid) + pg_stat_get_xact_tuples_fetched(oid) as rows
    from pg_class where relname ~ '^(events|notes|users)' and relkind = 'r'`
  let read: number | undefined
  let isCutOver = false
  const rowsRead = async () =>
    (await db.migrator.query(scans)).reduce((sum, { rows }) => sum + Number(rows), 0)
  const execute = async (sql: string) => {
    if (!isCutOver || !sql.includes('update keywright_changes')) return db.migrator.query(sql)
    await db.migrator.query('begin')
    const before = await rowsRead()
    await db.migrator.query(sql)
    read = (await rowsRead()) - before
    return db.migrator.query('commit')
  }
  await finishChange(
    { ...connectionOf(db.database, db.migrator), execute },
    {
      onProgress: ({ step }) => {
        isCutOver = step.reason.startsWith('Cuts over')
      },
    },
  )
  expect(read).toBe(0)
}

/**
 * Before version 18, validating a foreign key to a partitioned table does not clear the mark on the hidden
 * constraints for its partitions.
 */
const withoutHiddenMarks = (lines: string[]) =>
  lines.map((line) => line.replace(/( REFERENCES \S*events_.*) NOT VALID/, '$1'))

async function expectAsLocking(db: Online, script: string, change: ChangeRequest) {
  const locking = await openOnline(script)
  await locking.apply(change)
  expect(withoutHiddenMarks(await db.unordered())).toEqual(await locking.unordered())
}

describe.each(postgres)('online on %s', () => {
  describe.each(Object.entries(TREES))('in %s tables', (_name, tree) => {
    it.each(CASES)(
      '%s ends as the locking change does, and its cut-over reads no row',
      async (name, change) => {
        const script = name.startsWith('composite')
          ? `${tree}; alter table if exists events_late drop reviewer_id`
          : tree
        const db = await openOnline(script)
        const before = await db.schema()
        await db.online(change)
        await db.abort()
        expect(await db.schema()).toEqual(before)
        await db.online(change)
        await finishWithoutScan(db)
        expect(await intactLinks(db)).toEqual(INTACT)
        await expectAsLocking(db, script, change)
      },
    )

    it('runs both applications side by side under a suffix', async () => {
      const db = await openOnline(tree, SUFFIXED)
      await db.online({ kind: 'rekey', tables: ['users', 'events'], to: tsid() })
      await db.run(`insert into events_early (id_new, day, kind, tenant, tag, user_id_new, user_tag)
        select 77777, 5, 'new', 0, 'new', id_new, tag from users where id = 3`)
      expect(await db.rows("select user_id from events where tag = 'new'")).toEqual([['3']])
      await db.finish()
      expect(
        await db.value(
          'select count(*) from events e join users u on u.id_new = user_id_new and u.tag = user_tag',
        ),
      ).toBe('121')
      expect(
        await db.value('select count(*) from notes join events on id_new = event_id_new and tag = event_tag'),
      ).toBe('60')
      expect((await verifyChange(db.connection))?.ok).toBe(true)
    })
  })

  it('extends the key of a partitioned table that plain and partitioned ones refer to', async () => {
    const script = `${PARTITIONED};
      create table marks (event_id integer, day integer, kind text, foreign key (event_id, day, kind) references events);
      insert into marks select id, day, kind from events`
    const change: ChangeRequest = {
      kind: 'composite-key',
      table: 'events',
      columns: ['tenant', 'id', 'day', 'kind'],
    }
    const db = await openOnline(script)
    await db.online(change)
    await finishWithoutScan(db)
    await expectAsLocking(db, script, change)
  })

  it('keeps an identity, a unique constraint, triggers and versions', async () => {
    const script = `create table users (id integer generated always as identity, day integer, tag text, version integer not null default 1,
        primary key (id, day), constraint tagged unique (tag, id, day) include (version) with (fillfactor = 80)) partition by list (day);
      create table users_1 partition of users (version not null) default;
      insert into users (day, tag) values (1, 'ada');
      create function rename() returns trigger language plpgsql as $$ begin new.tag := 'fired'; return new; end $$;
      create trigger on_parent before update of id on users for each row execute function rename();
      create trigger on_partition before update on users_1 for each row execute function rename()`
    const [db, locking] = [await openOnline(script), await openOnline(script)]
    for (const each of [db, locking])
      await each.apply({ kind: 'add-version', tables: ['users'], takeOver: true })
    await locking.apply({ kind: 'widen', tables: ['users'] })
    await db.online({ kind: 'widen', tables: ['users'] })
    await finishWithoutScan(db)
    await db.run("insert into users (day, tag) values (2, 'bob')")
    expect(await db.rows('select id, tag, version from users order by id')).toEqual([
      ['1', 'ada', '1'],
      ['2', 'bob', '1'],
    ])
    expect(await db.unordered()).toEqual(await locking.unordered())
  })

  it.each(['backfill', 'validate', 'ready'])('takes in a partition that is added at %s', async (phase) => {
    const change: ChangeRequest = { kind: 'rekey', tables: ['users', 'events'], to: tsid() }
    const db = await openOnline(PARTITIONED)
    await db.upTo(change, (step) => step.phase === phase)
    await db.database.exec(NEXT_PARTITION)
    await db.online(change)
    await finishWithoutScan(db)
    expect(await intactLinks(db)).toEqual([['121', '61']])
    expect((await db.schema()).filter((line) => /keywright|NOT VALID/.test(line))).toEqual([])
    await expectAsLocking(db, `${PARTITIONED}; ${NEXT_PARTITION}`, change)
  })

  it('fills a table with rows that is attached during the backfill', async () => {
    const db = await openOnline(PARTITIONED)
    await db.upTo(REKEY_USERS, (step) => step.reason.startsWith('Fills events'))
    await db.database.exec(`create table events_next (like events including all);
      insert into events_next (day, kind, tenant, tag, user_id, user_tag) values (35, 'click', 1, 'next', 1, 'u1');
      alter table events attach partition events_next for values from (30) to (40)`)
    await db.online(REKEY_USERS)
    await db.finish()
    expect(await intactLinks(db)).toEqual([['121', '60']])
  })

  it('does not cut over past a table that is attached after the rows were compared', async () => {
    const db = await openOnline(`create table users (id serial primary key); insert into users default values;
      create table log (user_id integer references users, day integer) partition by list (day)`)
    await db.online(REKEY_USERS)
    await db.run('create table log_1 (like log including all)')
    await db.run('insert into log_1 values (1, 1)')
    await db.run('alter table log attach partition log_1 for values in (1)')
    await db.run('update log set day = day')
    const execute = async (sql: string) => {
      if (sql.includes('a partition was added while')) {
        await db.database.exec(`alter table log detach partition log_1;
          update log_1 set keywright_online_new_user_id = null;
          alter table log attach partition log_1 for values in (1)`)
      }
      return db.migrator.query(sql)
    }
    await expect(finishChange({ ...connectionOf(db.database, db.migrator), execute })).rejects.toThrow(
      'a partition was added',
    )
    await expect(db.finish()).rejects.toThrow('disagree in 1 of the rows of log')
    await db.run('update log set day = day')
    await db.finish()
    expect(await db.value('select count(*) from log join users on id = user_id')).toBe('1')
  })

  it('refuses to finish while a partition is detached, also one that came after the plan', async () => {
    const db = await openOnline(PARTITIONED)
    await db.online(REKEY_USERS)
    await db.database.exec(
      `${NEXT_PARTITION}; delete from notes where day = 35; alter table events detach partition events_next`,
    )
    await expect(db.finish()).rejects.toThrow('events_next left events during this change')
    await db.run('alter table events attach partition events_next for values from (30) to (40)')
    await db.finish()
    expect(await intactLinks(db)).toEqual([['121', '60']])
  })

  it('lets a detached partition keep its keys by the statement that the refusal gives', async () => {
    const db = await openOnline(`${PARTITIONED}; drop view early_users; delete from notes where day < 10`)
    await db.online(REKEY_USERS)
    await db.run('alter table events detach partition events_early')
    const { message } = await db.finish().then(
      () => ({ message: '' }),
      (error: Error) => error,
    )
    const remedy = /alter table <name> .*?"(?=\.)/.exec(message)?.[0].replace('<name>', 'events_early')
    await db.run('alter table events_early drop constraint events_user_id_fkey', remedy!)
    await db.finish()
    expect(await db.value('select max(user_id) from events_early')).toBe('20')
    expect((await db.schema()).filter((line) => /keywright/.test(line))).toEqual([])
  })

  it.each([REKEY_USERS, REKEY_EVENTS])(
    'leaves nothing in a detached partition after abort of $tables',
    async (change) => {
      const script = `${PARTITIONED}; delete from notes`
      const detach = 'alter table events detach partition events_middle'
      const [db, untouched] = [await openOnline(script), await openOnline(`${script}; ${detach}`)]
      await db.online(change)
      await db.run(detach)
      await db.abort()
      expect(await db.schema()).toEqual(await untouched.schema())
    },
  )

  it('goes on without a partition that is dropped, with indexes of its own', async () => {
    const script = `${PARTITIONED}; drop view early_users; drop table notes`
    const db = await openOnline(script)
    await db.upTo(REKEY_USERS, (step) => step.phase === 'validate')
    await db.run('drop table events_early')
    await db.online(REKEY_USERS)
    await db.finish()
    await expectAsLocking(db, `${script}; drop table events_early`, REKEY_USERS)
  })

  it('stops at an index that a partition got on the old column meanwhile', async () => {
    const db = await openOnline(PARTITIONED)
    await db.online(REKEY_USERS)
    await db.run('create index latecomer on events_odd (user_id)')
    await expect(db.finish()).rejects.toThrow('index latecomer came after this change began')
  })

  it('lets a table that begins to inherit take rows, and refuses to finish without it', async () => {
    const db = await openOnline(INHERITED)
    await db.online(REKEY_USERS)
    await db.database.exec(`create table events_next (foreign key (user_id) references users) inherits (events);
      insert into events_next (day, kind, tenant, tag, user_id, user_tag) values (35, 'click', 1, 'next', 1, 'u1')`)
    await expect(db.finish()).rejects.toThrow('events_next began to inherit')
    await db.abort()
    await db.online(REKEY_USERS)
    await db.finish()
    expect(await intactLinks(db)).toEqual([['121', '60']])
  })

  it('repeats a batch whose row the application moves to another partition', async () => {
    const db = await openOnline(PARTITIONED)
    await db.upTo(REKEY_USERS, (step) => step.reason.startsWith('Fills events'))
    const writer = await db.database.connect()
    await writer.query('begin')
    await writer.query("update events set day = 25 where tag = 'e1'")
    const applying = db.online(REKEY_USERS, { lockTimeoutMs: 60_000 })
    await db.blocked('ctid')
    await writer.query('commit')
    await applying
    await db.finish()
    expect(await intactLinks(db)).toEqual(INTACT)
  })

  it('refuses a partition key by name', async () => {
    const db = await openOnline(`create table users (id serial primary key);
      create table log (user_id bigint references users) partition by hash (user_id)`)
    await expect(db.online(REKEY_USERS)).rejects.toThrow('log is partitioned by user_id, which would change')
  })
})
