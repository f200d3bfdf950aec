import { applyChange } from '@keywright/migrate/internal'
import { cuid2, nanoid, uuidv7 } from 'keywright'
import { describe, expect, it, onTestFinished } from 'vitest'
import { createDatabase, DIALECT_OF, type SchemaSpec, type Target, targets } from '../harness/index.ts'
import { connectionOf } from '../migrate/support/session.ts'

const spec: SchemaSpec = {
  Link: {
    columns: { id: { kind: 'key', strategy: 'nanoid()' }, code: { kind: 'key', strategy: 'cuid2()' } },
  },
  Task: {
    columns: {
      id: { kind: 'key', strategy: 'uuidv7()' },
      version: { kind: 'version' },
      title: { kind: 'text' },
    },
  },
}
const NANO_ID = 'V1StGXR8_Z5jdHi6B-myT'

/** Nano IDs are in a column that ignores letter case, and UUIDs in one of text. */
async function tablesFor({ kind }: Target) {
  const database = await createDatabase(kind)
  onTestFinished(database.drop)
  const dialect = DIALECT_OF[kind]
  const lenient = { postgres: 'text collate lenient', mysql: 'varchar(21)', sqlite: 'text collate nocase' }[
    dialect
  ]
  if (dialect === 'postgres')
    await database.exec(
      "create collation lenient (provider = icu, locale = '@colStrength=secondary', deterministic = false)",
    )
  await database.exec(`create table link (id ${lenient} not null primary key, code varchar(24) not null);
    create table task (id varchar(36) not null primary key, version int not null default 1, title varchar(191))`)
  await database.setUp()
  return database
}

describe.each(targets.filter(({ kind }) => kind !== 'pglite'))('text keys with $name', (target) => {
  it('refuses Nano IDs in a column that ignores letter case, until adopt has mended it', async () => {
    const database = await tablesFor(target)
    const startAndInsert = async () => {
      const app = await target.open(database, spec)
      onTestFinished(app.close)
      await app.insert('Link', {})
      return app
    }
    await expect(startAndInsert()).rejects.toMatchObject({
      code: 'UNSUPPORTED',
      message: expect.stringContaining('generate adopt link --to nanoid'),
    })
    await applyChange(connectionOf(database), { kind: 'adopt', tables: ['link'], to: nanoid() })
    const app = await startAndInsert()
    const [{ id, code }] = (await app.find('Link', {})) as [{ id: string; code: string }]
    expect([nanoid().parse(id), cuid2().parse(code)]).toEqual([id, code])
    for (const each of [NANO_ID, NANO_ID.toLowerCase()]) await app.insert('Link', { id: each })
    expect(await app.find('Link', { id: NANO_ID })).toMatchObject([{ id: NANO_ID }])
  })

  // The fixtures declare a UUID on PostgreSQL as `uuid`. test/cli/adopt.test.ts has projects that declare text.
  if (target.kind === 'postgres') return

  it('takes older ids beside UUIDs in every method, exactly as they are stored', async () => {
    const database = await tablesFor(target)
    await database.exec('drop table link')
    const app = await target.open(database, spec)
    onTestFinished(app.close)
    const [{ kw }, Task] = [app, app.entity('Task')]
    for (const id of [NANO_ID, uuidv7().next().toUpperCase(), 'cjld2cjxh0000qzrmn831i7rn']) {
      await database.query('insert into task (id) values (?)', [id])
      expect(await kw.put(Task, { id, version: 1, title: 'put' })).toEqual({ id, version: 2 })
      expect(await kw.update(Task, { id, version: 2 }, { title: 'updated' })).toEqual({ id, version: 3 })
      expect(await kw.modify(Task, { id }, () => ({ title: 'modified' }))).toEqual({ id, version: 4 })
      expect(await kw.withKeys(Task, [{ id }])).toMatchObject([{ id }])
      for (const map of [kw.keyMap('of the entity', Task), kw.keyMap('of the strategy', uuidv7())]) {
        expect(await map.link(`crm ${id}`, id)).toEqual({ key: id, created: true })
        expect([await map.find(`crm ${id}`), await map.externalIds(id)]).toEqual([id, [`crm ${id}`]])
        await expect(map.link('other', 'no-such-row')).rejects.toMatchObject({ code: 'INVALID_KEY' })
      }
      expect(await kw.remove(Task, { id, version: 4 })).toEqual({ id, version: 4 })
    }
  })
})
