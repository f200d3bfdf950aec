import * as keywright from '@keywright/core'
import { decomposeKey, definitionOf, nodeRanges, onReset, Sequencer } from '@keywright/core/internal'
import fc from 'fast-check'
import { TypeID } from 'typeid-js'
import { validate, version } from 'uuid'
import { describe, expect, it, vi } from 'vitest'
import { codeOf, seeded, T } from './support.ts'

const { flake53, resetAfterSnapshot, snowflake, tsid, typeid, ulid, uuidv4, uuidv6, uuidv7, uuidv8 } =
  keywright

// Generators of one layout and node share a sequence, so each gets an epoch of its own.
let epoch = 1_600_000_000_000
function fresh() {
  epoch += 10
  return { node: 1, epoch }
}

const makers: Record<string, (clock: () => number) => keywright.TimeStrategy<any>> = {
  uuidv6: (clock) => uuidv6({ clock }),
  uuidv7: (clock) => uuidv7({ clock }),
  uuidv8: (clock) => uuidv8({ node: 4095, clock }),
  ulid: (clock) => ulid({ clock }),
  typeid: (clock) => typeid('user', { clock }),
  tsid: (clock) => tsid({ ...fresh(), clock }),
  'tsid with 20 node bits': (clock) => tsid({ ...fresh(), nodeBits: 20, clock }),
  twitter: (clock) => snowflake({ ...fresh(), clock }),
  sonyflake: (clock) => snowflake({ ...fresh(), layout: 'sonyflake', clock }),
  flake53: (clock) => flake53({ ...fresh(), clock }),
}

const rises = (keys: any[]) => keys.every((key, at) => at === 0 || keys[at - 1] < key)

describe.each(Object.entries(makers))('%s', (_, make) => {
  it('rises when the clock wavers or drops an hour', () => {
    let now = T
    const ids = make(() => now)
    const keys = [T, T - 1, T, T + 10, T - 3_600_000, T + 10.5].flatMap((ms) => {
      now = ms
      return Array.from({ length: 5000 }, ids.next)
    })
    expect(rises(keys)).toBe(true)
  })

  it('gives 200,000 rising keys under a frozen clock', () => {
    expect(rises(Array.from({ length: 200_000 }, make(() => T).next))).toBe(true)
  })

  it('is unchanged by a call that throws', () => {
    let now: any = T
    const ids = make(() => now)
    const first = ids.next()
    for (now of [Number.NaN, -1, undefined, `${T}`]) expect(codeOf(ids.next)).toBe('INVALID_OPTION')
    now = 2 ** 48
    expect(codeOf(ids.next)).toBe('KEYS_EXHAUSTED')
    now = T
    const second = ids.next()
    expect(second > first).toBe(true)
    expect(+ids.inspect(second).time - T).toBeLessThanOrEqual(1)
  })

  it('round-trips, tells its time, and lies in just the ranges that hold that time', () => {
    const offset = fc.integer({ min: -25, max: 25 })
    fc.assert(
      fc.property(fc.integer({ min: 0, max: 2 ** 31 - 1 }), offset, fc.nat(30), (step, before, span) => {
        const ms = T + step * 10
        const ids = make(() => ms)
        const key = ids.next()
        expect([ids.parse(key), ids.parse(ids.format(key)), +ids.inspect(key).time]).toEqual([key, key, ms])
        const { start, end } = ids.range(new Date(ms + before), new Date(ms + before + span))
        expect(key >= start && key < end).toBe(before <= 0 && before + span > 0)
      }),
      { ...seeded, numRuns: 100 },
    )
  })

  it('clamps a range to the format, and refuses a reversed or invalid one', () => {
    const ids = make(() => T)
    const { start, end } = ids.range(new Date(-8e15), new Date(8e15))
    expect(rises([ids.parse(start), ids.next(), ids.parse(end)])).toBe(true)
    expect(codeOf(() => ids.range(new Date(T), new Date(0)))).toBe('INVALID_OPTION')
    expect(codeOf(() => ids.range(new Date(Number.NaN), new Date()))).toBe('INVALID_OPTION')
  })
})

