import type { Plan } from '@keywright/migrate/internal'
import {
  cuid2,
  derived,
  flake53,
  identity,
  nanoid,
  partitioned,
  reverseTicks,
  tsid,
  ulid,
  uuidv6,
  uuidv7,
} from 'keywright'
import { describe, expect, it } from 'vitest'
import { contents, schemaOf } from './support/oracle.ts'
import { kinds, open } from './support/session.ts'
import { refused, SHOP } from './support/shop.ts'

const VALUES = { users: {}, posts: {} }
const NANO_ID = 'V1StGXR8_Z5jdHi6B-myT'
const UUID = '0190a1b2-c3d4-4e5f-8a6b-7c8d9e0f1a2b'
const LINKED = 'select id from users join posts on id = user_id'

const keyedBy = (type: string, ...keys: string[]) => [
  `create table users (id ${type} not null primary key)`,
  `create table posts (user_id ${type}, foreign key (user_id) references users (id))`,
  ...keys.flatMap(withKey),
]
const withKey = (key: string) => [
  `insert into users values ('${key}')`,
  `insert into posts values ('${key}')`,
]
const retyped = ({ tables }: Plan) =>
  tables.filter(({ before, after }) => JSON.stringify(before.columns) !== JSON.stringify(after.columns))

describe.each(kinds)('on %s', (kind) => {
  it('UUIDs take over a text column of other ids, and no column changes where they fit', async () => {
    const old = [NANO_ID, UUID.toUpperCase(), 'ckx1legacy']
    const session = await open(kind, ...keyedBy('varchar(40)', ...old))
    const plan = await session.plan({ kind: 'adopt', tables: ['users'], to: uuidv7() })
    expect(retyped(plan)).toEqual([])
    await session.migrate(plan)
    expect((await session.rows(LINKED)).flat().sort()).toEqual(old.sort())
  })

  it.each([
    ['varchar(21)', uuidv7(), NANO_ID],
    ['char(36)', ulid(), UUID],
    ...(kind === 'postgres' || kind === 'mariadb' ? [['uuid', ulid(), UUID] as const] : []),
  ] as const)('a key of %s gives old and new keys back exactly, and can go back', async (type, to, old) => {
    const session = await open(kind, ...keyedBy(type, old))
    const schema = await schemaOf(session)
    const plan = await session.plan({ kind: 'adopt', tables: ['users'], to })
    await session.migrate(plan)
    const key = to.next()
    await session.run(...withKey(key))
    expect((await session.rows(LINKED)).flat().sort()).toEqual([old, key].sort())
    if (type === 'uuid') await expect(session.migrate(plan, 'down')).rejects.toThrow(/no UUIDs/)
    await session.run(`delete from posts where user_id = '${key}'`, `delete from users where id = '${key}'`)
    await session.migrate(plan, 'down')
    expect([await schemaOf(session), await session.rows(LINKED)]).toEqual([schema, [[old]]])
  })

  it.each([
    ["varchar(40) check (id like 'ck%')", 'ckx1legacy', uuidv7(), true],
    ['varchar(40) check (length(id) > 5)', 'ckx1legacy', uuidv7(), false],
    ['bigint check (id < 1000000)', '7', flake53(), true],
    ['bigint check (id between 1 and 9007199254740991)', '7', tsid(), true],
    ['bigint check (id between 1 and 9007199254740991)', '7', flake53(), false],
  ] as const)('adopt tries a new key on the check of %s', async (column, old, to, keepsOut) => {
    const session = await open(
      kind,
      `create table users (${column.replace(/^(\S+)/, 'id $1 not null primary key')})`,
      `insert into users values ('${old}')`,
    )
    const applying = session.apply({ kind: 'adopt', tables: ['users'], to })
    if (keepsOut)
      await expect(applying).rejects.toMatchObject(refused(/check .* would refuse \w+ keys in users.id/))
    else await expect(applying).resolves.toBeDefined()
  })

  const lenient =
    { postgres: 'text collate lenient', sqlite: 'text collate nocase' }[kind as string] ?? 'varchar(30)'
  const collation =
    kind === 'postgres'
      ? ["create collation lenient (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"]
      : []

  it.each(['adopt', 'rekey'] as const)('%s to Nano IDs makes letter case count', async (change) => {
    const session = await open(kind, ...collation, ...keyedBy(lenient, 'old'))
    const schema = await schemaOf(session)
    const { plan } = await session.apply({ kind: change, tables: ['users'], to: nanoid() })
    await session.run(...withKey(NANO_ID), ...withKey(NANO_ID.toLowerCase()))
    expect(await session.rows(`${LINKED} where user_id = '${NANO_ID}'`)).toEqual([[NANO_ID]])
    if (change === 'adopt') await expect(session.migrate(plan!, 'down')).rejects.toThrow(/letter case/)
    await session.run(`delete from posts where user_id like 'v1%' or user_id like 'V1%'`)
    await session.run('delete from users where id not in (select user_id from posts)')
    await session.migrate(plan!, 'down')
    expect([await schemaOf(session), await session.rows(LINKED)]).toEqual([schema, [['old']]])
  })

  it('adopt to Nano IDs stops at a reference that only a lenient collation matches', async () => {
    const session = await open(
      kind,
      ...collation,
      ...keyedBy(lenient, 'old'),
      "insert into posts values ('OLD')",
    )
    await expect(session.apply({ kind: 'adopt', tables: ['users'], to: nanoid() })).rejects.toThrow(
      /spells a key/,
    )
    expect(await session.rows(LINKED)).toHaveLength(2)
  })

  it.each([
    ['cuid2', cuid2()],
    ['nanoid', nanoid()],
    ['nanoid of an awkward alphabet', nanoid({ size: 30, alphabet: `aA'"\\?;$%` })],
    ['uuidv6', uuidv6()],
    ['reverseTicks', reverseTicks()],
  ] as const)('rekey makes keys that %s takes for its own', async (_name, to) => {
    const session = await open(kind, ...SHOP)
    const shape = { users: {}, posts: {} }
    const before = await contents(session, shape)
    const startedMs = Date.now()
    const { plan } = await session.apply({ kind: 'rekey', tables: ['users'], to })
    const keys = (await session.rows('select id from users order by tag')).flat() as string[]
    expect(keys.map(to.parse)).toEqual(keys)
    expect(await session.oldKey('users', '1')).toBe(keys[0])
    if ('inspect' in to) {
      expect(keys).toEqual(to.name === 'uuidv6' ? keys.toSorted() : keys.toSorted().reverse())
      for (const key of keys) expect(Math.abs(+to.inspect(key).time - startedMs)).toBeLessThan(600_000)
    }
    await session.migrate(plan!, 'down')
    expect(await contents(session, VALUES)).toEqual(before)
  })

  it('rekey draws every character of a random key evenly', async () => {
    const rows = Array.from({ length: 400 }, (_, at) => `('k${at}')`).join(', ')
    const session = await open(kind, ...keyedBy('varchar(30)'), `insert into users values ${rows}`)
    await session.apply({ kind: 'rekey', tables: ['users'], to: nanoid({ size: 32, alphabet: 'abcd' }) })
    const keys = (await session.rows('select id from users')).flat() as string[]
    // Each of 16 pairs is missing from 400 draws with a chance of 6e-12.
    for (let at = 0; at < 31; at++) expect(new Set(keys.map((key) => key.slice(at, at + 2))).size).toBe(16)
  })

  it('rekey says why it cannot make the keys of other strategies', async () => {
    const { plan } = await open(kind, ...SHOP)
    for (const [to, why] of [
      [nanoid({ size: 8 }), /only 48 random bits/],
      [derived('{tag}'), /computes each from its row/],
      [partitioned({ size: 10 }), /belongs to the application/],
      [identity(), /only as it inserts/],
    ] as const)
      await expect(plan({ kind: 'rekey', tables: ['users'], to })).rejects.toMatchObject(refused(why))
  })
})
