import type { TableName } from '@keywright/sql/internal'
import { resolveForeignKeys } from '../../catalog/foreign-keys.js'
import { sameTable } from '../../catalog/lookup.js'
import type { CatalogData, Dependent, Table, Trigger } from '../../catalog/model.js'
import { bare, is } from '../../catalog/sql-text/tokens.js'
import { type MigrationConnection, type Row, readRows } from '../../connection.js'
import { refusal } from '../../refusal.js'
import { parseCreateTable, showCreate } from './create-table.js'
import { readSequences } from './generators.js'
import { readTriggerObstacle } from './privileges.js'
import { inSchema, listTables, readServer, type Server, tableFacts } from './server.js'
import { literal, standard, tokenize } from './syntax.js'

/** Reads the default database, those named in `further`, and all that foreign keys tie to them. */
export async function introspect(
  connection: MigrationConnection,
  further: readonly string[],
): Promise<CatalogData> {
  const server = await readServer(connection)
  const { product, version } = server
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
    return {
      dialect: 'mysql',
      product,
      version,
      schema: server.schema,
      tables: resolveForeignKeys(tables, sameTable),
      dependents,
      sequences: await readSequences(connection, server, tables),
      triggerObstacle: await readTriggerObstacle(connection, server.schema),
    }
  } finally {
    await connection.execute(`set session sql_mode = ${literal(server.sqlMode)}`)
  }
}

async function readTables(connection: MigrationConnection, server: Server, schema: string): Promise<Table[]> {
  const read = (query: string): Promise<Row[]> => readRows(connection, query)
  const found = await listTables(connection, schema)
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
    const own: Trigger[] = []
    for (const each of triggers.filter(({ owner }) => owner === row.name))
      own.push(await readTrigger(connection, server, name, each))
    tables.push({
      ...name,
      ...parseCreateTable(
        server,
        schema,
        sql,
        (column) => facts.get(JSON.stringify([row.name, column])) ?? {},
      ),
      triggers: own,
      ...tableFacts(row),
    })
  }
  return tables
}

async function readTrigger(
  connection: MigrationConnection,
  server: Server,
  table: TableName,
  row: Row,
): Promise<Trigger> {
  const { quote } = standard
  const [name, definer, event] = [row.name as string, row.definer ?? '', (row.event ?? '').toLowerCase()]
  const at = definer.lastIndexOf('@')
  const account = [definer.slice(0, at), definer.slice(at + 1)].filter(Boolean).map(quote).join('@')
  // The connected user is left unnamed, so that the migration also runs where it has another name.
  const owner = definer === server.user ? '' : `definer = ${account} `
  const trigger = standard.table({ schema: table.schema, name })
  // MariaDB lists a trigger without its body to a user who may not read that.
  const body = row.body ? await readTriggerBody(connection, trigger, row.mode ?? '') : ''
  const head = `${trigger} ${row.timing?.toLowerCase()} ${event}`
  const definition = `create ${owner}trigger ${head} on ${standard.table(table)} for each row ${body}`
  return { name, event, sqlMode: row.mode ?? '', definition }
}

/** The body as it was written. In `information_schema` its strings have lost their escapes, and any emoji. */
async function readTriggerBody(
  connection: MigrationConnection,
  trigger: string,
  mode: string,
): Promise<string> {
  const [row] = await readRows(connection, `show create trigger ${trigger}`)
  const sql = row?.['SQL Original Statement'] ?? ''
  // Under this mode a backslash escapes nothing, so the tokenizer is shown a space in its place.
  const masked = mode.includes('NO_BACKSLASH_ESCAPES') ? sql.replaceAll('\\', ' ') : sql
  const tokens = tokenize(masked)
  let last = tokens.findIndex((token, at) => is(token, 'row') && is(tokens[at - 1], 'each'))
  if (last < 0)
    throw refusal(`Keywright cannot read the definition of the trigger ${trigger}. Create it again.`)
  if (is(tokens[last + 1], 'follows', 'precedes')) last += 2
  return sql.slice(tokens[last]?.end, bare(masked, tokenize).length).trimStart()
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