describe('a fixed node', () => {
  it('stops a minute ahead of the clock, and goes on when the clock does', () => {
    let now = T
    const layout = {
      unitMs: 1000,
      fields: [
        ['time', 32],
        ['node', 4],
        ['sequence', 2],
      ],
    } as const
    const ids = snowflake({ ...fresh(), layout, clock: () => now })
    const keys = Array.from({ length: 61 * 4 }, ids.next)
    expect(codeOf(ids.next)).toBe('KEYS_EXHAUSTED')
    now += 1000
    expect(rises([...keys, ids.next()])).toBe(true)
  })

  it('never borrows its way into the sign bit', () => {
    const ids = snowflake({ node: 1023, epoch: 0, clock: () => 2 ** 41 - 1 })
    expect(Array.from({ length: 4096 }, ids.next).at(-1)).toBe(2n ** 63n - 1n)
    expect(codeOf(ids.next)).toBe('KEYS_EXHAUSTED')
    const small = flake53({ node: 31, epoch: 0, clock: () => 2 ** 41 - 1 })
    expect(Array.from({ length: 128 }, small.next).at(-1)).toBe(Number.MAX_SAFE_INTEGER)
    expect(codeOf(small.next)).toBe('KEYS_EXHAUSTED')
  })

  it('throws before its epoch', () => {
    expect(codeOf(tsid({ node: 1, epoch: T, clock: () => T - 1 }).next)).toBe('INVALID_OPTION')
  })

  it('starts a TSID counter at random in each millisecond', () => {
    let now = T
    const ids = tsid({ ...fresh(), clock: () => now++ })
    expect(new Set(Array.from({ length: 200 }, () => ids.inspect(ids.next()).counter)).size).toBeGreaterThan(
      150,
    )
  })
})

describe('a window of ticks', () => {
  const { layout } = definitionOf(tsid({ nodeBits: 20 })).source as any

  it('is never left, whatever the clock says', () => {
    fc.assert(
      fc.property(fc.array(fc.integer({ min: 90, max: 115 }), { maxLength: 80, size: 'max' }), (ticks) => {
        const sequencer = new Sequencer(layout, 7, 100, 110)
        const keys = ticks.flatMap((tick) => sequencer.next(tick) ?? [])
        const fields = keys.map((key) => decomposeKey(layout, key))
        return rises(keys) && fields.every(({ tick, node }) => tick >= 100 && tick < 110 && node === 7)
      }),
      seeded,
    )
  })

  it('gives all its keys to a slow clock', () => {
    const sequencer = new Sequencer(layout, 7, 100, 110)
    expect(Array.from({ length: 50 }, () => sequencer.next(0)).filter(Boolean)).toHaveLength(40)
  })

  it('splits nodes into fixed, leased and one for migrations', () => {
    expect(nodeRanges({ ...layout, nodeBits: 10 })).toEqual({
      fixed: [0, 511],
      leased: [512, 1022],
      migration: 1023,
    })
    expect(nodeRanges({ ...layout, nodeBits: 2 })).toEqual({ fixed: [0, 1], leased: [2, 2], migration: 3 })
  })
})

describe('UUID bits', () => {
  it('are valid for other libraries', () => {
    const strategies = { 4: uuidv4(), 6: uuidv6(), 7: uuidv7(), 8: uuidv8({ node: 9 }) }
    for (const [expected, ids] of Object.entries(strategies)) {
      expect(
        Array.from({ length: 200 }, ids.next).every((key) => validate(key) && version(key) === +expected),
      ).toBe(true)
    }
    const users = typeid('user')
    for (const key of Array.from({ length: 200 }, users.next)) {
      expect(version(TypeID.fromString(key).toUUID())).toBe(7)
      expect(users.inspect(key).uuid).toBe(TypeID.fromString(key).toUUID())
    }
  })

  it('vary wherever the format leaves them to chance', () => {
    const varying = (next: () => string) => {
      const values = Array.from({ length: 200 }, () => BigInt(`0x${next().replaceAll('-', '')}`))
      return values
        .reduce((bits, value) => bits | (value ^ values[0]!), 0n)
        .toString(2)
        .replaceAll('0', '').length
    }
    const users = typeid('user')
    expect(varying(uuidv4().next)).toBe(122)
    expect(varying(() => uuidv6({ clock: () => T }).next())).toBe(61)
    expect(varying(() => uuidv7({ clock: () => T }).next())).toBe(73)
    expect(varying(() => users.inspect(typeid('user', { clock: () => T }).next()).uuid)).toBe(73)
    expect(varying(() => uuidv8({ node: 1, clock: () => T }).next())).toBe(48)
  })

  it('tell the node and counter of a UUIDv8', () => {
    const ids = uuidv8({ node: 0xabc, clock: () => T })
    ids.next()
    expect(ids.inspect(ids.next())).toEqual({ time: new Date(T), node: 0xabc, counter: 1 })
  })
})

describe('resetAfterSnapshot', () => {
  it('drops buffered bits and a ULID in progress, and calls the hooks that remain', () => {
    const ids = ulid({ clock: () => T })
    const before = ids.next()
    const [kept, removed] = [vi.fn(), vi.fn()]
    const remove = onReset(kept)
    onReset(removed)()
    const draws = vi.spyOn(crypto, 'getRandomValues')
    resetAfterSnapshot()
    const after = ids.next()
    expect([draws.mock.calls.length, kept.mock.calls.length, removed.mock.calls.length]).toEqual([1, 1, 0])
    expect(after > before).toBe(true)
    expect(after.slice(10, 22)).not.toBe(before.slice(10, 22))
    draws.mockRestore()
    remove()
  })
})
