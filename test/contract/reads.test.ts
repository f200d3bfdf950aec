import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { type Row, type Started, targets } from '../harness/index.ts'
import { held, keysSpec } from './inserts-spec.ts'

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
      started = await target.start(keysSpec)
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

    const keyOf = (name: string, key: unknown) => held(target, started.app.schema[name]!.primaryKey[0]!, key)
    const expected = (name: string) =>
      KEYS.map((key, index) => ({
        id: keyOf(name, key),
        ownerId: keyOf('Owner', ownerOf(index)),
        name: `row${index}`,
      }))

    it.each(['Tsid', 'TsidText'])('reads the keys and references of %s exactly', async (name) => {
      expect(byName(await started.app.find(name))).toEqual(expected(name))
    })

    it('tells apart keys that a double cannot', async () => {
      for (const row of expected('Tsid'))
        expect(await started.app.find('Tsid', { id: row.id })).toEqual([row])
      expect(await started.app.find('Tsid', { ownerId: keyOf('Owner', OWNERS[0]) })).toHaveLength(2)
    })

    it('reads the largest key of a number strategy exactly', async () => {
      expect(await started.app.find('Flake')).toMatchObject([{ id: keyOf('Flake', Number.MAX_SAFE_INTEGER) }])
    })

    it('does not validate a stored key', async () => {
      expect(await started.app.find('Ulid', { id: 'not a ulid' })).toMatchObject([{ id: 'not a ulid' }])
    })

    it.each(Object.entries(paths.reads))('is exact through %s, or throws UNSAFE_NUMBER', async (_, read) => {
      const { app } = started
      for (const name of ['Tsid', 'TsidText']) {
        const outcome = await (async () => byName(await read(app, app.schema[name]!)))().catch(
          (error) => error,
        )
        expect(outcome).toMatchObject(outcome instanceof Error ? { code: 'UNSAFE_NUMBER' } : expected(name))
      }
    })
  })
}
