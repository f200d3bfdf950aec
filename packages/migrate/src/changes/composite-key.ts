import { KeywrightError } from '@keywright/core'
import {
  findColumns,
  findTable,
  label,
  matchColumn,
  sameList,
  sameSet,
  sameTable,
  tableAt,
  unquoted,
} from '../catalog/lookup.js'
import type { Table } from '../catalog/model.js'
import type { Link } from '../catalog/references.js'
import { refusal } from '../refusal.js'
import type { Change, Wanted } from './change.js'
import { addUnique, guardNulls, setPrimaryKey } from './draft/constraints.js'
import type { Draft } from './draft/draft.js'
import { noDuplicates } from './draft/guards.js'
import type { KeyType } from './keys/key-type.js'
import { extendReferences } from './references/extend-references.js'
import { onlyTable } from './usage.js'
import { refitVersionTriggers } from './versions/version-trigger.js'

export interface CompositeKeyRequest {
  readonly kind: 'composite-key'
  readonly table: string
  readonly columns: readonly string[]
  /** The value of each new column in existing rows. A whole number makes an integer column. */
  readonly fill?: Readonly<Record<string, string>> | undefined
}

/** Makes other columns the primary key. If they include the old key, its references gain the further ones. */
export const compositeKey: Change<CompositeKeyRequest, { columns: string[]; fill?: string[] }> = {
  kind: 'composite-key',
  outcome: 'Rows keep their values, and are identified by the new primary key.',
  reverse: 'restores the old key, and stops if it is no longer unique',
  usage: {
    operands: '<table>',
    summary: 'change the primary key; referencing tables gain the new columns',
    flags: [
      {
        flags: '--columns <a,b>',
        help: 'the columns of the new key, in order',
        required: true,
        many: 'list',
      },
      { flags: '--fill <column=value>', help: 'the value of a new column in existing rows', many: 'repeat' },
    ],
    example: 'orders --columns app_id,id --fill app_id=0',
    columnFields: ['columns'],
    request: (tables, { columns, fill = [] }) => ({
      kind: 'composite-key',
      table: onlyTable(tables),
      columns,
      fill: Object.fromEntries(fill.map(readFill)),
    }),
  },
  followsReferences: true,
  namedTables: ({ table }) => [table],
  draft: draftCompositeKey,
}

function draftCompositeKey(draft: Draft, request: CompositeKeyRequest): Wanted {
  const { syntax } = draft
  const table = findTable(draft.catalog, request.table)
  const constants = addFilledColumns(draft, table, request)
  const columns = request.columns.map(
    (typed) => matchColumn(draft.current(table), typed)?.name ?? missing(table, typed),
  )
  if (columns.length === 0 || new Set(columns).size < columns.length)
    throw refusal('Name each column of the new key once.')
  const title = `composite-key ${label(table)} (${columns.join(', ')})`
  const old = table.primaryKey?.columns ?? []
  if (sameList(old, columns)) {
    draft.notes.push(['has-key-already', label(table)])
    return { title, keys: [] }
  }
  const extended = old.length > 0 && old.every((name) => columns.includes(name))
  const existing = columns.filter((name) => !constants.has(name))
  if (existing.length === 0)
    throw refusal('A key of --fill columns alone would be the same in every row. Add an existing column.')
  guardNulls(draft, table, findColumns(table, existing))
  if (!extended) draft.up.guards.push(noDuplicates(syntax, table, existing))
  if (!extended && old.length > 0) {
    addUnique(draft, table, old)
    draft.notes.push(['old-key-stays-unique', label(table), old.join(', ')])
  }
  setPrimaryKey(draft, table, columns)
  refitVersionTriggers(draft, table)
  const incoming = draft.links.filter(
    (link) => sameTable(link.target, table) && sameSet(link.targetColumns, old),
  )
  if (extended) {
    extendReferences(draft, { table, columns, constants }, incoming)
    draft.down.guards.push(noDuplicates(syntax, draft.current(table), old))
  } else {
    draft.addLeaf(table, columns)
    if (draft.catalog.capabilities.foreignKeysFollowPrimaryKey) spellOutTargets(draft, incoming)
  }
  return { title, keys: [] }
}

/** A foreign key that names no columns would move on to the new key. A copy is written anew, with them. */
function spellOutTargets(draft: Draft, links: readonly Link[]): void {
  for (const { table, constraint } of links) {
    if (!constraint) continue
    const child = tableAt(draft.catalog, table) as Table
    const foreignKeys = draft.current(child).foreignKeys.map((key) => (key === constraint ? { ...key } : key))
    draft.update(child, { foreignKeys })
  }
}

function missing(table: Table, typed: string): never {
  throw refusal(
    `${label(table)} has no column "${typed}". To add it, give its value in existing rows: --fill ${typed}=0.`,
  )
}

/** Adds the columns of `fill`, and returns the SQL of each one's value. */
function addFilledColumns(draft: Draft, table: Table, request: CompositeKeyRequest): Map<string, string> {
  const constants = new Map<string, string>()
  for (const [typed, given] of Object.entries(request.fill ?? {})) {
    const name = unquoted(typed)
    if (!request.columns.some((each) => unquoted(each).toLowerCase() === name.toLowerCase())) {
      throw refusal(`--fill names ${name}, which is not among --columns.`)
    }
    if (matchColumn(table, typed))
      throw refusal(`${label(table, name)} exists and keeps its values. Leave it out of --fill.`)
    const { sql, ...type } = constantOf(draft, table, name, given)
    draft.addColumn(table, { name, ...type, nullable: false })
    draft.up.valuesOf(table).set(name, { kind: 'expression', sql: () => sql })
    draft.notes.push(['supply-column', label(table, name)])
    constants.set(name, sql)
  }
  return constants
}

function constantOf(draft: Draft, table: Table, name: string, given: string): KeyType & { sql: string } {
  const { syntax } = draft
  if (/^-?\d{1,18}$/.test(given.trim())) {
    const value = BigInt(given.trim())
    const small = BigInt.asIntN(32, value) === value
    return {
      type: small ? draft.spellInteger(table, name) : draft.spell('bigint', table, name),
      sql: String(value),
    }
  }
  if (given.length > 191)
    throw refusal(`The value of ${name} is longer than 191 characters. Give --fill a shorter one.`)
  const type = draft.spell(syntax.keyTextType, table, name)
  return { type, collation: table.collation, sql: syntax.literal(given) }
}

function readFill(pair: string): [column: string, value: string] {
  const [, column, value = ''] = /^\s*([^=]+?)\s*=\s*(.*)$/s.exec(pair) ?? []
  if (column !== undefined) return [column, value]
  throw new KeywrightError('INVALID_OPTION', `--fill takes column=value, as in app_id=0, and not "${pair}".`)
}
