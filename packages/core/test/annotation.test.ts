import { buildStrategy, parseStrategy, strategyCode } from '@keywright/core/internal'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { codeOf, seeded } from './support.ts'

describe('parseStrategy', () => {
  it('reads calls as TypeScript spells them', () => {
    expect(parseStrategy('\ufeff tsid\r\n')).toEqual({ name: 'tsid', args: [] })
    expect(parseStrategy("typeid ( 'user', )")).toEqual({ name: 'typeid', args: ['user'] })
    expect(parseStrategy('x({ size: 1_000, "nodes": [1e3, -2,], on: true })').args).toEqual([
      { size: 1000, nodes: [1000, -2], on: true },
    ])
  })

  it.each([
    '',
    'tsid(',
    'tsid() x',
    'tsid(node)',
    'tsid({ node: process.pid })',
    'hilo({ blockSize: 1 + 1 })',
    'typeid(`a`)',
    'tsid({ a: 1, a: 2 })',
    'tsid({ __proto__: { node: 1 } })',
    'hilo({ blockSize: 010 })',
    'hilo({ blockSize: 1e999 })',
    `x(${'['.repeat(500)}`,
    `typeid("${'a'.repeat(3000)}")`,
  ])('refuses text %#', (text) => {
    expect(codeOf(() => parseStrategy(text))).toBe('INVALID_OPTION')
  })

  it('gives code in which arguments stay data', () => {
    expect(strategyCode(parseStrategy('hilo({blockSize:500})'))).toBe('hilo({ blockSize: 500 })')
    fc.assert(
      fc.property(fc.string(), fc.string(), (name, text) => {
        fc.pre(name !== '__proto__')
        const args = [text, { [name]: [text] }]
        const code = strategyCode(parseStrategy(`f(${JSON.stringify(args).slice(1, -1)})`))
        expect(new Function('f', `return ${code}`)((...given: unknown[]) => given)).toEqual(args)
      }),
      seeded,
    )
  })
})

describe('buildStrategy', () => {
  const build = (text: string) => buildStrategy(parseStrategy(text))

  it('says what to write instead', () => {
    expect(() => build('UUIDv7')).toThrow('Write uuidv7.')
    expect(() => build('constructor')).toThrow('Choose one of')
    expect(() => build('custom')).toThrow('use("name")')
    expect(() => build('tsid({}, {})')).toThrow('too many arguments')
  })
})
