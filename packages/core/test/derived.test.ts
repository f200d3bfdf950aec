import { derived, derivedUuid, readBuckets, reverseTicks } from '@keywright/core'
import fc from 'fast-check'
import { v5 } from 'uuid'
import { describe, expect, it } from 'vitest'
import { codeOf, seeded, T } from './support.ts'

const tweets = derived('{userId}-{at:MMyyyy}-Tweets')
const pairs = derived('{a}-{b}', { length: 512 })
const text = fc.oneof(
  fc.string({ unit: 'grapheme', maxLength: 4 }),
  fc.string({ unit: fc.constantFrom(...'aAz-.2d \\'), maxLength: 4 }),
)

describe('derived', () => {
  it('fills its template, with dates in UTC', () => {
    expect(tweets.of({ userId: 'ada', at: new Date('2011-08-01T00:30+02:00') })).toBe('ada-072011-Tweets')
    expect(tweets.inspect('ada-072011-Tweets')).toEqual({ userId: 'ada', at: new Date('2011-07-01') })
    expect([
      pairs.of({ a: 'x-y', b: 'z' }),
      pairs.of({ a: 'x', b: 'y-z' }),
      pairs.of({ a: 'É', b: 5n }),
    ]).toEqual(['x.2dy-z', 'x-y.2dz', '.c3.89-5'])
  })

  it('reads every key back, in an alphabet that Azure, Redis and all collations take alike', () => {
    fc.assert(
      fc.property(text, text, (a, b) => {
        const key = pairs.of({ a, b })
        expect(key).toMatch(/^[a-z\d.]*-[a-z\d.]*$/)
        expect([pairs.inspect(key), pairs.parse(key)]).toEqual([{ a, b }, key])
      }),
      seeded,
    )
  })

  it('has one spelling of each key', () => {
    for (const key of [
      'Ada-072011-Tweets',
      '.61da-072011-Tweets',
      'ada-132011-Tweets',
      'ada-072011-Likes',
      'a.ff-072011-Tweets',
      '',
    ]) {
      expect(
        codeOf(() => tweets.parse(key)),
        key,
      ).toBe('INVALID_KEY')
    }
  })

  it('sorts padded numbers by value, and refuses one that does not fit', () => {
    const lines = derived('line-{n:0000}')
    fc.assert(
      fc.property(fc.nat(9999), fc.nat(9999), (a, b) => lines.of({ n: a }) < lines.of({ n: b }) === a < b),
      seeded,
    )
    expect(lines.inspect('line-0042')).toEqual({ n: 42 })
    for (const n of [10_000, -1, 1.5, 'x', '007']) expect(codeOf(() => lines.of({ n }))).toBe('INVALID_KEY')
  })

  it('refuses a value that would be lost or blurred', () => {
    for (const userId of [undefined, null, {}, true, 2 ** 60, '\ud800', 'x'.repeat(191)]) {
      expect(codeOf(() => tweets.of({ userId, at: new Date() } as any))).toBe('INVALID_KEY')
    }
    for (const at of ['2011-07-01', new Date(Number.NaN), new Date('+010000-01-01')]) {
      expect(codeOf(() => tweets.of({ userId: 'ada', at } as any))).toBe('INVALID_KEY')
    }
  })

  it.each([
    '',
    'plain',
    '{a}{b}',
    '{a}x{b}',
    '{a}.{b}',
    '{a}-{a}',
    '{a',
    '{a}/{b}',
    '{a}#',
    '{a} b',
    '{at:MM}',
    '{at:yyyydd}',
    '{n:5}',
  ])('refuses the template "%s"', (template) =>
    expect(codeOf(() => derived(template))).toBe('INVALID_OPTION'),
  )

  it('gives a range that holds just the keys with a prefix', () => {
    for (const ids of [pairs, derived('k:{a}:{b}', { length: 512 })]) {
      fc.assert(
        fc.property(text, text, text, fc.boolean(), (a, more, b, whole) => {
          const { start, end } = ids.prefix(whole ? { a, b } : { a })
          const inside = (row: any) => ids.of(row) >= start && ids.of(row) < end
          expect([inside({ a, b }), inside({ a: a + more, b }), inside({ a, b: b + more })]).toEqual([
            true,
            more === '',
            !whole || more === '',
          ])
        }),
        seeded,
      )
    }
    expect(codeOf(() => pairs.prefix({ b: 'x' }))).toBe('INVALID_KEY')
  })

  it('lists the buckets of a half-open span, newest first', () => {
    const between = (format: string, from: string, to: string) =>
      derived(`{at:${format}}` as '{at:yyyy}').between({}, new Date(from), new Date(to))
    expect(between('yyyy', '2010-06-01', '2012-01-01')).toEqual(['2011', '2010'])
    expect(between('MMyyyy', '2011-12-31', '2012-02-02')).toEqual(['022012', '012012', '122011'])
    expect(between('yyyy-MM-dd', '2012-02-28', '2012-03-01')).toEqual(['2012-02-29', '2012-02-28'])
    expect(between('yyyyMMddTHH', '1969-12-31T23:59Z', '1970-01-01T00:01Z')).toEqual([
      '19700101T00',
      '19691231T23',
    ])
    expect(between('yyyy', '2011-06-01', '2011-06-01')).toEqual([])
    expect(codeOf(() => between('yyyyMMddHH', '0001-01-01', '9999-01-01'))).toBe('INVALID_OPTION')
    expect(codeOf(() => pairs.between({ a: 1, b: 2 }, new Date(0), new Date(1)))).toBe('INVALID_OPTION')
  })
})

