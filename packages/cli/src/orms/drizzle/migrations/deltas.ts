import { readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { filesUnder } from '../../../project/files.js'
import { refusal } from '../../../terminal/refusal.js'

/** One object of a schema, as drizzle-kit 1.0 records it. */
export interface SnapshotRow {
  entityType: string
  schema?: string
  table?: string
  name: string
  [field: string]: unknown
}

type Delta =
  | { readonly op: 'create'; readonly row: SnapshotRow }
  | { readonly op: 'drop' | 'alter' | 'rename'; readonly key: string; readonly set?: Partial<SnapshotRow> }

/**
 * The schema at a snapshot that holds only its own changes, as drizzle-kit 1.0 writes them for PostgreSQL.
 * Only the first snapshot is whole.
 */
export function replayUpTo(path: string): SnapshotRow[] {
  const history = filesUnder(dirname(dirname(path)), /snapshot\.json$/)
  let rows: SnapshotRow[] = []
  for (const file of history.slice(0, history.indexOf(path) + 1)) {
    const { ddl, deltas } = JSON.parse(readFileSync(file, 'utf8')) as {
      ddl?: SnapshotRow[]
      deltas?: Delta[]
    }
    rows = ddl ?? rows
    for (const delta of deltas ?? []) apply(rows, delta)
  }
  return rows
}

function apply(rows: SnapshotRow[], delta: Delta): void {
  if (!['create', 'drop', 'alter', 'rename'].includes(delta.op)) {
    throw refusal(
      `A drizzle-kit snapshot has a kind of change that Keywright does not know ("${delta.op}"). Upgrade Keywright.`,
    )
  }
  if (delta.op === 'create') return void rows.push(delta.row)
  const [entityType = '', identity = '[]'] = delta.key.split('\0')
  const isIt = ({ entityType: type, schema, table, name }: SnapshotRow): boolean =>
    type === entityType && JSON.stringify([schema, table, name].filter((part) => part != null)) === identity
  const at = rows.findIndex(isIt)
  const row = rows[at]
  // An object with another kind of key, such as a privilege, still counts as a change.
  if (!row) return void rows.push({ entityType, name: (JSON.parse(identity) as unknown[]).join('.'), delta })
  if (delta.op === 'drop') return void rows.splice(at, 1)
  rows[at] = { ...row, ...delta.set }
  if (delta.op === 'rename') follow(rows, row, rows[at])
}

/** A rename is recorded once, and the objects that hold the old name follow it. */
function follow(rows: readonly SnapshotRow[], old: SnapshotRow, renamed: SnapshotRow): void {
  for (const row of rows) {
    if (old.entityType === 'schemas' && row.schema === old.name) row.schema = renamed.name
    if (row.schema !== old.schema) continue
    if (old.entityType === 'tables' && row.table === old.name) {
      Object.assign(row, { schema: renamed.schema, table: renamed.name })
    }
    if (old.entityType === 'columns' && row.table === old.table && Array.isArray(row.columns)) {
      const rename = (name: unknown): unknown => (name === old.name ? renamed.name : name)
      row.columns = row.columns.map((part) =>
        part?.value ? { ...part, value: rename(part.value) } : rename(part),
      )
    }
  }
}
