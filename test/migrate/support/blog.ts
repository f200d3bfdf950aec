import type { KeyColumns } from './oracle.ts'

/** The value of `owner_type` for posts. It must stay text in every statement, and inside function bodies. */
export const POST = String.raw`App\Post's, $$ "ü" = 1; --`

const literal = (dialect: string) =>
  dialect === 'mysql'
    ? `convert(x'${Buffer.from(POST).toString('hex')}' using utf8mb4)`
    : `(${[...POST].map((each) => `${dialect === 'sqlite' ? 'char' : 'chr'}(${each.codePointAt(0)})`).join(' || ')})`

/** No constraint shows any of these references. Users and posts have the same numbers, so a mix-up finds a row. */
export function blog(dialect: string) {
  const post = literal(dialect)
  const arrays = dialect === 'postgres'
  const owner = ({ owner_type }: Record<string, unknown>) =>
    ({ User: 'users', Admin: 'users', [POST]: 'posts' })[String(owner_type)]
  const keys: KeyColumns = {
    users: { id: 'users' },
    posts: { id: 'posts' },
    audit: { user_id: 'users', actor: 'users' },
    comments: { owner_id: owner },
    events: { subject: owner },
    ...(arrays && { teams: { user_ids: 'users', mentions: 'users' } }),
  }
  const statements = [
    'create table users (id SERIAL, tag varchar(20) not null)',
    'create table posts (id SERIAL, tag varchar(20) not null)',
    'create table audit (n integer primary key, user_id integer, actor varchar(8))',
    'create table comments (n integer primary key, owner_type varchar(40), owner_id integer)',
    'create table events (n integer primary key, owner_type varchar(40), subject varchar(12) not null)',
    'create index comments_owner on comments (owner_type, owner_id)',
    "insert into users (tag) values ('ada'), ('bob'), ('cy')",
    "insert into posts (tag) values ('p1'), ('p2'), ('p3'), ('p4')",
    "insert into audit values (1, 3, '1'), (2, null, '3'), (3, 1, null)",
    `insert into comments values (1, 'User', 2), (2, ${post}, 2), (3, 'Admin', 3), (4, ${post}, 4), (5, 'User', null), (6, null, null)`,
    `insert into events values (1, 'User', '1'), (2, ${post}, '1'), (3, 'Cron', 'nightly'), (4, null, '2')`,
    ...(arrays
      ? [
          "create table teams (n integer primary key, user_ids integer[] default '{}', mentions varchar(4)[])",
          'create index teams_users on teams using gin (user_ids)',
          "insert into teams values (1, '{3,1,null,3}', '{2,null,1}'), (2, '{}', '{}'), (3, null, null)",
        ]
      : []),
  ]
  const ofUsers = [
    'audit.user_id=users',
    'audit.actor=users',
    'comments.owner_id=users where owner_type=User',
    "comments.owner_id where owner_type = 'Admin'=users",
    'events.subject where owner_type=User',
    ...(arrays ? ['teams.user_ids', 'teams.mentions=users'] : []),
  ]
  const ofPosts = [
    `comments.owner_id=posts where owner_type=${POST}`,
    `events.subject=posts where owner_type=${POST}`,
  ]
  return { statements, keys, ofUsers, ofPosts }
}
