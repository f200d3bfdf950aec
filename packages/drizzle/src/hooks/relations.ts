import type { DialectName } from '@keywright/sql/internal'
import { is, SQL, type SQLChunk, StringChunk, sql } from 'drizzle-orm'
import { declarationOf } from '../columns/declaration.js'
import type { Database } from '../database.js'
import { wrapOnce } from './changed.js'
import { sqlBuilderOf } from './database.js'

interface Built {
  readonly sql: SQL
  readonly selection: readonly { readonly field: unknown }[]
}

type Build = (this: object, query: { readonly nestedQueryRelation?: unknown }) => Built

const BUILDERS: readonly string[] = [
  'buildRelationalQuery',
  'buildRelationalQueryWithoutPK',
  'buildRelationalQueryWithoutLateralSubqueries',
]

/**
 * Drizzle 0.45 carries the rows of `with:` in JSON, which rounds 64-bit numbers and garbles bytes, so this
 * casts our columns to text there. Where it finds no such SQL, the columns refuse a damaged value instead.
 */
export function keepNestedKeysExact(db: Database, dialect: DialectName): void {
  const builder = sqlBuilderOf(db)
  for (const name of BUILDERS.filter((name) => name in builder)) {
    wrapOnce<Build>(
      builder,
      name,
      (build) =>
        function (query: Parameters<Build>[0]): Built {
          const built = build.call(this, query)
          if (query.nestedQueryRelation) castKeys(built, dialect)
          return built
        },
    )
  }
}

function castKeys({ sql: query, selection }: Built, dialect: DialectName): void {
  // The list holds a comma between each two fields.
  const list = firstJsonArray(query)
  if (list?.length !== selection.length * 2 - 1) return
  for (const [at, { field }] of selection.entries()) {
    const declaration = declarationOf(field)
    if (!declaration || declaration.role === 'version') continue
    const { storage } = declaration
    const value = list[at * 2]
    if (storage === 'uuid-bytes') list[at * 2] = sql`hex(${value})`
    else if (storage === 'int64' || storage === 'bytes') {
      list[at * 2] = sql`cast(${value} as ${sql.raw(dialect === 'mysql' ? 'char' : 'text')})`
    }
  }
}

function firstJsonArray({ queryChunks }: SQL): SQLChunk[] | undefined {
  const [head, list] = queryChunks
  if (is(head, StringChunk) && /^json_(build_)?array\($/.test(head.value.join('')) && is(list, SQL)) {
    return list.queryChunks
  }
  for (const chunk of queryChunks) {
    const found = is(chunk, SQL) ? firstJsonArray(chunk) : undefined
    if (found) return found
  }
  return undefined
}
