import { type ChangeRequest, prepareChange } from '@keywright/migrate/internal'
import { hilo, tsid } from 'keywright'
import { describe, expect, it } from 'vitest'
import { kinds, open, type Session } from './support/session.ts'

const USERS = [
  'create table users (id SERIAL, tag varchar(20))',
  "insert into users (tag) values ('ada'), ('bob'), ('cy')",
]
const [A, B, OTHER] = ['a', 'b', 'c'].map((digit) => `${digit.repeat(8)}-1234-4abc-8def-0123456789ab`) as [
  string,
  string,
  string,
]
const sites = (kind: string) => [
  `create table sites (id ${uuidType(kind)} primary key)`,
  `insert into sites values ('${A}'), ('${B}')`,
]
const uuidType = (kind: string) => (kind === 'postgres' ? 'uuid' : 'char(36)')
const rekey = (table: string, more: object = {}): ChangeRequest => ({
  kind: 'rekey',
  tables: [table],
  to: tsid(),
  ...more,
})

async function suspectsOf({ connection }: Pick<Session, 'connection'>, change: ChangeRequest) {
  return (await prepareChange(connection, change, { listSuspects: true })).plan.suspects ?? []
}

const namesOf = async (session: Pick<Session, 'connection'>, change: ChangeRequest) =>
  (await suspectsOf(session, change)).map(({ table, column }) => `${table}.${column}`).sort()

const refusedFor = (...names: string[]) => ({
  code: 'MIGRATION_REFUSED',
  suspects: names.map((name) => ({ name })),
})

