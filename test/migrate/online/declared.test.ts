import { type ChangeRequest, verifyChange } from '@keywright/migrate/internal'
import { hilo, tsid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { isCompatPass } from '../../harness/selection.ts'
import { blog } from '../support/blog.ts'
import { contents } from '../support/oracle.ts'
import { type Online, openOnline, openSideBySide, postgres } from './support/online.ts'

const { statements, keys, ofUsers, ofPosts } = blog('postgres')
const BLOG = statements.join(';\n').replaceAll('SERIAL', 'serial primary key')
const openBlog = () => openSideBySide(BLOG)
const users = { tables: ['users'], also: ofUsers }
const CHANGES = {
  'rekey to tsid': { kind: 'rekey', ...users, to: tsid() },
  'rekey of both to uuidv7': {
    kind: 'rekey',
    tables: ['users', 'posts'],
    also: [...ofUsers, ...ofPosts],
    to: uuidv7(),
  },
  adopt: { kind: 'adopt', ...users, to: tsid() },
  widen: { kind: 'widen', ...users },
} satisfies Record<string, ChangeRequest>

/** Adds a user with a row of each kind that refers to it and to Ada, through the columns that end in `end`. */
function addUser(db: Online, n: number, end = '', key?: unknown) {
  return db.run(`with added as (insert into users (id${end}, tag) values (${key ? `'${key}'` : 'default'}, 'u${n}') returning id${end} as id),
    ada as (select id${end} as id from users where tag = 'ada'),
    a as (insert into audit (n, user_id${end}, actor${end}) select ${n}, id, id::text from added),
    c as (insert into comments (n, owner_type, owner_id${end}) select ${n}, 'Admin', id from added),
    e as (insert into events (n, owner_type, subject${end}) select ${n}, 'User', id::text from added)
    insert into teams (n, user_ids${end}, mentions${end})
    select ${n}, array[added.id, null, ada.id], array[ada.id::text, added.id::text] from added, ada`)
}

/** What the oracle has to find once `addUser` has run for these numbers. */
function withUsers(before: Record<string, string[]>, numbers: number[]) {
  const added = numbers.map((n) => {
    const user = `users u${n}`
    return {
      users: { id: user, tag: `u${n}` },
      audit: { n: `${n}`, user_id: user, actor: user },
      comments: { n: `${n}`, owner_type: 'Admin', owner_id: user },
      events: { n: `${n}`, owner_type: 'User', subject: user },
      teams: { n: `${n}`, user_ids: [user, null, 'users ada'], mentions: ['users ada', user] },
    } as Record<string, object>
  })
  return Object.fromEntries(
    Object.entries(before).map(([table, rows]) => [
      table,
      new Set([
        ...rows.map((row) => Object.fromEntries(JSON.parse(row))),
        ...added.flatMap((each) => each[table] ?? []),
      ]),
    ]),
  )
}

/** The rows as the oracle sees them, once every column has its first name again. */
async function found(db: Online) {
  const renamed = await db.rows(
    "select table_name, column_name from information_schema.columns where table_schema = 'public' and column_name ~ '_new$'",
  )
  for (const [table, column] of renamed)
    await db.run(`alter table ${table} rename ${column} to ${column!.slice(0, -4)}`)
  return withUsers(await contents(db, keys), [])
}

/** Has `write` run on another connection before each statement of the migrator, until the returned function is called. */
function between(db: Online, write: () => Promise<unknown>) {
  const { query } = db.migrator
  let writing = true
  db.migrator.query = async (...args) => {
    if (writing) await write()
    return query(...args)
  }
  return () => {
    writing = false
  }
}

describe.each(postgres)('references without a constraint, online on %s', () => {
  it.each(Object.entries(CHANGES))(
    '%s keeps the links of rows that are written throughout',
    async (name, change) => {
      const db = await openBlog()
      const before = await contents(db, keys)
      const numbers: number[] = []
      const next = () => numbers[numbers.push(100 + numbers.length) - 1]!
      const stop = between(db, () => addUser(db, next()))
      await db.online(change)
      stop()
      const maker = 'to' in change && (change.to.name === 'tsid' ? tsid({ node: 1 }) : uuidv7())
      const stopNew = between(db, () =>
        maker ? addUser(db, next(), '_new', maker.next()) : addUser(db, next()),
      )
      const { verification } = await db.finish()
      stopNew()

      expect(numbers.length, name).toBeGreaterThan(40)
      expect(await found(db)).toEqual(withUsers(before, numbers))
      const links = verification!.checks.filter(({ kind }) => kind === 'links')
      expect(links.length).toBeGreaterThanOrEqual(7)
      for (const { before, after } of links) expect([after, before! > 0]).toEqual([before, true])
    },
  )

  it.each(['rekey to tsid', 'rekey of both to uuidv7'] as const)(
    '%s keeps the names, and the links of rows that are written until the cut-over',
    async (name) => {
      const [db, locked] = [await openOnline(BLOG), await openOnline(BLOG)]
      const before = await contents(db, keys)
      const numbers: number[] = []
      const stop = between(db, () => addUser(db, numbers[numbers.push(100 + numbers.length) - 1]!))
      await db.online(CHANGES[name])
      const { verification } = await db.finish({
        onProgress: ({ step }) => /^Cuts/.test(step.reason) && stop(),
      })
      expect(verification?.ok).toBe(true)
      expect(withUsers(await contents(db, keys), [])).toEqual(withUsers(before, numbers))
      await locked.apply(CHANGES[name])
      expect(await db.unordered()).toEqual(await locked.unordered())
    },
  )

  it('refuses old keys from the cut-over to the end of finish, and verify finds a later one', async () => {
    const db = await openOnline(BLOG)
    const { plan } = await db.online(CHANGES['rekey to tsid'])
    expect(plan?.warnings).toContainEqual(expect.stringMatching(/No foreign key protects .*audit.user_id/))
    await db.upToCleanup()
    for (const write of [
      'insert into audit (n, user_id) values (9, 2)',
      "update audit set actor = '2'",
      "insert into comments (n, owner_type, owner_id) values (9, 'User', 2)",
      'update teams set user_ids = user_ids || 2::bigint',
      "insert into teams (n, mentions) values (9, '{root,2}')",
      "insert into users (id, tag) values (2, 'twin') on conflict (id) do nothing",
    ])
      await expect(db.run(write), write).rejects.toThrow('a key that users.id had before its re-key')
    await db.run("insert into comments (n, owner_type, owner_id) values (9, 'Page', 2)")
    await addUser(db, 100, '', tsid({ node: 1 }).next())
    await db.finish()
    expect((await verifyChange(db.connection))?.ok).toBe(true)
    await db.run('insert into audit (n, user_id) values (9, 2)')
    expect((await verifyChange(db.connection))?.ok).toBe(false)
  })

  it('abort keeps the links of both applications, and restores the schema', async () => {
    const db = await openBlog()
    const [before, schema] = [await contents(db, keys), await db.schema()]
    await db.online(CHANGES['rekey to tsid'])
    await addUser(db, 100)
    await addUser(db, 101, '_new', tsid({ node: 1 }).next())
    await db.abort()
    expect(await found(db)).toEqual(withUsers(before, [100, 101]))
    expect(await db.schema()).toEqual(schema)
  })

  it('follows updates of either application, also one that changes only the kind of a row', async () => {
    const db = await openBlog()
    await db.online(CHANGES['rekey to tsid'])
    const bob = await db.value("select id_new from users where tag = 'bob'")
    const after = async (update: string) =>
      (await db.rows(`update comments set ${update} where n = 1 returning owner_id, owner_id_new`))[0]

    expect(await after("owner_type = 'Page'")).toEqual(['2', '2'])
    expect(await after("owner_type = 'User'")).toEqual(['2', bob])
    expect(await after("owner_type = 'Page', owner_id_new = 9")).toEqual(['9', '9'])
    expect(await after(`owner_type = 'User', owner_id_new = ${bob}`)).toEqual(['2', bob])
    await expect(after('owner_id = 1, owner_id_new = 5')).rejects.toThrow(/Write only one of the two/)
    expect(
      await db.rows(
        `update teams set user_ids_new = user_ids_new || ${bob} where n = 1 returning user_ids::text`,
      ),
    ).toEqual([['{3,1,NULL,3,2}']])
    expect(await db.rows("update audit set actor = 'root' where n = 1 returning actor_new")).toEqual([
      ['root'],
    ])
    await expect(db.run("update teams set user_ids = '{{1},{2}}'")).rejects.toThrow(/arrays of one dimension/)
    expect((await db.finish()).verification?.ok).toBe(true)
  })

  it('lets the new application move a row to another table under the same key', async () => {
    const db = await openBlog()
    await db.online({ ...CHANGES['rekey of both to uuidv7'] })
    const bob = await db.value("select id_new from users where tag = 'bob'")
    const [[post]] = (await db.rows(
      `insert into posts (id_new, tag) values ('${bob}', 'twin') returning id`,
    )) as [[string]]
    const moved = `update comments set owner_type = (select owner_type from comments where n = 2), owner_id_new = '${bob}' where n = 1`
    expect(await db.rows(`${moved} returning owner_id, owner_id_new`)).toEqual([[post, bob]])
    await expect(db.run("insert into comments values (9, 'Page', 1)")).rejects.toThrow(/can no longer refer/)
  })

  it('keeps the options of foreign keys and checks', async () => {
    // Only the pass on other versions has a server that knows "not enforced".
    const loose = isCompatPass ? 'not enforced' : 'not valid'
    const script = `create table users (id serial primary key, app integer not null default 1, unique (app, id));
      create table posts (a integer, b integer, c integer, d integer, app integer);
      insert into users values (1); insert into posts values (1, 1, 1, 1, 1);
      alter table posts add foreign key (a) references users ${loose},
        add foreign key (b) references users deferrable ${loose},
        add foreign key (c) references users on delete cascade deferrable initially deferred not valid,
        add foreign key (app, d) references users (app, id) match full deferrable,
        add constraint positive check (a > 0) ${loose}`
    const constraints = (db: Online) =>
      db.rows(
        "select replace(pg_get_constraintdef(oid), '_new', '') from pg_constraint where conrelid = 'posts'::regclass order by conname",
      )
    const rekey = { kind: 'rekey', tables: ['users'], to: tsid() } as const
    for (const change of [{ kind: 'widen', tables: ['users'] }, rekey] as const) {
      const db = await openOnline(script)
      const before = await constraints(db)
      await db.online(change)
      await db.finish()
      expect(await constraints(db)).toEqual(before)
      await db.apply({ ...rekey, to: hilo() })
      expect(await constraints(db)).toEqual(before)
    }
  })
})
