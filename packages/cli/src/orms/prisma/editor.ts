import { findTable } from '../names.js'
import type { OrmContext, SchemaEditor } from '../orm.js'
import { ModelEditor } from './editor/model-editor.js'
import { ownModel } from './editor/types.js'
import type { PrismaSchema } from './schema.js'

const OWN_TABLES = "// Keywright's own tables. Prisma would drop them if they were not declared."

export function editorOf({ draft, catalog }: OrmContext, schema: PrismaSchema): SchemaEditor {
  const { datasource, source, isJoinTable } = schema
  return {
    wideIntegers: { column: 'bigint', key: 'bigint' },
    afterEdit: 'npx prisma generate',
    table: (table) => new ModelEditor(draft, schema, table),
    isJoinTable,
    declareOwnTables(tables): void {
      const declared = schema.models()
      const missing = tables.filter((table) => !findTable(catalog, declared, table))
      if (missing.length === 0) return
      const hasSchemas = datasource.lines.some(({ text }) => /^schemas\b/.test(text))
      const added = missing.map((table) => ownModel(table, source, hasSchemas ? catalog.schema : undefined))
      const text = draft.read(datasource.path) ?? ''
      draft.splice(
        datasource.path,
        text.trimEnd().length,
        text.length,
        `\n\n${OWN_TABLES}\n${added.join('\n')}`,
      )
    },
  }
}
