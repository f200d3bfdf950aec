import { onReset } from './reset.js'

const POOL_WORDS = 2048

// One call to the system's generator costs as much as several hundred reads of this pool.
const pool: Int32Array<ArrayBuffer> = /* @__PURE__ */ new Int32Array(POOL_WORDS)
let left = 0
let resets = 0

function drop(): void {
  left = 0
  resets++
}

/** 32 cryptographically random bits, as a signed integer. */
export function randomWord(): number {
  if (left === 0) {
    crypto.getRandomValues(pool)
    left = POOL_WORDS
    onReset(drop)
  }
  return pool[--left] as number
}

/** Changes at each reset, so that a generator can tell that the random bits it holds may have been cloned. */
export function resetCount(): number {
  return resets
}
