// MySQL and MariaDB change a table by copying it, so their family has all that a copy can get wrong: cascades and
// `set null`, which fire no trigger; references to rows that come later; a cycle; a reference without a constraint;
// and triggers of the user's, which must fire once for each write.
import { BOSSES, type Flavour } from './families.ts'
import { MYSQL_WRITES } from './mysql-writes.ts'
import { COMMON_WRITES } from './writes.ts'

/** A common table expression `numbers`, whose `i` counts from 1. It needs `LONG_RECURSION`. */
export const numbersUpTo = (last: number): string =>
  `with recursive numbers (i) as (select 1 union all select i + 1 from numbers where i < ${last})`

/** Each server reads only the comment with its own name for the setting. */
export const LONG_RECURSION =
  'set session /*M! max_recursive_iterations */ /*!80000 cte_max_recursion_depth */ = 1000000000'

const FOLLOWS = 'foreign key (parent_id) references parents (id) on update cascade on delete'

/**
 * The keys are even, so that a writer can move a parent to any place in the table. They fall as the tags rise, which
 * puts the bosses last. Indexes and constraints come after the rows, which loads faster.
 */
function familiesScript(parents: number): string {
  const keyOf = (number: string) => `2 * (${parents + 1} - (${number}))`
  const boss = `1 + (number - 1) % ${BOSSES}`
  const ownKey = 'id int auto_increment primary key'
  const belongs = 'family varchar(20) not null'
  const children = [1, 2, 3].map(
    (child) => `insert into children (id, parent_id, family, tag)
      select ${(child - 1) * parents} + id div 2, id, tag, concat(tag, '.${child}') from parents order by id`,
  )
  return `
    ${LONG_RECURSION};
    set foreign_key_checks = 0;
    create table parents (${ownKey}, tag varchar(20) not null, tenant int not null, n int not null default 0,
      n_by_trigger int not null default 0, boss_id int, boss_tag varchar(20), favourite_id int);
    create table children (${ownKey}, parent_id int not null, ${belongs}, tag varchar(20) not null, n int not null default 0);
    create table items (parent_id int not null, line int not null, ${belongs}, primary key (parent_id, line));
    create table notes (${ownKey}, parent_id int, line int not null, ${belongs});
    create table remarks (${ownKey}, parent_id int not null, line int not null, ${belongs});
    create table arrivals (${ownKey}, tag varchar(20) not null);
    insert into parents (id, tag, tenant, boss_id, boss_tag, favourite_id) ${numbersUpTo(parents)}
      select 2 * i, concat('p', number), number % 2, ${keyOf(boss)}, concat('p', ${boss}), if(number % 10 = 0, i, null)
      from (select i, ${parents + 1} - i as number from numbers) as numbered;
    ${children.join(';\n')};
    insert into items select id, 1, tag from parents where favourite_id is not null;
    insert into notes (parent_id, line, family) select * from items;
    insert into remarks (parent_id, line, family) select * from items;
    alter table parents add unique parents_tag (tag), add index parents_boss (boss_id), add index parents_favourite (favourite_id);
    alter table children add index children_parent (parent_id);
    alter table notes add index notes_parent (parent_id);
    alter table remarks add index remarks_parent (parent_id);
    alter table parents add constraint reports_to foreign key (boss_id) references parents (id),
      add constraint favours foreign key (favourite_id) references children (id) on delete set null;
    alter table children add constraint child_of ${FOLLOWS} cascade;
    alter table items add ${FOLLOWS} cascade;
    alter table notes add constraint note_on ${FOLLOWS} set null;
    create trigger copies_n before update on parents for each row set new.n_by_trigger = new.n;
    create trigger logs_arrival after insert on children for each row insert into arrivals (tag) values (new.tag);
    set foreign_key_checks = 1;
    analyze table parents, children, items, notes, remarks`
}

export const MYSQL: Flavour = {
  script: familiesScript,
  countedTables: ['items', 'notes', 'remarks'],
  hasFavourites: true,
  locksGaps: true,
  writes: [...COMMON_WRITES, ...MYSQL_WRITES],
  async changedRows(run, sql, params) {
    await run(sql, params)
    return Number((await run('select row_count() as found'))[0]!.found)
  },
  async generatedKey(run, sql, params) {
    await run(sql, params)
    return (await run('select last_insert_id() as made'))[0]!.made
  },
  unusedKey: (number) => String(2 * number - 1),
  ownQuestions: ({ orphanedNotes, insertedChildren }) => [
    ['select count(*) from notes where parent_id is null', orphanedNotes],
    ['select count(*) from arrivals', insertedChildren],
    ['select count(*) from parents where n_by_trigger <> n', 0],
    [
      'select count(*) from parents p left join children t on t.id = p.favourite_id where p.favourite_id is not null and not t.family <=> p.tag',
      0,
    ],
  ],
}
