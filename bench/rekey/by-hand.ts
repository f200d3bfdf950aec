// The schema of the re-keying benchmark, and the SQL that one would write for its change without Keywright: a map,
// new columns filled by joins, then a swap. It fills the same key map, checks nothing, and moves the columns to the end.

export interface Scripts {
  /** Each is sent alone, and together they load `parents` parents with three children each. */
  load(parents: number): string[]
  readonly byHand: string
}

function tsidOf(nowMs: string, divide: string): string {
  return `((${nowMs} - 1577836800000 + n ${divide} 4096) << 22) + (1023 << 12) + n % 4096`
}

const NUMBERED = '(select id, row_number() over (order by id) as n from parents) as numbered'

const FILL_KEY_MAP = `insert into keywright_key_maps (map, external_id, internal_key, origin)
    select 'rekey:parents', old, new, 1 from map`

const postgres: Scripts = {
  load: (parents: number): string[] => [
    `create table parents (id serial primary key, name text not null);
    create table children (id serial primary key, parent_id integer not null, name text not null);
    insert into parents (name) select 'of ' || n from generate_series(1, ${parents}) as n;
    insert into children (parent_id, name) select parent, 'of ' || parent
      from generate_series(1::bigint, ${3 * parents}) as n, lateral (select 1 + n * 7919 % ${parents} as parent) as p;
    alter table children add foreign key (parent_id) references parents on delete cascade;
    create index children_parent on children (parent_id)`,
    'vacuum analyze',
  ],
  byHand: `
    begin;
    create temporary table map on commit drop as
      select id as old, ${tsidOf('(extract(epoch from now()) * 1000)::bigint', '/')} as new from ${NUMBERED};
    analyze map;
    ${FILL_KEY_MAP};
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
    commit`,
}

const mariadb: Scripts = {
  load: (parents: number): string[] => [
    `create table parents (id integer auto_increment primary key, name varchar(40) not null);
    create table children (id integer auto_increment primary key, parent_id integer not null, name varchar(40) not null);
    insert into parents select seq, concat('of ', seq) from seq_1_to_${parents};
    insert into children select seq, 1 + seq * 7919 % ${parents}, concat('of ', 1 + seq * 7919 % ${parents})
      from seq_1_to_${3 * parents};
    set statement foreign_key_checks = 0 for alter table children add index children_parent (parent_id),
      add constraint children_parent_id foreign key (parent_id) references parents (id) on delete cascade`,
    'analyze table parents, children',
  ],
  byHand: `
    create table map (old integer primary key, new bigint not null);
    insert into map select id, ${tsidOf('unix_timestamp() * 1000', 'div')} from ${NUMBERED};
    ${FILL_KEY_MAP};
    alter table parents add column new_id bigint;
    alter table children drop foreign key children_parent_id, add column new_parent_id bigint;
    update parents straight_join map on map.old = id set new_id = map.new;
    update children straight_join map on map.old = parent_id set new_parent_id = map.new;
    alter table parents drop primary key, drop column id, change new_id id bigint not null, add primary key (id);
    alter table children drop index children_parent, drop column parent_id,
      change new_parent_id parent_id bigint not null, add index children_parent (parent_id);
    alter table children add constraint children_parent_id foreign key (parent_id) references parents (id) on delete cascade;
    drop table map`,
}

export const SCRIPTS: Readonly<Record<'postgres' | 'mariadb', Scripts>> = { postgres, mariadb }
