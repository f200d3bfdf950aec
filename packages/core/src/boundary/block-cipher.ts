import { ecb } from '@noble/ciphers/aes.js'

/** AES-256 on each 16-byte block alone. Give it whole blocks only: a reused cipher would keep the rest. */
export interface BlockCipher {
  encrypt(blocks: Uint8Array): Uint8Array
  decrypt(blocks: Uint8Array): Uint8Array
}

interface NodeCipher {
  setAutoPadding(on: boolean): NodeCipher
  update(blocks: Uint8Array): Uint8Array
}

type NodeCrypto = Record<
  'createCipheriv' | 'createDecipheriv',
  (name: string, key: Uint8Array, iv: null) => NodeCipher
>

/** Asks for `node:crypto` at run time, so that no bundler sees an import of it. */
function nativeCipher(key: Uint8Array): BlockCipher | undefined {
  const runtime = globalThis as { process?: { getBuiltinModule?(name: string): NodeCrypto | undefined } }
  try {
    const native = runtime.process?.getBuiltinModule?.('node:crypto')
    if (!native) return undefined
    const cipher = native.createCipheriv('aes-256-ecb', key, null).setAutoPadding(false)
    const decipher = native.createDecipheriv('aes-256-ecb', key, null).setAutoPadding(false)
    const holdsNothingBack = decipher.update(cipher.update(new Uint8Array(16))).length === 16
    return holdsNothingBack
      ? { encrypt: (blocks) => cipher.update(blocks), decrypt: (blocks) => decipher.update(blocks) }
      : undefined
  } catch {
    // Some runtimes imitate only part of the module. The portable cipher gives the same bytes.
    return undefined
  }
}

export function blockCipher(key: Uint8Array): BlockCipher {
  return (
    nativeCipher(key) ?? {
      encrypt: (blocks) => ecb(key, { disablePadding: true }).encrypt(blocks),
      decrypt: (blocks) => ecb(key, { disablePadding: true }).decrypt(blocks),
    }
  )
}
