import { columnOf, label } from '../catalog/lookup.js'
import type { Column } from '../catalog/model.js'
import { type Edit, keyChanges, missingFrom } from '../changes/draft/reshape.js'

/** One sentence on what an edit does to its table. */
export function describeEdit(edit: Edit): string {
  const { before, after } = edit
  const table = label(before)
  const dropped = before.columns.filter(({ name }) => !columnOf(after, name))
  const key = after.primaryKey?.columns.join(', ') ?? ''
  const parts = [
    ...after.columns.flatMap((column) => describeColumn(edit, column)),
    ...dropped.map(({ name }) => `drops ${label(before, name)}`),
    ...(keyChanges(edit) ? [`makes (${key}) the primary key of ${table}`] : []),
    ...missingFrom(after.indexes, before.indexes).map(
      ({ columns }) => `indexes ${table} (${columns.join(', ')})`,
    ),
    ...missingFrom(after.triggers, before.triggers).map(({ name }) => `adds the trigger ${name}`),
    ...missingFrom(before.triggers, after.triggers).map(({ name }) => `drops the trigger ${name}`),
  ]
  if (parts.length === 0) return `The columns and values of ${table} stay as they are.`
  const sentence = new Intl.ListFormat('en-GB').format(parts)
  return `${sentence.charAt(0).toUpperCase()}${sentence.slice(1)}.`
}

function describeColumn({ before, values }: Edit, column: Column): string[] {
  const name = label(before, column.name)
  const old = columnOf(before, column.name)
  if (!old) return [`adds ${name} (${column.type})`]
  const keepsType = old.type === column.type
  if (values.has(column.name)) return [keepsType ? `rewrites ${name}` : `rewrites ${name} as ${column.type}`]
  if (!keepsType) return [`changes ${name} to ${column.type}`]
  if (old === column) return []
  return [old.generator && !column.generator ? `stops generating ${name}` : `redefines ${name}`]
}
