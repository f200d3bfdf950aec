import { expect } from 'vitest'
import type { KeyColumns } from './oracle.ts'

/** A parent that refers to itself, and a child that its deletes cascade to. */
export const SHOP = [
  `create table users (id SERIAL, tag varchar(20) not null, boss_id integer, tenant integer not null default 7,
    constraint users_boss foreign key (boss_id) references users (id))`,
  `create table posts (id SERIAL, tag varchar(20) not null, user_id integer not null,
    constraint posts_user foreign key (user_id) references users (id) on delete cascade on update cascade)`,
  "insert into users (tag) values ('ada'), ('bob'), ('cy')",
  "update users set boss_id = 3 where tag <> 'cy'",
  "insert into posts (tag, user_id) values ('a1', 1), ('a2', 1), ('b1', 2)",
]

export const SHOP_KEYS: KeyColumns = {
  users: { id: 'users', boss_id: 'users' },
  posts: { id: 'posts', user_id: 'users' },
}

export const refused = (message: RegExp) => ({
  code: 'MIGRATION_REFUSED',
  message: expect.stringMatching(message),
})
