// Partitioned and inherited tables. Each referring row repeats the tag of the row that it refers to.
import type { Session } from './session.ts'

const USERS = `
  create table users (id serial primary key, tag text not null, tenant integer not null);
  insert into users (tag, tenant) select 'u' || i, i % 2 from generate_series(1, 20) as i;`

/** `events` is divided by range, then by list and by hash, and has a default partition. `notes` refers to it. */
export const PARTITIONED = `${USERS}
  create table events (id serial, day integer not null, kind text not null, tenant integer not null, tag text not null,
    user_id integer not null references users on delete cascade, user_tag text not null,
    primary key (id, day, kind), check (user_id > 0)) partition by range (day);
  create table events_early partition of events for values from (0) to (10);
  create table events_middle partition of events for values from (10) to (20) partition by list (kind);
  create table events_clicks partition of events_middle for values in ('click');
  create table events_others partition of events_middle default partition by hash (day);
  create table events_even partition of events_others for values with (modulus 2, remainder 0);
  create table events_odd partition of events_others for values with (modulus 2, remainder 1);
  create schema archive;
  create table archive.events_rest (user_tag text not null, user_id integer not null, tag text not null,
    tenant integer not null, kind text not null, day integer not null, id integer not null,
    constraint rest_key primary key (id, day, kind), constraint events_user_id_check check (user_id > 0),
    constraint rest_user foreign key (user_id) references users on delete cascade);
  alter table events attach partition archive.events_rest default;
  create index events_by_user on events (user_id);
  create unique index events_once on events (user_id, id, day, kind) where kind <> '';
  alter index events_early_user_id_idx rename to early_by_user;
  alter index early_by_user set (fillfactor = 70);
  comment on index early_by_user is 'named by hand';
  comment on constraint rest_user on archive.events_rest is 'attached with it';
  alter table events_early replica identity using index events_early_pkey;
  create index early_own on events_early (user_id, id);
  alter table events_clicks add constraint clicks_own unique (id), add constraint clicks_positive check (id > 0);
  create view early_users as select id, user_id from events_early;
  insert into events (day, kind, tenant, tag, user_id, user_tag)
    select i % 30, (array['click', 'view', 'buy', 'view'])[1 + i % 4], (1 + i % 20) % 2, 'e' || i, 1 + i % 20, 'u' || 1 + i % 20
    from generate_series(1, 120) as i;

  create table notes (event_id integer not null, day integer not null, kind text not null, event_tag text not null,
    foreign key (event_id, day, kind) references events on update cascade on delete cascade) partition by hash (event_tag);
  create table notes_0 partition of notes for values with (modulus 2, remainder 0);
  create table notes_1 partition of notes for values with (modulus 2, remainder 1);
  insert into notes select id, day, kind, tag from events where id % 2 = 0`

/** The way of partitioning from before PostgreSQL 10: each child repeats its parent's keys. */
export const INHERITED = `${USERS}
  create table events (id serial primary key, day integer not null, kind text not null, tenant integer not null,
    tag text not null, user_id integer not null references users, user_tag text not null);
  create table events_early (primary key (id), check (day < 10), foreign key (user_id) references users) inherits (events);
  create table events_late (primary key (id), user_id integer not null references users,
    reviewer_id integer references users) inherits (events);
  create table events_last (primary key (id), foreign key (user_id) references users,
    foreign key (reviewer_id) references users) inherits (events_late);
  create index early_own on events_early (user_id, id);
  comment on column events_early.user_id is 'its own';
  create view early_users as select id, user_id from events_early;
  ${['events', 'events_early', 'events_late', 'events_last']
    .map(
      (table, at) => `insert into ${table} (day, kind, tenant, tag, user_id, user_tag)
    select ${at}, 'click', (1 + i % 20) % 2, 'e' || i, 1 + i % 20, 'u' || 1 + i % 20 from generate_series(${30 * at + 1}, ${30 * at + 30}) as i;`,
    )
    .join('\n')}
  update events_late set reviewer_id = user_id;

  create table notes (event_id integer not null, day integer not null, kind text not null, event_tag text not null);
  create table notes_0 (foreign key (event_id) references events_early) inherits (notes);
  insert into notes_0 select id, day, kind, tag from events_early;
  insert into notes_0 select id, day, kind, tag from events_early`

export const TREES = { partitioned: PARTITIONED, inherited: INHERITED }

/** For either schema: how many events find their user, and how many notes their event. */
export const INTACT = [['120', '60']]

export function intactLinks({ rows }: Session) {
  return rows(`select (select count(*) from events e join users u on u.id = e.user_id and u.tag = e.user_tag) as events,
    (select count(*) from notes n join events e on e.id = n.event_id and e.tag = n.event_tag) as notes`)
}
