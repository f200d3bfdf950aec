import * as keywright from '@keywright/core'
import { buildStrategy, definitionOf, parseStrategy } from '@keywright/core/internal'
import { describe, expect, it } from 'vitest'
import { codeOf, T } from './support.ts'

const { custom, flake53, hilo, identity, snowflake, tsid, typeid, ulid, uuidv4, uuidv7 } = keywright
const build = (text: string) => buildStrategy(parseStrategy(text))

describe('parse', () => {
  it('forgives case and surrounding space, but not in a TypeID', () => {
    for (const ids of [
      uuidv7(),
      ulid(),
      tsid({ node: 1 }),
      snowflake({ node: 1 }),
      keywright.reverseTicks(),
    ] as keywright.Strategy[]) {
      const key = ids.next()
      const text = ids.format(key)
      for (const pasted of [text.toLowerCase(), text.toUpperCase(), ` ${text}\r\n`, `\ufeff${text}`])
        expect(ids.parse(pasted)).toBe(key)
      for (const bad of ['', ' ', null, undefined, {}, [text], `${text}x`])
        expect(codeOf(() => ids.parse(bad))).toBe('INVALID_KEY')
    }
    const key = typeid('user').next()
    for (const bad of [key.toUpperCase(), ` ${key}`, `${key}\n`, typeid('post').next()]) {
      expect(codeOf(() => typeid('user').parse(bad))).toBe('INVALID_KEY')
    }
  })

  it('takes a UUID of any version, which only inspect refuses', () => {
    const old = uuidv4().next()
    expect(uuidv7().parse(old)).toBe(old)
    expect(codeOf(() => uuidv7().inspect(old))).toBe('INVALID_KEY')
  })

  it('reads an integer exactly or not at all', () => {
    expect([5, 5n, '5'].map(hilo().parse)).toEqual([5n, 5n, 5n])
    expect([identity().parse('5'), identity({ as: 'string' }).parse(5n)]).toEqual([5, '5'])
    for (const bad of ['05', '-1', '1e3', '0x10', '1.0', 1.5, -1, Number.NaN, 2n ** 63n, true]) {
      expect(
        codeOf(() => hilo().parse(bad)),
        String(bad),
      ).toBe('INVALID_KEY')
    }
    expect(codeOf(() => tsid().parse(2 ** 60))).toBe('UNSAFE_NUMBER')
    expect(codeOf(() => flake53().parse('9007199254740993'))).toBe('INVALID_KEY')
  })

  it('is offered as a Standard Schema', () => {
    const { validate } = tsid().schema['~standard']
    expect(validate('0AWE5HZP3SKTK')).toEqual({ value: 392311864492347219n })
    for (const bad of ['nope', 2 ** 60])
      expect(validate(bad)).toEqual({ issues: [{ message: expect.any(String) }] })
  })
})

describe('TSIDs held as decimal strings', () => {
  const strings = tsid({ node: 2, as: 'string' })

  it('format, inspect and parse like their bigints, under either type', () => {
    const key = strings.next()
    expect(strings.parse(key)).toBe(key)
    for (const ids of [strings, tsid()]) {
      expect(ids.format(key)).toBe(tsid().format(BigInt(key)))
      expect(ids.inspect(key)).toEqual(tsid().inspect(BigInt(key)))
      expect(String(ids.parse(ids.format(key)))).toBe(key)
    }
  })

  it('read 13 digits as a key where a key is due, and as base 32 where text is', () => {
    expect(strings.format('1234567890123')).toBe(tsid().format(1234567890123n))
    expect(strings.inspect('1234567890123')).toEqual(tsid().inspect(1234567890123n))
    expect(strings.parse('1000000000000')).toBe(String(2n ** 60n))
    expect(codeOf(() => tsid().inspect('1000000000000'))).toBe('INVALID_KEY')
  })

  it('are never made with 13 digits', () => {
    const at = (minutes: number) =>
      tsid({ node: 2, as: 'string', epoch: T - minutes * 60_000, clock: () => T })
    expect(codeOf(at(10).next)).toBe('INVALID_OPTION')
    for (const ids of [at(0), at(3), at(40)]) {
      const key = ids.next()
      expect(ids.parse(key)).toBe(key)
    }
  })
})

