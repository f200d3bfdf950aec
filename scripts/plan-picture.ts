// Draws docs/plan.svg: what the built command prints in a terminal for a small shop on PostgreSQL. Only the address of
// the throw-away database is replaced. Run `npm run picture` with KEYWRIGHT_TEST_POSTGRES_URL set.
import { execFile } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { createDatabase } from '../test/harness/databases/database.ts'
import { root } from '../test/harness/folders.ts'
import { terminalSvg } from './terminal-svg.ts'

export const PICTURE: string = join(root, 'docs/plan.svg')

const ARGS: readonly string[] = ['plan', 'rekey', 'users', '--to', 'uuidv7']
const COLUMNS = 104
const AS_TERMINAL = `data:text/javascript,Object.assign(process.stdout, { isTTY: true, columns: ${COLUMNS} })`

const SHOP = `
  create table users (id serial primary key, email text not null unique);
  create table profiles (user_id integer primary key, bio text);
  create table photos (id serial primary key, profile_id integer not null);
  create table orders (id serial primary key, user_id integer not null, total numeric not null);
  insert into users (email) select 'user' || n || '@example.com' from generate_series(1, 8000) as n;
  insert into profiles select id, 'Hello' from users where id % 4 = 0;
  insert into photos (profile_id) select user_id from profiles, generate_series(1, 3);
  insert into orders (user_id, total) select 1 + n % 8000, n % 90 from generate_series(1, 31000) as n;
  alter table profiles add foreign key (user_id) references users;
  alter table photos add foreign key (profile_id) references profiles;
  alter table orders add foreign key (user_id) references users;
  create index on orders (user_id)`

export async function planPicture(): Promise<string> {
  const database = await createDatabase('postgres')
  try {
    await database.exec(SHOP)
    await database.exec('vacuum analyze users, profiles, photos, orders')
    const command = [
      join(root, 'packages/cli/bin/keywright.js'),
      ...ARGS,
      '--orm',
      'sql',
      '--url',
      database.url,
    ]
    const env = { ...process.env, NO_COLOR: '', TERM: 'xterm', DATABASE_URL: '' }
    const { stdout } = await promisify(execFile)(process.execPath, ['--import', AS_TERMINAL, ...command], {
      env,
    })
    const printed = stdout.trimEnd().replace(/postgres:\/\/\S+/, 'postgres://localhost/shop')
    return terminalSvg([`$ npx keywright ${ARGS.join(' ')}`, ...printed.split('\n')], COLUMNS)
  } finally {
    await database.drop()
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(PICTURE, await planPicture())
