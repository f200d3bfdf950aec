import type { TableName } from '@keywright/sql/internal'
import type {
  Catalog,
  Check,
  Column,
  Dependent,
  ForeignKey,
  Index,
  PrimaryKey,
  Table,
  Trigger,
} from '../catalog/model.js'
import { type MigrationConnection, type Row, readRows } from '../connection.js'
import { refusal } from '../refusal.js'
import { readReferences } from '../text/references-clause.js'
import { bare, firstGroup, is, itemsOf, namesIn, type Token, tokenize } from '../text/tokens.js'
import { defaultClause } from './define.js'
import { literal, standard } from './syntax.js'

type Server = Pick<Catalog, 'mariadb' | 'version' | 'schema'> & { readonly user: string }

/** Reads the default database, those named in `further`, and all that foreign keys tie to them. */
export async function introspect(
  connection: MigrationConnection,
  further: readonly string[],
): Promise<Catalog> {
  const [session] = await readRows(
    connection,
    'select database() as db, version() as version, current_user() as user, @@session.sql_mode as mode',
  )
  if (!session?.db) throw refusal('The URL names no database. End it with one, as in mysql://host/shop.')
  const [major = 0, minor = 0] = (session.version ?? '').split('.').map(Number)
  const mariadb = /mariadb/i.test(session.version ?? '')
  const server: Server = { schema: session.db, mariadb, version: [major, minor], user: session.user ?? '' }
  // Other modes change how definitions are quoted, and leave options out of them.
  await connection.execute("set session sql_mode = ''")
  try {
    const ties = await readRows(
      connection,
      `select distinct constraint_schema as child, unique_constraint_schema as parent
      from information_schema.referential_constraints where constraint_schema <> unique_constraint_schema`,
    )
    const schemas = new Set([server.schema, ...further])
    const tables: Table[] = []
    const dependents: Dependent[] = []
    for (const schema of schemas) {
      for (const { child, parent } of ties) {
        if (child && parent && (child === schema || parent === schema)) schemas.add(child).add(parent)
      }
      tables.push(...(await readTables(connection, server, schema)))
      dependents.push(...(await readViews(connection, server, schema)))
    }
    return { dialect: 'mysql', mariadb, version: server.version, schema: server.schema, tables, dependents }
  } finally {
    await connection.execute(`set session sql_mode = ${literal(session.mode ?? '')}`)
  }
}

export async function showCreate(connection: MigrationConnection, table: TableName): Promise<string> {
  const [row] = await readRows(connection, `show create table ${standard.table(table)}`)
  return row?.['Create Table'] ?? ''
}

function inSchema(server: Server, schema: string | undefined, name: string): TableName {
  return { schema: schema === server.schema ? undefined : schema, name }
}

async function readTables(connection: MigrationConnection, server: Server, schema: string): Promise<Table[]> {
  const read = (query: string): Promise<Row[]> => readRows(connection, query)
  const found = await read(`select table_name as name, table_type as type, table_rows as estimate,
      table_collation as collation, create_options as options from information_schema.tables
    where table_schema = ${literal(schema)} and table_type in ('BASE TABLE', 'SYSTEM VERSIONED') order by table_name`)
  const columns = await read(`select table_name as owner, column_name as name, column_type as type,
      is_nullable as nullable, collation_name as collation, generation_expression as computed
    from information_schema.columns where table_schema = ${literal(schema)}`)
  const triggers =
    await read(`select event_object_table as owner, trigger_name as name, action_timing as timing,
      event_manipulation as event, action_statement as body, sql_mode as mode, definer as definer
    from information_schema.triggers where event_object_schema = ${literal(schema)} order by action_order, trigger_name`)
  const facts = new Map(columns.map((row) => [JSON.stringify([row.owner, row.name]), row]))
  const tables: Table[] = []
  for (const row of found) {
    const name = inSchema(server, schema, row.name as string)
    const sql = await showCreate(connection, name)
    const versioned = row.type === 'SYSTEM VERSIONED' ? 'is system-versioned' : undefined
    tables.push({
      ...name,
      ...parseTable(server, schema, sql, (column) => facts.get(JSON.stringify([row.name, column])) ?? {}),
      triggers: triggers
        .filter(({ owner }) => owner === row.name)
        .map((each) => toTrigger(server, name, each)),
      estimatedRows: Number(row.estimate ?? 0),
      collation: row.collation ?? undefined,
      obstacle: row.options?.includes('partitioned') ? 'is partitioned' : versioned,
    })
  }
  return tables
}

type Parts = Pick<Table, 'columns' | 'primaryKey' | 'indexes' | 'foreignKeys' | 'checks'>

function parseTable(server: Server, schema: string, sql: string, factsOf: (column: string) => Row): Parts {
  const columns: Column[] = []
  const indexes: Index[] = []
  const foreignKeys: ForeignKey[] = []
  const checks: Check[] = []
  let primaryKey: PrimaryKey | undefined
  for (const { tokens, from, to } of itemsOf(firstGroup(tokenize(sql, 'mysql')))) {
    const definition = sql.slice(from, to).trim()
    const [first] = tokens
    const name = tokens.find((token) => token.kind === 'name')?.text ?? ''
    const list = firstGroup(tokens)
    if (first?.kind === 'name') columns.push(toColumn(definition, tokens, factsOf(name)))
    else if (is(first, 'primary')) primaryKey = { name: 'PRIMARY', columns: namesIn(list), definition }
    else if (is(tokens[2], 'check')) checks.push({ name, definition })
    else if (is(tokens[2], 'foreign')) {
      const clause = readReferences(tokens, server.mariadb ? 'restrict' : 'no action')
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

function toTrigger(server: Server, table: TableName, row: Row): Trigger {
  const { quote } = standard
  const [name, definer, event] = [row.name as string, row.definer ?? '', (row.event ?? '').toLowerCase()]
  const at = definer.lastIndexOf('@')
  const account = [definer.slice(0, at), definer.slice(at + 1)].filter(Boolean).map(quote).join('@')
  // The connected user is left unnamed, so that the migration also runs where it has another name.
  const owner = definer === server.user ? '' : `definer = ${account} `
  const head = `${standard.table({ schema: table.schema, name })} ${row.timing?.toLowerCase()} ${event}`
  const definition = `create ${owner}trigger ${head} on ${standard.table(table)} for each row ${bare(row.body ?? '', 'mysql')}`
  return { name, event, sqlMode: row.mode ?? '', definition }
}

async function readViews(
  connection: MigrationConnection,
  server: Server,
  schema: string,
): Promise<Dependent[]> {
  const views = await readRows(
    connection,
    `select table_name as name, view_definition as body from information_schema.views where table_schema = ${literal(schema)}`,
  )
  return views.map(({ name, body }) => ({
    ...inSchema(server, schema, name as string),
    kind: 'view',
    id: `${schema}.${name}`,
    uses: [],
    needs: [],
    text: body ?? '',
  }))
}
