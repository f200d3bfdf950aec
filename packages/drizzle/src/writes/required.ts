import { KeywrightError } from '@keywright/core'
import { getTableName, type SQL, type Table } from 'drizzle-orm'
import { sharedState } from '../shared-state.js'
import { readFilter } from './filter.js'

/** Throws `VERSION_REQUIRED` unless the statement being built is a checked write. */
export function assertChecked(table: Table, alternative: string): void {
  if (sharedState().checkedWrite === table) return
  const entity = getTableName(table)
  throw new KeywrightError(
    'VERSION_REQUIRED',
    `"${entity}" requires a version on every write. Give this one the row's key and the version that you read, or use ${alternative}.`,
    { entity },
  )
}

/** Whether a filter pins one row and its version. */
export function checksItself(table: Table, where: SQL | undefined): boolean {
  const { key, version } = readFilter(table, where)
  return version !== undefined && key !== undefined
}