describe('derivedUuid', () => {
  const namespace = '6ba7b810-9dad-11d1-80b4-00c04fd430c8'
  const ids = derivedUuid('{a}-{b}', { namespace })

  it('hashes the filled template as other libraries do', () => {
    expect(ids.of({ a: 'Zoë', b: 'x-y' })).toBe(v5('Zoë-x-y', namespace))
    expect(ids.of({ a: 'x-y', b: 'z' })).toBe(v5('x\\-y-z', namespace))
  })

  it('gives different inputs different keys', () => {
    const values = ['', '-', '\\', '\\-', '-\\', '--', '\\\\', 'a', 'A']
    expect(new Set(values.flatMap((a) => values.map((b) => ids.of({ a, b })))).size).toBe(values.length ** 2)
  })
})

describe('reverseTicks', () => {
  it('sorts newest first, within one tick and when the clock falls', () => {
    let now = T
    const ids = reverseTicks({ clock: () => now })
    const keys = [T, T - 1, T + 1].flatMap((ms) => {
      now = ms
      return Array.from({ length: 3000 }, ids.next)
    })
    keys.push(ids.at(new Date(T + 2)), ids.at(new Date(T + 2)))
    expect(keys.every((key, at) => at === 0 || key < keys[at - 1]!)).toBe(true)
  })

  it('lies in just the ranges that hold its time', () => {
    const ids = reverseTicks()
    fc.assert(
      fc.property(
        fc.date({ min: new Date('0002-01-01'), max: new Date('9999-01-01'), noInvalidDate: true }),
        fc.integer({ min: -3, max: 3 }),
        fc.nat(4),
        (time, before, span) => {
          const key = ids.at(time)
          const { start, end } = ids.range(new Date(+time + before), new Date(+time + before + span))
          expect([key >= start && key < end, ids.inspect(key).time]).toEqual([
            before <= 0 && before + span > 0,
            time,
          ])
        },
      ),
      seeded,
    )
    expect(codeOf(() => ids.at(new Date('+010000-01-01')))).toBe('INVALID_OPTION')
  })
})

describe('readBuckets', () => {
  /** Reads that finish only when the test says so. */
  function gated(options: { limit?: number; concurrency?: number }) {
    const started: {
      resolve: (rows: string[]) => void
      reject: (error: Error) => void
      signal: AbortSignal
      limit: unknown
    }[] = []
    const read = (_: number, given: any) =>
      new Promise<string[]>((resolve, reject) => started.push({ resolve, reject, ...given }))
    const rows: string[] = []
    const done = (async () => {
      for await (const row of readBuckets([0, 1, 2, 3, 4], read, options)) rows.push(row)
    })()
    return { started, rows, done }
  }
  const settle = () => new Promise(setImmediate)

  it('reads ahead within its bound, yields in order and stops at the limit', async () => {
    const { started, rows, done } = gated({ limit: 3, concurrency: 2 })
    started[1]!.resolve(['c', 'd'])
    await settle()
    expect([started.length, rows]).toEqual([2, []])
    started[0]!.resolve(['a', 'b'])
    await done
    expect([rows, started.map(({ limit }) => limit), started[2]!.signal.aborted]).toEqual([
      ['a', 'b', 'c'],
      [3, 3, 1],
      true,
    ])
    started[2]!.reject(new Error('never needed'))
    await settle()
  })

  it('throws a failed read in its turn, and skips nothing', async () => {
    const { started, rows, done } = gated({})
    started[1]!.reject(new Error('down'))
    started[2]!.resolve(['c'])
    await settle()
    started[0]!.resolve(['a'])
    await expect(done).rejects.toThrow('down')
    expect(rows).toEqual(['a'])
  })

  it('reads nothing for a limit of zero, and refuses a concurrency of zero', async () => {
    const none = gated({ limit: 0 })
    await none.done
    expect(none.started).toEqual([])
    await expect(gated({ concurrency: 0 }).done).rejects.toMatchObject({ code: 'INVALID_OPTION' })
  })
})

it('keeps a key in its prefix range where a separator sorts after the letters', () => {
  const keys = derived('{a}|{b}|{c}')
  const { start, end } = keys.prefix({ a: 'ada' })
  const inside = (row: { a: string; b: string; c: string }) => keys.of(row) >= start && keys.of(row) < end
  expect(['', 'z', 'b'].map((b) => inside({ a: 'ada', b, c: 'x' }))).toEqual([true, true, true])
  expect(['ad', 'adam', 'adb'].map((a) => inside({ a, b: 'z', c: 'x' }))).toEqual([false, false, false])
})
