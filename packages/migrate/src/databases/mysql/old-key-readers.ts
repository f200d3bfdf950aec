// All key maps share one table, and no grant here can hide some of its rows. So old keys are recorded only where every
// account that can read the key maps can read the re-keyed table too. An account sees the grants of others only with
// `select` on the schema `mysql`.
import { keyMapTable, type TableName } from '@keywright/sql/internal'
import { literal } from './syntax.js'

/** Selects, as `account`, each account or role that may read the key maps and has no grant to read `table`. */
export function oldKeyReaders(table: TableName): string {
  const ofMaps = readersOf({ name: keyMapTable.name }).join('\n  union ')
  const ofTable = [
    ...readersOf(table),
    "select grantee from information_schema.user_privileges where privilege_type = 'SELECT'",
  ]
  return `select grantee as account from (${ofMaps}) as readers\nwhere grantee not in (${ofTable.join('\n  union ')})`
}

function readersOf({ schema, name }: TableName): string[] {
  const database = schema === undefined ? 'database()' : literal(schema)
  const granted = (view: string, condition: string): string =>
    `select grantee from information_schema.${view} where privilege_type = 'SELECT' and ${condition}`
  const onTable = `table_schema = ${database} and table_name = ${literal(name)}`
  return [
    granted('schema_privileges', `cast(${database} as binary) like cast(table_schema as binary)`),
    granted('table_privileges', onTable),
    granted('column_privileges', onTable),
  ]
}
