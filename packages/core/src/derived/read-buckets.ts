import { checkOptions, integerOption, invalidOption } from '../options.js'

export interface ReadBucketsOptions {
  /** The most rows to yield. Default: all. */
  readonly limit?: number | undefined
  /** The most reads in flight. Default: 4. */
  readonly concurrency?: number | undefined
}

export interface BucketRead {
  /** How many rows were still wanted when this read began; `undefined` without a limit. */
  readonly limit: number | undefined
  /** Aborted once the rows are no longer wanted. */
  readonly signal: AbortSignal
}

/**
 * Yields the rows of each bucket in the order of `keys`, reading ahead in parallel. With keys from `between` and a
 * `read` that returns a bucket's newest rows first, that is newest first. A failed read throws when its turn comes.
 */
export async function* readBuckets<Key, Row>(
  keys: Iterable<Key>,
  read: (key: Key, options: BucketRead) => PromiseLike<Iterable<Row>> | Iterable<Row>,
  options: ReadBucketsOptions = {},
): AsyncGenerator<Row, void> {
  checkOptions('readBuckets', options, ['limit', 'concurrency'])
  if (typeof read !== 'function' || typeof keys === 'string' || !keys?.[Symbol.iterator]) {
    throw invalidOption('readBuckets() takes a list of keys and a function that reads one bucket.')
  }
  const concurrency = integerOption('readBuckets', 'concurrency', options.concurrency ?? 4, 1, 256)
  const { limit = Infinity } = options
  let left =
    limit === Infinity ? limit : integerOption('readBuckets', 'limit', limit, 0, Number.MAX_SAFE_INTEGER)
  const controller = new AbortController()
  const start = async (key: Key): Promise<Iterable<Row>> =>
    read(key, { limit: left === Infinity ? undefined : left, signal: controller.signal })
  const unread = keys[Symbol.iterator]()
  const reads: Promise<Iterable<Row>>[] = []
  try {
    while (left > 0) {
      while (reads.length < concurrency) {
        const key = unread.next()
        if (key.done) break
        const rows = start(key.value)
        // A read that fails before its turn, or is never needed, must not end the process.
        rows.catch(() => undefined)
        reads.push(rows)
      }
      if (reads.length === 0) return
      for (const row of (await reads.shift()) ?? []) {
        yield row
        if (--left === 0) return
      }
    }
  } finally {
    controller.abort()
    unread.return?.()
  }
}
