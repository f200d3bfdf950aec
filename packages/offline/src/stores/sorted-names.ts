/** A block is split at this size, so that adding or deleting a name moves only a few others. */
const BLOCK_NAMES = 512

/** A set of names in order, from which those with a prefix are read without looking at the rest. */
export class SortedNames {
  /** Each block is in order and not empty, and so is the list of them. */
  readonly #blocks: string[][] = []

  add(name: string): void {
    const { block, blockAt, at } = this.#placeOf(name)
    if (!block) this.#blocks.push([name])
    if (!block || block[at] === name) return
    block.splice(at, 0, name)
    if (block.length >= BLOCK_NAMES) this.#blocks.splice(blockAt + 1, 0, block.splice(BLOCK_NAMES / 2))
  }

  delete(name: string): void {
    const { block, blockAt, at } = this.#placeOf(name)
    if (block?.[at] !== name) return
    block.splice(at, 1)
    if (block.length === 0) this.#blocks.splice(blockAt, 1)
  }

  *startingWith(prefix: string): Generator<string> {
    const start = this.#placeOf(prefix)
    for (let blockAt = start.blockAt; blockAt < this.#blocks.length; blockAt++) {
      const block = this.#blocks[blockAt] ?? []
      for (const name of blockAt === start.blockAt ? block.slice(start.at) : block) {
        if (!name.startsWith(prefix)) return
        yield name
      }
    }
  }

  /** Where `name` is, or would be. One that follows all others belongs at the end of the last block. */
  #placeOf(name: string): { block: string[] | undefined; blockAt: number; at: number } {
    const blocks = this.#blocks
    const blockAt = countWhile(blocks.length - 1, (at) => (blocks[at]?.at(-1) as string) < name)
    const block = blocks[blockAt]
    const at = block ? countWhile(block.length, (at) => (block[at] as string) < name) : 0
    return { block, blockAt, at }
  }
}

/** Binary search: how many places from 0 up to `length` pass a test that only the first ones pass. */
function countWhile(length: number, passes: (at: number) => boolean): number {
  let low = 0
  let high = length
  while (low < high) {
    const middle = (low + high) >>> 1
    if (passes(middle)) low = middle + 1
    else high = middle
  }
  return low
}
