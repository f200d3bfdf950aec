import type { Row } from './families.ts'

export const equal = (columns: readonly string[], joint = ' and '): string =>
  columns.map((name) => `${name} = ?`).join(joint)

/** An insert of these rows, and its parameters. */
export function insertOf(table: string, ...rows: Row[]): [string, unknown[]] {
  const names = Object.keys(rows[0]!)
  const values = rows.map(() => `(${names.map(() => '?')})`)
  return [`insert into ${table} (${names}) values ${values}`, rows.flatMap(Object.values)]
}
