import { BOSSES, type Flavour } from './families.ts'
import { COMMON_WRITES } from './writes.ts'

const DAYS_A_PARTITION = 30

/** `children`, which with partitions is divided by a day that each row draws at random. */
function childrenScript(partitions: number): string {
  const columns =
    'id serial, parent_id integer not null, family text not null, tag text not null, n integer not null default 0'
  if (partitions === 0) return `create table children (${columns})`
  const day = (number: number | string) => `date '2026-01-01' + ${number}`
  const parts = Array.from(
    { length: partitions },
    (_, at) => `create table children_${at + 1} partition of children
      for values from (${day(at * DAYS_A_PARTITION)}) to (${day((at + 1) * DAYS_A_PARTITION)})`,
  )
  const anyDay = day(`floor(random() * ${partitions * DAYS_A_PARTITION})::integer`)
  return [
    `create table children (${columns}, day date not null default ${anyDay}) partition by range (day)`,
    ...parts,
  ].join(';\n')
}

/** Keys and indexes come after the rows, which loads faster. */
function familiesScript(parents: number, partitions = 0): string {
  return `
    create table parents (id serial, tag text not null, tenant integer not null, n integer not null default 0,
      boss_id integer, boss_tag text);
    ${childrenScript(partitions)};
    create table items (parent_id integer not null, line integer not null, family text not null);
    insert into parents (id, tag, tenant, boss_id, boss_tag)
      select i, 'p' || i, i % 2, 1 + (i - 1) % ${BOSSES}, 'p' || 1 + (i - 1) % ${BOSSES} from generate_series(1, ${parents}) as i;
    insert into children (id, parent_id, family, tag)
      select n + 1, i, 'p' || i, 'p' || i || '.' || 1 + n / ${parents}
      from (select n, 1 + n % ${parents} as i from generate_series(0, ${3 * parents - 1}) as n) as numbers;
    insert into items select i, 1, 'p' || i from generate_series(10, ${parents}, 10) as i;
    select setval('parents_id_seq', ${parents}), setval('children_id_seq', ${3 * parents});
    alter table parents add primary key (id);
    alter table children add primary key (id${partitions > 0 ? ', day' : ''});
    alter table items add primary key (parent_id, line);
    create unique index parents_tag on parents (tag);
    create index parents_boss on parents (boss_id);
    create index children_parent on children (parent_id);
    alter table parents add foreign key (boss_id) references parents;
    alter table children add foreign key (parent_id) references parents on delete cascade on update cascade;
    alter table items add foreign key (parent_id) references parents on delete cascade on update cascade`
}

/** Follows the script, and partitions the parents too: by tenant, which their key and all references then hold. */
export const BY_TENANT = `
  create table divided (like parents including defaults, primary key (tenant, id), unique (tag, tenant)) partition by list (tenant);
  create table parents_0 partition of divided for values in (0);
  create table parents_1 partition of divided default;
  insert into divided select * from parents;
  alter sequence parents_id_seq owned by divided.id;
  drop table parents cascade;
  alter table divided rename to parents;
  alter table parents add foreign key (tenant, boss_id) references parents;
  ${['children', 'items']
    .map(
      (table) => `alter table ${table} add tenant integer;
  update ${table} set tenant = parent_id % 2;
  alter table ${table} add foreign key (tenant, parent_id) references parents on delete cascade on update cascade`,
    )
    .join(';\n')}`

export const POSTGRES: Flavour = {
  script: familiesScript,
  countedTables: ['items'],
  hasFavourites: false,
  locksGaps: false,
  writes: COMMON_WRITES,
  changedRows: async (run, sql, params) => (await run(`${sql} returning 1`, params)).length,
  generatedKey: async (run, sql, params, column) =>
    (await run(`${sql} returning ${column}`, params))[0]![column],
  unusedKey: () => 'default',
  ownQuestions: () => [],
}
