import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { createTables, type OpenApp, type Row, type SchemaSpec, targets } from '../harness/index.ts'
import { expectRefusal } from './versions-rules.ts'
import { checkedPaths, Subject } from './versions-spec.ts'

const parent = { entity: 'Folder', properties: ['folderId'] }
const fields = {
  version: { kind: 'version' },
  folderId: { kind: 'keyRef', strategy: 'uuidv7()' },
  title: { kind: 'text' },
  hits: { kind: 'int' },
} as const

const spec: SchemaSpec = {
  Folder: { columns: { id: { kind: 'key', strategy: 'uuidv7()' } } },
  Natural: { columns: { id: { kind: 'text' }, ...fields }, parent, table: 'currency' },
  Derived: { columns: { id: { kind: 'key', strategy: 'derived("{hits}")' }, ...fields }, parent },
  Numbered: { columns: { id: { kind: 'serial' }, ...fields }, parent },
}

const ROW_NUMBERS = `drop table numbered;
  create table numbered (id integer primary key /* no autoincrement */, version int not null default 1,
    "folderId" text references folder (id), title text default 'autoincrement', hits int)`

for (const target of targets) {
  const paths = await target.paths()
  const names = ['Natural', 'Derived', ...(target.kind === 'sqlite' ? ['Numbered'] : [])]

  describe(`keys that come again, with ${target.name}`, () => {
    let app: OpenApp
    let drop: () => Promise<void>
    beforeAll(async () => {
      const database = await createTables(target.kind, spec)
      drop = database.drop
      if (target.kind === 'sqlite') await database.exec(ROW_NUMBERS)
      app = await target.open(database, spec)
    })
    afterAll(() => app?.close().finally(drop))

    let count = 0
    const draft = (name: string): Row => ({
      hits: ++count,
      ...(name === 'Natural' && { id: `JPY-${count}` }),
    })

    describe.each(names)('%s', (name) => {
      const inserts: typeof paths.inserts = {
        ...paths.inserts,
        'kw.put': async (app, entity, [row]) => [await app.kw.put(app.entity(entity.name), row)],
      }

      it.each(Object.entries(inserts))("refuses a deleted row's copy after %s", async (_, insert) => {
        const s = new Subject(app, name)
        const row = draft(name)
        const create = async () => {
          const reported = await insert(app, s.entity, [{ ...row }])
          const [stored] = await app.find(name, { hits: row.hits })
          expect(reported?.[0]?.version ?? stored!.version).toBe(stored!.version)
          return stored!
        }
        const copy = await create()
        await app.kw.remove(s.reference, copy)
        const later = await create()
        expect(later.id).toEqual(copy.id)
        await expectRefusal(() => s.update(copy, { title: 'lost' }), { code: 'STALE_VERSION' })
        expect(await s.update(later, { title: 'kept' })).toEqual(s.at(later, later.version + 1))
      })

      it.each(Object.entries(checkedPaths(paths).updates))('refuses it in %s', async (_, prepare) => {
        const s = new Subject(app, name)
        const row = { ...(await s.draft()), ...draft(name), version: 1 }
        const create = async () => s.read(await app.insert(name, { ...row }))
        const copy = await s.create({ ...row, version: undefined })
        const write = await prepare(app, s.entity, { ...copy })
        await app.kw.remove(s.reference, copy)
        const later =
          target.orm === 'typeorm' ? await s.create({ ...row, version: undefined }) : await create()
        await expectRefusal(() => write({ title: 'lost' }), { code: 'STALE_VERSION' })
        expect(await s.read(copy)).toEqual(later)
      })
    })
  })
}
