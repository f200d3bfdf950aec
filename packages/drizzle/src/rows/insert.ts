import { KeywrightError } from '@keywright/core'
import {
  type Awaitable,
  isMissing,
  type Row,
  run,
  type Session,
  type Task,
  wait,
} from '@keywright/sql/internal'
import { type Column, getTableColumns, getTableName, is, SQL, type Table } from 'drizzle-orm'
import type { DrizzleDb, Query } from '../database.js'
import { settled } from '../hooks/write-builder.js'
import { unwrap } from '../sessions/results.js'
import type { Sessions } from '../sessions/sessions.js'
import { groupsOf } from './groups.js'
import { rowsFrom } from './rows-from.js'

/** Below the limit of most drivers on parameters in one statement. */
export const MAX_PARAMETERS = 30_000

type PrimaryColumns = Readonly<Record<string, Column>>

/** Inserts all rows or none, and returns their primary keys. */
export function insertRows(
  sessions: Sessions,
  table: Table,
  primaryKey: PrimaryColumns,
  rows: readonly Row[],
  session: Session<DrizzleDb>,
): Awaitable<Row[]> {
  const { dialect, lacksTransactions, parametersPerStatement = MAX_PARAMETERS } = sessions.driver
  const parts = Object.keys(primaryKey)
  const complete = rows.every((row) => parts.every((part) => !isUnknown(row[part])))
  // MySQL reports one generated key for each statement.
  const oneByOne = !complete && dialect === 'mysql'
  const mostRows = Math.floor(parametersPerStatement / Object.keys(getTableColumns(table)).length)
  const groups = groupsOf(rows, oneByOne ? 1 : Math.max(mostRows, 1))
  const insertOf = (db: DrizzleDb, group: readonly Row[]): Query => settled(db.insert(table).values(group))

  function* insertGroup(db: DrizzleDb, group: readonly Row[]): Task<Row[]> {
    if (oneByOne) return [yield* insertOnMysql(db, table, primaryKey, group[0] as Row)]
    const query = insertOf(db, group)
    if (!complete) return yield* rowsFrom(query.returning(primaryKey), dialect)
    yield* wait(dialect === 'sqlite' ? query.run() : query.execute())
    return group.map((row) => Object.fromEntries(parts.map((part) => [part, row[part]])))
  }

  function* insertAll(db: DrizzleDb): Task<Row[]> {
    const keys: Row[][] = []
    for (const group of groups) keys.push(yield* insertGroup(db, group))
    return keys.flat()
  }

  function* insertAsBatch(db: DrizzleDb): Task<Row[]> {
    const inserts = groups.map((group) => insertOf(db, group).returning(primaryKey))
    return ((yield* wait(db.batch(inserts))) as Row[][]).flat()
  }

  if (groups.length <= 1) return sessions.use(session, insertAll)
  if (session.tx) return session.tx.transaction((savepoint) => run(insertAll(savepoint)))
  if (lacksTransactions) return sessions.use(session, insertAsBatch)
  return sessions.transaction((own) => sessions.use(own, insertAll))
}

/** Whether only the database can tell what will be stored. */
function isUnknown(value: unknown): boolean {
  return isMissing(value) || is(value, SQL)
}

/** MySQL has no `returning`, so each part of the key must be known beforehand or be an auto-increment. */
function* insertOnMysql(db: DrizzleDb, table: Table, primaryKey: PrimaryColumns, row: Row): Task<Row> {
  const key: Row = {}
  let generated: [string, Column] | undefined
  for (const [property, column] of Object.entries(primaryKey)) {
    const value = row[property] ?? column.defaultFn?.() ?? column.default
    if (!isUnknown(value)) key[property] = value
    else if (value === undefined && 'autoIncrement' in column && column.autoIncrement) {
      generated = [property, column]
    } else {
      throw new KeywrightError(
        'INVALID_KEY',
        `MySQL cannot report the value of "${getTableName(table)}.${property}" after an insert. Give it in the row, or declare it with key().`,
      )
    }
  }
  const query = settled(db.insert(table).values([{ ...row, ...key }]))
  const { insertId } = unwrap(yield* wait(query.execute()), 'mysql')
  if (generated) key[generated[0]] = generated[1].mapFromDriverValue(insertId)
  return key
}
