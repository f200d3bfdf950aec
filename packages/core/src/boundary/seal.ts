import { aeskw } from '@noble/ciphers/aes.js'
import { hkdf } from '@noble/hashes/hkdf.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { type BlockCipher, blockCipher } from './block-cipher.js'

export const BLOCK_BYTES = 16

/** One secret's keys for one kind of public id. */
export interface Seal {
  /** 0 to 31. It depends on the secret alone, not on its place in the list; two secrets may share one. */
  readonly tag: number
  readonly cipher: BlockCipher
  /** Encrypts whole 8-byte words, and adds one as the check. */
  close(payload: Uint8Array): Uint8Array
  /** The payload, if the check holds. */
  open(sealed: Uint8Array): Uint8Array | undefined
}

export function sealOf(secret: Uint8Array, info: string): Seal {
  const derived = hkdf(sha256, secret, undefined, utf8ToBytes(info), 33)
  const key = derived.slice(0, 32)
  const cipher = blockCipher(key)
  return {
    tag: (derived[32] as number) & 31,
    cipher,
    close(payload: Uint8Array): Uint8Array {
      if (payload.length > 8) return aeskw(key).encrypt(payload)
      const block = new Uint8Array(BLOCK_BYTES)
      block.set(payload)
      return cipher.encrypt(block)
    },
    open(sealed: Uint8Array): Uint8Array | undefined {
      if (sealed.length === BLOCK_BYTES) {
        const block = cipher.decrypt(sealed)
        let check = 0
        for (let at = 8; at < BLOCK_BYTES; at++) check |= block[at] as number
        return check === 0 ? block.subarray(0, 8) : undefined
      }
      try {
        return aeskw(key).decrypt(sealed)
      } catch {
        return undefined
      }
    },
  }
}
