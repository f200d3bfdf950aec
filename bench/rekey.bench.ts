// Re-keys a parent table and three times as many children to TSIDs on PostgreSQL: by `keywright apply`, and by
// hand-written SQL for the same change. Options: --parents (default 1000000).
import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { parseArgs, promisify } from 'node:util'
import type { Database } from '../test/harness/databases/database.ts'
import { withPostgres } from './postgres.ts'

const { values } = parseArgs({ options: { parents: { type: 'string', default: '1000000' } }, strict: false })
const parents: number = Number(values.parents)
if (!Number.isSafeInteger(parents) || parents < 10)
  throw new Error('--parents takes a whole number of at least 10.')

const COMMAND: string = fileURLToPath(new URL('../packages/cli/bin/keywright.js', import.meta.url))
const REPORT_MEMORY = `data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))`

/** The usual way: a map, new columns filled by joins, then a swap. It checks nothing, and moves the columns to the end. */
const BY_HAND = `
  begin;
  create temporary table map on commit drop as
    select id as old, (((extract(epoch from now()) * 1000)::bigint - 1577836800000 + n / 4096) << 22) + (1023 << 12) + n % 4096 as new
    from (select id, row_number() over (order by id) as n from parents) as numbered;
  analyze map;
  insert into keywright_key_maps (map, external_id, internal_key, origin) select 'rekey:parents', old, new, 1 from map;
  alter table children drop constraint children_parent_id_fkey, add column new_parent_id bigint;
  alter table parents drop constraint parents_pkey, add column new_id bigint;
  drop index children_parent;
  update parents set new_id = map.new from map where map.old = id;
  update children set new_parent_id = map.new from map where map.old = parent_id;
  alter table parents drop column id;
  alter table parents rename new_id to id;
  alter table parents add primary key (id);
  alter table children drop column parent_id;
  alter table children rename new_parent_id to parent_id;
  alter table children alter parent_id set not null, add foreign key (parent_id) references parents on delete cascade;
  create index children_parent on children (parent_id);
  analyze parents, children;
  commit`

async function load(database: Database, size: number): Promise<void> {
  await database.setUp()
  await database.exec(`
    create table parents (id serial primary key, name text not null);
    create table children (id serial primary key, parent_id integer not null, name text not null);
    insert into parents (name) select 'of ' || n from generate_series(1, ${size}) as n;
    insert into children (parent_id, name)
      select parent, 'of ' || parent from generate_series(1::bigint, ${3 * size}) as n, lateral (select 1 + n * 7919 % ${size} as parent) as p;
    alter table children add foreign key (parent_id) references parents on delete cascade;
    create index children_parent on children (parent_id)`)
  await database.exec('vacuum analyze')
}

/** Seconds that `rekey` takes on a new database, once its result is known to be right. */
function time(size: number, rekey: (database: Database) => Promise<void>): Promise<number> {
  return withPostgres(async (database: Database): Promise<number> => {
    await load(database, size)
    const start = performance.now()
    await rekey(database)
    const seconds = (performance.now() - start) / 1000
    const [row] = await database.query(
      'select count(*) as links from children c join parents p on p.id = c.parent_id and p.name = c.name where p.id > 4294967296',
    )
    if (row?.links !== 3 * size)
      throw new Error(`Only ${row?.links} of ${3 * size} children kept their parent.`)
    return seconds
  })
}

let peakKb = 0

async function byCommand({ url }: Database): Promise<void> {
  const args = ['--import', REPORT_MEMORY, COMMAND, 'apply', 'rekey', 'parents', '--to', 'tsid', '--yes']
  const { stderr } = await promisify(execFile)(process.execPath, args, {
    env: { ...process.env, DATABASE_URL: url },
  })
  peakKb = Math.max(peakKb, Number(/^peak (\d+)/m.exec(stderr)?.[1]))
}

const tenth: number = await time(Math.round(parents / 10), byCommand)
const full: number = await time(parents, byCommand)
const byHand: number = await time(parents, (database: Database): Promise<void> => database.exec(BY_HAND))

console.log(`${parents} parents and ${3 * parents} children`)
console.log(`keywright apply     ${full.toFixed(1)} s`)
console.log(`hand-written SQL    ${byHand.toFixed(1)} s`)
console.log(`ratio               ${(full / byHand).toFixed(2)} (target: at most 1.5)`)
console.log(`against a tenth     ${(full / tenth).toFixed(1)} times as long (linear is 10)`)
console.log(`peak memory         ${Math.round(peakKb / 1024)} MB (target: under 200)`)
