import type { TableName } from '@keywright/sql/internal'
import { refusal } from '../../terminal/refusal.js'
import { findTable } from '../names.js'
import { CannotEdit, type OrmContext, type SchemaEditor, type TableEditor } from '../orm.js'
import { DATABASE } from './dialects.js'
import { builderSource } from './editor/builder-source.js'
import { pslSource } from './editor/psl-source.js'
import type { ContractSource } from './editor/source.js'
import { ContractTableEditor } from './editor/table-editor.js'
import { ownModel } from './editor/types.js'
import { type ContractTable, generatorsOf, tablesOf } from './schema/contract.js'
import type { CompiledSchema } from './schema.js'
import { addExtension } from './wire/extension.js'

const NO_MODEL = 'the contract has no model for the table'

/** A table that the contract leaves out needs no edit, unless it is to get keys or a version from there. */
const UNDECLARED: TableEditor = {
  setColumn({ role }): void {
    if (role === 'key' || role === 'version') throw new CannotEdit(NO_MODEL)
  },
  dropColumn: () => undefined,
  renameColumn: () => undefined,
  addIndex: () => undefined,
  dropIndex: () => undefined,
  changeRelation: () => undefined,
}

export function sourceOf(context: OrmContext, sources: readonly string[]): ContractSource {
  const isPsl = sources.length > 0 && sources.every((path) => path.endsWith('.prisma'))
  // Prisma passes over any other file that the configuration's pattern matches.
  const isOptedIn = (path: string): boolean => /^\s*\/\/ *use prisma-/m.test(context.draft.read(path) ?? '')
  return isPsl ? pslSource(context.draft, sources.filter(isOptedIn)) : builderSource(context, sources)
}

export function editorOf(context: OrmContext, schema: CompiledSchema): SchemaEditor {
  const { catalog } = context
  const { contract, models } = schema
  const tables = tablesOf(contract)
  // Only a command that edits has the project's files parsed.
  let opened: ContractSource | undefined
  const source = (): ContractSource => (opened ??= sourceOf(context, schema.sources))
  const editors = new Map<ContractTable, ContractTableEditor>()
  let usesKeywright = false

  const tableEditor = (name: TableName): ContractTableEditor | undefined => {
    const table = findTable(catalog, tables, name)
    const own = models.filter((model) => model.name === table?.name && model.schema === table.schema)
    if (!table || own.length === 0) return undefined
    const editor =
      editors.get(table) ??
      new ContractTableEditor({
        table,
        models: own.toSorted((a, b) => b.primaryKey.length - a.primaryKey.length),
        generators: generatorsOf(contract, table),
        source: source(),
        editorOf: tableEditor,
        useKeywright(): void {
          usesKeywright = true
        },
      })
    editors.set(table, editor)
    return editor
  }

  return {
    wideIntegers: { column: 'number', key: 'bigint' },
    table: (name) => tableEditor(name) ?? UNDECLARED,
    declareOwnTables(own): void {
      const missing = own.filter((table) => !findTable(catalog, tables, table))
      const namespace = catalog.schema === DATABASE.usualSchema ? undefined : catalog.schema
      if (missing.length > 0)
        orRefuse("Keywright's tables cannot be declared", () =>
          source().addModels(missing.map(ownModel), namespace),
        )
    },
    finish(): void {
      if (usesKeywright)
        orRefuse("Keywright's extension cannot be added", () => addExtension(context, schema, source()))
      opened?.finish()
    },
  }
}

function orRefuse(what: string, edit: () => void): void {
  try {
    edit()
  } catch (error) {
    if (!(error instanceof CannotEdit)) throw error
    throw refusal(`${what}, as ${error.message}. Change that, or add by hand what docs/prisma8.md shows.`)
  }
}
