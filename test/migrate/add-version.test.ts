import type { DeclaredColumn } from '@keywright/migrate/internal'
import { hilo, ulid } from 'keywright'
import { describe, expect, it } from 'vitest'
import { asLimitedAccount } from './support/accounts.ts'
import { schemaOf } from './support/oracle.ts'
import { kinds, open, type Session } from './support/session.ts'
import { refused } from './support/shop.ts'

const TAGS = 'create table tags (code varchar(30) not null primary key, n integer not null default 0)'
const declaring = (table: string, column: string, role: DeclaredColumn['role']) => ({
  declared: [{ table: { name: table }, column, role }],
})
const NATURAL = declaring('tags', 'code', 'chosen')
const addVersion = (table: string, more = {}) => ({ kind: 'add-version', tables: [table], ...more }) as const

async function versionAfter({ run, rows }: Session, write: string, where: string) {
  await run(write)
  return Number((await rows(`select version from ${where}`))[0]![0])
}
const isRandom = (version: number) => version >= 2 ** 20 && version < 2 ** 30

describe.each(kinds)('add-version on %s', (kind) => {
  it('installs the trigger unless it is told not to', async () => {
    const session = await open(kind, TAGS, 'create table plain (id SERIAL, n integer)')
    await session.run("insert into tags (code) values ('a')", 'insert into plain (n) values (0)')
    await session.apply(addVersion('tags'))
    await session.apply(addVersion('plain', { trigger: false }))
    expect(await versionAfter(session, 'update tags set n = 1', 'tags')).toBe(2)
    expect(await versionAfter(session, 'update plain set n = 1', 'plain')).toBe(1)
    // Its own trigger shows that the column is a version.
    expect((await session.apply(addVersion('tags'))).outcome).toBe('unchanged')
    // Without a schema nothing shows that the key is natural.
    expect(await versionAfter(session, "insert into tags (code) values ('b')", "tags where code = 'b'")).toBe(
      1,
    )
  })

  it('takes a column over only when told to, and never one that is in a key or too narrow', async () => {
    const session = await open(
      kind,
      'create table consents (id SERIAL, version integer not null)',
      'insert into consents (version) values (7)',
      'create table drafts (id SERIAL, doc integer not null, version integer not null, unique (doc, version))',
      'create table small (id SERIAL, version smallint not null)',
    )
    const { plan, apply } = session
    await expect(plan(addVersion('consents'))).rejects.toMatchObject(refused(/--take-over/))
    await expect(plan(addVersion('drafts', { takeOver: true }))).rejects.toMatchObject(refused(/unique key/))
    await expect(plan(addVersion('drafts'), declaring('drafts', 'version', 'version'))).rejects.toMatchObject(
      refused(/unique key/),
    )
    if (kind !== 'sqlite')
      await expect(plan(addVersion('small', { takeOver: true }))).rejects.toMatchObject(refused(/too narrow/))
    const declared = await plan(addVersion('consents'), declaring('consents', 'version', 'version'))
    expect(declared.notes).toContain('consents.version exists already, and keeps its values.')
    await apply(addVersion('consents', { takeOver: true }))
    expect(await versionAfter(session, 'update consents set id = 2', 'consents')).toBe(8)
  })

  it('starts a row with a natural key at a random version, until a strategy takes the key over', async () => {
    const session = await open(kind, TAGS)
    const schema = await schemaOf(session)
    const insert = (code: string) =>
      versionAfter(session, `insert into tags (code) values ('${code}')`, `tags where code = '${code}'`)
    const { plan } = await session.apply(addVersion('tags'), NATURAL)
    const first = await insert('a')
    expect(first).toSatisfy(isRandom)
    expect(await versionAfter(session, 'update tags set n = 1', 'tags')).toBe(first + 1)
    await session.run('delete from tags')
    expect(await versionAfter(session, "insert into tags values ('a', 0, 5)", 'tags')).toBe(5)

    for (const [at, change] of (['adopt', 'rekey'] as const).entries()) {
      const later = await session.plan({ kind: change, tables: ['tags'], to: ulid() }, NATURAL)
      await session.migrate(later)
      expect(await insert(`b${at}`)).toBe(1)
      await session.migrate(later, 'down')
      expect(await insert(`c${at}`)).toSatisfy(isRandom)
    }
    const wider = await session.plan({
      kind: 'composite-key',
      table: 'tags',
      columns: ['code', 'app'],
      fill: { app: '0' },
    })
    await session.migrate(wider)
    expect(
      await versionAfter(session, "insert into tags (code, app) values ('a', 1)", 'tags where app = 1'),
    ).toSatisfy(isRandom)
    await session.run('delete from tags where app = 1')
    await session.migrate(wider, 'down')
    await session.migrate(plan!, 'down')
    expect(await schemaOf(session)).toEqual(schema)

    await session.migrate(plan!)
    const mapped = await session.plan(
      { kind: 'key-map', table: 'tags', external: 'code', to: ulid() },
      NATURAL,
    )
    await session.migrate(mapped)
    expect(
      await versionAfter(session, "insert into tags (id, version) values ('x', 1)", "tags where id = 'x'"),
    ).toBe(1)
  })

  if (kind === 'sqlite') {
    it('keeps the copy of a deleted last row from passing for the next, whose number is the same', async () => {
      const session = await open(
        kind,
        'create table notes (id integer primary key, n integer)',
        'insert into notes (n) values (1)',
      )
      await session.apply(addVersion('notes'))
      await session.run(
        'delete from notes',
        'insert into notes (n) values (2)',
        'update notes set n = 3 where id = 1 and version = 1',
      )
      expect(await session.rows('select id, n from notes')).toEqual([['1', '2']])
      await session.apply({ kind: 'adopt', tables: ['notes'], to: hilo() })
      expect(await versionAfter(session, 'insert into notes (id) values (9)', 'notes where id = 9')).toBe(1)
    })

    it("replaces an earlier release's trigger, and keeps a search index whole", async () => {
      const session = await open(kind)
      await session.database.exec(`create table notes (id integer primary key, body text, version integer not null default 1);
        create virtual table search using fts5 (body, content = 'notes');
        create trigger added after insert on notes begin insert into search (rowid, body) values (new.id, new.body); end;
        create trigger edited after update on notes begin insert into search (search, rowid, body) values ('delete', old.id, old.body);
          insert into search (rowid, body) values (new.id, new.body); end;
        create trigger "keywright_version_notes" after update on "notes" for each row when new."version" is not old."version" + 1
          begin update "notes" set "version" = old."version" + 1 where rowid = new.rowid; end`)
      await session.apply(addVersion('notes'))
      expect(await versionAfter(session, "insert into notes (body) values ('one')", 'notes')).toSatisfy(
        isRandom,
      )
      await session.run(
        "update notes set body = 'two'",
        "insert into search (search, rank) values ('integrity-check', 1)",
      )
      expect(await session.rows("select rowid from search where search match 'two'")).toEqual([['1']])
    })
  }

  if (kind === 'mysql' || kind === 'mariadb')
    it('is refused before any change where the account cannot create triggers', async () => {
      const session = await open(kind, TAGS)
      const [schema, planned] = [await schemaOf(session), await session.plan(addVersion('tags'))]
      const limited = await asLimitedAccount(session)
      await expect(limited.apply(addVersion('tags'))).rejects.toMatchObject(refused(/--no-trigger/))
      await expect(limited.migrate(planned)).rejects.toThrow(/SUPER|TRIGGER/)
      expect(await schemaOf(session)).toEqual(schema)
      expect((await limited.apply(addVersion('tags', { trigger: false }))).outcome).toBe('applied')
    })
})
