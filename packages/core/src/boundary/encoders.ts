import { utf8ToBytes } from '@noble/hashes/utils.js'
import { textOf } from '../text/digits.js'
import { digitsFor, writeBytes } from './id-text.js'
import type { Payload } from './payload.js'
import { BLOCK_BYTES, type Seal } from './seal.js'

export interface Encoder {
  encode(key: unknown): string
  encodeMany(keys: readonly unknown[]): string[]
}

const BATCH = 128

export function payloadEncoder(head: string, seal: Seal, payload: Payload): Encoder {
  const decoder = new TextDecoder()
  function encode(key: unknown): string {
    const sealed = seal.close(payload.write(key))
    const digits = new Uint8Array(digitsFor(sealed.length))
    writeBytes(digits, 0, sealed, 0, sealed.length)
    return head + decoder.decode(digits)
  }
  return { encode, encodeMany: (keys) => Array.from(keys, encode) }
}

/** A call of the cipher or of the text decoder costs far more than a block does, so a batch shares one of each. */
export function integerEncoder(head: string, seal: Seal, toInteger: (key: unknown) => bigint): Encoder {
  const length = head.length + digitsFor(BLOCK_BYTES)
  const codes = utf8ToBytes(head.padEnd(length).repeat(BATCH))
  const firstCodes = Array.from(codes.subarray(0, length))
  // The second half of each block, the check, is never written and stays zero.
  const blocks = new Uint8Array(BATCH * BLOCK_BYTES)
  const firstBlock = blocks.subarray(0, BLOCK_BYTES)
  const view = new DataView(blocks.buffer)
  const decoder = new TextDecoder()

  function place(block: number, key: unknown): void {
    const at = block * BLOCK_BYTES
    // The key of an `int` column needs no bigint.
    if (typeof key === 'number' && key >>> 0 === key) {
      view.setUint32(at, 0)
      view.setUint32(at + 4, key)
    } else view.setBigUint64(at, toInteger(key))
  }

  function encode(key: unknown): string {
    place(0, key)
    writeBytes(codes, head.length, seal.cipher.encrypt(firstBlock), 0, BLOCK_BYTES)
    for (let at = head.length; at < length; at++) firstCodes[at] = codes[at] as number
    return textOf(firstCodes)
  }

  function encodeMany(keys: readonly unknown[]): string[] {
    const ids: string[] = []
    for (let from = 0; from < keys.length; from += BATCH) {
      const count = Math.min(BATCH, keys.length - from)
      for (let at = 0; at < count; at++) place(at, keys[from + at])
      const sealed = seal.cipher.encrypt(blocks.subarray(0, count * BLOCK_BYTES))
      for (let at = 0; at < count; at++) {
        writeBytes(codes, at * length + head.length, sealed, at * BLOCK_BYTES, (at + 1) * BLOCK_BYTES)
      }
      const text = decoder.decode(codes.subarray(0, count * length))
      for (let at = 0; at < count; at++) ids.push(text.slice(at * length, (at + 1) * length))
    }
    return ids
  }

  return { encode, encodeMany }
}
