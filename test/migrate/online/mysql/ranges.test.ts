import { describe, expect, it } from 'vitest'
import { openCopying, servers } from './support.ts'

const ROWS = 1500
const widen = { kind: 'widen', tables: ['events'] } as const

/** Its key has a column of each sort, and its order is that of no column's text. */
const EVENTS = [
  `create table events (kind enum('z', 'a', 'm'), place varchar(9) character set latin1, happened timestamp(3), mark varbinary(2),
    price decimal(5, 2), id int, ticket int not null unique, primary key (kind, place, happened, mark, price, id))`,
  `insert into events values ${Array.from(
    { length: ROWS },
    (_, at) =>
      `(${(at % 3) + 1}, '${['é', 'Z', "a''", 'B'][at % 4]}', '2024-10-27 02:30:00.00${at % 5}', x'ff0${at % 7}', -0.${at % 11}, ${at}, ${at})`,
  )}`,
]

describe.each(servers)('copying in ranges on %s', (kind) => {
  it('keeps its batches large where a round trip takes longer than one may', async () => {
    const db = await openCopying(kind, EVENTS)
    let batches = 0
    await db.online(widen, { batchMs: 1, onBatch: () => void batches++ })
    expect(batches).toBeLessThanOrEqual(ROWS / 500 + 1)
  })

  it('goes on from any key, and takes a unique value that has moved from a row that is copied already', async () => {
    const db = await openCopying(kind, EVENTS)
    const shares: number[] = []
    const stopAfterOneBatch = ({ share }: { share: number }) => {
      shares.push(share)
      throw new Error('stopped')
    }
    await expect(db.online(widen, { onBatch: stopAfterOneBatch })).rejects.toThrow('stopped')
    expect(await db.value('select count(*) from keywright_online_filling_1')).toBe('500')

    // Row 0 is in the first batch, and row 2 in the last.
    await db.run('update events set ticket = -1 where id = 0', 'update events set ticket = 0 where id = 2')
    await expect(db.online(widen, { onBatch: stopAfterOneBatch })).rejects.toThrow('stopped')
    await db.online(widen, { batchMs: 1 })
    const read = () =>
      db.rows('select kind, place, happened, hex(mark), price, id, ticket from events order by id')
    const before = await read()
    await db.finish()

    expect(shares).toEqual([1 / 3, 2 / 3])
    expect(await read()).toEqual(before)
    expect((await db.definitions()).join()).toContain('`id` bigint')
  })
})
