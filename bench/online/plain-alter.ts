// The cheapest change that rewrites the same tables, as one would make it by hand.
import type { Copy } from '../copies.ts'

const POSTGRES = `
  set local lock_timeout = '100ms';
  lock table parents, children, items;
  alter table parents alter id type bigint, alter boss_id type bigint;
  alter table children alter parent_id type bigint;
  alter table items alter parent_id type bigint`

const FOLLOWS = 'foreign key (parent_id) references parents (id) on update cascade on delete'

/** A column cannot change its type under a foreign key. They come back unchecked, as nobody could write meanwhile. */
const MYSQL = `
  lock tables parents write, children write, items write, notes write, remarks write;
  set foreign_key_checks = 0;
  alter table parents drop foreign key reports_to;
  alter table children drop foreign key child_of;
  alter table items drop foreign key items_ibfk_1;
  alter table notes drop foreign key note_on;
  alter table parents modify id bigint auto_increment, modify boss_id bigint;
  alter table children modify parent_id bigint not null;
  alter table items modify parent_id bigint not null;
  alter table notes modify parent_id bigint;
  alter table remarks modify parent_id bigint not null;
  alter table parents add constraint reports_to foreign key (boss_id) references parents (id);
  alter table children add constraint child_of ${FOLLOWS} cascade;
  alter table items add ${FOLLOWS} cascade;
  alter table notes add constraint note_on ${FOLLOWS} set null;
  unlock tables`

const LOCK_NOT_GRANTED: readonly unknown[] = ['55P03', 'ER_LOCK_DEADLOCK']

/** Taking the tables one by one can deadlock with a writer, so it tries until it has them all. */
export async function alterPlainly(copy: Copy): Promise<void> {
  for (;;) {
    try {
      return await copy.exec(copy.kind === 'postgres' ? POSTGRES : MYSQL)
    } catch (error) {
      if (!LOCK_NOT_GRANTED.includes((error as { code?: string }).code)) throw error
    }
  }
}
