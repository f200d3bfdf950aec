import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import {
  derivedUuid,
  reverseTicks,
  snowflake,
  tsid,
  typeid,
  ulid,
  uuidv4,
  uuidv6,
  uuidv7,
} from '@keywright/core'
import { composeKey, definitionOf } from '@keywright/core/internal'
import { describe, expect, it } from 'vitest'
import { sharedFolder } from '../../../test/harness/folders.ts'
import { needs } from '../../../test/harness/needs.ts'
import { codeOf, fixRandom } from './support.ts'

const load = (name: string) => JSON.parse(readFileSync(join(sharedFolder, 'vectors', `${name}.json`), 'utf8'))
const layoutOf = (strategy: any) => (definitionOf(strategy).source as any).layout

describe('reference vectors', needs('shared'), () => {
  it('writes and reads TSIDs as the Java libraries do', () => {
    const { pairs, parse, factory } = load('tsid')
    const [ids, strings] = [tsid({ node: 0, nodeBits: 0 }), tsid({ as: 'string' })]
    for (const { unsigned, string, unixMs, low22 } of pairs) {
      expect([ids.format(BigInt(unsigned)), ids.format(unsigned), strings.format(unsigned)]).toEqual([
        string,
        string,
        string,
      ])
      expect([ids.parse(string), strings.parse(string)]).toEqual([BigInt(unsigned), unsigned])
      expect(ids.inspect(BigInt(unsigned))).toEqual({ time: new Date(unixMs), node: 0, counter: low22 })
    }
    for (const { input, valid, unsigned } of parse) {
      if (valid) expect(ids.parse(input)).toBe(BigInt(unsigned))
      else
        expect(
          codeOf(() => ids.parse(input)),
          input,
        ).toBe('INVALID_KEY')
    }
    for (const { epochMs, nodeBits, node, counter, unixMs, unsigned } of factory) {
      const made = tsid({ epoch: epochMs, nodeBits, node })
      expect(made.inspect(BigInt(unsigned))).toEqual({ time: new Date(unixMs), node, counter })
      expect(composeKey(layoutOf(made), unixMs - epochMs, node, counter)).toBe(BigInt(unsigned))
    }
  })

  it.each([0, 1, 2])('makes TSID sequence %i', (index) => {
    const { nodeBits, node, randomAlways, steps } = load('tsid').sequences[index]
    fixRandom(randomAlways)
    // The sequences share a node. Moving epoch and clock together gives the same keys from a sequence of its own.
    const shift = index + 1
    let now = 0
    const ids = tsid({ node, nodeBits, epoch: 1_577_836_800_000 + shift, clock: () => now + shift })
    for (const step of steps) {
      now = step.clockMs
      expect(ids.format(ids.next())).toBe(step.string)
    }
  })

  it('reads snowflakes by a named layout and by its fields', () => {
    const { layouts, vectors } = load('snowflake')
    for (const vector of vectors) {
      const own = layouts[vector.layout]
      const node = own.fields
        .filter(([name]: string[]) => !['unused', 'time', 'sequence'].includes(name!))
        .reduce((sum: number, [name, bits]: any) => sum * 2 ** bits + vector[name], 0)
      for (const ids of [snowflake({ layout: vector.layout }), snowflake({ layout: own })]) {
        expect(ids.inspect(ids.parse(vector.id))).toEqual({
          time: new Date(vector.iso),
          node,
          counter: vector.sequence,
        })
        expect(ids.format(BigInt(vector.id))).toBe(vector.id)
      }
      const { next } = snowflake({ layout: vector.layout, node, clock: () => vector.unixMs })
      if (BigInt(vector.id) >= 2n ** 63n) expect(codeOf(next)).toBe('KEYS_EXHAUSTED')
      else expect(Array.from({ length: vector.sequence + 1 }, next).at(-1)).toBe(BigInt(vector.id))
    }
  })

  it('reads ULIDs', () => {
    const { valid, invalid } = load('ulid')
    for (const vector of valid) {
      expect(ulid().parse(vector.ulid)).toBe(vector.ulid.toUpperCase())
      expect(+ulid().inspect(vector.ulid).time).toBe(vector.unixMs)
      expect(
        ulid({ clock: () => vector.unixMs })
          .next()
          .slice(0, 10),
      ).toBe(vector.ulid.slice(0, 10).toUpperCase())
    }
    for (const vector of invalid) expect(codeOf(() => ulid().parse(vector.ulid))).toBe('INVALID_KEY')
  })

  it('counts ULIDs up by one, and borrows a millisecond where the random part overflows', () => {
    fixRandom(-3)
    const carried = ulid({ clock: () => 1_508_808_576_371 })
    expect(Array.from({ length: 4 }, carried.next).map((key) => key.slice(18))).toEqual([
      'ZZZXZZZX',
      'ZZZXZZZY',
      'ZZZXZZZZ',
      'ZZZY0000',
    ])
    fixRandom(-1)
    const { next } = ulid({ clock: () => 1_508_808_576_371 })
    expect([next(), next()]).toEqual([load('ulid').increments.at(-1).previous, '01BX5ZZKBMZZZZZZZZZZZZZZZZ'])
  })

  it('reads TypeIDs', () => {
    const { valid, invalid } = load('typeid')
    for (const { typeid: text, prefix, uuid } of valid)
      expect(typeid(prefix).inspect(text)).toMatchObject({ prefix, uuid })
    for (const { typeid: text } of invalid) {
      for (const prefix of ['', 'prefix'])
        expect(
          codeOf(() => typeid(prefix).parse(text)),
          text,
        ).toBe('INVALID_KEY')
    }
    for (const { name, typeid: text } of invalid) {
      const isAboutPrefix = name.startsWith('prefix-') && name !== 'prefix-empty'
      if (isAboutPrefix)
        expect(
          codeOf(() => typeid(text.slice(0, -27))),
          name,
        ).toBe('INVALID_OPTION')
    }
  })

  it('agrees with RFC 9562', () => {
    for (const { version, uuid, unixMs, name, namespace } of load('uuid-rfc9562').vectors) {
      expect(uuidv4().parse(uuid.toUpperCase())).toBe(uuid)
      if (name && version !== 3) expect(derivedUuid('{name}', { namespace, version }).of({ name })).toBe(uuid)
      if (version !== 6 && version !== 7) continue
      const ids = (version === 6 ? uuidv6 : uuidv7)({ clock: () => unixMs })
      expect(+ids.inspect(uuid).time).toBe(unixMs)
      const fixed = version === 6 ? 19 : 15
      expect(ids.next().slice(0, fixed)).toBe(uuid.slice(0, fixed))
    }
  })

  it('counts reverse ticks as .NET does', () => {
    const ids = reverseTicks()
    for (const { unixMs, subMsTicks, reverse } of load('reverse-ticks').vectors) {
      expect(+ids.inspect(reverse).time).toBe(unixMs)
      if (subMsTicks === 0) expect(ids.at(new Date(unixMs)).slice(0, 20)).toBe(`${reverse}-`)
    }
  })
})
