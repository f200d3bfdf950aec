/**
 * Drizzle 0.45's query cache names a query by the JSON of its parameters, and most caches store results as
 * JSON. JSON has no bigint, which 64-bit keys need on several drivers, so this hides them from the cache.
 */
import { isRecord } from '@keywright/sql/internal'
import type { DrizzleDb } from '../database.js'
import { wrapOnce } from './changed.js'
import { kindsOf, sessionOf } from './database.js'

interface Cached {
  readonly cache?: unknown
  readonly cacheConfig?: unknown
  readonly queryMetadata?: { readonly type: string }
}

type WithCache = (this: Cached, text: string, params: unknown[], query: () => Promise<unknown>) => unknown

export function hideBigintsFromCache(db: DrizzleDb): void {
  const session = sessionOf(db)
  if (!isCache(session.cache)) return
  wrapOnce<WithCache>(
    Object.getPrototypeOf(session.prepareQuery({ sql: 'select 1', params: [] })),
    'queryWithCache',
    (withCache) =>
      function (text, params, query): unknown {
        const reads = this.cacheConfig && this.queryMetadata?.type === 'select' && isCache(this.cache)
        if (!reads) return withCache.call(this, text, params, query)
        const packed = withCache.call(this, text, params.map(pack), async () => mapCells(await query(), pack))
        return Promise.resolve(packed).then((result) => mapCells(result, unpack))
      },
  )
}

function isCache(cache: unknown): boolean {
  return cache !== undefined && !kindsOf(cache).includes('NoopCache')
}

function pack(value: unknown): unknown {
  return typeof value === 'bigint' ? { keywrightBigint: String(value) } : value
}

function unpack(value: unknown): unknown {
  return isRecord(value) && typeof value.keywrightBigint === 'string' ? BigInt(value.keywrightBigint) : value
}

/** A result is a list of rows, or has one as `rows`. Rows become arrays: JSON drops the indexes of libsql's. */
function mapCells(result: unknown, map: (cell: unknown) => unknown): unknown {
  if (Array.isArray(result)) {
    return result.map((row) => (typeof row?.length === 'number' ? Array.from(row, map) : row))
  }
  const { rows } = (result ?? {}) as { rows?: unknown }
  return Array.isArray(rows) ? { ...(result as object), rows: mapCells(rows, map) } : result
}
