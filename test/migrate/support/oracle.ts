// Judges a migration by plain SQL and its own reading of the database. It uses nothing of the planner.
import { type Session, text } from './session.ts'

/** By table and column: the table whose key the column holds. A key's own column names its own table. */
export type KeyColumns = Record<string, Record<string, string | ByRow>>

/** For a polymorphic column: the table that this row refers to, if any. */
type ByRow = (row: Record<string, unknown>) => string | undefined

const compare = (a: string, b: string) =>
  /^-?\d+$/.test(a + b.replace('-', '')) ? Number(BigInt(a) - BigInt(b)) : a < b ? -1 : 1

/**
 * Every row, with each key replaced by the identity of the row that it stands for: that row's `tag`, or else
 * the key's rank. Two states are equal only if every value is, and every link leads to the same row.
 */
export async function contents({ database }: Session, keys: KeyColumns) {
  const tables: Record<string, Record<string, unknown>[]> = {}
  for (const name of Object.keys(keys))
    tables[name] = await database.query(`select * from ${database.dialect.quote(name)}`)
  const identities = new Map<string, Map<string | null, string>>()
  for (const [name, columns] of Object.entries(keys)) {
    const key = Object.keys(columns).find((column) => columns[column] === name)
    if (!key) continue
    const sorted = tables[name]!.toSorted((a, b) => compare(text(a[key])!, text(b[key])!))
    identities.set(name, new Map(sorted.map((row, rank) => [text(row[key]), `${name} ${row.tag ?? rank}`])))
  }
  const cell = (root: string | undefined, value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((element) => cell(root, element))
    if (!root || value === null) return text(value)
    return identities.get(root)!.get(text(value)) ?? `orphan ${value}`
  }
  const row = (table: string, cells: Record<string, unknown>) =>
    JSON.stringify(
      Object.entries(cells).map(([column, value]) => {
        const root = keys[table]![column]
        return [column, cell(typeof root === 'function' ? root(cells) : root, value)]
      }),
    )
  return Object.fromEntries(
    Object.entries(tables).map(([name, rows]) => [name, rows.map((cells) => row(name, cells)).sort()]),
  )
}

const POSTGRES = `
  with own as (select * from pg_class where relnamespace::regnamespace::text !~ '^(pg_|information_schema)'
    and relname !~ '^keywright_(format|key_maps|counters|nodes|layouts|apps|changes|offline)')
  select concat_ws(' ', 'relation', oid::regclass, relkind, reloptions, relacl, relrowsecurity, relreplident, obj_description(oid, 'pg_class')) from pg_class where oid in (select own.oid from own)
  union all select concat_ws(' ', 'column', attrelid::regclass, rank() over (partition by attrelid order by attnum), attname, format_type(atttypid, atttypmod),
      attnotnull, 'identity ' || nullif(attidentity::text, ''), attacl, pg_get_expr(adbin, adrelid), col_description(attrelid, attnum))
    from pg_attribute left join pg_attrdef on adrelid = attrelid and adnum = attnum
    where attrelid in (select oid from own where relkind in ('r', 'p', 'v', 'm')) and attnum > 0 and not attisdropped
  union all select concat_ws(' ', 'constraint', conrelid::regclass, conname, pg_get_constraintdef(oid), obj_description(oid, 'pg_constraint'))
    from pg_constraint where conrelid in (select oid from own) and contype <> 'n'
  union all select concat_ws(' ', pg_get_indexdef(indexrelid), indisclustered, indisreplident, indisvalid) from pg_index where indrelid in (select oid from own)
  union all select concat_ws(' ', pg_get_triggerdef(oid), tgenabled, obj_description(oid, 'pg_trigger')) from pg_trigger where not tgisinternal
  union all select concat_ws(' ', 'view', oid::regclass, pg_get_viewdef(oid)) from own where relkind in ('v', 'm')
  union all select concat_ws(' ', 'policy', tablename, policyname, permissive, roles, cmd, qual, with_check) from pg_policies
  union all select 'function ' || proname from pg_proc where pronamespace = 'public'::regnamespace`

const OWN = /^keywright_(format|key_maps|counters|nodes|layouts|apps|changes|offline)/

/** The schema as sorted lines, without Keywright's own tables but with any work table that was left behind. */
export async function schemaOf({ dialect, database, rows }: Session): Promise<string[]> {
  if (dialect === 'postgres')
    return (await database.query(POSTGRES)).map((row) => String(Object.values(row)[0])).sort()
  if (dialect === 'sqlite') {
    const objects = await rows(
      "select tbl_name, sql from sqlite_master where sql is not null and name <> 'sqlite_sequence'",
    )
    return objects.flatMap(([table, sql]) => (OWN.test(table!) ? [] : sql!.replace(/ --.*$/, ''))).sort()
  }
  const lines: string[] = []
  for (const [name] of await rows('show tables')) {
    if (OWN.test(name!)) continue
    const [created] = await database.query(`show create table ${database.dialect.quote(name!)}`)
    const parts = String(Object.values(created!)[1])
      .replace(/ AUTO_INCREMENT=\d+/, '')
      .split(/,?\n\s*/)
    lines.push(...parts.map((part, at) => `${name} ${part.startsWith('`') ? `${at} ` : ''}${part}`))
  }
  const triggers =
    await rows(`select trigger_name, event_object_table, action_timing, event_manipulation, action_order, trim(trailing ';' from action_statement), sql_mode, collation_connection, definer
    from information_schema.triggers where trigger_schema = database()`)
  return [...lines, ...triggers.map((trigger) => trigger.join(' '))].sort()
}

/** `schemaOf` without what a new key is meant to change: types, generators, their sequences and what demands a key. */
export async function structureOf(session: Session): Promise<string[]> {
  return (await schemaOf(session))
    .filter((line) => !line.includes('keywright_key_required_'))
    .filter((line) => !/^relation \S+ S /.test(line) && !/^relation ".*_seq" S /.test(line))
    .map((line) =>
      line
        .replace(/ nextval\(.*?::regclass\)| identity [ad]| auto_?increment| NOT NULL(?= primary key)/gi, '')
        .replace(
          /\b(bigint|integer|int|uuid|character varying|varchar|char|text)\b(\(\d+\))?( unsigned)?/gi,
          'TYPE',
        ),
    )
    .sort()
}
