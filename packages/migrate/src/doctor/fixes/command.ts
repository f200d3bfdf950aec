import type { TableName } from '@keywright/sql/internal'
import type { Fix } from '../model.js'

/** A name as the command line reads it back, whatever it holds. */
export function typedName(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : `"${name.replaceAll('"', '""')}"`
}

export function typedTable({ schema, name }: TableName): string {
  return (schema === undefined ? [name] : [schema, name]).map(typedName).join('.')
}

export function apply(change: string, table: TableName, ...options: readonly string[]): Fix {
  return { kind: 'command', args: ['apply', change, typedTable(table), ...options] }
}

export function runSql(statements: readonly string[]): Fix {
  return { kind: 'sql', text: statements.map((statement) => `${statement};`).join('\n') }
}
