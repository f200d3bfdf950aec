import { type ChangeRequest, verifyChange } from '@keywright/migrate/internal'
import { hilo, tsid, ulid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import type { DatabaseKind } from '../harness/index.ts'
import { blog } from './support/blog.ts'
import { contents, schemaOf } from './support/oracle.ts'
import { kinds, open } from './support/session.ts'
import { refused } from './support/shop.ts'

async function openBlog(kind: DatabaseKind) {
  const session = await open(kind)
  const { statements, keys, ofUsers, ofPosts } = blog(session.dialect)
  await session.run(...statements)
  const bare = Object.fromEntries(Object.keys(keys).map((table) => [table, {}]))
  return {
    ...session,
    ofUsers,
    ofPosts,
    links: () => contents(session, keys),
    state: async () => ({ values: await contents(session, bare), schema: await schemaOf(session) }),
  }
}

const typesAfter = ({
  tables,
}: {
  tables: readonly { after: { columns: readonly { name: string; type: string }[] } }[]
}) =>
  Object.fromEntries(
    tables.flatMap(({ after }) => after.columns.map(({ name, type }) => [name, type.toLowerCase()])),
  )

describe.each(kinds)('references without a constraint on %s', (kind) => {
  it.each([
    { to: tsid(), tables: ['users'], runner: 'apply', length: 19 },
    { to: uuidv7(), tables: ['users', 'posts'], runner: 'migrate', length: 36 },
    { to: ulid(), tables: ['users', 'posts'], runner: 'script', length: 26 },
    { to: hilo(), tables: ['users', 'posts'], runner: 'apply', length: 19 },
  ] as const)(
    'rekey $tables to $to.name by $runner keeps every link, and so does the way back',
    async ({ to, tables, runner, length }) => {
      const db = await openBlog(kind)
      const [links, state] = [await db.links(), await db.state()]
      const also = [...db.ofUsers, ...(tables.length > 1 ? db.ofPosts : [])]
      const change: ChangeRequest = { kind: 'rekey', tables, to, also }

      const plan = await db.plan(change)
      await (runner === 'apply' ? db.apply(change) : db[runner](plan))

      expect(await db.links()).toEqual(links)
      expect(await db.rows("select 1 from audit where actor in ('1', '3')")).toEqual([])
      expect(typesAfter(plan).actor).toMatch(new RegExp(`^(varchar|character varying)\\(${length}\\)$`))
      await db[runner === 'script' ? 'script' : 'migrate'](plan, 'down')
      expect(await db.state()).toEqual(state)
    },
  )

  it('widen and adopt make room in each, and the way back renumbers newer rows in each', async () => {
    const db = await openBlog(kind)
    const state = await db.state()
    const widened = await db.plan({ kind: 'widen', tables: ['users'], also: db.ofUsers })
    if (kind !== 'sqlite')
      expect(typesAfter(widened)).toMatchObject({
        owner_id: 'bigint',
        actor: expect.stringContaining('(19)'),
      })
    if (kind === 'postgres') expect(typesAfter(widened).user_ids).toBe('bigint[]')
    await db.migrate(widened)
    await db.migrate(widened, 'down')
    expect(await db.state()).toEqual(state)

    const { plan, verification } = await db.apply({
      kind: 'adopt',
      tables: ['users'],
      to: tsid(),
      also: db.ofUsers,
    })
    expect(verification?.checks).toContainEqual(
      expect.objectContaining({ columns: ['actor'], before: 2, after: 2 }),
    )
    const key = tsid({ node: 1 }).next()
    await db.run(
      `insert into users values (${key}, 'dee')`,
      `insert into audit values (4, ${key}, '${key}')`,
      `insert into comments values (7, 'User', ${key})`,
      `insert into events values (5, 'User', '${key}')`,
      ...(kind === 'postgres' ? [`insert into teams values (4, '{${key},1}', '{1,${key}}')`] : []),
    )
    const links = await db.links()
    if (kind === 'sqlite') return expect(db.migrate(plan!, 'down')).rejects.toThrow(/holds values that/)
    await db.run(`insert into comments values (8, 'Other', ${key})`)
    await expect(db.migrate(plan!, 'down')).rejects.toThrow(/comments.owner_id holds values that/)
    await db.run('delete from comments where n = 8')
    await db.migrate(plan!, 'down')
    expect(await db.links()).toEqual(links)
    expect(await db.rows('select actor from audit where n = 4')).toEqual([['4']])
  })

  it('refuses what it could not follow, with examples and ways out, and changes nothing', async () => {
    const db = await openBlog(kind)
    const rekey = (also: string[], to = tsid() as any) =>
      expect(db.apply({ kind: 'rekey', tables: ['users'], to, also })).rejects
    const instead = (entry: string) => [...db.ofUsers.filter((each) => !each.startsWith('comments')), entry]
    const state = await db.state()

    await rekey(db.ofUsers, uuidv7()).toMatchObject(
      refused(/comments.owner_id would have to hold keys of two types.*Make the column text.*owner_id = 4/s),
    )
    await rekey(instead('comments.owner_id where owner_type')).toMatchObject(refused(/column=value/))
    await rekey(instead('comments.owner_id where kind=User')).toMatchObject(refused(/no column "kind"/))
    await rekey([...db.ofUsers, 'comments.owner_id']).toMatchObject(refused(/needs a where/))
    expect(await db.state()).toEqual(state)

    await db.run(
      "insert into audit values (7, null, 'root'), (8, null, '01'), (9, null, '99999999')",
      "insert into comments values (7, 'User', 4)",
      ...(kind === 'postgres' ? ["insert into teams values (4, '{1,44}', '{{1},{2}}')"] : []),
    )
    await rekey(db.ofUsers).toMatchObject(
      refused(
        /audit.actor has orphans.*"root".*01.*99999999.*owner_type=User has orphans.*n = 7, owner_id = 4/s,
      ),
    )
    if (kind === 'postgres')
      await rekey(db.ofUsers).toMatchObject(
        refused(/user_ids has orphans.*\{1,44\}.*mentions holds arrays that have several/s),
      )
  })

  it('refuses a where that picks no row, unless the other rows name another table', async () => {
    const db = await open(
      kind,
      'create table users (id SERIAL)',
      'create table blog_posts (id SERIAL)',
      'create table likes (owner_type varchar(20), owner_id integer)',
      'insert into users values (1)',
      "insert into likes values ('U', 1), ('BlogPost', 1)",
    )
    const also = ["likes.owner_id where owner_type=x' or 'a'='a"]
    const change = { kind: 'rekey', tables: ['users'], to: tsid(), also } as const
    await expect(db.apply(change)).rejects.toMatchObject(
      refused(/no row of likes has owner_type=x' or 'a'='a.*owner_type = "U", owner_id = 1$/s),
    )
    await db.run("delete from likes where owner_type = 'U'")
    await db.apply(change)
    expect(await db.rows('select owner_id from likes')).toEqual([['1']])
  })

  it('verifies by counting the links of each column, and fails once one is lost', async () => {
    const db = await openBlog(kind)
    const { verification } = await db.apply({
      kind: 'rekey',
      tables: ['users'],
      to: tsid(),
      also: db.ofUsers,
    })
    const counts = verification!.checks.flatMap(({ kind, table, columns, where, before, after }) =>
      kind === 'links' ? [[`${table}.${columns}`, where?.value, before, after]] : [],
    )
    expect(counts).toEqual([
      ['audit.user_id', undefined, 2, 2],
      ['audit.actor', undefined, 2, 2],
      ['comments.owner_id', 'User', 1, 1],
      ['comments.owner_id', 'Admin', 1, 1],
      ['events.subject', 'User', 1, 1],
      ...(kind === 'postgres'
        ? [
            ['teams.user_ids', undefined, 3, 3],
            ['teams.mentions', undefined, 2, 2],
          ]
        : []),
    ])

    await db.run(
      "update audit set actor = 'x' where n = 1",
      'update comments set owner_id = 2 where n = 1',
      ...(kind === 'postgres' ? ['update teams set user_ids[1] = 3 where n = 1'] : []),
    )
    const failed = (await verifyChange(db.connection))!.checks.filter(({ ok }) => !ok)
    expect(failed.map(({ message }) => message)).toEqual([
      'audit (actor) had 2 links to users, and has 1 and 1 new orphans.',
      'comments (owner_id) where owner_type=User had 1 links to users, and has 0 and 1 new orphans.',
      ...(kind === 'postgres' ? ['teams (user_ids) had 3 links to users, and has 2 and 1 new orphans.'] : []),
    ])
  })

  it('follows UUIDs in a shared text column, by a number that tells the rows apart, and in place of a relation', async () => {
    const [first, second] = ['0a', '0b'].map((end) => `00000000-0000-4000-8000-0000000000${end}`)
    const db = await open(
      kind,
      'create table kinds (id SERIAL)',
      'create table sites (id varchar(36) primary key, tag varchar(9))',
      'create table shares (n integer primary key, kind integer, entity varchar(40))',
      `insert into sites values ('${first}', 'a'), ('${second}', 'b')`,
      'insert into kinds values (1), (2)',
      `insert into shares values (1, 1, '${second}'), (2, 2, '7'), (3, 2, 'other')`,
    )
    const keys = {
      sites: { id: 'sites' },
      shares: { entity: (row: any) => (Number(row.kind) === 1 ? 'sites' : undefined) },
    }
    const links = await contents(db, keys)
    const also = ['shares.entity=sites where kind=1']
    const references = [
      { table: { name: 'shares' }, columns: ['entity'], target: { name: 'sites' }, targetColumns: ['id'] },
    ]
    await expect(
      db.apply({
        kind: 'rekey',
        tables: ['sites', 'kinds'],
        to: tsid(),
        also: [...also, 'shares.kind=kinds'],
      }),
    ).rejects.toMatchObject(refused(/shares.kind tells the rows of shares.entity apart/))

    const type = kind === 'mysql' || kind === 'mariadb' ? 'binary(16)' : 'uuid'
    await db.migrate(await db.plan({ kind: 'adopt', tables: ['sites'], to: uuidv7(), type, also }))
    await db.apply({ kind: 'rekey', tables: ['sites'], to: tsid(), also }, { references })

    expect(await contents(db, keys)).toEqual(links)
  })
})

describe.each(kinds.filter((kind) => kind === 'postgres' || kind === 'mysql'))(
  'keys inside JSON on %s',
  (kind) => {
    it('can only be left', async () => {
      const db = await open(kind, 'create table users (id SERIAL)', 'create table logs (body json)')
      await expect(
        db.apply({ kind: 'rekey', tables: ['users'], to: tsid(), also: ['logs.body'] }),
      ).rejects.toMatchObject(refused(/inside JSON cannot be followed.*--leave logs.body/))
    })
  },
)
