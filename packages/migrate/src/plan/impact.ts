// What a plan means for the people who run it: its rows, its pauses and its need for disk. All of it comes from the
// plan and the tables' present sizes, so a plan from the journal has it too.
import type { TableName } from '@keywright/sql/internal'
import type { Catalog } from '../catalog/catalog.js'
import { label, tableAt } from '../catalog/lookup.js'
import { changeOf } from '../changes/index.js'
import { type MigrationConnection, readValue } from '../connection.js'
import { type Cost, sumOf, type TableSize, type TableWork } from '../databases/costing.js'
import { databases } from '../databases/index.js'
import type { Plan } from './model.js'
import { columnWork, keyBatches, unrenamedTables } from './workload.js'

export interface Impact extends Omit<Cost, 'diskBytes'> {
  /** Each table whose rows are written anew, once. */
  readonly rewritten: readonly { readonly table: string; readonly rows: number }[]
  /** The tables whose reads or writes pause. */
  readonly paused: readonly string[]
  /** Whether this database can make this kind of change online. */
  readonly mayRunOnline: boolean
  /** Absent if the server does not tell the size of a table. */
  readonly disk: DiskEstimate | undefined
}

export interface DiskEstimate {
  /** What the change needs besides, at its peak. */
  readonly extraBytes: number
  /** What the tables that it works on take now, with their indexes. */
  readonly tableBytes: number
}

const UNKNOWN_SIZE: TableSize = { dataBytes: 0, indexBytes: 0 }

/** It reads sizes and counts, and changes nothing. */
export async function impactOf(
  connection: MigrationConnection,
  catalog: Catalog,
  plan: Plan,
): Promise<Impact> {
  const { costing, online } = databases[catalog.dialect]
  const counted = new Map(
    plan.steps.flatMap(({ table, rewrites, rows }) =>
      table && rewrites ? [[label(table), rows] as const] : [],
    ),
  )
  const changes = new Map(unrenamedTables(plan).map((change) => [label(change.before), change]))
  const tables = new Map<string, TableWork>()
  let knowsSizes = true
  for (const table of catalog.tables) {
    const name = label(table)
    const isRewritten = counted.has(name)
    const columns = columnWork(changes.get(name), plan)
    if (!isRewritten && !columns.indexes.some(({ oldBytes }) => oldBytes === undefined)) continue
    const count = `select count(*) from ${catalog.syntax.table(table)}`
    const rows = counted.get(name) ?? Number(await readValue(connection, count))
    const size = await costing.sizeOf(connection, catalog, table)
    knowsSizes &&= size !== undefined
    tables.set(name, { ...(size ?? UNKNOWN_SIZE), ...columns, rows, isRewritten })
  }

  const stopped = stoppedBy(plan)
  const rowsOf = (table: string): number => tables.get(table)?.rows ?? 0
  const workload = { steps: plan.steps, tables: [...tables.values()], stopped, ...keyBatches(plan, rowsOf) }
  const { diskBytes, ...cost } =
    plan.online && costing.online ? costing.online(workload) : await costing.locking(workload, connection)
  const tableBytes = sumOf(workload.tables, ({ dataBytes, indexBytes }) => dataBytes + indexBytes)
  const paused = stopped.filter((table) => tableAt(catalog, table)).map((table) => label(table))
  return {
    ...cost,
    pauses: changes.size > 0 ? cost.pauses : { reads: 'go-on', writes: 'go-on' },
    rewritten: [...counted.keys()].map((table) => ({ table, rows: rowsOf(table) })),
    paused: [...new Set([...changes.keys(), ...paused])],
    mayRunOnline: online !== undefined && changeOf(plan).neverOnline === undefined,
    disk: knowsSizes ? { extraBytes: Math.round(diskBytes), tableBytes } : undefined,
  }
}

/** Where no step names the tables that it stops, writers are locked out of those that change. */
function stoppedBy({ steps, tables }: Plan): TableName[] {
  if (!steps.some(({ frozen }) => frozen)) return []
  return [...tables.map(({ before }) => before), ...steps.flatMap(({ stops = [] }) => stops)]
}
