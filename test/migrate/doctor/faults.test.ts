import { randomUUID } from 'node:crypto'
import { applyChange, diagnose } from '@keywright/migrate/internal'
import { hilo, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { kinds, open, type Session } from '../support/session.ts'
import { FAULTS } from './planted.ts'
import { doctor, fillRandom, found, nameOf, project, runFix, uuidType } from './support.ts'

describe.each(kinds)('doctor on %s', (kind) => {
  it('finds each planted fault, and nothing once its own fixes have run', async () => {
    const faults = FAULTS.filter(({ on }) => on.includes(kind))
    const { database, run, rows } = await open(kind, ...faults.flatMap(({ sql }) => sql))
    // A layout as the leases record it: 41 bits of milliseconds that end in half a year.
    const epoch = Date.now() + 180 * 86_400_000 - 2 ** 40
    await database.setUp()
    await run(
      'create table leased (id bigint primary key)',
      `insert into keywright_layouts values ('leased.id', 'epoch=${epoch} unit=1 time=41<<23 node=13<<10 counter=10<<0')`,
    )
    const cwd = project()

    const { findings, unchecked } = await doctor(cwd, database.url)

    const expected = [...faults.flatMap(({ finds }) => finds), 'EPOCH_ENDING leased.id']
    expect({ findings: findings.map(nameOf).sort(), unchecked }).toEqual({
      findings: expected.sort(),
      unchecked: [],
    })
    for (const finding of findings) await runFix(cwd, database, finding)
    expect(await doctor(cwd, database.url)).toMatchObject({ findings: [], unchecked: [] })
    for (const { after } of faults) {
      if (!after) continue
      await run(...after.sql.slice(0, -1))
      expect(await rows(after.sql.at(-1)!)).toEqual(after.rows)
    }
  })

  it('only informs of a table that has a unique key in place of a primary one, and advises that key', async () => {
    const table = (name: string, nulls: string) =>
      `create table ${name} (group_id int ${nulls}, permission varchar(20) ${nulls}, unique (group_id, permission))`
    const session = await open(kind, table('strict_grants', 'not null'), table('loose_grants', ''))
    const { database, run } = session
    await run("insert into loose_grants values (1, 'read')")
    const cwd = project()

    const { findings } = await doctor(cwd, database.url)

    const advice = {
      code: 'NO_PRIMARY_KEY',
      severity: 'info',
      fix: expect.stringMatching(/composite-key.*group_id,permission/),
    }
    expect(findings).toMatchObject([advice, advice])
    for (const finding of findings) await runFix(cwd, database, finding)
    expect(await found(session)).toEqual([])

    await run(table('open_grants', ''), 'insert into open_grants values (1, null)')
    expect((await diagnose(session.connection)).findings).toMatchObject([{ severity: 'warning' }])
  })

  it('finds random UUIDs in a large table only, until new keys are ordered', async () => {
    const generated = { postgres: 'gen_random_uuid()', mysql: '(uuid())', sqlite: '(hex(randomblob(16)))' }
    const session = await open(kind, `create table few (id ${uuidType(kind)} primary key)`)
    const { database, run, dialect } = session
    await run(`create table events (id ${uuidType(kind)} primary key default ${generated[dialect]})`)
    await fillRandom(session, 'few', 3)
    await fillRandom(session, 'events')
    // SQLite keeps no count, and its estimate is too rough for a table this close to the threshold.
    if (dialect === 'sqlite') await fillRandom(session, 'events')
    if (dialect === 'sqlite') await fillRandom(session, 'events')
    const cwd = project()

    const { findings } = await doctor(cwd, database.url)

    expect(findings.map(nameOf)).toEqual(['RANDOM_KEY events.id'])
    expect(findings[0]!.message).toMatch(/about \d+,000 rows.* index of about \d+ MB/)
    await runFix(cwd, database, findings[0]!)
    expect(await found(session)).toEqual([])

    // Without the journal nothing shows what the application makes, until it makes a key.
    await run('delete from keywright_changes', `insert into events values ('${randomUUID()}')`)
    expect((await diagnose(session.connection)).findings).toMatchObject([
      { code: 'RANDOM_KEY', fix: { args: ['apply', 'rekey', 'events', '--to', 'uuidv7'] } },
    ])
    await run(`insert into events values ('${uuidv7().next()}')`)
    expect(await found(session)).toEqual([])
  })
})

describe.each(kinds.filter((kind) => kind !== 'sqlite'))('doctor on %s', (kind) => {
  it("counts the keys that Keywright's counter has given out", async () => {
    const session = await open(kind, 'create table users (id SERIAL)')
    await session.apply({ kind: 'adopt', tables: ['users'], to: hilo({ as: 'number' }) })
    await session.run('update keywright_counters set next_value = 2000000000')
    expect((await diagnose(session.connection)).findings).toMatchObject([
      { code: 'KEY_HEADROOM', severity: 'error', usedShare: expect.closeTo(0.93) },
    ])
    await session.apply({ kind: 'widen', tables: ['users'] })
    expect(await found(session)).toEqual([])
  })
})

describe.each(kinds.filter((kind) => kind === 'mysql' || kind === 'mariadb'))('doctor on %s', (kind) => {
  it('finds a change that was cut short, and nothing about its half-changed tables', async () => {
    const { database, connection } = await open(
      kind,
      'create table users (id SERIAL)',
      'insert into users values (2000000000)',
    )
    const raw = await database.connect()
    const send = async (sql: string) => {
      if (/^alter table `users`/.test(sql)) await raw.close()
      return raw.query(sql)
    }
    const cut = applyChange(
      { ...connection, query: send, execute: send },
      { kind: 'rekey', tables: ['users'], to: uuidv7() },
    )
    await expect(cut).rejects.toThrow(/connection is in closed state/)
    const cwd = project()

    const { findings } = await doctor(cwd, database.url)

    expect(findings.map(nameOf)).toEqual(['UNFINISHED_CHANGE'])
    await runFix(cwd, database, findings[0]!)
    expect(await found({ connection })).toEqual([])
  })
})

describe.each(kinds.filter((kind) => kind !== 'postgres'))('the fix of a collation on %s', (kind) => {
  it('stops before any change at a reference that differs in letter case', async () => {
    const { sql } = FAULTS.find(
      ({ on, finds }) => on.includes(kind) && finds[0] === 'KEY_COLLATION links.id',
    )!
    const session = await open(kind, ...sql, "insert into clicks (link) values ('v1stgxr8_z5jdhi6b-myt')")
    const { fix } = (await diagnose(session.connection)).findings[0]!
    const raw = await session.database.connect()
    await expect(raw.exec('text' in fix ? fix.text : '')).rejects.toThrow(
      /clicks spells a key of links differently/,
    )
    await raw.close()
    await expect(session.run("insert into clicks (link) values ('none')")).rejects.toThrow(/foreign key/i)
    expect(await found(session)).toEqual(['KEY_COLLATION links.id'])
  })
})

describe.each(kinds.filter((kind) => kind === 'postgres'))('doctor on %s', (kind) => {
  it('finds an online change that waits for its cut-over', async () => {
    const session = await open(
      kind,
      'create table users (id SERIAL)',
      'insert into users values (2000000000)',
    )
    await applyChange(session.connection, { kind: 'widen', tables: ['users'] }, { online: true })
    await session.run("select setval('users_id_seq', 2000000000)")
    const cwd = project()

    const { findings } = await doctor(cwd, session.database.url)

    expect(findings).toMatchObject([{ code: 'UNFINISHED_CHANGE', severity: 'warning' }])
    await runFix(cwd, session.database, findings[0]!)
    expect(await found(session)).toEqual([])
  })
})

/** The text of each fix that is no command. */
async function fixesOf({ connection }: Session) {
  const { findings } = await diagnose(connection)
  return findings.flatMap(({ fix }) => ('text' in fix ? fix : []))
}

describe.each(kinds.filter((kind) => kind === 'postgres'))('SQL that retypes a column on %s', (kind) => {
  const TABLES = [
    'create table skus (code varchar(20) collate "C" primary key)',
    'create table stock (id SERIAL, sku varchar(5) references skus)',
  ]

  it('sets a view aside and restores it', async () => {
    const session = await open(kind, ...TABLES, 'create view stocked as select sku from stock')
    expect(await found(session)).toEqual(['FOREIGN_KEY_TYPE stock.sku', 'KEY_COLLATION stock.sku'])

    // Each is planned from the column as it was, so the second is asked for once the first has run.
    for (let round = 0; round < 2; round++) await session.database.exec((await fixesOf(session))[0]!.text)

    expect(await found(session)).toEqual([])
    await session.run(
      "insert into skus values ('a-long-code')",
      "insert into stock (sku) values ('a-long-code')",
    )
    expect(await session.rows('select sku from stocked')).toEqual([['a-long-code']])
  })

  it('gives way to advice where something cannot be restored', async () => {
    const session = await open(
      kind,
      ...TABLES,
      'create function first_sku() returns text return (select min(sku) from stock)',
    )
    expect((await fixesOf(session))[0]).toEqual({
      kind: 'edit',
      text: expect.stringMatching(/first_sku.*Drop it first/),
    })
  })
})

describe.each(kinds.filter((kind) => kind === 'sqlite'))('SQL that rebuilds a table on %s', (kind) => {
  const TABLE = [
    'create table audit (what text)',
    "insert into audit (rowid, what) values (7, 'a'), (9, 'a')",
  ]

  it('makes the rowids the new keys', async () => {
    const session = await open(kind, ...TABLE)
    await session.database.exec((await fixesOf(session))[0]!.text)
    expect(await session.rows('select id from audit order by id')).toEqual([['7'], ['9']])
  })

  it.each(['alter table audit add column who text', 'create index by_what on audit (what)'])(
    'stops if it was printed before: %s',
    async (sql) => {
      const session = await open(kind, ...TABLE)
      const [fix] = await fixesOf(session)
      await session.run(sql)
      const raw = await session.database.connect()
      await expect(raw.exec(fix!.text)).rejects.toThrow(/audit has changed since this was printed/)
      await raw.close()
    },
  )

  it('loses no row in a client that goes on after a failed copy', async () => {
    const session = await open(
      kind,
      'create table audit (what text check (what <> 1))',
      'pragma ignore_check_constraints = on',
      "insert into audit values ('a'), (1)",
    )
    const [fix] = await fixesOf(session)
    const raw = await session.database.connect()
    const errors: string[] = []
    for (const sql of fix!.text.split(';\n')) await raw.exec(sql).catch((error) => errors.push(error.message))
    await raw.close()

    expect(errors[0]).toMatch(/CHECK constraint failed/)
    expect(await session.rows('select * from audit')).toEqual([['a'], ['1']])
  })
})
