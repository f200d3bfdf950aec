import { onReset } from './reset.js'

const POOL_WORDS = 2048

// One call to the system's generator costs as much as several hundred reads of this pool.
const pool: Int32Array<ArrayBuffer> = /* @__PURE__ */ new Int32Array(POOL_WORDS)
const state: { left: number; resets: number } = { left: 0, resets: 0 }

function drop(): void {
  state.left = 0
  state.resets++
}

function refill(): void {
  crypto.getRandomValues(pool)
  state.left = POOL_WORDS
  onReset(drop)
}

/** 32 cryptographically random bits, as a signed integer. */
export function randomWord(): number {
  if (state.left === 0) refill()
  return pool[--state.left] as number
}

/** Changes at each reset, so that a generator can tell that the random bits it holds may have been cloned. */
export function resetCount(): number {
  return state.resets
}
