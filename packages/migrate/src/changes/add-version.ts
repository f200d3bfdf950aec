import type { Catalog } from '../catalog/catalog.js'
import { findTables, label, labels, matchColumn, unquoted } from '../catalog/lookup.js'
import type { Place, Table } from '../catalog/model.js'
import { linksFrom, placeLabel } from '../catalog/references.js'
import { firstGroup, mentions } from '../catalog/sql-text/tokens.js'
import { familyOf, integerRange } from '../catalog/types.js'
import { refusal } from '../refusal.js'
import type { Change, Wanted } from './change.js'
import type { Draft } from './draft/draft.js'
import { noteCascades } from './versions/cascades.js'
import { addVersionTriggers, declaredRole, raisingTrigger } from './versions/version-trigger.js'

const HIGHEST_VERSION: bigint = 2n ** 31n - 1n

export interface AddVersionRequest {
  readonly kind: 'add-version'
  readonly tables: readonly string[]
  /** By default `version`. */
  readonly column?: string | undefined
  /** `false` leaves the triggers out. */
  readonly trigger?: boolean | undefined
  /** Whether a column of that name may become the version, though nothing shows that it is one. */
  readonly takeOver?: boolean | undefined
}

/** Gives tables a version column, and triggers that raise it. */
export const addVersion: Change<AddVersionRequest> = {
  kind: 'add-version',
  outcome:
    "Keywright refuses a write that carries an old version, in your ORM's own methods too. A write without a version goes through.",
  reverse: 'removes the columns and triggers that this adds',
  usage: {
    operands: '<table...>',
    summary: 'add a version column, not null, default 1',
    flags: [
      { flags: '--column <name>', help: 'the name of the column (default: version)' },
      { flags: '--trigger', help: 'make the database raise it for every writer (the default)' },
      { flags: '--no-trigger', help: 'add no trigger' },
      { flags: '--take-over', help: 'let an existing column of that name become the version' },
    ],
    example: 'users orders',
    columnFields: ['column'],
    request: (tables, { trigger = true, ...flags }) => ({ kind: 'add-version', tables, trigger, ...flags }),
  },
  // Whether a column may be taken over was settled when the migration was written.
  replay: (request) => ({ ...request, takeOver: true }),
  namedTables: ({ tables }) => tables,
  neverOnline: 'rewrites no row of yours',
  draft: draftAddVersion,
}

function draftAddVersion(draft: Draft, request: AddVersionRequest): Wanted {
  const tables = findTables(draft.catalog, request.tables)
  for (const table of tables) {
    const column = versionColumn(draft, table, request)
    if (request.trigger !== false) addVersionTriggers(draft, table, column)
    noteCascades(draft, table)
    draft.setRole(table, column, 'version')
    draft.addLeaf(table, [column])
  }
  return { title: `add-version ${labels(tables)}`, keys: [] }
}

function versionColumn(draft: Draft, table: Table, request: AddVersionRequest): string {
  const typed = request.column ?? 'version'
  const column = matchColumn(table, typed)
  if (!column) {
    const name = unquoted(typed)
    const type = draft.spellInteger(table, name)
    return draft.addColumn(table, { name, type, nullable: false, default: '1' }).name
  }
  const place = { table, column }
  const where = placeLabel(place)
  const unfit = whyUnfit(draft, place)
  if (unfit) throw refusal(`${where} cannot be the version, as ${unfit}. Choose another name with --column.`)
  const isVersion =
    declaredRole(draft.declared, table, column.name) === 'version' ||
    raisingTrigger(draft.catalog, table)?.column === column.name
  if (!isVersion && !request.takeOver) {
    throw refusal(
      `${where} exists, and every update of ${label(table)} would renumber it. If it only counts writes, pass --take-over. Otherwise choose another name with --column.`,
    )
  }
  if (!/^\(?'?1'?\)?$/.test(column.default ?? '')) draft.setColumn(place, { default: '1' })
  draft.notes.push(['keeps-values', where])
  return column.name
}

function whyUnfit({ catalog, links }: Draft, place: Place): string | undefined {
  const { column } = place
  if (isInKey(catalog, place)) return 'it is part of a primary or unique key'
  if (linksFrom(links, place).length > 0) return 'it refers to another row'
  if (familyOf(column) !== 'integer') return `it is ${column.type} and no integer`
  if (integerRange(column, catalog)[1] < HIGHEST_VERSION)
    return `${column.type} is too narrow for versions up to 2^31`
  if (column.nullable) return 'it may be null'
  return column.generator || column.computed ? 'the database generates it' : undefined
}

/** Whether a column helps to tell rows apart, so that no update may raise it. */
export function isInKey({ syntax }: Catalog, { table, column }: Place): boolean {
  const keys = [table.primaryKey ?? [], table.indexes.filter(({ unique }) => unique)].flat()
  return keys.some(
    ({ columns, definition = '' }) =>
      columns.includes(column.name) ||
      mentions(firstGroup(syntax.tokenize(definition))?.children ?? [], column.name),
  )
}
