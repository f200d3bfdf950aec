import { derived, derivedUuid, reverseTicks } from 'keywright'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { type SchemaSpec, type Started, targets } from '../harness/index.ts'

const namespace = '6ba7b810-9dad-11d1-80b4-00c04fd430c8'
const pairs = derived('{a}-{b}')
const buckets = derived('{userId}-{at:MMyyyy}-Tweets')
const positions = reverseTicks()

const spec: SchemaSpec = {
  Pair: {
    columns: {
      id: { kind: 'key', strategy: 'derived("{a}-{b}")' },
      hashed: {
        kind: 'key',
        strategy: `derivedUuid("{a}-{b}", { namespace: "${namespace}" })`,
        unique: true,
      },
      version: { kind: 'version' },
      a: { kind: 'text' },
      b: { kind: 'text' },
    },
  },
  Tweet: {
    primaryKey: ['bucket', 'place'],
    columns: {
      bucket: { kind: 'key', strategy: 'derived("{userId}-{at:MMyyyy}-Tweets")' },
      place: { kind: 'key', strategy: 'reverseTicks()' },
      userId: { kind: 'text' },
      at: { kind: 'timestamp' },
      body: { kind: 'text' },
    },
  },
}

// What collations fold together, ignore, or put in another order than bytes do.
const values = [
  'x',
  'X',
  'x ',
  'x-y',
  'y-z',
  'z',
  'xy',
  'x_y',
  'x.y',
  'x0',
  'e',
  '\u00e9',
  'e\u0301',
  'ss',
  'ß',
  '10',
  '9',
  '',
]
const rows = values.flatMap((a) => ['z', 'y-z', '0', 'Z'].map((b) => ({ a, b })))

describe.each(targets)('derived keys with $name', (target) => {
  let started: Started
  beforeAll(async () => {
    started = await target.start(spec)
  })
  afterAll(() => started?.stop())

  /** The column's own collation, and the linguistic or case-folding ones that the server has. */
  async function collations(): Promise<string[]> {
    const { query, dialect } = started.database
    if (dialect.name === 'sqlite') return ['', 'collate nocase']
    if (dialect.name === 'mysql')
      return [
        '',
        ...['general_ci', 'unicode_ci', 'unicode_520_ci', 'bin'].map((name) => `collate utf8mb4_${name}`),
      ]
    if (!target.server) return ['']
    const found = await query(
      "select distinct collname from pg_collation where collname in ('C', 'en-US-x-icu', 'de-x-icu') and collencoding in (-1, pg_char_to_encoding(getdatabaseencoding()))",
    )
    return ['', ...found.map(({ collname }) => `collate "${collname}"`)]
  }

  it('keeps different inputs apart, and sorts and scans as JavaScript does under collations that weigh punctuation', async () => {
    const { app, database } = started
    for (const row of rows) await started.app.insert('Pair', row)
    const stored = await app.find('Pair')
    const sorted = rows.map(pairs.of).sort()
    expect(stored.map(({ id }) => id)).toEqual(sorted)
    for (const { id, hashed, a, b } of stored) {
      expect([pairs.inspect(id), hashed]).toEqual([
        { a, b },
        derivedUuid('{a}-{b}', { namespace }).of({ a, b }),
      ])
    }
    expect(await app.find('Pair', { id: pairs.of({ a: 'X', b: 'z' }) })).toMatchObject([{ a: 'X', b: 'z' }])

    const { start, end } = pairs.prefix({ a: 'x' })
    for (const collate of await collations()) {
      const all = await database.query(`select id from pair order by id ${collate}`)
      expect(
        all.map(({ id }) => id),
        collate,
      ).toEqual(sorted)
      const scanned = await database.query(
        `select a from pair where id ${collate} >= ? and id ${collate} < ?`,
        [start, end],
      )
      expect(
        scanned.map(({ a }) => a),
        collate,
      ).toEqual(['x', 'x', 'x', 'x'])
    }
  })

  it('creates a row once through kw.put, and refuses one that lacks a field', async () => {
    const { app } = started
    const [entity, row] = [app.entity('Pair'), { a: 'put', b: 'once' }]
    const created = await app.kw.put(entity, row)
    expect(created).toMatchObject({ id: 'put-once', version: expect.any(Number) })
    await expect(app.kw.put(entity, row)).rejects.toMatchObject({ code: 'ALREADY_EXISTS' })
    await expect(app.kw.put(entity, { a: 'put' })).rejects.toMatchObject({ code: 'INVALID_KEY' })
    await expect(async () => started.app.insert('Pair', { a: 'put' })).rejects.toMatchObject({
      code: 'INVALID_KEY',
    })
    expect(await app.find('Pair', { a: 'put' })).toHaveLength(1)
    await app.kw.remove(entity, created)
  })

  it('serves as a partition key, with reverse ticks as the row key', async () => {
    const { app } = started
    const times = ['2011-06-30T23:59:59.999Z', '2011-07-01T00:00Z', '2011-07-01T00:00Z', '2011-07-31T23:59Z']
    for (const [index, time] of times.entries())
      await started.app.insert('Tweet', { userId: 'ada', at: new Date(time), body: `${index}` })
    const at = new Date('2011-07-01')
    await started.app.insert('Tweet', { userId: 'Ada', at, body: 'by another user' })
    await started.app.insert('Tweet', {
      userId: 'ada',
      at,
      place: positions.at(at),
      body: 'placed by its own time',
    })

    const bodies = []
    for (const bucket of buckets.between({ userId: 'ada' }, new Date('2011-06-01'), new Date('2011-09-01'))) {
      bodies.push((await app.find('Tweet', { bucket })).map(({ body }) => body))
    }
    expect(bodies).toEqual([[], ['3', '2', '1', 'placed by its own time'], ['0']])
  })

  if (target.kind !== 'postgres') return

  it('stays exact where the collation skips punctuation, and sorts there once the column is "C"', async () => {
    const { app, database, stop } = await target.start(spec)
    onTestFinished(stop)
    // Start-up refuses such a collation, and Prisma starts on first use.
    const [first, ...others] = rows
    await app.kw.put(app.entity('Pair'), first)
    // Like the C library's en_US.UTF-8, which not every server has.
    await database.exec(`
      create collation skipping (provider = icu, locale = 'en-u-ka-shifted');
      alter table pair alter column id type varchar(191) collate skipping;
      alter table tweet alter column place type varchar(44) collate skipping`)
    for (const row of others) await app.kw.put(app.entity('Pair'), row)
    const places = Array.from({ length: 20 }, positions.next)
    for (const place of places) await app.insert('Tweet', { bucket: 'b', place })
    expect((await app.find('Tweet')).map(({ place }) => place)).toEqual(places.toReversed())
    const liked = await database.query('select a from pair where id like ?', [
      `${pairs.prefix({ a: 'x' }).start}%`,
    ])
    expect(liked.map(({ a }) => a)).toEqual(['x', 'x', 'x', 'x'])

    const order = async () => (await app.find('Pair')).map(({ id }) => id)
    expect(await order()).not.toEqual(rows.map(pairs.of).sort())
    await database.exec('alter table pair alter column id type varchar(191) collate "C"')
    expect(await database.query('select id from pair order by id')).toEqual(
      rows
        .map(pairs.of)
        .sort()
        .map((id) => ({ id })),
    )
  })
})
