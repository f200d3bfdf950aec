import { KeywrightError } from '@keywright/core'
import {
  type Awaitable,
  type DialectName,
  type FindOptions,
  type Row,
  type RowStore,
  type Session,
  type Task,
  wait,
} from '@keywright/sql/internal'
import {
  asc,
  bindIfParam,
  type Column,
  desc,
  getTableColumns,
  getTableName,
  inArray,
  max,
  SQL,
  type SQLChunk,
  StringChunk,
  sql,
  type Table,
} from 'drizzle-orm'
import { declaredAs } from '../columns/declaration.js'
import type { DrizzleDb, Query } from '../database.js'
import { settled } from '../hooks/write-builder.js'
import { countOf } from '../sessions/results.js'
import type { Sessions } from '../sessions/sessions.js'
import { whileChecked } from '../shared-state.js'
import { groupsOf } from './groups.js'
import { insertRows, MAX_PARAMETERS } from './insert.js'
import { rowsFrom, uncached } from './rows-from.js'

const AND: StringChunk = new StringChunk(' and ')
const EQUALS: StringChunk = new StringChunk(' = ')

/** One table's rows, through Drizzle's query builders. */
export class TableRows implements RowStore<DrizzleDb> {
  readonly #sessions: Sessions
  readonly #table: Table
  readonly #columns: Readonly<Record<string, Column>>
  readonly #primaryKey: Readonly<Record<string, Column>>
  /** A spread row brings along the columns that only the database may write, and related rows. */
  readonly #writable: ReadonlySet<string>
  /** The change that raises the version. */
  readonly #raising: Row = {}

  constructor(sessions: Sessions, table: Table, primaryKey: Readonly<Record<string, Column>>) {
    this.#sessions = sessions
    this.#table = table
    this.#columns = getTableColumns(table)
    this.#primaryKey = primaryKey
    for (const { property, column } of declaredAs(table, 'version'))
      this.#raising[property] = sql`${column} + 1`
    this.#writable = new Set(
      Object.entries(this.#columns).flatMap(([property, { generated, generatedIdentity }]) =>
        generated || generatedIdentity?.type === 'always' ? [] : property,
      ),
    )
  }

  insert(rows: readonly Row[], session: Session<DrizzleDb>): Awaitable<readonly Row[]> {
    return insertRows(this.#sessions, this.#table, this.#primaryKey, rows, session)
  }

  update(filter: Row, changes: Row, session: Session<DrizzleDb>): Awaitable<number> {
    const values: Row = {}
    for (const property of Object.keys(changes)) {
      if (this.#writable.has(property)) values[property] = changes[property]
    }
    Object.assign(values, this.#raising)
    return this.#write(session, (db) => db.update(this.#table).set(values).where(this.#matching(filter)))
  }

  remove(filter: Row, session: Session<DrizzleDb>): Awaitable<number> {
    return this.#write(session, (db) => db.delete(this.#table).where(this.#matching(filter)))
  }

  find(filter: Row, options: FindOptions, session: Session<DrizzleDb>): Awaitable<readonly Row[]> {
    const { orderBy, limit, current } = options
    return this.#read(session, (db) => {
      let query = db.select().from(this.#table).where(this.#matching(filter))
      if (orderBy) query = query.orderBy((orderBy.descending ? desc : asc)(this.#column(orderBy.property)))
      if (limit !== undefined) query = query.limit(limit)
      // Not `for share`, which MariaDB lacks.
      return current ? query.for('update') : query
    })
  }

  maxima(
    property: string,
    group: string,
    values: readonly unknown[],
    session: Session<DrizzleDb>,
  ): Awaitable<readonly (readonly [unknown, number])[]> {
    const by = this.#column(group)
    const fields = { group: by, highest: max(this.#column(property)) }
    const { dialect, parametersPerStatement = MAX_PARAMETERS } = this.#sessions.driver
    const table = this.#table
    return this.#sessions.use(session, function* (db): Task<[unknown, number][]> {
      const rows: Row[] = []
      for (const some of groupsOf(values, parametersPerStatement)) {
        const query = db.select(fields).from(table).where(inArray(by, some)).groupBy(by)
        rows.push(...(yield* rowsFrom(uncached(query), dialect)))
      }
      return rows.map((row) => [row.group, Number(row.highest)])
    })
  }

  #read(session: Session<DrizzleDb>, build: (db: DrizzleDb) => Query): Awaitable<Row[]> {
    return this.#sessions.use(session, (db) => rowsFrom(uncached(build(db)), this.#sessions.driver.dialect))
  }

  /** Counts by `returning` on SQLite and on unknown drivers, where a count may be absent or include triggers. */
  #write(session: Session<DrizzleDb>, build: (db: DrizzleDb) => Query): Awaitable<number> {
    const { dialect, beside } = this.#sessions.driver
    const counted = dialect === 'mysql' || (dialect === 'postgres' && beside !== 'unknown')
    return this.#sessions.use(session, (db) => changedRows(this.#table, build(db), dialect, counted))
  }

  /** As `and` and `eq` would write it, but in one flat list: Drizzle pays for each level that it nests. */
  #matching(filter: Row): SQL | undefined {
    const chunks: SQLChunk[] = []
    for (const property of Object.keys(filter)) {
      const column = this.#column(property)
      if (chunks.length > 0) chunks.push(AND)
      chunks.push(column, EQUALS, bindIfParam(filter[property], column))
    }
    return chunks.length > 0 ? new SQL(chunks) : undefined
  }

  #column(property: string): Column {
    const column = this.#columns[property]
    if (column) return column
    throw new KeywrightError('INVALID_OPTION', `"${getTableName(this.#table)}" has no column "${property}".`)
  }
}

function* changedRows(table: Table, write: Query, dialect: DialectName, counted: boolean): Task<number> {
  const query = settled(counted ? write : write.returning({ matched: sql`1` }))
  const sent = whileChecked(table, () => (dialect === 'sqlite' ? query.all() : query.execute()))
  const result = yield* wait(sent)
  return counted ? countOf(result, dialect) : (result as unknown[]).length
}