describe('declarations', () => {
  it.each([
    ['tsid', 'bigint', 'int64', { kind: 'leased-node', nodes: [512, 1022] }],
    ['snowflake({ nodes: [600, 700], as: "string" })', 'string', 'int64', { nodes: [600, 700] }],
    ['flake53', 'number', 'int64', { nodes: [16, 30] }],
    [
      'hilo({ blockSize: 2, name: "orders" })',
      'bigint',
      'int64',
      { kind: 'hilo', blockSize: 2, name: 'orders' },
    ],
    ['partitioned({ size: 1000, as: "number" })', 'number', 'int32', { kind: 'partitioned', size: 1000 }],
    ['pooled({ size: 100 })', 'bigint', 'int64', { kind: 'pooled', size: 100, lowWater: 25 }],
    ['appId', 'number', 'int32', { kind: 'app-id' }],
    ['localId', 'number', 'int32', { kind: 'local-id' }],
    ['identity({ as: "bigint" })', 'bigint', 'int64', { kind: 'database' }],
  ])('%s needs a database for keys, but not for text', (text, valueType, kind, source) => {
    const ids = build(text)
    expect(definitionOf(ids)).toMatchObject({ valueType, column: { kind }, source })
    expect(codeOf(ids.next)).toBe('NOT_CONNECTED')
    expect(String(ids.parse(ids.format(ids.parse(37))))).toBe('37')
  })

  it.each([
    'uuidv4({ node: 1 })',
    'uuidv7({ clock: 5 })',
    'uuidv7(5)',
    'uuidv8',
    'uuidv8({ node: 4096 })',
    'typeid',
    'typeid("User")',
    'tsid({ nodeId: 1 })',
    'tsid({ node: 1024 })',
    'tsid({ node: -1 })',
    'tsid({ node: 1.5 })',
    'tsid({ node: "1" })',
    'tsid({ nodeBits: 21 })',
    'tsid({ nodeBits: 1 })',
    'tsid({ as: "number" })',
    'tsid({ epoch: -1 })',
    'tsid({ nodes: [0, 600] })',
    'tsid({ nodes: [600, 1023] })',
    'tsid({ nodes: [700, 600] })',
    'tsid({ nodes: 600 })',
    'tsid({ node: 1, nodes: [600, 700] })',
    'flake53({ node: 32 })',
    'snowflake({ layout: "toString" })',
    'snowflake({ layout: { fields: [["time", 41], ["node", 10], ["sequence", 12]] } })',
    'snowflake({ epoch: 0, layout: { fields: [["node", 10], ["time", 41], ["sequence", 12]] } })',
    'snowflake({ epoch: 0, layout: { fields: [["time", 41], ["a", 5], ["sequence", 12], ["b", 5]] } })',
    'snowflake({ epoch: 0, layout: { fields: [["time", 43], ["node", 10], ["sequence", 12]] } })',
    'snowflake({ epoch: 0, layout: { fields: [] } })',
    'hilo({ blockSize: 0 })',
    'hilo({ name: "" })',
    'partitioned',
    'pooled({ size: 5, lowWater: 5 })',
    'identity({ as: "int" })',
    'derivedUuid("{a}")',
    'derivedUuid("{a}", { namespace: "mine" })',
  ])('%s is refused', (text) => {
    const call = parseStrategy(text)
    expect(codeOf(() => buildStrategy(call))).toBe('INVALID_OPTION')
  })
})

describe('custom', () => {
  it('keeps its keys inside their column', () => {
    const made = ['abc', 'abcd', 5]
    const ids = custom({ next: () => made.shift() as string, parse: (text) => text, column: 'varchar(3)' })
    expect([ids.next(), codeOf(ids.next), codeOf(ids.next)]).toEqual(['abc', 'INVALID_KEY', 'INVALID_KEY'])
    expect(codeOf(custom({ next: () => 2 ** 31, parse: Number, column: 'int' }).next)).toBe('INVALID_KEY')
    expect(codeOf(custom({ next: () => 2n ** 63n, parse: BigInt, column: 'bigint' }).next)).toBe(
      'INVALID_KEY',
    )
  })

  it('reports what its parser throws as INVALID_KEY', () => {
    const ids = custom({ next: () => 1n, parse: (text) => BigInt(text), column: 'bigint' })
    expect([ids.parse('7'), ids.parse(7n), ids.format(7n), codeOf(() => ids.parse('x'))]).toEqual([
      7n,
      7n,
      '7',
      'INVALID_KEY',
    ])
  })
})
