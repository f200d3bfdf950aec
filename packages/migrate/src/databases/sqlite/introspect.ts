import type { TextRow } from '@keywright/sql/internal'
import type { CatalogData, Column, Dependent, Index, Table } from '../../catalog/model.js'
import { resolveForeignKeys } from '../../catalog/references.js'
import { readReferences } from '../../catalog/sql-text/references-clause.js'
import { bare, firstGroup, flatten, is, itemsOf } from '../../catalog/sql-text/tokens.js'
import { type MigrationConnection, readRows, readValue } from '../../connection.js'
import { allClauses, type Clause, type CreateTable, parseCreateTable } from './create-table.js'
import { tokenize } from './syntax.js'

const isVirtual = (row: TextRow): boolean => /^create\s+virtual\b/i.test(row.sql ?? '')
const same = (a: string | null | undefined, b: string | null | undefined): boolean =>
  a?.toLowerCase() === b?.toLowerCase()

/** It takes a few statements, and so has no quicker depth. */
export async function introspect(connection: MigrationConnection): Promise<CatalogData> {
  const objects = await readRows(
    connection,
    `select type, name, tbl_name as owner, sql from sqlite_master
    where sql is not null and name not like 'sqlite\\_%' escape '\\' order by rowid`,
  )
  const shadows = await readRows(connection, "select name from pragma_table_list where type = 'shadow'")
  const views = objects.filter((row) => row.type === 'view')
  // A virtual table's module may be missing here, and asking for its columns would then fail.
  const ordinary = "m.type = 'table' and m.rootpage > 0"
  const columns = await readRows(
    connection,
    `select m.name as owner, c.* from sqlite_master m cross join pragma_table_xinfo(m.name) c
    where ${ordinary} order by c.cid`,
  )
  const indexedKeys = await readRows(
    connection,
    `select m.name from sqlite_master m cross join pragma_index_list(m.name) i where ${ordinary} and i.origin = 'pk'`,
  )
  // The table of counters exists only once some table has been given `autoincrement`.
  const hasCounters = await readValue(
    connection,
    "select 1 from sqlite_master where name = 'sqlite_sequence'",
  )
  const counters = hasCounters
    ? await readRows(connection, 'select name, cast(seq as text) as last from sqlite_sequence')
    : []
  const tables: Table[] = []
  for (const row of objects) {
    if (row.type !== 'table' || isVirtual(row) || shadows.some(({ name }) => name === row.name)) continue
    const facts = columns.filter(({ owner }) => owner === row.name)
    const keyHasIndex = indexedKeys.some(({ name }) => name === row.name)
    const own = objects.filter(({ owner }) => same(owner, row.name))
    const lastGenerated = counters.find(({ name }) => name === row.name)?.last ?? undefined
    tables.push({ ...toTable(row, facts, keyHasIndex, own), lastGenerated })
  }
  const [major = 0, minor = 0] = ((await readValue(connection, 'select sqlite_version()')) ?? '')
    .split('.')
    .map(Number)
  return {
    dialect: 'sqlite',
    product: 'SQLite',
    version: [major, minor],
    schema: 'main',
    tables: resolveForeignKeys(tables, (a, b) => same(a.name, b.name)),
    dependents: objects
      .filter((row) => isVirtual(row) || views.some((view) => same(view.name, row.owner)))
      .map(toDependent),
  }
}

function toTable(
  row: TextRow,
  facts: readonly TextRow[],
  keyHasIndex: boolean,
  objects: readonly TextRow[],
): Table {
  const definition = row.sql as string
  const parsed = parseCreateTable(definition)
  const spelled = (name: string): string => facts.find((column) => same(column.name, name))?.name ?? name
  const clauses = (kind: string): Clause[] => allClauses(parsed).filter((clause) => clause.kind === kind)
  const common = (clause: Clause): { name: string | undefined; definition: string; columns: string[] } => ({
    name: clause.name,
    definition: definition.slice(clause.start, clause.end),
    columns: clause.columns.map(spelled),
  })
  const [key] = clauses('primary')
  const counts = flatten(key?.tokens ?? []).some((token) => is(token, 'autoincrement'))
  const ofType = (type: string): TextRow[] => objects.filter((object) => object.type === type)
  return {
    name: row.name as string,
    definition,
    columns: facts.map((column) => {
      // Only a key that is the rowid itself has no index.
      const isRowid = column.pk !== '0' && !keyHasIndex
      return toColumn(parsed, column, isRowid ? { kind: counts ? 'auto-increment' : 'rowid' } : undefined)
    }),
    primaryKey: key && common(key),
    indexes: [
      ...clauses('unique').map((clause) => ({
        ...common(clause),
        unique: true,
        constraint: true,
        computed: false,
      })),
      ...ofType('index').map((index) => toIndex(index, facts)),
    ],
    foreignKeys: clauses('references').map((clause) => ({
      ...common(clause),
      ...readReferences(clause.tokens, 'no action'),
      options:
        clause.tokens.some((token) => is(token, 'deferred')) &&
        !clause.tokens.some((token) => is(token, 'not'))
          ? 'DEFERRABLE INITIALLY DEFERRED'
          : undefined,
    })),
    checks: clauses('check').map((clause) => ({ name: clause.name, definition: common(clause).definition })),
    triggers: ofType('trigger').map(({ name, sql }) => ({ name: name as string, definition: sql as string })),
  }
}

function toColumn(parsed: CreateTable, facts: TextRow, generator: Column['generator']): Column {
  const clauses = parsed.columns.find((item) => same(item.name.text, facts.name))?.clauses ?? []
  const clause = (...kinds: string[]): Clause['tokens'] =>
    clauses.find(({ kind }) => kinds.includes(kind))?.tokens ?? []
  return {
    name: facts.name as string,
    type: facts.type ?? '',
    nullable: facts.notnull === '0' && !generator,
    default: same(facts.dflt_value, 'null') ? undefined : (facts.dflt_value ?? undefined),
    generator,
    computed: firstGroup(clause('generated', 'as'))?.text,
    collation: clause('collate').at(-1)?.text,
  }
}

function toIndex({ name, sql }: TextRow, facts: readonly TextRow[]): Index {
  const tokens = tokenize(sql as string)
  const list = firstGroup(tokens)
  const parts = itemsOf(list)
  const columns = parts.flatMap(({ tokens: [first, second] }) => {
    const plain = second === undefined || is(second, 'asc', 'desc', 'collate')
    return (plain && facts.find((column) => same(column.name, first?.text))?.name) || []
  })
  return {
    name: name as string,
    definition: bare(sql as string, tokenize),
    columns,
    unique: is(tokens[1], 'unique'),
    constraint: false,
    computed: columns.length < parts.length || tokens.at(-1) !== list,
  }
}

function toDependent(row: TextRow): Dependent {
  const name = row.name as string
  const kind = isVirtual(row) ? 'virtual table' : (row.type as string)
  const needs = kind === 'trigger' ? [`view:${row.owner?.toLowerCase()}`] : []
  return { kind, id: `${kind}:${name.toLowerCase()}`, name, uses: [], needs, text: row.sql ?? '' }
}
