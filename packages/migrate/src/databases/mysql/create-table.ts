import type { TableName } from '@keywright/sql/internal'
import type { Check, Column, ForeignKey, Index, PrimaryKey, Table } from '../../catalog/model.js'
import { readReferences } from '../../catalog/sql-text/references-clause.js'
import { firstGroup, is, itemsOf, namesIn, type Token } from '../../catalog/sql-text/tokens.js'
import { type MigrationConnection, type Row, readRows } from '../../connection.js'
import { inSchema, type Server } from './server.js'
import { standard, tokenize } from './syntax.js'

export async function showCreate(connection: MigrationConnection, table: TableName): Promise<string> {
  const [row] = await readRows(connection, `show create table ${standard.table(table)}`)
  return row?.['Create Table'] ?? ''
}

type Parts = Pick<Table, 'columns' | 'primaryKey' | 'indexes' | 'foreignKeys' | 'checks'>

/** Reads what `showCreate` gives under an empty `sql_mode`. `factsOf` has a column's row of `information_schema`. */
export function parseCreateTable(
  server: Pick<Server, 'product' | 'schema'>,
  schema: string,
  sql: string,
  factsOf: (column: string) => Row,
): Parts {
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
    if (first?.kind === 'name') columns.push(toColumn(definition, tokens, factsOf(name)))
    else if (is(first, 'primary')) primaryKey = { name: 'PRIMARY', columns: namesIn(list), definition }
    else if (is(tokens[2], 'check')) checks.push({ name, definition })
    else if (is(tokens[2], 'foreign')) {
      const clause = readReferences(tokens, server.product === 'MariaDB' ? 'restrict' : 'no action')
      const target = inSchema(server, clause.target.schema ?? schema, clause.target.name)
      foreignKeys.push({ name, definition, columns: namesIn(list), ...clause, target })
    } else if (!is(first, 'period')) {
      const computed = namesIn(list).length < itemsOf(list).length
      indexes.push({
        name,
        definition,
        columns: namesIn(list),
        unique: is(first, 'unique'),
        constraint: false,
        computed,
      })
    }
  }
  return { columns, primaryKey, indexes, foreignKeys, checks }
}

function toColumn(definition: string, tokens: readonly Token[], facts: Row): Column {
  const fallback = defaultClause(tokens)
    .slice(1)
    .map((token) => (token.kind === 'string' ? standard.literal(token.text) : token.text))
    .join('')
  return {
    name: tokens[0]?.text ?? '',
    type: facts.type ?? '',
    nullable: facts.nullable === 'YES',
    default: fallback === '' || fallback === 'NULL' ? undefined : fallback,
    generator: tokens.some((token) => is(token, 'auto_increment')) ? { kind: 'auto-increment' } : undefined,
    computed: facts.computed || undefined,
    collation: facts.collation ?? undefined,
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
