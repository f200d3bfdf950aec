import { KeywrightError } from '@keywright/core'
import {
  type Catalog,
  label,
  type Plan,
  type PlanOptions,
  planChange,
  sameTable,
  type Table,
  type Trigger,
} from '@keywright/migrate/internal'
import { refusal } from '../terminal/refusal.js'
import { readMarker, shapeOf } from './marker.js'
import type { PastMigration } from './orm.js'

/** The tables that a plan changes, and those that SQLite rebuilds with them. */
function tablesOf(plan: Plan, catalog: Catalog): Table[] {
  const named = [...plan.tables.map(({ before }) => before), ...plan.tree.map(({ table }) => table)]
  const rebuilt = plan.steps.flatMap(({ table, rewrites }) => (table && rewrites ? table : []))
  return catalog.tables.filter((table) => [...named, ...rebuilt].some((other) => sameTable(table, other)))
}

interface Replay {
  /** The schema as it will be after the replayed migrations, which count as applied in `history`. */
  readonly catalog: Catalog
  readonly history: readonly PastMigration[]
  readonly replayed: readonly { readonly name: string; concerns(plan: Plan): boolean }[]
}

/** Works out what the waiting `add-version` and `add-key` migrations will do, so that the next can follow them. */
export function replayPending(start: Catalog, past: readonly PastMigration[], options: PlanOptions): Replay {
  let catalog = start
  const replayed: Replay['replayed'][number][] = []
  const history = past.map((migration) => {
    const marker = readMarker(migration)
    const change = marker?.change
    if (migration.applied || !marker || !change) return migration
    const listed = catalog.tables.filter((table) => marker.shapeOf(table) !== undefined)
    const waits = listed.every((table) => ['', shapeOf(table)].includes(marker.shapeOf(table) as string))
    const changes = waits && listed.length > 0 ? tryPlan(() => planChange(catalog, change, options)) : []
    if (changes.length === 0) return migration
    const tables = catalog.tables.map((table) => {
      const after = changes.find(({ before }) => before === table)?.after
      return after ? asWritten(table, after, migration) : table
    })
    catalog = { ...catalog, tables }
    replayed.push({
      name: migration.name,
      concerns: (plan) => tablesOf(plan, start).some((table) => marker.shapeOf(table) !== undefined),
    })
    return { ...migration, applied: true }
  })
  return { catalog, history, replayed }
}

/** A migration of an earlier release, or of another account, lacks some of the triggers that a plan adds today. */
function asWritten(before: Table, after: Table, { text }: PastMigration): Table {
  const isThere = ({ name }: Trigger): boolean =>
    before.triggers.some((old) => old.name === name) || text.includes(/^\w*/.exec(name)?.[0] ?? name)
  return { ...after, triggers: after.triggers.filter(isThere) }
}

function tryPlan(plan: () => Plan): Plan['tables'] {
  try {
    return plan().tables
  } catch (error) {
    if (error instanceof KeywrightError) return []
    throw error
  }
}

/**
 * A plan is made from the database as it stands, so it would be wrong after a migration that is still
 * to run on one of its tables. Migrations that wait on other tables do no harm.
 */
export function assertNonePending(
  plan: Plan,
  catalog: Catalog,
  history: readonly PastMigration[],
  command: string,
): void {
  const marked = history.map((migration) => ({ ...migration, marker: readMarker(migration) }))
  for (const table of tablesOf(plan, catalog)) {
    const latest = marked.findLast(({ marker }) => marker?.shapeOf(table) !== undefined)
    const pending = marked.find((migration) => {
      const { applied, marker, text } = migration
      // Without a migrator's record, only the table's shape tells.
      if (applied === undefined) return migration === latest && marker?.shapeOf(table) === shapeOf(table)
      if (applied) return false
      return marker ? marker.shapeOf(table) !== undefined : wordsOf(text).includes(wordsOf(table.name))
    })
    if (!pending) continue
    throw refusal(
      `The migration ${pending.name} concerns ${label(table)} and has not run on this database, from which the next one is planned. Run it first (${command}), then generate again.`,
    )
  }
}

const wordsOf = (text: string): string => ` ${text} `.toLowerCase().replace(/[^\p{L}\d_]+/gu, ' ')
