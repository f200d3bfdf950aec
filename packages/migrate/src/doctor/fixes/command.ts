import type { TableName } from '@keywright/sql/internal'
import { typedTable } from '../../catalog/typed-names.js'
import type { Fix } from '../model.js'

export function apply(change: string, table: TableName, ...options: readonly string[]): Fix {
  return { kind: 'command', args: ['apply', change, typedTable(table), ...options] }
}

export function runSql(statements: readonly string[]): Fix {
  return { kind: 'sql', text: statements.map((statement) => `${statement};`).join('\n') }
}
