import { sqliteTable, text } from 'drizzle-orm/sqlite-core'
import { uuidv7 } from 'keywright'
import { key, keyRef, version } from 'keywright/drizzle/sqlite'

/** The shop as it was: rows under auto-increment keys. */
export const OLD_SHOP: string = `
  create table customers (id integer primary key autoincrement, name text not null);
  create table orders (
    id integer primary key autoincrement,
    customer_id integer not null references customers (id) on delete cascade,
    item text not null
  );
  insert into customers (name) values ('Ada'), ('Grace');
  insert into orders (customer_id, item) values (1, 'gears'), (2, 'relays'), (1, 'punched cards');`

// The shop after the two changes. In a project, "keywright generate" makes these edits.
export const customers = sqliteTable('customers', {
  id: key(uuidv7()).primaryKey(),
  name: text().notNull(),
})

export const orders = sqliteTable('orders', {
  id: key(uuidv7()).primaryKey(),
  customerId: keyRef('customer_id', uuidv7())
    .notNull()
    .references(() => customers.id, { onDelete: 'cascade' }),
  item: text().notNull(),
  version: version(),
})
