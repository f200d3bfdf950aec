import { tsid, ulid, uuidv7 } from 'keywright'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { DIALECT_OF, type Row, type Started, targets } from '../harness/index.ts'
import { expectRefusal } from './versions-rules.ts'
import { Subject, versionsSpec } from './versions-spec.ts'

const newUuid = uuidv7().next
const newUlid = ulid().next

describe.each(targets)('spellings of a key with $name', (target) => {
  let started: Started
  beforeAll(async () => {
    started = await target.start(versionsSpec, { recordStatements: true })
  })
  afterAll(() => started?.stop())
  const subject = (name: string) => new Subject(started.app, name)

  const creates: Record<string, (name: string, row: Row) => unknown> = {
    'kw.put': (name, row) => started.app.kw.put(started.app.entity(name), row),
    "the ORM's insert": (name, row) => started.app.insert(name, row),
  }

  it.each(Object.entries(creates))('stores keys and references canonically through %s', async (_, create) => {
    const { app } = started
    const [folderId, code] = [newUuid(), newUlid()]
    await app.insert('Folder', { id: folderId.toUpperCase() })
    await create('Line', { folderId: ` ${folderId.toUpperCase()} `, code: code.toLowerCase() })
    expect(await app.find('Folder', { id: folderId })).toMatchObject([{ id: folderId }])
    expect(await app.find('Line', { folderId })).toMatchObject([{ folderId, code }])
  })

  it('finds and writes a row by any spelling', async () => {
    const s = subject('Line')
    const row = await s.create()
    const respelt = { ...row, folderId: row.folderId.toUpperCase(), code: row.code.toLowerCase() }
    expect(await s.read(respelt)).toEqual(row)
    expect(await s.app.kw.put(s.reference, { ...respelt, title: 'second' })).toEqual(s.at(row, 2))
    expect(await s.app.kw.modify(s.reference, respelt, () => ({ hits: 1 }))).toEqual(s.at(row, 3))
    await expectRefusal(() => s.app.kw.put(s.reference, s.keyOf(respelt)), { code: 'ALREADY_EXISTS' })
    expect(await s.app.kw.remove(s.reference, s.at(respelt, 3))).toEqual(s.at(row, 3))
  })

  it('takes a 64-bit key as a bigint, as decimal text or as its own text, and never as a rounded number', async () => {
    const s = subject('Note')
    const row = await s.create()
    for (const [at, id] of [BigInt(row.id), String(row.id), tsid().format(row.id)].entries()) {
      expect(await s.app.kw.update(s.reference, { id, version: at + 1 }, { id })).toEqual(s.at(row, at + 2))
      expect(await s.read({ id })).toMatchObject({ id: row.id })
    }
    const rounded = { id: Number(row.id), version: 4 }
    await expectRefusal(() => s.update(rounded, {}), { code: 'UNSAFE_NUMBER' })
    await expectRefusal(() => s.read(rounded), { code: 'UNSAFE_NUMBER' })
    await expectRefusal(() => s.app.insert('Note', { id: rounded.id }), { code: 'UNSAFE_NUMBER' })
    await expectRefusal(() => s.update({ id: `${row.id}x`, version: 4 }, {}), { code: 'INVALID_KEY' })
  })

  it('leaves a key that is stored in another spelling or format as it is, and reaches it', async () => {
    const { app, database } = started
    const s = subject('Line')
    const { quote } = database.dialect
    const { folderId } = await s.draft()
    for (const code of [newUlid().toLowerCase(), 'ckx1legacy']) {
      await database.query(
        `insert into ${quote('Order Lines')} (folder_id, ${quote('Line Code')}) values (?, ?)`,
        [folderId, code],
      )
      const row = await s.read({ folderId, code })
      expect(await app.kw.put(s.reference, { ...row, title: 'second' })).toEqual({
        folderId,
        code,
        revision: 2,
      })
      expect(await s.read(row)).toMatchObject({ code, title: 'second' })
    }
  })

  if (DIALECT_OF[target.kind] !== 'postgres') {
    it.each(Object.entries(creates))(
      'refers to such a key in its stored spelling, through %s',
      async (_, create) => {
        const folderId = newUuid().toUpperCase()
        await started.database.query('insert into folder (id) values (?)', [folderId])
        await create('Note', { folderId })
        expect(await started.app.find('Note', { folderId })).toMatchObject([{ folderId }])
      },
    )
  }
})
