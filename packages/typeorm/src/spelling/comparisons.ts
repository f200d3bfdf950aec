/**
 * Finds the parameters that a statement compares with a column, or assigns to one. Find options, `whereInIds`,
 * relation queries and conditions written as text all end as such SQL, so this one reading covers them all.
 */
import type { KeyUse } from '@keywright/sql/internal'
import type { EntityMetadata } from 'typeorm'
import type { TypeOrmColumn } from '../columns/declaration.js'

/** One place where `:name` or `:...name` stands in the SQL. */
export interface Comparison {
  readonly name: string
  /** The position of the name. */
  readonly at: number
  readonly column: TypeOrmColumn
  readonly use: KeyUse
}

/** A table that the statement names. One that belongs to no entity has no columns. */
interface NamedTable {
  readonly at: number
  readonly alias: string
  readonly columns: ReadonlyMap<string, TypeOrmColumn> | undefined
}

const NAME = /"[^"]+"|`[^`]+`|\b[a-z_]\w*/.source
const COLUMN = `(?:(${NAME})\\.)?(${NAME})`
const SIGN = '[<>!]?=|<>|[<>]|<=>'
const PARAMETER = /(?<!:):(?:\.\.\.)?([\w.]+)/g
/** Matches backwards from a parameter. A column inside a calculation is not compared itself. */
const BEFORE = new RegExp(
  `(?<=(?<![-+*/%|&^.]\\s*)${COLUMN}\\s*(?:${SIGN}|=\\s*any\\s*\\(|(?:\\snot\\s+)?\\b(in\\s*\\(|between))\\s*)`,
  'iy',
)
const AFTER = new RegExp(`\\s*(?:${SIGN})\\s*${COLUMN}(?![\\w.]|\\s*[-+*/%|&^(:])`, 'iy')
/** Both of these need one of these in the SQL, which a plain insert lacks. */
const MAY_COMPARE = /[<>=]|in\s*\(|between/i
/** What stands between the parameters of an `in`, and between those of a `between`. */
const LIST = /^\s*,\s*$/
const RANGE = /^\s+and\s+$/i
const PATH = `(?:${NAME})(?:\\.(?:${NAME}))*`
const NOT_AN_ALIAS = /(?!(?:where|set|on|join|left|right|inner|cross|group|order|limit|values)\b)/.source
const TABLE = new RegExp(
  `\\b(?:from|join|update|into)\\s+\\(?(?!select\\b)(${PATH})(?:\\s+(?:as\\s+)?${NOT_AN_ALIAS}(${NAME}))?|, (${PATH}) ("[^"]+"|\`[^\`]+\`)`,
  'gi',
)

const MOST_KEPT = 500
const LONGEST_KEPT = 8000

export class Comparisons {
  /** By the table's path, and then by the column's name. */
  readonly #tables = new Map<string, Map<string, TypeOrmColumn>>()
  readonly #wanted = new Set<string>()
  readonly #kept = new Map<string, readonly Comparison[]>()
  readonly #isWanted: (column: TypeOrmColumn) => boolean

  constructor(entities: readonly EntityMetadata[], isWanted: (column: TypeOrmColumn) => boolean) {
    this.#isWanted = isWanted
    for (const { tablePath, columns } of entities) {
      const known = this.#tables.get(tablePath) ?? new Map()
      this.#tables.set(tablePath, known)
      for (const column of columns) {
        known.set(column.databaseName, column)
        if (isWanted(column)) this.#wanted.add(column.databaseName)
      }
    }
  }

  /** An application sends the same few statements again and again, so the short ones are read once. */
  in(sql: string): readonly Comparison[] {
    if (sql.length > LONGEST_KEPT) return this.#read(sql)
    const known = this.#kept.get(sql)
    if (known) return known
    if (this.#kept.size === MOST_KEPT) this.#kept.clear()
    const found = this.#read(sql)
    this.#kept.set(sql, found)
    return found
  }

  #read(sql: string): Comparison[] {
    const found: Comparison[] = []
    if (!MAY_COMPARE.test(sql)) return found
    let mentions: NamedTable[] | undefined
    let filterAt: number | undefined
    /** The column whose list or range the last parameter was in, and what must stand before the next. */
    let open: { column: TypeOrmColumn; separator: RegExp } | undefined
    let end = 0
    for (const { 0: text, 1: name = '', index } of sql.matchAll(PARAMETER)) {
      let column = open?.separator.test(sql.slice(end, index)) ? open.column : undefined
      end = index + text.length
      if (!column) {
        const [, alias, compared = '', list] = matchAt(BEFORE, sql, index) ?? matchAt(AFTER, sql, end) ?? []
        if (this.#wanted.has(bare(compared))) {
          mentions ??= this.#mentionsIn(sql)
          column = columnAmong(mentions, alias && bare(alias), bare(compared), index)
        }
        open = column && list ? { column, separator: list.endsWith('(') ? LIST : RANGE } : undefined
      } else if (open?.separator === RANGE) open = undefined
      if (!column || !this.#isWanted(column)) continue
      filterAt ??= filterPositionIn(sql)
      found.push({ name, at: end - name.length, column, use: index < filterAt ? 'value' : 'filter' })
    }
    return found
  }

  #mentionsIn(sql: string): NamedTable[] {
    return Array.from(sql.matchAll(TABLE), (match) => {
      const path = bare(match[1] ?? match[3] ?? '')
      const alias = bare(match[2] ?? match[4] ?? path.replace(/.*\./, ''))
      return { at: match.index, alias, columns: this.#tables.get(path) }
    })
  }
}

function matchAt(pattern: RegExp, sql: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at
  return pattern.exec(sql)
}

function bare(name: string): string {
  return name.replaceAll(/["`]/g, '')
}

/** Where the assignments of an update end. Other statements have none. */
function filterPositionIn(sql: string): number {
  if (!/^(\/\*.*?\*\/ )?UPDATE /s.test(sql)) return 0
  const at = sql.indexOf(' WHERE ')
  return at < 0 ? sql.length : at
}

/** The column that a name means, unless it could mean another. */
function columnAmong(
  mentions: readonly NamedTable[],
  alias: string | undefined,
  name: string,
  at: number,
): TypeOrmColumn | undefined {
  const visible = mentions.filter((mention) => (alias ? mention.alias === alias : mention.at < at))
  if (visible.some(({ columns }) => !columns)) return undefined
  const columns = new Set(visible.flatMap((mention) => mention.columns?.get(name) ?? []))
  return columns.size === 1 ? [...columns][0] : undefined
}
