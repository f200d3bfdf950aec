import type { TableName, TextRow } from '@keywright/sql/internal'
import { sameTable } from '../../catalog/lookup.js'
import type { CatalogData, CatalogDepth, Dependent, Table, Trigger } from '../../catalog/model.js'
import { resolveForeignKeys } from '../../catalog/references.js'
import { bare, is } from '../../catalog/sql-text/tokens.js'
import { type MigrationConnection, readRows } from '../../connection.js'
import { refusal } from '../../refusal.js'
import { withDefinitions } from './create-table.js'
import { readSequences } from './generators.js'
import { readOutlines } from './outline.js'
import { readTriggerObstacle } from './privileges.js'
import { inSchema, readServer, type Server } from './server.js'
import { literal, standard, tokenize } from './syntax.js'
import { FENCE_PREFIX, OPEN_FENCE_MODE } from './triggers.js'

/**
 * A full catalog has the default database, those named in `further`, and all that foreign keys tie to them.
 * A quick one has the outlines of the default database's tables, with Keywright's own triggers and no views or
 * sequences. It leaves the session's settings as it needs them, so that `withDefinitions` can follow.
 */
export async function introspect(
  connection: MigrationConnection,
  further: readonly string[],
  depth: CatalogDepth = 'full',
): Promise<CatalogData> {
  const server = await readServer(connection)
  const { product, version, schema, lowersTableNames } = server
  // Other modes change how definitions are quoted, and leave options out of them.
  await connection.execute("set session sql_mode = ''")
  try {
    const parts = depth === 'full' ? await readFull(server, further) : await readQuick(server)
    return {
      dialect: 'mysql',
      product,
      version,
      schema,
      lowersTableNames,
      ...parts,
      tables: resolveForeignKeys(parts.tables, sameTable),
      triggerObstacle: await readTriggerObstacle(server),
    }
  } finally {
    if (depth === 'full') await connection.execute(`set session sql_mode = ${literal(server.sqlMode)}`)
  }
}

type SchemaObjects = Pick<CatalogData, 'tables' | 'dependents' | 'sequences'>

async function readQuick(server: Server): Promise<SchemaObjects> {
  // MySQL otherwise answers with the auto_increment of up to a day ago.
  if (server.product === 'MySQL')
    await server.connection.execute('set session information_schema_stats_expiry = 0')
  const outlines = await readOutlines(server, server.schema, 'quick')
  const triggers = await listTriggers(server, server.schema)
  const tables = outlines.map((table) => ({
    ...table,
    triggers: triggers
      .filter(({ owner, name }) => owner === table.name && name?.startsWith('keywright_'))
      .map(({ name, body }) => ({ name: name as string, definition: body ?? '' })),
  }))
  return { tables, dependents: [] }
}

async function readFull(server: Server, further: readonly string[]): Promise<SchemaObjects> {
  const ties = await readRows(
    server.connection,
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
    const triggerRows = await listTriggers(server, schema)
    for (const outline of await readOutlines(server, schema, 'full')) {
      const triggers: Trigger[] = []
      for (const row of triggerRows.filter(({ owner }) => owner === outline.name))
        triggers.push(await readTrigger(server, outline, row))
      tables.push(await withDefinitions(server.connection, server, { ...outline, triggers }))
    }
    dependents.push(...(await readViews(server, schema)))
  }
  return { tables, dependents, sequences: await readSequences(server, tables) }
}

/** A migration that was cut off as it passed over its change may have left open fences, which do nothing. */
function listTriggers({ connection }: Server, schema: string): Promise<TextRow[]> {
  const isOpenFence = `instr(trigger_name, '${FENCE_PREFIX}') = 1 and find_in_set('${OPEN_FENCE_MODE}', sql_mode) > 0`
  return readRows(
    connection,
    `select event_object_table as owner, trigger_name as name, action_timing as timing,
      event_manipulation as event, action_statement as body, sql_mode as mode, definer as definer,
      collation_connection as collation
    from information_schema.triggers where event_object_schema = ${literal(schema)} and not (${isOpenFence})
    order by action_order, trigger_name`,
  )
}

async function readTrigger(server: Server, table: TableName, row: TextRow): Promise<Trigger> {
  const { quote } = standard
  const [name, definer, event] = [row.name as string, row.definer ?? '', (row.event ?? '').toLowerCase()]
  const at = definer.lastIndexOf('@')
  const account = [definer.slice(0, at), definer.slice(at + 1)].filter(Boolean).map(quote).join('@')
  // The connected user is left unnamed, so that the migration also runs where it has another name.
  const owner = definer === server.user ? '' : `definer = ${account} `
  const trigger = standard.table({ schema: table.schema, name })
  // MariaDB lists a trigger without its body to a user who may not read that.
  const body = row.body ? await readTriggerBody(server, trigger, row.mode ?? '') : ''
  const head = `${trigger} ${row.timing?.toLowerCase()} ${event}`
  const definition = `create ${owner}trigger ${head} on ${standard.table(table)} for each row ${body}`
  const listed = { timing: row.timing ?? '', body: row.body ?? '', definer: owner ? definer : undefined }
  return { name, event, sqlMode: row.mode ?? '', collation: row.collation ?? undefined, definition, listed }
}

/** The body as it was written. In `information_schema` its strings have lost their escapes, and any emoji. */
async function readTriggerBody({ connection }: Server, trigger: string, mode: string): Promise<string> {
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

async function readViews(server: Server, schema: string): Promise<Dependent[]> {
  const views = await readRows(
    server.connection,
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
