import { KeywrightError } from 'keywright'
import { expect, it } from 'vitest'
import type { Row } from '../harness/index.ts'
import type { Subject } from './versions-spec.ts'

/** The error that `work` throws or rejects with. */
export async function errorOf(work: () => unknown): Promise<any> {
  try {
    await work()
  } catch (error) {
    return error
  }
  return expect.unreachable('This write should have been refused.')
}

export async function expectRefusal(work: () => unknown, details: Row): Promise<void> {
  const error = await errorOf(work)
  if (!(error instanceof KeywrightError)) throw error
  expect(error).toMatchObject(details)
}

/** The five rules and the handle's other writes, for one entity. */
export function handleCases(subject: () => Subject): void {
  const test = (title: string, body: (s: Subject, kw: any) => Promise<void>) =>
    it(title, () => body(subject(), subject().app.kw))

  test('creates a row that has no version, and returns its new key with version 1', async (s, kw) => {
    const draft = Object.freeze(await s.draft())
    const written = await kw.put(s.reference, draft)
    const [row] = await s.app.find(s.entity.name, { folderId: draft.folderId })
    expect(row).toMatchObject({ ...draft, [s.version]: 1 })
    expect(written).toEqual(s.at(row!, 1))
  })

  test('refuses to create a key that is taken, also inside a transaction', async (s, kw) => {
    const row = await s.create()
    const again = { ...s.keyOf(row), title: 'second' }
    const details = { code: 'ALREADY_EXISTS', key: s.keyOf(row) }
    await expectRefusal(() => kw.put(s.reference, again), details)
    const inTransaction = () =>
      s.app.inTransaction(function* (tx, kw) {
        yield kw.put(s.reference, again, { tx })
      })
    await expectRefusal(inTransaction, details)
    expect(await s.read(row)).toEqual(row)
  })

  test('overwrites only the given fields of a matching version, and raises it by one', async (s, kw) => {
    const row = await s.create()
    expect(await kw.put(s.reference, { ...s.at(row, 1), title: 'second' })).toEqual(s.at(row, 2))
    expect(await kw.update(s.reference, s.at(row, 2), { hits: 7, title: undefined })).toEqual(s.at(row, 3))
    expect(await s.read(row)).toEqual({ ...row, title: 'second', hits: 7, [s.version]: 3 })
    await kw.update(s.reference, s.at(row, 3), { title: null })
    expect(await s.read(row)).toMatchObject({ title: null, [s.version]: 4 })
  })

  test('raises the version when no value changes', async (s, kw) => {
    const row = await s.create()
    await kw.put(s.reference, row)
    await kw.update(s.reference, s.at(row, 2), {})
    expect(await s.read(row)).toEqual({ ...row, [s.version]: 3 })
  })

  test('refuses an older or a newer version, and names both', async (s, kw) => {
    const row = await s.create()
    await s.update(row, {})
    for (const expectedVersion of [0, 1, 3]) {
      await expectRefusal(() => kw.put(s.reference, { ...s.at(row, expectedVersion), title: 'lost' }), {
        code: 'STALE_VERSION',
        entity: expect.stringMatching(new RegExp(`^(${s.entity.name}|${s.entity.table})$`)),
        key: s.keyOf(row),
        expectedVersion,
        currentVersion: 2,
      })
    }
    expect(await s.read(row)).toEqual({ ...row, [s.version]: 2 })
  })

  test('removes a row, returns what it had, and starts at 1 when the key is used again', async (s, kw) => {
    const row = await s.create()
    await s.update(row, {})
    expect(await kw.remove(s.reference, s.at(row, 2))).toEqual(s.at(row, 2))
    expect(await s.read(row)).toBeUndefined()
    expect(await kw.put(s.reference, s.keyOf(row))).toEqual(s.at(row, 1))
  })

  test('refuses a missing key part or version, and never widens the write', async (s, kw) => {
    const row = await s.create()
    const gaps = [...s.entity.primaryKey.map(({ property }) => property), s.version]
    for (const property of gaps) {
      for (const value of [undefined, null]) {
        const partial = { ...s.at(row, 1), [property]: value }
        const details = { code: property === s.version ? 'VERSION_REQUIRED' : 'INVALID_KEY' }
        await expectRefusal(() => kw.update(s.reference, partial, { title: 'wide' }), details)
        await expectRefusal(() => kw.remove(s.reference, partial), details)
      }
    }
    for (const version of [1.5, -1, Number.NaN, '', 'one', 2 ** 31, { gt: 0 }]) {
      await expectRefusal(() => kw.remove(s.reference, s.at(row, version)), { code: 'VERSION_REQUIRED' })
    }
    expect(await s.read(row)).toEqual(row)
  })

  test("refuses an ORM's filter object in place of a key part", async (s, kw) => {
    const row = await s.create()
    const { property } = s.entity.primaryKey.at(-1)!
    const wide = { ...s.at(row, 1), [property]: { gte: row[property] } }
    await errorOf(() => kw.update(s.reference, wide, { title: 'wide' }))
    await errorOf(() => kw.remove(s.reference, wide))
    expect(await s.read(row)).toEqual(row)
  })

  test('takes a version as a form sends it, and ignores one among the changes', async (s, kw) => {
    const row = await s.create()
    expect(await kw.update(s.reference, s.at(row, '1'), { ...row, [s.version]: 40 })).toEqual(s.at(row, 2))
    expect(await s.read(row)).toEqual({ ...row, [s.version]: 2 })
  })

  test('refuses to change the key', async (s) => {
    const [row, other] = [await s.create(), await s.create()]
    await expectRefusal(() => s.update(row, s.keyOf(other)), { code: 'UNSAFE_WRITE' })
    expect(await s.read(row)).toEqual(row)
  })

  test("writes in the caller's transaction, and succeeds again after its rollback", async (s) => {
    const [row, doomed, draft] = [await s.create(), await s.create(), await s.draft()]
    const attempt = (fail: boolean) =>
      s.app.inTransaction(function* (tx, kw) {
        yield kw.put(s.reference, draft, { tx })
        yield kw.put(s.reference, row, { tx })
        yield kw.modify(s.reference, s.keyOf(row), (seen: Row) => ({ hits: seen[s.version] }), { tx })
        yield kw.remove(s.reference, doomed, { tx })
        if (fail) throw new Error('Roll back')
      })
    const state = async () => [
      await s.read(row),
      await s.read(doomed),
      (await s.app.find(s.entity.name, { folderId: draft.folderId })).length,
    ]
    await expect(attempt(true)).rejects.toThrow('Roll back')
    expect(await state()).toEqual([row, doomed, 0])
    await attempt(false)
    expect(await state()).toEqual([{ ...row, hits: 2, [s.version]: 3 }, undefined, 1])
  })

  test('modifies again from the new row when another writer came between', async (s, kw) => {
    const row = await s.create()
    const seen: number[] = []
    const written = await kw.modify(s.reference, s.keyOf(row), async (current: Row) => {
      if (seen.push(current.hits) === 1) await s.update(row, { hits: 10 })
      return { hits: current.hits + 1 }
    })
    expect(seen).toEqual([0, 10])
    expect(written).toEqual(s.at(row, 3))
    expect(await s.read(row)).toMatchObject({ hits: 11 })
  })

  test('stops modifying at its bound, at a missing row, and when the callback throws', async (s, kw) => {
    const row = await s.create()
    const modify = (change: (row: Row) => unknown) =>
      kw.modify(s.reference, s.keyOf(row), change, { attempts: 3 })
    const overtaken = (current: Row) => s.update(current, {}).then(() => ({ title: 'lost' }))
    await expectRefusal(() => modify(overtaken), { code: 'STALE_VERSION' })
    await expect(modify(() => Promise.reject(new Error('Mine')))).rejects.toThrow('Mine')
    expect(await s.read(row)).toEqual({ ...row, [s.version]: 4 })
    await kw.remove(s.reference, s.at(row, 4))
    await expectRefusal(() => modify(() => ({})), { code: 'NOT_FOUND', key: s.keyOf(row) })
  })
}
