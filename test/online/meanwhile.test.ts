import type { Change } from '@keywright/migrate/internal'
import { uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { refused } from '../migrate/support/shop.ts'
import { openOnline, postgres } from './support/online.ts'

const tables = ['users']
const rekey: Change = { kind: 'rekey', tables, to: uuidv7() }
const BLOG = `
  create table users (id serial primary key); insert into users values (default), (default);
  create table posts (user_id integer constraint author references users on delete cascade, n integer,
    constraint counted check (n > 0 or user_id is null));
  create index by_user on posts (user_id, n); insert into posts values (1, 1), (2, 1)`

const author = (action: string) =>
  `alter table posts drop constraint author, add constraint author foreign key (user_id) references users on delete ${action}`
const index = (kind: string) => `drop index by_user; create ${kind} by_user on posts (user_id, n)`
const check = (rule: string) =>
  `alter table posts drop constraint counted, add constraint counted check (${rule})`
const column = (action: string) => `alter table posts alter user_id ${action}`

/** As an ORM that names its indexes and constraints after their columns. */
const naming = { renamed: ({ name }: { name: string }) => `${name}_renamed` }

describe.each(postgres)('a schema that changes while an online change is ready, on %s', () => {
  it.each([
    ['constraint author of posts', author('restrict'), author('cascade')],
    ['index by_user of posts', index('unique index'), index('index')],
    ['constraint counted of posts', check('n > 0'), check('n > 0 or user_id is null')],
    ['posts.user_id', column('set not null'), column('drop not null')],
    ['posts.user_id', column('set default 1'), column('drop default')],
  ])('stops the cut-over until the %s is as it was: %s', async (what, change, back) => {
    const db = await openOnline(BLOG)
    await db.online({ kind: 'widen', tables })
    await db.database.exec(change)
    await expect(db.finish()).rejects.toMatchObject(refused(new RegExp(`${what} was changed`)))
    await db.database.exec(back)
    expect((await db.finish()).verification?.ok).toBe(true)
  })

  it('brings no dropped foreign key back, and finishes once its copy is gone too', async () => {
    const db = await openOnline(BLOG)
    await db.online(rekey, { naming })
    await db.run('alter table posts drop constraint author')
    const message = await db.finish().then(String, (error) => error.message)
    await db.run(`alter table posts drop constraint ${/its copy (\w+)/.exec(message)?.[1]}`)
    await db.finish()
    await db.run('delete from users')
    expect(await db.value('select count(*) from posts')).toBe('2')
  })

  it('finishes without the index and the check that went with another column', async () => {
    const db = await openOnline(BLOG)
    await db.online(rekey, { naming })
    await db.run('alter table posts drop n')
    expect((await db.finish()).verification?.ok).toBe(true)
    expect(await db.rows("select conname from pg_constraint where conrelid = 'posts'::regclass")).toEqual([
      ['author_renamed'],
    ])
  })
})
