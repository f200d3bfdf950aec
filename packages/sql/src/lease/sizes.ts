/**
 * How many keys to lease, and at how few to lease again, given the keys that callers wait for, the keys
 * in hand and the largest key of the column.
 */
export type BlockSizes = (missing: number, left: number, max: number) => { count: number; lowWater: number }

const FIRST_BLOCK = 1000
const LARGEST_BLOCK = 1_000_000
const GROW_WITHIN_MS = 10_000
const SHRINK_AFTER_MS = 60_000
/** An adaptive block, which a restart wastes, is at most this share of the column's range. */
const LARGEST_SHARE = 1 / 10_000

/** The next block or partition is fetched once a tenth is used, which leaves the rest to ride out an outage. */
export function lowWaterOf(size: number): number {
  return Math.floor(size * 0.9)
}

function blocksOf(size: number, missing: number): ReturnType<BlockSizes> {
  return { count: Math.max(1, Math.ceil(missing / size)) * size, lowWater: lowWaterOf(size) }
}

export function fixedBlocks(size: number): BlockSizes {
  return (missing) => blocksOf(size, missing)
}

/** Blocks that double while they go quickly, and halve when they last. */
export function adaptiveBlocks(): BlockSizes {
  let size = FIRST_BLOCK
  let lastMs: number | undefined
  return (missing, _left, max) => {
    const nowMs = performance.now()
    if (lastMs !== undefined && nowMs - lastMs < GROW_WITHIN_MS) size *= 2
    if (lastMs !== undefined && nowMs - lastMs > SHRINK_AFTER_MS) size = Math.max(FIRST_BLOCK, size >> 1)
    size = Math.min(size, LARGEST_BLOCK, Math.ceil(max * LARGEST_SHARE))
    lastMs = nowMs
    return blocksOf(size, missing)
  }
}

/** Tops the stock up to `size`, beyond what callers wait for. */
export function pool(size: number, lowWater: number): BlockSizes {
  return (missing, left) => ({ count: missing > 1 ? missing + size : size - left, lowWater })
}
