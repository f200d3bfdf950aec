import type { TableName } from '@keywright/sql/internal'
import { importTidier } from '../../source/sources.js'
import { findNamed, findTable } from '../names.js'
import { CannotEdit, type OrmContext, type SchemaEditor } from '../orm.js'
import { declareOwnTables } from './editor/own-tables.js'
import { DrizzleTableEditor, type TableContext } from './editor/table-editor.js'
import type { DrizzleSchema, DrizzleTable } from './schema.js'

export function editorOf(context: OrmContext, schema: DrizzleSchema): SchemaEditor {
  const { catalog } = context
  const { config, tables, relations, beforeDrops } = schema
  const drops: (() => void)[] = []
  const editing: TableContext = {
    dialect: catalog.dialect,
    drops,
    tableOf(name: TableName): DrizzleTable {
      const table = findTable(catalog, tables(), name)
      if (!table) throw new CannotEdit('the declaration of the table is not found')
      return table
    },
    relationOf: ({ table, target, columns }) =>
      relations().find(
        (relation) =>
          findTable(catalog, [relation.table], table) &&
          findTable(catalog, [relation.target], target) &&
          columns.every((name) => findNamed(relation.columns, name)),
      ),
  }
  const tidy = importTidier(config.files)
  return {
    wideIntegers: { column: 'number', key: 'bigint' },
    table: (name) => new DrizzleTableEditor(editing, name),
    declareOwnTables(own): void {
      if (own.some((table) => !findTable(catalog, tables(), table))) declareOwnTables(context, config, own)
    },
    finish(): void {
      if (drops.length > 0) for (const { path, text } of config.files) beforeDrops.set(path, text)
      for (const drop of drops) drop()
      tidy()
    },
  }
}
