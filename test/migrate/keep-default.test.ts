import { flake53, hilo, pooled, type Strategy, ulid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { testProject } from '../cli/run.ts'
import { doctor, runFix } from './doctor/support.ts'
import { schemaOf } from './support/oracle.ts'
import { kinds, open } from './support/session.ts'
import { refused, SHOP } from './support/shop.ts'

const adopt = (to: Strategy) => ({ kind: 'adopt', tables: ['users'], to, keepDefault: true }) as const
const users = (id: string) => `create table users (id ${id} primary key, tag varchar(20))`
const RAW = "insert into users (tag) values ('raw')"
const ours = (key: unknown) => `insert into users (id, tag) values ('${key}', 'ours')`

const SEQUENCES: Record<string, string[][]> = {
  postgres: [[users('serial')], [users('int generated always as identity')]],
  mariadb: [['create sequence numbers nocache', users('int default nextval(numbers)')]],
}

describe.each(kinds)('adopt --keep-default on %s', (kind) => {
  for (const statements of SEQUENCES[kind] ?? []) {
    it(`keeps a sequence below time-based keys, and doctor agrees: ${statements.at(-1)}`, async () => {
      const session = await open(kind, ...statements, RAW)
      const { database, run, rows } = session
      const schema = await schemaOf(session)
      const { plan } = await session.apply(adopt(flake53()))
      const key = flake53({ node: 1 }).next()
      await run(ours(key), RAW, ours(3), ours(4))

      // Only the two small keys are in the sequence's way, and the fix must not move it among ours.
      const folder = testProject()
      const { findings } = await doctor(folder, database.url)
      expect(findings).toMatchObject([
        { code: 'SEQUENCE_BEHIND', message: expect.stringContaining('holds 4,') },
      ])
      await runFix(folder, database, findings[0]!)
      await run(RAW)
      expect((await rows('select id from users order by id')).flat()).toEqual([
        '1',
        '2',
        '3',
        '4',
        '5',
        `${key}`,
      ])
      expect((await doctor(folder, database.url)).findings).toEqual([])

      // The way back gives the wide key a number that no row has had.
      await run('delete from users where id = 5')
      await session.migrate(plan!, 'down')
      await run(RAW)
      expect((await rows('select id from users order by id')).flat()).toEqual(['1', '2', '3', '4', '6', '7'])
      expect(await schemaOf(session)).toEqual(schema)
    })
  }

  it('is refused where the database and the strategy could make one key', async () => {
    const { plan, run } = await open(kind, ...SHOP)
    const expectRefusal = (to: Strategy, why: RegExp) =>
      expect(plan(adopt(to))).rejects.toMatchObject(refused(why))
    if (kind !== 'postgres') {
      for (const to of [flake53(), hilo()]) await expectRefusal(to, /counts on from the highest key/)
      return
    }
    await expectRefusal(pooled(), /same numbers/)
    await expectRefusal(flake53({ epoch: Date.now() - 3_600_000 }), /could reach/)
    expect((await plan(adopt(hilo()))).notes.join()).toMatch(/goes on filling in users.id/)
    await run(
      `select setval('users_id_seq', 9)`,
      "alter table users alter id set default nextval('users_id_seq') * 7",
    )
    await expectRefusal(flake53(), /nothing shows/)
  })

  it('keeps a default of random text, which a later adopt removes', async () => {
    const random =
      { postgres: 'gen_random_uuid()', sqlite: 'hex(randomblob(16))' }[kind as string] ?? 'uuid()'
    const { apply, run, rows } = await open(kind, users(`varchar(36) not null default (${random})`))
    await apply(adopt(ulid()))
    await run(RAW, ours(ulid().next()))
    expect(await rows('select id from users')).toHaveLength(2)
    await apply({ kind: 'adopt', tables: ['users'], to: uuidv7() })
    await expect(run(RAW)).rejects.toThrow(/null|default/i)
  })
})