describe.each(kinds)('suspects on %s', (kind) => {
  it('refuses a re-key until each has --also or --leave, and then keeps every link', async () => {
    const session = await open(
      kind,
      ...USERS,
      'create table audit (user_id integer, tenant_id integer)',
      'create table posts (id SERIAL, created_by integer)',
      'insert into audit values (1, 1), (2, 1)',
      'insert into posts (created_by) values (3)',
    )
    await expect(session.apply(rekey('users'))).rejects.toMatchObject(
      refusedFor('audit.user_id', 'audit.tenant_id', 'posts.created_by'),
    )
    const also = ['audit.user_id', 'posts.created_by']
    await expect(session.apply(rekey('users', { also }))).rejects.toMatchObject(refusedFor('audit.tenant_id'))
    expect(await session.rows('select max(id) from users')).toEqual([['3']])

    const { plan } = await session.apply(rekey('users', { also, leave: ['AUDIT.tenant_id'] }))

    expect(plan?.left).toEqual([{ table: 'audit', column: 'tenant_id' }])
    expect(
      await session.rows('select tag, tenant_id from audit join users on id = user_id order by 1'),
    ).toEqual([
      ['ada', '1'],
      ['bob', '1'],
    ])
    expect(await session.rows('select tag from posts join users on users.id = created_by')).toEqual([['cy']])
    expect((await session.apply(rekey('users', { also }))).outcome).toBe('unchanged')
  })

  it('reads names in any style, and clears those that point at another table', async () => {
    const suspected =
      'user_id|lastUserId|UserID2|id_user|userid|user|user_ids|owner|AuthorId|updatedBy|assigned_to|parent_id|entity_id|profile_id|member_id'
    const cleared =
      'post_id|lastPostId|CategoryID|person_id|paid|aaguid|users|is_owner|sort_order|quantity|id_type'
    const columns = `${suspected}|${cleared}`.split('|')
    const session = await open(
      kind,
      'create table wp_users (id SERIAL, manager integer)',
      ...['wp_posts', 'categories', 'people', 'teams', 'team_members'].map(
        (name) => `create table ${name} (id SERIAL)`,
      ),
      'create table profiles (id integer primary key, foreign key (id) references wp_users (id))',
      `create table messy (${columns.map((name) => `"${name}" integer`).join(', ')}, approved_by date)`,
    )
    expect(await namesOf(session, rekey('wp_users'))).toEqual(
      [...suspected.split('|').map((name) => `messy.${name}`), 'wp_users.manager'].sort(),
    )
    expect(await namesOf(session, rekey('wp_users', { leave: ['messy.*', '*.manager'] }))).toEqual([])
    for (const typo of ['messy.nothing', 'messy', '*.nothing'])
      await expect(session.plan(rekey('wp_users', { leave: [typo] }))).rejects.toMatchObject({
        code: 'MIGRATION_REFUSED',
        message: expect.stringMatching(/no (table has a )?column/),
      })
  })

  it('finds integer keys in text, lists and JSON, and a shared key among the changing tables', async () => {
    const session = await open(
      kind,
      ...USERS,
      'create table notes (owner_id varchar(20), user_ids varchar(50), stripe_id varchar(20), meta json, other json, body text)',
      'create table settings (user_id integer primary key)',
      'insert into settings values (1)',
    )
    await session.database.exec(
      `insert into notes values ('2', '90,3', 'cus_1', '{"by": {"user": {"id": 2}}}', '{"count": 2, "user_id": 90}', 'Chapter 1')`,
    )
    const suspects = await suspectsOf(session, { kind: 'rekey', tables: ['users', 'settings'], to: tsid() })
    expect(Object.fromEntries(suspects.map(({ name, suggested }) => [name, suggested]))).toEqual({
      'notes.owner_id': ['notes.owner_id=users'],
      'notes.user_ids': [],
      'notes.meta': [],
      'settings.user_id': ['settings.user_id=users'],
    })
  })

  it('suspects the id of a table that extends or copies the changing one', async () => {
    const session = await open(
      kind,
      ...USERS,
      'create table user_settings (id integer primary key)',
      'create table archived_users (id integer)',
      'create table users_history (id integer, rev integer, primary key (id, rev))',
      'create table user_notes (id integer primary key, user_id integer)',
      'create table user_groups (id integer primary key)',
      'create table grants (g integer, foreign key (g) references user_groups (id))',
      'insert into user_settings values (2)',
    )
    const also = ['user_notes.user_id']
    const suspects = await suspectsOf(session, rekey('users', { also }))
    const names = ['archived_users.id', 'user_settings.id', 'users_history.id']
    expect(suspects.map(({ name }) => name).sort()).toEqual(names)
    expect(suspects.filter(({ isUndecided }) => !isUndecided)).toEqual([])

    await session.apply(rekey('users', { also: [...also, ...names] }))

    expect(await session.rows('select tag from users join user_settings using (id)')).toEqual([['bob']])
  })

  it('finds UUIDs by their values, in any spelling and whatever the name', async () => {
    const digits = A.replaceAll('-', '')
    const [bytes, blob] =
      kind === 'postgres' ? ['bytea', `decode('${digits}', 'hex')`] : ['binary(16)', `x'${digits}'`]
    const session = await open(
      kind,
      ...sites(kind),
      `create table shares (thing ${uuidType(kind)}, share_type integer, loud varchar(40), bare varchar(32), packed ${bytes},
        body json, link text, other ${uuidType(kind)}, amount integer)`,
    )
    await session.database.exec(`
      insert into shares values ('${A}', 1, '${B.toUpperCase()}', '${digits}', ${blob}, '{"a": [{"b": "${B}"}]}', '/sites/${A}/x', '${OTHER}', 1);
      insert into shares (thing, share_type) values ('${OTHER}', 2)`)

    const suspects = await suspectsOf(session, rekey('sites'))

    expect(suspects.map(({ column }) => column)).toEqual(['thing', 'loud', 'bare', 'packed', 'body', 'link'])
    expect(suspects[0]).toMatchObject({
      sample: { values: 2, matches: 1 },
      suggested: ['shares.thing where share_type=1'],
    })
    expect(suspects[4]).toMatchObject({ choices: [], reason: expect.stringContaining('can only be left') })
  })

  it('clears a column by its values, and repeats that test wherever the migration runs', async () => {
    const schema = [
      ...USERS,
      ...sites(kind),
      `create table log (owner_id integer, user_ids varchar(50), thing ${uuidType(kind)})`,
    ]
    const planned = await open(kind, ...schema, "insert into log values (90, '[90, 91]', null)")
    const plan = await planned.plan({ kind: 'rekey', tables: ['users', 'sites'], to: tsid() })
    const other = await open(kind, ...schema)
    const rows = { owner_id: '2', user_ids: "'[90, 3]'", thing: `'${B.toUpperCase()}'` }
    for (const [column, value] of Object.entries(rows)) {
      await other.run('delete from log', `insert into log (${column}) values (${value})`)
      await expect(other.migrate(plan)).rejects.toThrow(new RegExp(`log.${column}.* holds keys of`))
    }
    expect(await other.rows('select max(id) from users')).toEqual([['3']])
    await other.run('delete from log', `insert into log values (-1, '[]', '${OTHER}')`)
    await other.migrate(plan)
    expect(await other.oldKey('users', '1')).toBeDefined()
  })

  it('refuses a polymorphic pair without a where, and suggests one', async () => {
    const session = await open(
      kind,
      ...USERS,
      'create table posts (id SERIAL)',
      'create table items (id SERIAL)',
      'create table comments (owner_type varchar(20), owner_id integer, user_type varchar(20), user_id integer)',
      'create table versions (item_type varchar(20), item_id integer)',
      "insert into comments values ('User', 1, 'guest', 1), ('Post', 1, 'staff', 2)",
      "insert into versions values ('Shop::User', 2), ('Post', 2)",
    )
    const also = ['comments.owner_id', 'comments.user_id']
    await expect(session.plan(rekey('users', { also }))).rejects.toMatchObject({
      code: 'MIGRATION_REFUSED',
      suspects: [
        { suggested: ['comments.owner_id where owner_type=User'], replaces: ['comments.owner_id'] },
        { suggested: ['versions.item_id where item_type=Shop::User'] },
      ],
    })
  })

  it('advises a where only if that would help', async () => {
    const session = await open(
      kind,
      'create table users (id int primary key)',
      'insert into users values (1)',
      'create table comments (owner_type varchar(20), owner_id int, author_id integer)',
      "insert into comments values ('User', 1, 90)",
    )
    const { warnings } = await session.plan({ kind: 'widen', tables: ['users'] })
    expect(warnings).toEqual([expect.stringMatching(/keys of users. If it refers to them, add --also/)])
    const change = rekey('users', { also: ['comments.author_id'], leave: ['comments.owner_id'] })
    await expect(session.apply(change)).rejects.toThrow(/author_id has orphans.*add a where/)
  })

  it('takes back what it suggests, whatever the names and values hold', async () => {
    const table = '"a, ""b"" where c=d"'
    const session = await open(
      kind,
      ...USERS,
      `create table ${table} (id ${uuidType(kind)} primary key)`,
      `insert into ${table} values ('${A}')`,
      'create table links (owner_type varchar(20), owner_id varchar(40))',
      `insert into links values ('''x''', '${A}'), (' it''s', '${A}'), ('x=users', '${A}'), ('other', '${OTHER}')`,
    )
    const change = rekey('users', { tables: ['users', table] })
    const also = (await suspectsOf(session, change)).flatMap(({ suggested }) => suggested)

    await session.apply({ ...change, also } as ChangeRequest)

    const [key] = await session.rows(`select id from ${table}`)
    expect(key).not.toEqual([A])
    expect(await session.rows("select owner_id from links where owner_type <> 'other'")).toEqual([
      key,
      key,
      key,
    ])
  })

  it('suspects what a trigger fills from the key, if the new keys would not fit it', async () => {
    const body = 'insert into feed (n, wide, note) values (new.id, new.id, new.tag);'
    const session = await open(
      kind,
      ...USERS,
      'create table feed (n integer, wide bigint, note varchar(10), user_id bigint, owner_id integer)',
      ...(kind === 'postgres'
        ? [
            `create function copy() returns trigger language plpgsql as $$ begin ${body} return new; end $$`,
            'create trigger copies after insert on users for each row execute function copy()',
          ]
        : [`create trigger copies after insert on users for each row begin ${body} end`]),
      'insert into feed (n) values (90)',
    )
    const adopt: ChangeRequest = { kind: 'adopt', tables: ['users'], to: tsid() }
    await expect(session.apply(adopt)).rejects.toMatchObject(refusedFor('feed.n', 'feed.owner_id'))
    expect(await namesOf(session, rekey('users'))).toEqual([
      'feed.n',
      'feed.owner_id',
      'feed.user_id',
      'feed.wide',
    ])

    await session.run('delete from feed')
    await session.apply({ ...adopt, also: ['feed.n'], leave: ['feed.owner_id'] })
    await session.run("insert into users values (900000000000000000, 'dee')")
    expect(await session.rows('select n from feed')).toEqual([['900000000000000000']])
  })

  it('refuses key-map, and lets widen name the columns that it leaves narrow', async () => {
    const session = await open(
      kind,
      'create table shipments (id integer not null, legacy varchar(20) not null, primary key (id, legacy))',
      "insert into shipments values (1, 'L-1')",
      'create table scans (shipment_id integer, barcode varchar(20), last_shipment_id bigint)',
      "insert into scans values (1, 'L-1', 1)",
    )
    const { warnings } = await session.plan({ kind: 'widen', tables: ['shipments'] })
    expect(warnings).toEqual([
      expect.stringMatching(/^scans.shipment_id stays int.*--also scans.shipment_id/i),
    ])
    const keyMap: ChangeRequest = { kind: 'key-map', table: 'shipments', external: 'legacy', to: hilo() }
    await expect(session.apply(keyMap)).rejects.toMatchObject(
      refusedFor('scans.shipment_id', 'scans.barcode', 'scans.last_shipment_id'),
    )
    expect((await session.apply({ ...keyMap, leave: ['scans.*'] })).outcome).toBe('applied')
  })
})
