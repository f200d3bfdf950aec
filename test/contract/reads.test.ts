import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { type Row, type Started, targets } from '../harness/index.ts'
import { keysSpec } from './inserts-spec.ts'

/** A double rounds each of these, and the first two to the same number. */
const KEYS = ['1000000000000000001', '1000000000000000002', '9007199254740993', '9223372036854775807']
const OWNERS = ['1000000000000000003', '1000000000000000004']
const ownerOf = (index: number) => OWNERS[index % 2]!

const byName = (rows: Row[]) => rows.toSorted((a, b) => a.name.localeCompare(b.name))

for (const target of targets) {
  const paths = await target.paths()

  describe(`reads with ${target.name}`, () => {
    let started: Started
    beforeAll(async () => {
      const { Owner, Tsid, TsidText, Flake, Ulid } = keysSpec
      started = await target.start({
        Owner: Owner!,
        Tsid: Tsid!,
        TsidText: TsidText!,
        Flake: Flake!,
        Ulid: Ulid!,
      })
      const { exec, dialect } = started.database
      const insert = (table: string, keys: string[]) =>
        exec(`insert into ${table} (id, ${dialect.quote('ownerId')}, name) values
          ${keys.map((key, index) => `(${key}, ${ownerOf(index)}, 'row${index}')`)}`)
      await exec(`insert into owner (id) values ${OWNERS.map((id) => `(${id})`)}`)
      await insert('tsid', KEYS)
      await insert('tsidtext', KEYS)
      await insert('flake', [String(Number.MAX_SAFE_INTEGER)])
      await insert('ulid', ["'not a ulid'"])
    })
    afterAll(() => started?.stop())

    const expected = (type: (key: string) => unknown) =>
      KEYS.map((key, index) => ({
        id: type(key),
        ownerId: target.int64(ownerOf(index)),
        name: `row${index}`,
      }))

    it('reads 64-bit keys and references exactly, in the declared type', async () => {
      expect(byName(await started.app.find('Tsid'))).toEqual(expected(target.int64))
      expect(byName(await started.app.find('TsidText'))).toEqual(expected(String))
    })

    it('tells apart keys that a double cannot', async () => {
      for (const row of expected(target.int64)) {
        expect(await started.app.find('Tsid', { id: row.id })).toEqual([row])
      }
      expect(await started.app.find('Tsid', { ownerId: target.int64(OWNERS[0]!) })).toHaveLength(2)
    })

    it('reads the largest key of a number strategy as a number', async () => {
      expect(await started.app.find('Flake')).toMatchObject([{ id: Number.MAX_SAFE_INTEGER }])
    })

    it('does not validate a stored key', async () => {
      expect(await started.app.find('Ulid', { id: 'not a ulid' })).toMatchObject([{ id: 'not a ulid' }])
    })

    for (const [name, read] of Object.entries(paths.reads)) {
      it(`is exact through ${name}, or throws UNSAFE_NUMBER`, async () => {
        const { app } = started
        for (const [entity, type] of [['Tsid', target.int64] as const, ['TsidText', String] as const]) {
          const outcome = await (async () => byName(await read(app, app.schema[entity]!)))().catch(
            (error) => error,
          )
          if (outcome instanceof Error) expect(outcome).toMatchObject({ code: 'UNSAFE_NUMBER' })
          else expect(outcome).toMatchObject(expected(type))
        }
      })
    }
  })
}
