// The schema under load, and how each application addresses it. The benchmark uses it too.
import { tsid, uuidv7 } from 'keywright'

/** The first parents are bosses, which nobody deletes. A boss has the tenant of those who report to it. */
export const BOSSES = 10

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

/**
 * Each row repeats the tag of the row that it refers to, so that a link can be judged without any key.
 * Keys and indexes come after the rows, which loads faster.
 */
export function familiesScript(parents: number, partitions = 0): string {
  return `
    create table parents (id serial, tag text not null, tenant integer not null, n integer not null default 0,
      boss_id integer, boss_tag text);
    ${childrenScript(partitions)};
    create table lines (parent_id integer not null, line integer not null, family text not null);
    insert into parents (id, tag, tenant, boss_id, boss_tag)
      select i, 'p' || i, i % 2, 1 + (i - 1) % ${BOSSES}, 'p' || 1 + (i - 1) % ${BOSSES} from generate_series(1, ${parents}) as i;
    insert into children (id, parent_id, family, tag)
      select n + 1, i, 'p' || i, 'p' || i || '.' || 1 + n / ${parents}
      from (select n, 1 + n % ${parents} as i from generate_series(0, ${3 * parents - 1}) as n) as numbers;
    insert into lines select i, 1, 'p' || i from generate_series(10, ${parents}, 10) as i;
    select setval('parents_id_seq', ${parents}), setval('children_id_seq', ${3 * parents});
    alter table parents add primary key (id);
    alter table children add primary key (id${partitions > 0 ? ', day' : ''});
    alter table lines add primary key (parent_id, line);
    create unique index parents_tag on parents (tag);
    create index parents_boss on parents (boss_id);
    create index children_parent on children (parent_id);
    alter table parents add foreign key (boss_id) references parents;
    alter table children add foreign key (parent_id) references parents on delete cascade on update cascade;
    alter table lines add foreign key (parent_id) references parents on delete cascade on update cascade`
}

/** Follows `familiesScript`, and partitions the parents too: by tenant, which their key and all references then hold. */
export const BY_TENANT = `
  create table divided (like parents including defaults, primary key (tenant, id), unique (tag, tenant)) partition by list (tenant);
  create table parents_0 partition of divided for values in (0);
  create table parents_1 partition of divided default;
  insert into divided select * from parents;
  alter sequence parents_id_seq owned by divided.id;
  drop table parents cascade;
  alter table divided rename to parents;
  alter table parents add foreign key (tenant, boss_id) references parents;
  ${['children', 'lines']
    .map(
      (table) => `alter table ${table} add tenant integer;
  update ${table} set tenant = parent_id % 2;
  alter table ${table} add foreign key (tenant, parent_id) references parents on delete cascade on update cascade`,
    )
    .join(';\n')}`

/** One application's view of the keys. */
export interface AppShape {
  /** The parent's key, and the columns of `children` and `lines` that refer to it. The last is its own part. */
  readonly key: readonly string[]
  readonly reference: readonly string[]
  readonly boss: string
  /** The keys that the application makes for a new parent. */
  supplies(): Record<string, string>
}

export const OLD: AppShape = { key: ['id'], reference: ['parent_id'], boss: 'boss_id', supplies: () => ({}) }

const keyed = (next: () => unknown): AppShape => ({ ...OLD, supplies: () => ({ id: String(next()) }) })

const suffixed = (next: () => unknown): AppShape => ({
  key: ['id_new'],
  reference: ['parent_id_new'],
  boss: 'boss_id_new',
  supplies: () => ({ id_new: String(next()) }),
})

const [tsids, uuids] = [tsid({ node: 1 }), uuidv7()]

/**
 * Each change as the command line and as data, with the application that comes after it. Where that can
 * start only at the cut-over, `suffixed` is the one that runs beside the old one under `--suffix _new`.
 */
export const CHANGES = {
  widen: { args: 'widen parents', change: { kind: 'widen', tables: ['parents'] }, next: OLD },
  adopt: {
    args: 'adopt parents --to tsid',
    change: { kind: 'adopt', tables: ['parents'], to: tsid() },
    next: keyed(() => tsids.next()),
    suffixed: suffixed(() => tsids.next()),
  },
  rekey: {
    args: 'rekey parents --to uuidv7',
    change: { kind: 'rekey', tables: ['parents'], to: uuidv7() },
    next: keyed(() => uuids.next()),
    suffixed: suffixed(() => uuids.next()),
  },
  'add-key': {
    args: 'add-key parents --column uid --to tsid',
    change: { kind: 'add-key', table: 'parents', column: 'uid', to: tsid() },
    next: { ...OLD, supplies: () => ({ uid: String(tsids.next()) }) },
  },
  'composite-key': {
    args: 'composite-key parents --columns tenant,id',
    change: { kind: 'composite-key', table: 'parents', columns: ['tenant', 'id'] },
    next: { ...OLD, key: ['tenant', 'id'], reference: ['tenant', 'parent_id'] },
  },
} as const

export type ChangeName = keyof typeof CHANGES
