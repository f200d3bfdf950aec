import type { Database, DatabaseKind } from '../harness/index.ts'
import { DIALECT_OF } from '../harness/index.ts'
import { testDatabase } from './run.ts'

/** A small database with auto-increment keys and a child that cascades. */
export function openShop(kind: DatabaseKind) {
  const id = {
    postgres: 'serial primary key',
    mysql: 'int auto_increment primary key',
    sqlite: 'integer primary key autoincrement',
  }[DIALECT_OF[kind]]
  return testDatabase(
    kind,
    `create table users (id ${id}, name varchar(20) not null);
    create table orders (id ${id}, user_id integer not null, item varchar(20) not null,
      constraint orders_user foreign key (user_id) references users (id) on delete cascade);
    insert into users (name) values ('Ada'), ('Grace');
    insert into orders (user_id, item) values (2, 'relays'), (1, 'gears'), (2, 'tape')`,
  )
}

export const PURCHASES = ['Ada gears', 'Grace relays', 'Grace tape']

export async function purchases(database: Database) {
  const rows = await database.query(
    'select name, item from orders join users on users.id = orders.user_id order by item',
  )
  return rows.map(({ name, item }) => `${name} ${item}`)
}

export const userKeys = async (database: Database) =>
  (await database.query('select id from users order by name')).map(({ id }) => String(id))

export const UUID = /^[\da-f]{8}-[\da-f]{4}-7/
