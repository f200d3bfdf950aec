import { randomUUID } from 'node:crypto'
import { type ChangeRequest, type MigrationConnection, prepareChange } from '@keywright/migrate/internal'
import { tsid } from 'keywright'
import { describe, expect, it } from 'vitest'
import { numbers } from './doctor/support.ts'
import { kinds, open, type Session } from './support/session.ts'

const rekey: ChangeRequest = { kind: 'rekey', tables: ['sites'], to: tsid() }
const KEY = randomUUID()
const SITES = ['create table sites (id char(36) primary key)', `insert into sites values ('${KEY}')`]

async function suspectsOn(connection: MigrationConnection, change = rekey) {
  const { plan } = await prepareChange(connection, change, { listSuspects: true })
  return (plan.suspects ?? []).map(({ name }) => name).sort()
}

/** The rows that the database has read from tables so far, by its own count. SQLite keeps none. */
async function rowsRead({ database, dialect }: Session) {
  const counter = {
    postgres: `select sum(pg_stat_get_xact_tuples_returned(oid) + pg_stat_get_xact_tuples_fetched(oid))
      from pg_class where relname like 'large%'`,
    mysql: "show session status where variable_name like 'Handler_read%'",
    sqlite: 'select 0',
  }[dialect]
  return (await database.query(counter)).reduce((sum, row) => sum + Number(Object.values(row).at(-1)), 0)
}

describe.each(kinds)('the samples of suspects on %s', (kind) => {
  const text = (sql: string) =>
    kind === 'mysql' || kind === 'mariadb' ? `concat('x', ${sql})` : `'x' || ${sql}`

  it('reach the newest rows, a stretch in the middle, and the few values among nulls', async () => {
    const keyIf = (condition: string, otherwise: string) =>
      `case when ${condition} then '${KEY}' else ${otherwise} end`
    const values = [
      keyIf('n > 9997', text('n')),
      keyIf('n between 5000 and 5900', text('n')),
      keyIf('n = 4321', 'null'),
      text('n'),
    ]
    const columns = ['newest', 'middle', 'rare', 'other'].map((name) => `${name} varchar(40)`)
    const tables = { keyed: 'n integer primary key', heap: 'n integer' }
    const session = await open(
      kind,
      ...SITES,
      ...Object.entries(tables).flatMap(([name, key]) => [
        `create table ${name} (${key}, ${columns})`,
        `insert into ${name} select n, ${values} from ${numbers(4)} order by n`,
      ]),
    )
    expect(await suspectsOn(session.connection)).toEqual(
      ['heap', 'keyed'].flatMap((table) => ['middle', 'newest', 'rare'].map((name) => `${table}.${name}`)),
    )
  })

  it('are bounded in 300 tables, however many rows those hold', async () => {
    // Creating tables is what takes the time on a server.
    const count = kind === 'sqlite' || kind === 'postgres' ? 300 : 50
    const session = await open(
      kind,
      ...SITES,
      'create table users (id integer primary key)',
      `insert into users select n from ${numbers(3)}`,
      'create table large_log (id integer primary key, owner_id integer, note varchar(40))',
      `insert into large_log select n, n + 5000, ${text('n')} from ${numbers(5)} where n <= 40000`,
    )
    const creates = Array.from(
      { length: count },
      (_, at) => `create table t${at} (id integer primary key, note text)`,
    )
    await session.database.exec([...creates, `insert into t7 values (1, '${KEY}')`].join(';'))
    const cost = { statements: 0, returned: 0, read: 0 }
    const query = async (sql: string) => {
      const isSample = /as c0|as found|as lowest/.test(sql) && !sql.startsWith('select json_agg(found)')
      if (!isSample) return session.connection.query(sql)
      await session.database.query('begin')
      const before = await rowsRead(session)
      const rows = await session.connection.query(sql)
      if (sql.includes('large_log')) cost.read += (await rowsRead(session)) - before
      await session.database.query('commit')
      cost.statements++
      cost.returned += rows.length
      return rows
    }

    const found = await suspectsOn({ ...session.connection, query }, { ...rekey, tables: ['sites', 'users'] })

    expect(found).toEqual(['t7.note'])
    expect(cost.statements).toBeGreaterThan(count)
    expect(cost.statements).toBeLessThan(count + 10)
    expect(cost.returned).toBeLessThan(3500)
    // MySQL counts each row again as it leaves a derived table.
    expect(cost.read).toBeLessThan(7000)
    expect(cost.read > 0).toBe(kind !== 'sqlite')
  })

  it('are looked up in a large table of keys, in any letter case', async () => {
    const keys = Array.from({ length: 600 }, () => randomUUID()).sort()
    const type = { postgres: 'uuid', sqlite: 'text' }[kind as string] ?? 'binary(16)'
    const stored = (key: string) => (type === 'binary(16)' ? `x'${key.replaceAll('-', '')}'` : `'${key}'`)
    const { connection } = await open(
      kind,
      `create table sites (id ${type} primary key)`,
      `insert into sites values ${keys.map((key) => `(${stored(key)})`)}`,
      'create table posts (id char(36) primary key)',
      'create table log (loud text, other text, post_id text, last_post_id text)',
      `insert into posts values ('${keys[598]}')`,
      `insert into log values ('${keys[599]!.toUpperCase()}', '${KEY}', '${keys[598]}', '${keys[597]}')`,
    )
    expect(await suspectsOn(connection)).toEqual(['log.last_post_id', 'log.loud', 'posts.id'])
  })
})

