import { readFileSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import type { Catalog, Plan, Table } from '@keywright/migrate/internal'
import { refusal } from '../../../terminal/refusal.js'
import type { ManualEdit } from '../../orm.js'
import { askFor } from '../../validation.js'
import { replayUpTo, type SnapshotRow } from './deltas.js'

type JsonFields = Record<string, unknown>

/** A table, or one of its columns or constraints, or another object of the schema. */
interface SnapshotEntry {
  readonly table: string | undefined
  readonly kind: string
  readonly name: string
  readonly value: unknown
}

const groupsOf = (owner: JsonFields): [string, JsonFields][] =>
  Object.entries(owner).filter(
    (pair): pair is [string, JsonFields] =>
      typeof pair[1] === 'object' && pair[1] !== null && !/^(_meta|internal|prevIds|renames)$/.test(pair[0]),
  )

/** Reads both formats: tables by name up to drizzle-kit 0.31, and a flat `ddl` list from 1.0. */
function entriesOf(path: string | undefined): SnapshotEntry[] {
  const snapshot = path === undefined ? {} : (JSON.parse(readFileSync(path, 'utf8')) as JsonFields)
  const rows =
    path !== undefined && snapshot.deltas ? replayUpTo(path) : (snapshot.ddl as SnapshotRow[] | undefined)
  if (rows) {
    return rows.map((value) => {
      const { entityType: kind, name } = value
      return { table: kind === 'tables' ? name : value.table, kind, name, value }
    })
  }
  const inside = (owner: JsonFields, table?: string): SnapshotEntry[] =>
    groupsOf(owner).flatMap(([kind, group]) =>
      Object.entries(group).flatMap(([name, value]) =>
        kind === 'tables'
          ? inside(value as JsonFields, String((value as JsonFields).name))
          : { table, kind, name, value },
      ),
    )
  return inside(snapshot)
}

/** The entries under the names that the database gives their tables. */
function storedEntriesOf(path: string | undefined, { lowersTableNames }: Catalog): SnapshotEntry[] {
  const entries = entriesOf(path)
  return lowersTableNames
    ? entries.map((entry) => ({ ...entry, table: entry.table?.toLowerCase() }))
    : entries
}

/**
 * The SQL of drizzle-kit is replaced by the plan's, so its snapshot must record that change and no other:
 * anything more would never reach the database, and anything less would be drift.
 */
export function assertSnapshotMatches(
  before: string | undefined,
  after: string | undefined,
  plan: Plan,
  manual: readonly ManualEdit[],
  catalog: Catalog,
): void {
  const [old, next] = [storedEntriesOf(before, catalog), storedEntriesOf(after, catalog)]
  // The names are compared first only because that is quick.
  const same = (a: SnapshotEntry, b: SnapshotEntry): boolean =>
    a.name === b.name && a.table === b.table && isDeepStrictEqual(a, b)
  const only = (entries: SnapshotEntry[], others: SnapshotEntry[]): SnapshotEntry[] =>
    entries.filter((entry) => !others.some((other) => same(entry, other)))
  const changed = [...only(next, old), ...only(old, next)]
  const stray = changed.find((entry) => !entry.table?.startsWith('keywright_') && !isPlanned(entry, plan))
  if (stray) {
    throw refusal(
      `The Drizzle schema has a change that no migration holds (${[stray.table, stray.name].filter(Boolean).join('.')}). Run "drizzle-kit generate" and migrate first.`,
    )
  }
  const left = manual.filter(({ table: label, column }) => {
    const isInTable = ({ table }: SnapshotEntry): boolean => table === label.split('.').at(-1)
    const isMade = ({ kind, name }: SnapshotEntry): boolean => (column ? name === column : kind !== 'columns')
    return next.some(isInTable) && !changed.filter(isInTable).some(isMade)
  })
  if (left.length > 0) throw refusal(`drizzle-kit has to see the whole change. ${askFor(left)}`)
}

/** A first snapshot stands for what the database has already: anything more would never be created. */
export function assertInDatabase(snapshot: string | undefined, catalog: Catalog): void {
  const isStored = ({ table, name }: SnapshotEntry): boolean =>
    catalog.tables.some((each) => each.name === table && each.columns.some((column) => column.name === name))
  const missing = storedEntriesOf(snapshot, catalog).find(
    (entry) => entry.kind === 'columns' && !isStored(entry),
  )
  if (!missing) return
  throw refusal(
    `The Drizzle schema has ${missing.table}.${missing.name}, which is in no migration and not in the database. Run "drizzle-kit generate" and migrate first.`,
  )
}

function isPlanned({ table, kind, name, value }: SnapshotEntry, plan: Plan): boolean {
  return [...plan.tables, ...(plan.redeclared ?? [])].some(({ before, after, roles }) => {
    if (after.name !== table) return false
    const differs = (column: string): boolean =>
      !isDeepStrictEqual(useOf(before, column), useOf(after, column))
    const touched = [...before.columns, ...after.columns]
      .map((column) => column.name)
      .filter((each) => Object.hasOwn(roles, each) || differs(each))
    if (kind === 'columns') return touched.includes(name)
    return touched.some((column) => JSON.stringify(value).includes(JSON.stringify(column)))
  })
}

/** A column, and the columns of each key and index that it is in. */
function useOf({ columns, primaryKey, foreignKeys, indexes }: Table, name: string): unknown[] {
  const lists = [primaryKey, ...foreignKeys, ...indexes].map((key) => key?.columns)
  return [columns.find((column) => column.name === name), ...lists.filter((list) => list?.includes(name))]
}
