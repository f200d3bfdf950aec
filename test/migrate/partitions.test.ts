import { type ChangeRequest, diagnose } from '@keywright/migrate/internal'
import { hilo, tsid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { databaseKinds } from '../harness/index.ts'
import { schemaOf, structureOf } from './support/oracle.ts'
import { open } from './support/session.ts'
import { INHERITED, INTACT, intactLinks, PARTITIONED, TREES } from './support/trees.ts'

const postgres = databaseKinds.filter((kind) => kind === 'postgres')

async function openWith(script: string) {
  const db = await open('postgres')
  await db.database.exec(script)
  return db
}

const rekey = (table: string, more = {}): ChangeRequest => ({
  kind: 'rekey',
  tables: [table],
  to: uuidv7(),
  ...more,
})
const typesOf = (column: string) =>
  `select distinct data_type from information_schema.columns where table_name ~ '^(events|notes)' and column_name = '${column}'`

describe.each(postgres)('on %s', () => {
  describe.each(Object.entries(TREES))('%s tables', (_name, script) => {
    it.each([
      ['adopt', 'users', 'user_id'],
      ['rekey', 'users', 'user_id'],
      ['widen', 'events', 'event_id'],
      ['rekey', 'events', 'event_id'],
    ] as const)('keep their links and every name through %s %s, and back', async (kind, table, follower) => {
      const db = await openWith(script)
      const [schema, structure] = [await schemaOf(db), await structureOf(db)]
      const plan = await db.plan({
        kind,
        tables: [table],
        ...(kind !== 'widen' && { to: tsid() }),
      } as ChangeRequest)
      await db.migrate(plan)
      expect(await db.rows(typesOf(follower))).toEqual([['bigint']])
      expect(await db.rows(`select min(id) > 1000 from ${table}`)).toEqual([[String(kind === 'rekey')]])
      expect(await intactLinks(db)).toEqual(INTACT)
      expect(await structureOf(db)).toEqual(structure)
      await db.migrate(plan, 'down')
      expect(await intactLinks(db)).toEqual(INTACT)
      // The way back gives a sequence to every child.
      const withoutDefaults = (lines: string[]) =>
        lines.map((line) => line.replace(/^(column archive.*) nextval.*/, '$1'))
      expect(withoutDefaults(await schemaOf(db))).toEqual(schema)
    })

    it('gain a second key, a version and the columns of a composite key in every child', async () => {
      const db = await openWith(`${script}; alter table if exists events_late drop reviewer_id`)
      const schema = await schemaOf(db)
      const plans = []
      for (const change of [
        { kind: 'add-key', table: 'events', column: 'uid', to: uuidv7() },
        { kind: 'add-version', tables: ['events'] },
        { kind: 'composite-key', table: 'users', columns: ['app', 'id'], fill: { app: '7' } },
      ] as const) {
        plans.unshift(await db.plan(change))
        await db.migrate(plans[0]!)
      }
      await db.run("update events set tag = tag || ''")
      expect(
        await db.rows(
          'select count(distinct uid) as keys, min(version) as version, min(app) as app from events',
        ),
      ).toEqual([['120', '2', '7']])
      await expect(
        db.run("update events_early set uid = (select min(uid::text)::uuid from events), day = 1, kind = ''"),
      ).rejects.toThrow(/events_early_uid.*_key/)
      await expect(db.run('update events_early set app = 8')).rejects.toThrow('violates foreign key')
      for (const plan of plans) await db.migrate(plan, 'down')
      expect(await schemaOf(db)).toEqual(schema)
    })

    it('take a wider primary key', async () => {
      const db = await openWith(`${script}; drop table notes cascade`)
      const key = script === PARTITIONED ? ['tenant', 'id', 'day', 'kind'] : ['tenant', 'id']
      await db.apply({ kind: 'composite-key', table: 'events', columns: key })
      expect(
        await db.rows(
          "select pg_get_constraintdef(oid) from pg_constraint where conname = 'events_early_pkey'",
        ),
      ).toEqual([[`PRIMARY KEY (${key.join(', ')})`]])
    })

    it('refuse a re-key while two children hold one id', async () => {
      const db = await openWith(script)
      await db.run("insert into events_early select 10, 5, 'twin', 0, 'twin', 1, 'u1'")
      await expect(db.apply(rekey('events', { to: tsid() }))).rejects.toThrow(
        /events \(id\) is not unique.*id = 10/s,
      )
    })

    it('start a counter above the keys of every child', async () => {
      const db = await openWith(script)
      await db.run("insert into events_early select 5000, 5, 'high', 0, 'high', 1, 'u1'")
      await db.apply({ kind: 'adopt', tables: ['events'], to: hilo() })
      expect(await db.rows('select next_value from keywright_counters')).toEqual([['5001']])
      expect(await db.rows("select count(*) from pg_class where relname = 'events_id_seq'")).toEqual([['0']])
    })
  })

  it('runs a generated migration where the partitions are others', async () => {
    const change = { kind: 'rekey', tables: ['users'], to: tsid() } as const
    const plan = await (await openWith(PARTITIONED)).plan(change)
    const db = await openWith(`${PARTITIONED};
      alter table events_even rename to events_renamed;
      create table events_next partition of events for values from (30) to (40);
      alter index events_next_user_id_idx rename to next_by_user;
      create view next_users as select user_id from events_next`)
    const structure = await structureOf(db)
    await db.script(plan)
    expect(await intactLinks(db)).toEqual(INTACT)
    expect(await structureOf(db)).toEqual(structure)
  })

  it('stops a generated migration at a partition that was detached since', async () => {
    const db = await openWith(`create table users (id serial primary key); insert into users default values;
      create table log (user_id integer, day integer) partition by list (day);
      create table log_1 partition of log for values in (1); insert into log values (1, 1)`)
    await expect(db.apply(rekey('users'))).rejects.toThrow('log.user_id')
    const plan = await db.plan(rekey('users', { also: ['log.user_id'] }))
    await db.run('alter table log detach partition log_1')
    await expect(db.migrate(plan)).rejects.toThrow('has been detached from log')
    await expect(db.apply(rekey('users', { also: ['log.user_id'] }))).rejects.toThrow('log_1.user_id')
  })

  it('asks before it rewrites the partitions that lack the foreign key of their siblings', async () => {
    const db = await openWith(`create table users (id serial primary key); insert into users values (1), (2);
      create table comments (owner_type text, owner_id bigint) partition by list (owner_type);
      create table on_users partition of comments (foreign key (owner_id) references users) for values in ('User');
      create table on_posts partition of comments for values in ('Post');
      insert into comments values ('User', 1), ('Post', 2)`)
    await expect(db.apply(rekey('users', { to: tsid() }))).rejects.toThrow('does not hold in on_posts')
    await db.apply(rekey('users', { to: tsid(), also: ['comments.owner_id where owner_type=User'] }))
    expect(
      await db.rows(
        'select owner_id = (select min(id) from users) as a, owner_id = 2 as b from comments order by owner_type',
      ),
    ).toEqual([
      ['false', 'true'],
      ['true', 'false'],
    ])
  })

  it('re-keys a table whose partitions alone have a primary key, also with --all', async () => {
    const db =
      await openWith(`create table log (id bigint generated always as identity, day integer) partition by list (day);
      create table log_1 partition of log (primary key (id)) for values in (1);
      create table log_2 partition of log (primary key (id)) for values in (2);
      create table marks (log_id bigint references log_2);
      insert into log (day) values (1), (2); insert into marks values (2)`)
    await db.apply({ kind: 'rekey', tables: 'all', to: uuidv7() })
    expect(await db.rows('select id::text from log join marks on log_id = id')).toEqual([
      [await db.oldKey('log', '2')],
    ])
  })

  it("re-keys a tree once under --all, with the key maps of a child's entity", async () => {
    const db = await openWith(`create table vehicles (id serial primary key);
      create table cars (primary key (id)) inherits (vehicles); insert into cars default values`)
    await db.database.setUp()
    await db.run(
      "insert into keywright_key_maps (map, external_id, internal_key) values ('maps-of:cars.id', 'token', 'dealer'), ('dealer', 'C-1', '1')",
    )
    await db.apply({ kind: 'rekey', tables: 'all', to: uuidv7() })
    const [[id]] = (await db.rows('select id from cars')) as [[string]]
    expect(
      await db.rows("select map, internal_key from keywright_key_maps where map !~ '^maps-of' order by 1"),
    ).toEqual([
      ['dealer', id],
      ['rekey:vehicles', id],
    ])
  })

  it('finds a suspect that is named after a child, or that a trigger of one fills', async () => {
    const db =
      await openWith(`create table vehicles (id serial primary key); create table cars () inherits (vehicles);
      create table trips (car_id integer); create table audit (n integer);
      create function note() returns trigger language plpgsql as $$ begin insert into audit (n) values (new.id); return new; end $$;
      create trigger note after insert on cars for each row execute function note();
      insert into cars default values; insert into trips values (1)`)
    await expect(db.plan(rekey('vehicles'))).rejects.toThrow(
      /audit\.n: The trigger.*trips\.car_id: Its name/s,
    )
  })

  it.each<[string, string, ChangeRequest, string]>([
    [
      'a partition',
      PARTITIONED,
      { kind: 'widen', tables: ['events_early'] },
      'is a partition of events. Name that',
    ],
    [
      'a child',
      INHERITED,
      { kind: 'widen', tables: ['events_early'] },
      'events_early inherits id from events',
    ],
    [
      'a child beside its parent',
      INHERITED,
      rekey('events', { tables: ['events', 'events_early'] }),
      'events_early inherits id',
    ],
    [
      'the partition key',
      'create table t (id serial primary key) partition by hash (id)',
      { kind: 'widen', tables: ['t'] },
      't is partitioned by id, which would change',
    ],
    [
      'the key of a nested partition, in an expression',
      `create table t (id serial primary key); create table c (t_id integer references t, day integer) partition by list (day);
      create table c1 partition of c default partition by range ((t_id + 0))`,
      rekey('t'),
      'c1 is partitioned by t_id, which would change',
    ],
    [
      'new keys that the ranges of their table would not take',
      'create table t (id bigserial primary key) partition by range (id)',
      { kind: 'adopt', tables: ['t'], to: tsid() },
      't is partitioned by ranges or lists of id',
    ],
    [
      'new keys that the lists of a nested referring partition would not take',
      `create table t (id bigserial primary key); create table c (t_id bigint references t, day integer) partition by list (day);
      create table c1 partition of c default partition by list (t_id)`,
      { kind: 'adopt', tables: ['t'], to: tsid() },
      'c1 is partitioned by ranges or lists of t_id',
    ],
    [
      'a primary key without the partition key',
      PARTITIONED,
      { kind: 'composite-key', table: 'events', columns: ['tenant', 'id'] },
      'events is partitioned by day, kind',
    ],
    [
      'a check of one partition',
      `${PARTITIONED}; alter table events_odd add constraint no_admin check (user_id <> 1000)`,
      rekey('users', { to: tsid() }),
      'check no_admin of events_odd compares',
    ],
    [
      'a default of one child',
      `${INHERITED}; create sequence own; alter table events_early alter id set default nextval('own')`,
      { kind: 'adopt', tables: ['events'], to: hilo() },
      'events_early.id has a default or an identity of its own',
    ],
    [
      'a column of two parents',
      `${INHERITED}; create table other (id integer); create table mixed () inherits (events, other)`,
      { kind: 'widen', tables: ['events'] },
      'mixed.id is inherited from both',
    ],
    [
      'a column that a child would gain twice',
      INHERITED,
      { kind: 'composite-key', table: 'users', columns: ['app', 'id'], fill: { app: '7' } },
      'events_late would gain app twice',
    ],
    [
      'a foreign partition',
      `create table t (id serial primary key); create table c (t_id integer, day integer) partition by list (day);
      create foreign data wrapper nothing; create server nowhere foreign data wrapper nothing;
      create foreign table c1 partition of c default server nowhere`,
      { kind: 'widen', tables: ['t'], also: ['c.t_id'] },
      'c has a foreign table as a partition',
    ],
  ])('refuses %s by name', async (_what, script, change, message) => {
    const db = await openWith(script)
    await expect(db.apply(change)).rejects.toMatchObject({
      code: 'MIGRATION_REFUSED',
      message: expect.stringContaining(message),
    })
  })

  it.each([
    ['hash', tsid()],
    ['range', hilo()],
  ])('adopts a key that is partitioned by %s, where its partitions suit the new keys', async (method, to) => {
    const db = await openWith(`create table t (id bigserial primary key) partition by ${method} (id)`)
    await db.apply({ kind: 'adopt', tables: ['t'], to })
    expect(
      await db.rows("select pg_get_expr(adbin, adrelid) from pg_attrdef where adrelid = 't'::regclass"),
    ).toEqual([])
  })

  it('gives a table that inherits later its version trigger', async () => {
    const db = await openWith(
      'create table vehicles (id serial primary key); create table cars () inherits (vehicles)',
    )
    const change = { kind: 'add-version', tables: ['vehicles'] } as const
    await db.apply(change)
    await db.run('create table boats () inherits (vehicles)', 'insert into boats default values')
    const declared = [{ table: { name: 'vehicles' }, column: 'version', role: 'version' }] as const
    const project = () => ({ keys: [], declared, references: [], needs: [], rounding: [] })
    const unguarded = async () =>
      (await diagnose(db.connection, { project })).findings.filter(({ code }) => code === 'VERSION_UNGUARDED')
    expect(await unguarded()).toMatchObject([{ message: expect.stringContaining('raises it in boats') }])
    await db.apply(change, { again: true })
    await db.run('update vehicles set id = id')
    expect(await db.rows('select version from boats')).toEqual([['2']])
    expect(await unguarded()).toEqual([])
  })

  it('has doctor report each tree once, under the table that a command takes', async () => {
    const db = await openWith(`
      create table vehicles (id serial primary key); create table cars (primary key (id)) inherits (vehicles);
      insert into cars values (2000000000);
      create table tokens (id text, day integer, primary key (id, day)) partition by list (day);
      create table tokens_1 partition of tokens default; insert into tokens values (gen_random_uuid(), 1);
      create table log (id integer not null, day integer not null, vehicle_id integer) partition by list (day);
      create table log_1 partition of log default; insert into log values (1, 1, 2000000000)`)
    const found = async () =>
      (await diagnose(db.connection)).findings.map(({ code, table, fix }) =>
        [code, table, ...(fix?.kind === 'command' ? fix.args.slice(1) : [])].join(' '),
      )
    expect(await found()).toEqual([
      'KEY_HEADROOM vehicles widen vehicles',
      'SEQUENCE_BEHIND vehicles',
      'NO_PRIMARY_KEY log composite-key log --columns id,day',
      'UUID_AS_TEXT tokens adopt tokens --to uuidv7 --type uuid',
      'UNDECLARED_REFERENCE log',
    ])
    await db.apply({ kind: 'widen', tables: ['vehicles'], also: ['log.vehicle_id'] })
    await db.apply({ kind: 'composite-key', table: 'log', columns: ['id', 'day'] })
    await db.apply({ kind: 'adopt', tables: ['tokens'], to: uuidv7(), type: 'uuid' })
    expect(await found()).toEqual(['SEQUENCE_BEHIND vehicles', 'UNDECLARED_REFERENCE log'])
  })
})
