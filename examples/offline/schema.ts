import { primaryKey, real, sqliteTable, text } from 'drizzle-orm/sqlite-core'
import { key, version } from 'keywright/drizzle/sqlite'
import { lists } from './lists.ts'

const contact = () => ({
  version: version(),
  name: text().notNull(),
  note: text(),
  addedAtMs: real('added_at_ms'),
})

export const tables = {
  pair: sqliteTable(
    'pair_contacts',
    { app: key(lists.pair.key.app), id: key(lists.pair.key.id), ...contact() },
    (table) => [primaryKey({ columns: [table.app, table.id] })],
  ),
  partitioned: sqliteTable('partitioned_contacts', {
    id: key(lists.partitioned.key.id).primaryKey(),
    ...contact(),
  }),
  pooled: sqliteTable('pooled_contacts', { id: key(lists.pooled.key.id).primaryKey(), ...contact() }),
  uuid: sqliteTable('uuid_contacts', { id: key(lists.uuid.key.id).primaryKey(), ...contact() }),
}

const columns = 'version integer not null default 1, name text not null, note text, added_at_ms real'

export const createTables: string = `
  pragma journal_mode = wal;
  create table if not exists pair_contacts (app int not null, id int not null, ${columns}, primary key (app, id));
  create table if not exists partitioned_contacts (id bigint primary key not null, ${columns});
  create table if not exists pooled_contacts (id bigint primary key not null, ${columns});
  create table if not exists uuid_contacts (id text primary key not null, ${columns});`
