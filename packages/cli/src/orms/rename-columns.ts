import { label, type Plan } from '@keywright/migrate/internal'
import { refusal } from '../terminal/refusal.js'
import { CannotEdit, type ManualEdit, type SchemaEditor } from './orm.js'

/**
 * Maps properties to the columns that an online change names anew, and gives the edits that it could not make.
 * Going `back` first lets the other edits find their columns in a schema that has the new names already.
 */
export function renameColumns(schema: SchemaEditor, plan: Plan, direction: 'back' | 'forth'): ManualEdit[] {
  const renamed = (plan.online?.shadows ?? []).filter(({ keepsName }) => keepsName)
  return renamed.flatMap(({ table, column, name }): ManualEdit[] => {
    if (schema.isJoinTable(table) && table.name.startsWith('_') && /^[AB]$/.test(column)) {
      throw refusal(
        `${label(table)} is an implicit many-to-many relation, whose columns Prisma cannot map to other names. Declare it as a model of its own first, or leave --online out.`,
      )
    }
    const final = direction === 'forth'
    const alike = renamed.filter((other) => other.column === column).map((other) => other.table)
    try {
      schema
        .table(table)
        .renameColumn({ from: final ? column : name, to: final ? name : column, final, alike })
      return []
    } catch (error) {
      if (!(error instanceof CannotEdit)) throw error
      const edit = `Map the property of ${column} to the column ${name}`
      return [{ table: label(table), column: name, edit, reason: error.message }]
    }
  })
}
