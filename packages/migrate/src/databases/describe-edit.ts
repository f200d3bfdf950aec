import { columnOf, label } from '../catalog/lookup.js'
import { type Edit, keyChanges, missingFrom } from '../changes/draft/reshape.js'

/** One sentence on what an edit does to its table. */
export function describeEdit(edit: Edit): string {
  const { before, after, values } = edit
  const table = label(before)
  const parts = [
    ...missingFrom(after.columns, before.columns).map(({ name, type, generator }) => {
      const old = columnOf(before, name)
      if (!old) return `adds ${name} (${type})`
      if (values.has(name)) return `rewrites ${name} as ${type}`
      if (old.type !== type) return `makes ${name} ${type}`
      return old.generator && !generator ? `stops generating ${name}` : `redefines ${name}`
    }),
    ...before.columns.filter(({ name }) => !columnOf(after, name)).map(({ name }) => `drops ${name}`),
    ...(keyChanges(edit) ? [`sets the primary key to (${after.primaryKey?.columns.join(', ') ?? ''})`] : []),
    ...missingFrom(after.indexes, before.indexes).map(({ columns }) => `indexes (${columns.join(', ')})`),
    ...missingFrom(after.triggers, before.triggers).map(({ name }) => `adds the trigger ${name}`),
    ...missingFrom(before.triggers, after.triggers).map(({ name }) => `drops the trigger ${name}`),
  ]
  return parts.length > 0 ? `In ${table}, ${parts.join(', ')}.` : `Keeps the columns of ${table} as they are.`
}
