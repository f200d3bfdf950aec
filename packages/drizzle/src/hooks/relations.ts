import type { DialectName } from '@keywright/sql/internal'
import { type Column, is, SQL, type SQLChunk, StringChunk, sql } from 'drizzle-orm'
import { declarationOf, type KeyDeclaration } from '../columns/declaration.js'
import type { DrizzleDb } from '../database.js'
import { wrapOnce } from './changed.js'
import { sqlBuilderOf } from './database.js'

type KeyStorage = KeyDeclaration['storage']

interface RelationalQuery {
  readonly sql: SQL
  readonly selection: readonly { readonly field: unknown }[]
}

type BuildRelationalQuery = (
  this: object,
  query: { readonly nestedQueryRelation?: unknown },
) => RelationalQuery

const BUILDERS: readonly string[] = [
  'buildRelationalQuery',
  'buildRelationalQueryWithoutPK',
  'buildRelationalQueryWithoutLateralSubqueries',
]

/**
 * Drizzle 0.45 carries the rows of `with:` in JSON, which rounds 64-bit numbers and garbles bytes, so this
 * casts our columns to text there. Where it finds no such SQL, the columns refuse a damaged value instead.
 */
export function keepNestedKeysExact(db: DrizzleDb, dialect: DialectName): void {
  const builder = sqlBuilderOf(db)
  for (const name of BUILDERS.filter((name) => name in builder)) {
    wrapOnce<BuildRelationalQuery>(
      builder,
      name,
      (build) =>
        function (query: Parameters<BuildRelationalQuery>[0]): RelationalQuery {
          const built = build.call(this, query)
          if (query.nestedQueryRelation) castKeys(built, dialect)
          return built
        },
    )
  }
}

function castKeys({ sql: query, selection }: RelationalQuery, dialect: DialectName): void {
  // The list holds a comma between each two fields.
  const list = firstJsonArray(query)
  if (list?.length !== selection.length * 2 - 1) return
  for (const [at, { field }] of selection.entries()) {
    const declaration = declarationOf(field)
    if (!declaration || declaration.role === 'version') continue
    list[at * 2] = asText(list[at * 2], declaration.storage, dialect)
  }
}

/** Drizzle 1 asks a column how to put it into JSON, and its codec for SQLite's integers would round a key. */
export function keepExactInJson(column: Column, storage: KeyStorage, dialect: DialectName): void {
  Object.assign(column, {
    codec: undefined,
    jsonSelectIdentifier: (name: SQL): SQLChunk => asText(name, storage, dialect),
  })
}

function asText(value: SQLChunk, storage: KeyStorage, dialect: DialectName): SQLChunk {
  if (storage === 'uuid-bytes') return sql`hex(${value})`
  if (storage !== 'int64' && storage !== 'bytes') return value
  return sql`cast(${value} as ${sql.raw(dialect === 'mysql' ? 'char' : 'text')})`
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
