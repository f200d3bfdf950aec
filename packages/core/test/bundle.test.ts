import { createContext, runInContext } from 'node:vm'
import { gzipSync } from 'node:zlib'
import * as keywright from '@keywright/core'
import { build } from 'esbuild'
import { describe, expect, it } from 'vitest'
import { root } from '../../../test/harness/folders.ts'
import { T } from './support.ts'

async function bundle(names: string, format: 'esm' | 'iife') {
  const stdin = { contents: `export ${names} from 'keywright'`, resolveDir: root }
  const { outputFiles } = await build({
    stdin,
    format,
    globalName: 'copy',
    bundle: true,
    minify: true,
    platform: 'browser',
    write: false,
  })
  return outputFiles[0]!.text
}

describe('in a browser bundle', () => {
  const strategies =
    'uuidv4 uuidv6 uuidv7 uuidv8 ulid nanoid typeid tsid snowflake flake53 hilo partitioned pooled appId localId derived reverseTicks identity custom'

  it.each(strategies.split(' '))('%s costs under 3 kB gzipped', async (name) => {
    expect(gzipSync(await bundle(`{ ${name} }`, 'esm')).length).toBeLessThan(3000)
  })

  it('holds the library of cuid2 only where that is imported', async () => {
    const hashes = async (names: string) =>
      (await bundle(`{ ${names} }`, 'esm')).includes('Length must be between')
    expect([await hashes('cuid2'), await hashes('uuidv7, nanoid, derivedUuid')]).toEqual([true, false])
  })

  it('imports and declares without crypto, and gives the public ids that Node gives', async () => {
    const context = createContext({ TextEncoder, TextDecoder, atob })
    runInContext(await bundle('*', 'iife'), context)
    const options = { prefix: 'user', secrets: ['AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8='] }
    expect(runInContext('[typeof process, typeof crypto].join()', context)).toBe('undefined,undefined')
    // Text encoders from outside would make arrays of another realm, unlike a browser's own.
    runInContext(
      '{ const Outer = TextEncoder; TextEncoder = class { encode = (text) => Uint8Array.from(new Outer().encode(text)) } }',
      context,
    )
    for (const strategy of [
      keywright.tsid({ node: 1 }),
      keywright.uuidv7(),
      keywright.ulid(),
    ] as keywright.Strategy[]) {
      const keys = Array.from({ length: 3 }, strategy.next)
      const portable = context.copy.publicId(context.copy[strategy.name](), options)
      const ids = keywright.publicId(strategy, options).encodeMany(keys as any)
      expect([[...portable.encodeMany(keys)], keys.map(portable.encode), ids.map(portable.decode)]).toEqual([
        ids,
        ids,
        keys,
      ])
    }
  })
})

describe('two copies in one process', () => {
  it('share each node, the reset and the error class', async () => {
    const copy = new Function(`${await bundle('*', 'iife')}; return copy`)()
    const generators = [keywright, copy, keywright].map(({ snowflake }) =>
      snowflake({ node: 9, clock: () => T }),
    )
    const keys = Array.from({ length: 9000 }, (_, at) => generators[at % 3].next())
    expect(new Set(keys).size).toBe(9000)

    const ulids = copy.ulid({ clock: () => T })
    const before = ulids.next()
    keywright.resetAfterSnapshot()
    expect(ulids.next().slice(10, 22)).not.toBe(before.slice(10, 22))
    expect(() => copy.tsid().next()).toThrow(keywright.KeywrightError)
  })
})
