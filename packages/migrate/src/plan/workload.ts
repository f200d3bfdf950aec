// How many bytes a plan adds to each row, judged by the types of its columns. Rough figures do, as the sizes of the
// tables themselves are measured.
import { REKEY_PREFIX } from '@keywright/sql/internal'
import { columnOf, label, sameList } from '../catalog/lookup.js'
import type { Column, Table } from '../catalog/model.js'
import { familyOf, isWide, textLength } from '../catalog/types.js'
import type { TableChange } from '../changes/draft/draft.js'
import { changeOf } from '../changes/index.js'
import { type IndexWork, type RowBatch, sumOf, type TableWork, type Workload } from '../databases/costing.js'
import type { Plan } from './model.js'

/** A UUID as text. Few keys are longer, whatever their columns allow. */
const UUID_CHARACTERS = 36

/** The plan's tables, with each column under the name that it has now. */
export function unrenamedTables({ tables, online }: Plan): readonly TableChange[] {
  return online?.unrenamed ?? tables
}

/** The columns that are new, or get another type or other values. */
export function writtenColumns({ before, after, roles }: TableChange, plan: Plan): Column[] {
  const { replacesKeys } = changeOf(plan)
  return after.columns.filter(
    ({ name, type }) => columnOf(before, name)?.type !== type || (replacesKeys && Object.hasOwn(roles, name)),
  )
}

/** `change` is absent for a table that is copied as it is. */
export function columnWork(
  change: TableChange | undefined,
  plan: Plan,
): Pick<TableWork, 'newValueBytes' | 'oldValueBytes' | 'indexes'> {
  if (!change) return { newValueBytes: 0, oldValueBytes: 0, indexes: [] }
  const { before, after } = change
  const written = writtenColumns(change, plan).map(({ name }) => name)
  const indexes = keysOf(after).flatMap((columns): IndexWork[] => {
    const exists = keysOf(before).some((old) => sameList(old, columns))
    if (exists && !columns.some((name) => written.includes(name))) return []
    const oldBytes = exists ? widthOf(before, columns) : undefined
    return [{ oldBytes, newBytes: widthOf(after, columns) }]
  })
  return { newValueBytes: widthOf(after, written), oldValueBytes: widthOf(before, written), indexes }
}

/** The rows that Keywright writes to its own tables: one for each key that it makes, and one for each that it replaces. */
export function keyBatches(
  plan: Plan,
  rowsOf: (table: string) => number,
): Pick<Workload, 'newKeys' | 'mappings'> {
  const { replacesKeys } = changeOf(plan)
  const newKeys: RowBatch[] = []
  const mappings: RowBatch[] = []
  for (const { before, after, roles } of unrenamedTables(plan)) {
    const key = after.columns.find(({ name }) => roles[name] === 'key')
    if (!key || (!replacesKeys && columnOf(before, key.name))) continue
    const rows = rowsOf(label(before))
    const oldKey = before.columns.filter(({ name }) => before.primaryKey?.columns.includes(name))
    newKeys.push({ rows, valueBytes: sumOf([...oldKey, key], bytesIn) })
    const mapName = REKEY_PREFIX + label(before)
    if (replacesKeys)
      mappings.push({ rows, valueBytes: mapName.length + sumOf([...oldKey, key], charactersIn) })
  }
  return { newKeys, mappings }
}

function keysOf({ primaryKey, indexes }: Table): (readonly string[])[] {
  return [...(primaryKey ? [primaryKey] : []), ...indexes].map(({ columns }) => columns)
}

function widthOf({ columns }: Table, names: readonly string[]): number {
  return sumOf(columns, (column) => (names.includes(column.name) ? bytesIn(column) : 0))
}

/** What one value takes in its column. */
function bytesIn(column: Column): number {
  const family = familyOf(column)
  if (family === 'integer') return isWide(column) ? 8 : 4
  if (family === 'uuid' || family === 'binary') return 16
  return family === 'text' ? charactersIn(column) : 8
}

/** What one key takes as text. */
function charactersIn(column: Column): number {
  if (familyOf(column) === 'integer') return isWide(column) ? 18 : 8
  return familyOf(column) === 'text' ? Math.min(textLength(column), UUID_CHARACTERS) : UUID_CHARACTERS
}
