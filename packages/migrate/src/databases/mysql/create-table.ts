import type { TableName } from '@keywright/sql/internal'
import { columnOf } from '../../catalog/lookup.js'
import type { Check, Column, ForeignKey, Index, PrimaryKey, Table } from '../../catalog/model.js'
import { readReferences } from '../../catalog/sql-text/references-clause.js'
import { firstGroup, is, itemsOf, namesIn, type Token } from '../../catalog/sql-text/tokens.js'
import { type MigrationConnection, readRows } from '../../connection.js'
import { inSchema, type Server } from './server.js'
import { standard, tokenize } from './syntax.js'

export async function showCreate(connection: MigrationConnection, table: TableName): Promise<string> {
  const [row] = await readRows(connection, `show create table ${standard.table(table)}`)
  return row?.['Create Table'] ?? ''
}

/** Completes the outline of a table from `show create table`. The session's `sql_mode` must be empty. */
export async function withDefinitions(
  connection: MigrationConnection,
  server: Pick<Server, 'product' | 'schema'>,
  outline: Table,
): Promise<Table> {
  const sql = await showCreate(connection, outline)
  const schema = outline.schema ?? server.schema
  const columns: Column[] = []
  const indexes: Index[] = []
  const foreignKeys: ForeignKey[] = []
  const checks: Check[] = []
  let primaryKey: PrimaryKey | undefined
  for (const { tokens, from, to } of itemsOf(firstGroup(tokenize(sql)))) {
    const definition = sql.slice(from, to).trim()
    const [first] = tokens
    const name = tokens.find((token) => token.kind === 'name')?.text ?? ''
    const list = firstGroup(tokens)
    const part = { name, definition, columns: namesIn(list) }
    if (first?.kind === 'name') columns.push(toColumn(definition, tokens, columnOf(outline, name)))
    else if (is(first, 'primary')) primaryKey = { name: 'PRIMARY', columns: namesIn(list), definition }
    else if (is(tokens[2], 'check')) checks.push({ name, definition })
    else if (is(tokens[2], 'foreign')) {
      const clause = readReferences(tokens, server.product === 'MariaDB' ? 'restrict' : 'no action')
      const target = inSchema(server, clause.target.schema ?? schema, clause.target.name)
      foreignKeys.push({ ...part, ...clause, target })
    } else if (!is(first, 'period')) {
      const computed = part.columns.length < itemsOf(list).length
      indexes.push({ ...part, unique: is(first, 'unique'), constraint: false, computed })
    }
  }
  const namesTablespace = /^\) \/\*!\d+ TABLESPACE /m.test(sql) || undefined
  return { ...outline, columns, primaryKey, indexes, foreignKeys, checks, namesTablespace }
}

function toColumn(definition: string, tokens: readonly Token[], outline: Column | undefined): Column {
  const fallback = defaultClause(tokens)
    .slice(1)
    .map((token) => (token.kind === 'string' ? standard.literal(token.text) : token.text))
    .join('')
  return {
    // A column that this account may not see has no outline.
    ...(outline ?? { name: tokens[0]?.text ?? '', type: '', nullable: false }),
    default: fallback === '' || fallback === 'NULL' ? undefined : fallback,
    definition,
  }
}

/** `default` and its value, or nothing. */
export function defaultClause(tokens: readonly Token[]): Token[] {
  const start = tokens.findIndex((token) => is(token, 'default'))
  if (start < 0) return []
  let end = start + 2
  while (tokens[end] && tokens[end]?.start === tokens[end - 1]?.end) end++
  return tokens.slice(start, end)
}
