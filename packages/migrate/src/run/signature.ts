// Tells whether two commands ask for the same change. Names count by what they resolve to, so their spelling and
// their order make no difference.
import { KeywrightError } from '@keywright/core'
import { type ColumnSpec, definitionOf } from '@keywright/core/internal'
import type { Catalog } from '../catalog/catalog.js'
import { readEntry } from '../catalog/declared.js'
import { findTable, label, unquoted } from '../catalog/lookup.js'
import { shortHash } from '../catalog/standard-sql.js'
import { sameType } from '../catalog/types.js'
import { type ChangeRequest, changeOf } from '../changes/index.js'
import { FORMER_SUFFIX } from '../databases/online.js'
import type { StoredPlan } from '../journal-format.js'
import type { PrepareOptions } from './model.js'

type RequestFields = Readonly<Record<string, unknown>> & { readonly kind: string }

/** Where the JSON of a signature starts. Before it stands how the change is run. */
const FIELDS_START = '[["'

/** Equal for two runs of the same command. The journal stores it, so it must stay equal across releases. */
export function signatureOf(
  catalog: Catalog,
  change: ChangeRequest,
  { online, suffix = '' }: PrepareOptions,
): string {
  const fields =
    'to' in change ? { ...change, to: [change.to.name, definitionOf(change.to, 'The option --to')] } : change
  const json = resolvedJson(catalog, { ...fields })
  return online ? `online ${suffix} ${json}` : json
}

/**
 * Whether the command with this signature goes on with a stored run. The first release stored names as they were
 * typed, and gave a suffix to a command that had none.
 */
export function resumes(catalog: Catalog, signature: string, stored: string): boolean {
  const [asked, begun] = [signature, stored].map((each) => each.slice(0, each.indexOf(FIELDS_START)))
  const isSameWay = asked === begun || asked === begun?.replace(` ${FORMER_SUFFIX} `, '  ')
  return isSameWay && isSameChange(catalog, stored, signature)
}

/** Whether two signatures ask for the same, be it online or under locks. */
export function isSameChange(catalog: Catalog, a: string, b: string): boolean {
  return resolvedJson(catalog, fieldsOf(a)) === resolvedJson(catalog, fieldsOf(b))
}

/**
 * By table: a digest that is equal wherever a change replaces that table's keys in the same way, whichever other
 * tables it names. Empty for a change that replaces no keys.
 */
export function keyMarks(
  catalog: Catalog,
  signature: string,
  { tree }: Pick<StoredPlan, 'tree'>,
): Map<string, string> {
  const { tables, also: _also, ...fields } = fieldsOf(signature)
  if (!changeOf(fields).replacesKeys) return new Map()
  const how = resolvedJson(catalog, fields)
  const names = tables === undefined ? [String(fields.table)] : tree.map(({ table }) => label(table))
  return new Map(
    names.map((name) => [name, `keys ${shortHash(how + folded(catalog, tables ? name : ''), 16)}`]),
  )
}

function fieldsOf(signature: string): RequestFields {
  return Object.fromEntries(JSON.parse(signature.slice(signature.indexOf(FIELDS_START)))) as RequestFields
}

function resolvedJson(catalog: Catalog, fields: RequestFields): string {
  // What is left alone makes no other change, and a second run must not re-key the tables again for it.
  const meant = { ...fields, leave: undefined, type: chosenType(catalog, fields) }
  const given = Object.entries(meant).filter(([, value]) => value !== undefined)
  const resolved = given
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) => [name, resolvedField(catalog, fields, name, value)])
  return JSON.stringify(resolved, (_name, value) => (typeof value === 'bigint' ? String(value) : value))
}

/** Keys that are replaced get their strategy's usual type anyway, so to name that is to name none. */
function chosenType({ syntax }: Catalog, fields: RequestFields): string | undefined {
  if (typeof fields.type !== 'string') return undefined
  const type = fields.type.trim().toLowerCase()
  if (!changeOf(fields).replacesKeys) return type
  const [, { column }] = fields.to as readonly [name: string, definition: { readonly column: ColumnSpec }]
  return sameType(type, syntax.dialect.columnType(column)) ? undefined : type
}

function resolvedField(catalog: Catalog, { kind }: RequestFields, name: string, value: unknown): unknown {
  const table = (typed: string): string =>
    folded(
      catalog,
      orTyped(typed, () => label(findTable(catalog, typed))),
    )
  const reference = (typed: string): string =>
    orTyped(typed, () => {
      const { table: owner, column, parent, where } = readEntry(catalog, typed, [])
      const target = parent === undefined ? '' : `=${table(parent)}`
      const condition = where ? ` where ${columnName(where.column)}=${where.value}` : ''
      return `${folded(catalog, label(owner))}.${columnName(column.name)}${target}${condition}`
    })
  if (name === 'table') return table(String(value))
  if (name === 'tables' && Array.isArray(value)) return sortedSet(value.map(table))
  if (name === 'also' && Array.isArray(value)) return sortedSet(value.map(reference))
  if (!changeOf({ kind }).usage.columnFields?.includes(name)) return value
  return Array.isArray(value) ? value.map(columnName) : columnName(String(value))
}

/** A change may add or drop the column, so the catalog cannot be asked for its spelling. */
function columnName(typed: string): string {
  return unquoted(typed).toLowerCase()
}

/** A migration may be generated on a server that keeps the case of table names, and run on one that does not. */
function folded({ syntax }: Catalog, table: string): string {
  return syntax.dialect.tableCase ? table.toLowerCase() : table
}

/** A name that resolves to nothing stays as it is. Planning refuses it, and an old entry may name a dropped table. */
function orTyped(typed: string, resolve: () => string): string {
  try {
    return resolve()
  } catch (error) {
    if (error instanceof KeywrightError) return typed
    throw error
  }
}

function sortedSet(names: readonly string[]): string[] {
  return [...new Set(names)].sort()
}
