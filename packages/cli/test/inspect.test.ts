import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import {
  confirmationCode,
  derivedUuid,
  flake53,
  hilo,
  nanoid,
  publicId,
  reverseTicks,
  type Strategy,
  snowflake,
  tsid,
  typeid,
  ulid,
  uuidv6,
  uuidv7,
  uuidv8,
} from '@keywright/core'
import { describe, expect, it } from 'vitest'
import { inProcess } from '../../../test/cli/run.ts'
import { root, sharedFolder } from '../../../test/harness/index.ts'
import { needs } from '../../../test/harness/needs.ts'
import { recognise } from '../dist/inspect/recognise.js'

const NOW = Date.UTC(2026, 5, 1)
const time = new Date(NOW - 60_000)
const clock = () => time.getTime()
const vectors = (name: string) =>
  JSON.parse(readFileSync(join(sharedFolder, 'vectors', `${name}.json`), 'utf8'))
const expectReading = (id: unknown, reading: object) =>
  expect(recognise(String(id), NOW)).toContainEqual(expect.objectContaining(reading))

describe('inspect', () => {
  it('knows both CUIDs and Nano IDs, and takes other sizes with --as', () => {
    const formats = (id: string, as?: Strategy) => recognise(id, NOW, as).map(({ format }) => format)
    const first = { format: 'cuid', time: new Date('2018-08-28T00:00:00Z'), counter: 0, likely: true }
    expectReading(`c${first.time.getTime().toString(36)}0000qzrmn831i7rn`, first)
    expect(formats('tz4a98xxat96iws9zmbrgj3a')).toEqual(['cuid2'])
    expect(formats('V1StGXR8_Z5jdHi6B-myT')).toEqual(['nanoid'])
    expect(formats('V1StGXR8_Z', nanoid({ size: 10 }))).toEqual(['nanoid'])
  })

  it.each([
    uuidv6({ clock }),
    uuidv7({ clock }),
    ulid({ clock }),
    typeid('a_b', { clock }),
    reverseTicks({ clock }),
  ])('reads the time of a $name key', (ids) =>
    expectReading(ids.next(), { format: ids.name, time, likely: true }),
  )

  it('reads the time and node of each layout, with fields that make up the key', () => {
    const layouts = ['twitter', 'discord', 'instagram', 'sonyflake'] as const
    const all = [
      tsid({ node: 7, clock }),
      flake53({ node: 7, clock }),
      ...layouts.map((layout) => snowflake({ layout, node: 7, clock })),
    ]
    for (const ids of all) {
      const key = ids.next()
      const reading = recognise(String(key), NOW).find(
        (each) => each.format === ids.name && +each.time! === +time,
      )!
      expect(reading.node).toBe(7)
      expect(reading.layout.reduce((sum, { bits, value }) => (sum << BigInt(bits)) | value, 0n)).toBe(
        BigInt(key),
      )
    }
    expectReading(uuidv8({ node: 7, clock }).next(), { format: 'uuidv8', time, node: 7 })
  })

  it('names the formats that hold no time', () => {
    const namespace = '6ba7b810-9dad-11d1-80b4-00c04fd430c8'
    expectReading(derivedUuid('{a}', { namespace }).of({ a: 'x' }), { format: 'derivedUuid' })
    expectReading(confirmationCode(hilo()).encode(1234567n).toLowerCase(), {
      format: 'confirmationCode',
      key: 1234567n,
    })
    const secrets = [crypto.getRandomValues(new Uint8Array(32))]
    expectReading(publicId(tsid(), { prefix: 'user', secrets }).encode(5n), {
      format: 'publicId',
      prefix: 'user',
    })
    expect(recognise('42', NOW).map(({ format }) => format)).toEqual(['counter'])
  })

  it('takes an id as it is pasted', () => {
    const id = '017f22e2-79b0-7cc3-98c4-dc0c0c07398f'
    const bare = id.replaceAll('-', '')
    for (const text of [
      ` ${id.toUpperCase()}\r\n`,
      `"${id}",`,
      `{${id}}`,
      `urn:uuid:${id}`,
      bare,
      `0x${bare}`,
      `\uFEFF${id}`,
    ])
      expectReading(text, { format: 'uuidv7', text: id })
    expectReading('392311864492347219n', { format: 'tsid', text: '0AWE5HZP3SKTK' })
    for (const text of ['', '-5', '1.5', '18446744073709551616', id.slice(1), 'x'.repeat(100_000)])
      expect(() => recognise(text, NOW)).toThrow(/That is no UUID/)
  })

  it("agrees with other implementations' vectors", needs('shared'), () => {
    for (const { uuid, version, unixMs } of vectors('uuid-rfc9562').vectors)
      if (unixMs && version !== 8) expectReading(uuid, { format: `uuidv${version}`, time: new Date(unixMs) })
    for (const { string, unixMs } of vectors('tsid').pairs)
      expectReading(string, { format: 'tsid', time: new Date(unixMs) })
    for (const { typeid: id, prefix, uuid } of vectors('typeid').valid)
      expectReading(id, { format: 'typeid', prefix, uuid })
    for (const { ulid: id, unixMs } of vectors('ulid').valid)
      expectReading(id, { format: 'ulid', time: new Date(unixMs) })
  })

  it('prints each format that fits, or the one that is named', async () => {
    const { stdout } = await inProcess(root, 'inspect 1400000000000000000')
    expect(stdout).toMatch(/^7 formats fit/)
    expect(stdout).toMatch(
      /snowflake \(twitter\)\n.*\n {2}time +2021-06-02T08:03:05\.399Z\n(.*\n)+ +node +10 bits +[01]{10}\n/,
    )
    const named = await inProcess(root, ['inspect', '4194309', '--as', 'tsid({ epoch: 1000 })', '--json'])
    expect(JSON.parse(named.stdout).readings).toMatchObject([
      { time: '1970-01-01T00:00:01.001Z', node: 0, counter: 5 },
    ])
    expect(await inProcess(root, 'inspect nope')).toMatchObject({ status: 1, stdout: '' })
  })
})
