import { hilo, tsid, typeid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { contents, schemaOf } from './support/oracle.ts'
import { kinds, open } from './support/session.ts'
import { refused, SHOP } from './support/shop.ts'

const BIG = '1000000000000000002'
const UUID = '0190a1b2-c3d4-4e5f-8a6b-7c8d9e0f1a2b'
const VALUES = { users: {}, posts: {} }
const textKeys = (key: string, length: number) => [
  `create table users (id varchar(${length}) not null primary key)`,
  `create table posts (user_id varchar(${length}), foreign key (user_id) references users (id))`,
  `insert into users values ('${key}')`,
  `insert into posts values ('${key}'), (null)`,
]

describe.each(kinds)('on %s', (kind) => {
  it('widen moves every referring column with its actions, and keeps the generator', async () => {
    const session = await open(kind, ...SHOP)
    const [before, schema] = [await contents(session, VALUES), await schemaOf(session)]
    const { plan, outcome } = await session.apply({ kind: 'widen', tables: ['users'] })
    expect(outcome).toBe(kind === 'sqlite' ? 'unchanged' : 'applied')
    expect(await contents(session, VALUES)).toEqual(before)
    await session.run(
      "insert into users (tag) values ('di')",
      `update users set id = ${BIG} where id = 2`,
      `update users set boss_id = ${BIG} where id = 4`,
    )
    expect(await session.rows("select user_id from posts where tag = 'b1'")).toEqual([[BIG]])
    if (kind === 'postgres')
      await session.run(`select setval('users_id_seq', ${BIG})`, "select setval('users_id_seq', 4)")
    if (kind !== 'sqlite')
      await expect(session.migrate(plan!, 'down')).rejects.toThrow(/holds values that int/)
    await session.run('delete from users where id = 4', `delete from users where id = ${BIG}`)
    expect(await session.rows('select tag from posts order by id')).toEqual([['a1'], ['a2']])
    await session.migrate(plan!, 'down')
    expect(await schemaOf(session)).toEqual(schema)
  })

  it('adopt keeps old keys, takes the generator away, and renumbers only what must be on the way back', async () => {
    const session = await open(kind, ...SHOP)
    const [before, schema] = [await contents(session, VALUES), await schemaOf(session)]
    const plan = await session.plan({ kind: 'adopt', tables: ['users'], to: tsid() })
    await session.migrate(plan)
    expect(await contents(session, VALUES)).toEqual(before)
    await expect(session.run("insert into users (tag) values ('di')")).rejects.toThrow(/null|default/i)
    await session.run(
      `insert into users (id, tag) values (${BIG}, 'di')`,
      `insert into posts (tag, user_id) values ('d1', ${BIG})`,
    )
    await session.migrate(plan, 'down')
    await session.run("insert into users (tag) values ('eve')")
    expect((await session.rows('select user_id from posts order by id')).flat()).toEqual([
      '1',
      '1',
      '2',
      kind === 'sqlite' ? BIG : '4',
    ])
    expect(await schemaOf(session)).toEqual(schema)
  })

  it('adopt starts a counter above every key that the generator gave out', async () => {
    const { plan, migrate, run, rows } = await open(kind, ...SHOP)
    if (kind === 'mariadb') {
      await run(
        'create sequence numbers nocache start 4',
        'alter table posts modify id int not null default nextval(numbers)',
        'do nextval(numbers)',
      )
    }
    // Planning has MySQL cache how far each table has counted.
    const planned = await plan({ kind: 'adopt', tables: ['users', 'posts'], to: hilo({ as: 'number' }) })
    await run("insert into users (tag) values ('gone')", "delete from users where tag = 'gone'")
    await migrate(planned)
    expect(await rows('select name, next_value from keywright_counters order by name')).toEqual([
      ['posts.id', kind === 'mariadb' ? '5' : '4'],
      ['users.id', '5'],
    ])
  })

  it('adopt turns UUIDs stored as text into the native type, values kept', async () => {
    const session = await open(kind, ...textKeys(UUID, 50), "insert into users values ('nope')")
    const binary = session.dialect === 'mysql'
    const change = {
      kind: 'adopt',
      tables: ['users'],
      to: uuidv7(),
      type: binary ? 'binary(16)' : 'uuid',
    } as const
    await expect(session.apply(change)).rejects.toMatchObject(refused(/no UUIDs.*id = "nope"/s))
    await session.run("delete from users where id = 'nope'")
    const [before, schema] = [await contents(session, VALUES), await schemaOf(session)]
    const { plan } = await session.apply(change)
    expect((await schemaOf(session)).join()).toMatch(
      { postgres: /user_id uuid/, mysql: /`user_id` binary\(16\)/, sqlite: /user_id uuid/ }[session.dialect],
    )
    expect(
      await session.rows(`select ${binary ? 'lower(hex(id))' : 'id'} from posts join users on id = user_id`),
    ).toEqual([[binary ? UUID.replaceAll('-', '') : UUID]])
    await session.migrate(plan!, 'down')
    expect([await contents(session, VALUES), await schemaOf(session)]).toEqual([before, schema])
  })

  it('adopt lengthens text that is too short, and points to rekey where old keys cannot stay', async () => {
    const { apply, run, rows } = await open(kind, ...textKeys('old', 10))
    await expect(apply({ kind: 'adopt', tables: ['users'], to: tsid() })).rejects.toMatchObject(
      refused(/Use rekey/),
    )
    await run("insert into users values ('\ufeffmarked')")
    await expect(apply({ kind: 'rekey', tables: ['users'], to: tsid() })).rejects.toMatchObject(
      refused(/key map of old keys could not hold them/),
    )
    await apply({ kind: 'adopt', tables: ['users'], to: typeid('user') })
    const key = typeid('user').next()
    await run(`insert into users values ('${key}')`, `insert into posts values ('${key}')`)
    expect(await rows('select id from users join posts on id = user_id order by id')).toEqual([
      ['old'],
      [key],
    ])
  })
})