describe.each(kinds.filter((kind) => kind === 'postgres'))('suspects that only %s has', (kind) => {
  it('are in arrays, domains, partitions and other schemas', async () => {
    const session = await open(kind)
    await session.database.exec(`
      create table users (id serial primary key); insert into users select from generate_series(1, 3);
      create domain ref as integer; create schema other;
      create table other.teams (user_ids int[], members bigint[], watcher_ids int[], owner ref, user_id serial);
      insert into other.teams values ('{9,NULL,2}', '{3}', '{90}', 1);
      create table events (at int, created_by int) partition by range (at);
      create table early partition of events for values from (0) to (5000);
      create table late partition of events for values from (5000) to (9000);
      insert into events select n, case when n = 6000 then 1 else 90 end from generate_series(1, 6000) as n`)
    expect(await suspectsOn(session.connection, { ...rekey, tables: ['users'] })).toEqual([
      'events.created_by',
      ...['members', 'owner', 'user_id', 'user_ids'].map((name) => `other.teams.${name}`),
    ])
  })

  it('are filled by a trigger through variables, whole rows and transition tables', async () => {
    const session = await open(kind)
    await session.database.exec(`
      create table users (id serial primary key, tag text, twin int);
      create table log (a int, b int, c jsonb, d int, e int, hits int, tag text, unrelated int);
      create function copy() returns trigger language plpgsql as $$
      declare first int := new.id; second int;
      begin
        select new.id into second;
        if tg_op = 'INSERT' then new.twin := new.id; end if;
        insert into public.log (a, b, c, tag, unrelated)
          values (first, second, to_jsonb(new), new.tag, (select count(*) from log where a = new.id));
        update log set hits = hits + 1 where d = new.id;
        return new;
      end $$;
      create function copy_all() returns trigger language plpgsql as $$
      begin insert into log (tag, e) select tag, id from added; return null; end $$;
      create trigger one before insert on users for each row execute function copy();
      create trigger many after insert on users referencing new table as added execute function copy_all()`)
    expect(await suspectsOn(session.connection, { ...rekey, tables: ['users'] })).toEqual([
      ...[...'abcde'].map((name) => `log.${name}`),
      'users.twin',
    ])
  })

  it('stay suspects where row security or a missing grant hides their values', async () => {
    const session = await open(kind)
    await session.database.exec(`
      grant create on schema public to pg_monitor;
      create table secret (site_id text, thing uuid, amount int);
      create table partly (owner_id text, note text, hidden text);
      insert into secret values ('x', null, 1); insert into partly values ('x', 'y', 'z');
      grant select (owner_id, note) on partly to pg_monitor;
      set role pg_monitor; ${SITES.join(';')};
      create table guarded (owner_id text); insert into guarded values ('x'), ('${KEY}');
      alter table guarded enable row level security, force row level security;
      create policy few on guarded using (owner_id = 'x')`)
    const { plan } = await prepareChange(session.connection, rekey, { listSuspects: true })
    expect(plan.suspects?.map(({ name }) => name)).toEqual([
      'guarded.owner_id',
      'partly.hidden',
      'secret.site_id',
      'secret.thing',
    ])
    expect(plan.suspects?.at(-1)?.reason).toMatch(/cannot all be read.*permission denied/)
  })
})
