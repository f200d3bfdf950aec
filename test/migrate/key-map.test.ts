import { hilo, tsid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { kinds, open } from './support/session.ts'
import { refused } from './support/shop.ts'

const change = { kind: 'key-map', table: 'shipments', external: 'legacy', to: tsid() } as const
const asText = (kind: string) => (kind === 'postgres' ? 'id::text' : 'cast(id as char)')
const history = (kind: string) =>
  `select external_id, version, port from shipments join keywright_key_maps on map = 'shipments' and internal_key = ${asText(kind)} order by id, version`

describe.each(kinds)('key-map on %s', (kind) => {
  it('merges what races left, numbers the rows of each id, and compares ids byte for byte', async () => {
    const { apply, rows, run, oldKey } = await open(
      kind,
      'create table shipments (id integer not null, version integer not null, legacy varchar(20), port varchar(20), seen integer, primary key (id, version))',
      'create index by_legacy on shipments (legacy)',
      `insert into shipments values (1, 1, 'A', 'Rotterdam', 1), (2, 1, 'B', 'Oslo', 2), (3, 1, 'A', 'Hamburg', 3), (1, 2, 'A', 'Riga', 4),
        (4, 1, 'a', 'Lima', 5), (5, 1, 'A ', 'Pula', 6), (6, 1, 'é', 'Nice', 7)`,
    )
    const { merged, plan } = await apply({ ...change, orderBy: ['seen'] })
    expect(merged).toEqual({ count: 1, examples: [{ externalId: 'A', internalIds: 2 }] })
    expect((await rows(history(kind))).map(String)).toEqual([
      'A,1,Rotterdam',
      'A,2,Hamburg',
      'A,3,Riga',
      'B,1,Oslo',
      'a,1,Lima',
      'A ,1,Pula',
      'é,1,Nice',
    ])
    expect(await oldKey('shipments', '3')).toBe(
      (await rows("select id from shipments where port = 'Riga'"))[0]![0],
    )
    await expect(run('select legacy from shipments')).rejects.toThrow(/column.*legacy/)
    await expect(run('update shipments set version = 1')).rejects.toThrow(/unique|duplicate/i)
    await expect(run(...plan!.down[0]!.sql)).rejects.toThrow(/Restore a backup/)
  })

  it.each([
    { shape: 'id SERIAL, legacy varchar(20), port varchar(20)', to: uuidv7() },
    { shape: 'row_id SERIAL, legacy varchar(20), port varchar(20)', to: hilo() },
    { shape: 'legacy varchar(20), port varchar(20)', to: tsid() },
  ])("keys ($shape) by id and version in a migrator's transaction", async ({ shape, to }) => {
    const { plan, migrate, rows } = await open(
      kind,
      `create table shipments (${shape})`,
      "insert into shipments (legacy, port) values ('A', 'x'), ('B', 'y'), ('A', 'z')",
    )
    await migrate(await plan({ ...change, to, orderBy: ['port'] }))
    expect((await rows(history(kind))).map(String)).toEqual(['A,1,x', 'A,2,z', 'B,1,y'])
  })

  // MariaDB shows the same in less time.
  if (kind !== 'mysql')
    it('drops the version trigger, which would change the key at each update', async () => {
      const { apply, run, rows } = await open(
        kind,
        'create table shipments (id SERIAL, legacy varchar(20), port varchar(20))',
        "insert into shipments (legacy) values ('A')",
      )
      await apply({ kind: 'add-version', tables: ['shipments'], trigger: true })
      const { plan } = await apply(change)
      expect(plan!.notes).toContainEqual(expect.stringContaining('keywright_version_shipments is dropped'))
      await run("update shipments set port = 'x'")
      expect((await rows(history(kind))).map(String)).toEqual(['A,1,x'])
    })

  it('refuses foreign keys by name, and ids that a map cannot hold', async () => {
    const { apply, run } = await open(
      kind,
      'create table shipments (id SERIAL, legacy text, weight float)',
      'create table boxes (shipment integer, constraint box_shipment foreign key (shipment) references shipments (id))',
      `insert into shipments (legacy) values ('fine'), (null), (''), ('${'x'.repeat(1025)}'), ('\ufeffmarked')`,
    )
    await expect(apply(change)).rejects.toMatchObject(refused(/box_shipment on boxes/))
    await run('drop table boxes')
    await expect(apply({ ...change, external: 'weight' })).rejects.toMatchObject(refused(/no one spelling/))
    await expect(apply(change)).rejects.toMatchObject(refused(/example:\s+id = 2.*id = 3.*id = 4.*id = 5/s))
  })
})
