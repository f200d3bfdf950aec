import { readFileSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import type { Catalog, Plan } from '@keywright/migrate/internal'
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
    return rows.map((value) => ({
      table: value.entityType === 'tables' ? value.name : value.table,
      kind: value.entityType,
      name: value.name,
      value,
    }))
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

/**
 * The SQL of drizzle-kit is replaced by the plan's, so its snapshot must record that change and no other:
 * anything more would never reach the database, and anything less would be drift.
 */
export function assertSnapshotMatches(
  before: string | undefined,
  after: string | undefined,
  plan: Plan,
  manual: readonly ManualEdit[],
): void {
  const [old, next] = [entriesOf(before), entriesOf(after)]
  const only = (entries: SnapshotEntry[], others: SnapshotEntry[]): SnapshotEntry[] =>
    entries.filter(
      (entry) =>
        !others.some(
          (other) =>
            other.name === entry.name && other.table === entry.table && isDeepStrictEqual(other, entry),
        ),
    )
  const changed = [...only(next, old), ...only(old, next)]
  const stray = changed.find((entry) => !entry.table?.startsWith('keywright_') && !isPlanned(entry, plan))
  if (stray) {
    throw refusal(
      `The Drizzle schema has a change that no migration holds (${[stray.table, stray.name].filter(Boolean).join('.')}). Run "drizzle-kit generate" and migrate first.`,
    )
  }
  const concerns = ({ table, column }: ManualEdit, entry: SnapshotEntry): boolean =>
    entry.table === table.split('.').at(-1) &&
    (column === undefined ? entry.kind !== 'columns' : entry.name === column)
  const left = manual.filter(
    (edit) =>
      next.some(({ table }) => table === edit.table.split('.').at(-1)) &&
      !changed.some((entry) => concerns(edit, entry)),
  )
  if (left.length > 0) throw refusal(`drizzle-kit has to see the whole change. ${askFor(left)}`)
}

/** A first snapshot stands for what the database has already: anything more would never be created. */
export function assertInDatabase(snapshot: string | undefined, catalog: Catalog): void {
  const missing = entriesOf(snapshot).find(
    ({ table, kind, name }) =>
      kind === 'columns' &&
      !catalog.tables.some(
        (each) => each.name === table && each.columns.some((column) => column.name === name),
      ),
  )
  if (!missing) return
  throw refusal(
    `The Drizzle schema has ${missing.table}.${missing.name}, which is in no migration and not in the database. Run "drizzle-kit generate" and migrate first.`,
  )
}

function isPlanned({ table, kind, name, value }: SnapshotEntry, plan: Plan): boolean {
  return plan.tables.some(({ before, after, roles }) => {
    if (after.name !== table) return false
    const touched = [...before.columns, ...after.columns]
      .map((column) => column.name)
      .filter((column) => {
        const [a, b] = [before, after].map((side) => [
          side.columns.find((candidate) => candidate.name === column),
          ...[side.primaryKey, ...side.foreignKeys, ...side.indexes]
            .filter((key) => key?.columns.includes(column))
            .map((key) => key?.columns),
        ])
        return Object.hasOwn(roles, column) || !isDeepStrictEqual(a, b)
      })
    return kind === 'columns'
      ? touched.includes(name)
      : touched.some((column) => JSON.stringify(value).includes(JSON.stringify(column)))
  })
}
