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
import type { DrizzleDb } from '../database.js'
import { settled } from '../hooks/write-builder.js'
import { unwrap } from '../sessions/results.js'
import type { Sessions } from '../sessions/sessions.js'
import { rowsFrom } from './rows-from.js'

/** Below the limit of every driver on parameters in one statement. */
const MAX_PARAMETERS = 30_000

type PrimaryColumns = Readonly<Record<string, Column>>

/** Inserts all rows or none, and returns their primary keys. */
export function insertRows(
  sessions: Sessions,
  table: Table,
  primaryKey: PrimaryColumns,
  rows: readonly Row[],
  session: Session<DrizzleDb>,
): Awaitable<Row[]> {
  const { dialect } = sessions.driver
  const parts = Object.keys(primaryKey)
  const complete = rows.every((row) => parts.every((part) => !isUnknown(row[part])))
  // MySQL reports one generated key for each statement.
  const oneByOne = !complete && dialect === 'mysql'
  const size = oneByOne ? 1 : Math.floor(MAX_PARAMETERS / Object.keys(getTableColumns(table)).length)

  function* insertAll(db: DrizzleDb): Task<Row[]> {
    const keys: Row[][] = []
    for (let start = 0; start < rows.length; start += size) {
      const batch = rows.slice(start, start + size)
      if (oneByOne) {
        keys.push([yield* insertOnMysql(db, table, primaryKey, batch[0] as Row)])
        continue
      }
      const query = settled(db.insert(table).values(batch))
      if (complete) {
        yield* wait(dialect === 'sqlite' ? query.run() : query.execute())
        keys.push(batch.map((row) => Object.fromEntries(parts.map((part) => [part, row[part]]))))
      } else {
        keys.push(yield* rowsFrom(query.returning(primaryKey), dialect))
      }
    }
    return keys.flat()
  }

  if (rows.length <= size) return sessions.use(session, insertAll)
  if (session.tx) return session.tx.transaction((savepoint) => run(insertAll(savepoint)))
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
