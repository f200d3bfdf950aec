// Turns a plan's changes to one table into edits of its models. It compares with the compiled contract, so a source
// that says the right thing already is not touched, however it is written.
import type { ValueType } from '@keywright/core/internal'
import type { Column, ForeignKey, Index, NamedPart, PrimaryKey, Reference } from '@keywright/migrate/internal'
import type { TableName } from '@keywright/sql/internal'
import { propertyFor, sameList } from '../../names.js'
import { CannotEdit, type ColumnEdit, type ColumnRename, type TableEditor } from '../../orm.js'
import { defaultOf, sameType } from '../../sql-type.js'
import {
  type CompiledColumn,
  type ContractTable,
  columnsOf,
  type GeneratedValue,
  integerValueOf,
  type StorageIndex,
  strategyCallOf,
  typeOf,
  VERSION_GENERATOR,
} from '../schema/contract.js'
import type { DomainModel } from '../schema.js'
import type { ContractSource, FieldDefault, FieldEdit, ModelSource, SourceIndex } from './source.js'
import { fieldType, generatorCall } from './types.js'

/** A column with a field that maps it. The variants of a model may each have one. */
interface MappedField {
  readonly model: DomainModel
  readonly property: string
  column: string
  /** Absent for a field that this run has added. */
  readonly stored?: CompiledColumn | undefined
  readonly generated?: GeneratedValue | undefined
  valueType: ValueType | undefined
}

export interface EditedTable {
  readonly table: ContractTable
  /** The base model comes first. */
  readonly models: readonly DomainModel[]
  readonly generators: ReadonlyMap<string, GeneratedValue>
  readonly source: ContractSource
  editorOf(table: TableName): ContractTableEditor | undefined
  /** Hears that an edit calls one of Keywright's functions. */
  useKeywright(): void
}

export class ContractTableEditor implements TableEditor {
  readonly #fields: MappedField[]
  readonly #dropped = new Set<string | undefined>()

  constructor(private readonly edited: EditedTable) {
    const { table, models, generators } = edited
    this.#fields = models.flatMap((model) =>
      model.fields.map(({ property, name }) => {
        const stored = table.storage.columns[name]
        const valueType = stored && integerValueOf(stored)
        return { model, property, column: name, stored, generated: generators.get(name), valueType }
      }),
    )
  }

  setColumn(edit: ColumnEdit): void {
    const { column, previous, role } = edit
    const fields = this.#fieldsOf(column.name)
    if (role === 'key' || role === 'version') this.edited.useKeywright()
    for (const field of fields) this.#changeField(field, edit)
    if (fields.length > 0) return
    if (!previous) this.#addField(edit)
    // A contract may leave a column out, and derives the key of a variant's own table from its base.
    else if (role === 'key' || role === 'version') throw new CannotEdit('the model has no field for it')
  }

  #changeField(field: MappedField, edit: ColumnEdit): void {
    const changes = changesFor(field, edit)
    if (Object.keys(changes).length === 0) return
    this.#sourceOf(field.model).setField(field.property, changes, this.#modelsIn(edit.alike))
    field.valueType = valueTypeFor(field, edit)
  }

  #addField(edit: ColumnEdit): void {
    const { name, type } = edit.column
    const model = this.#base
    const relations = Object.keys(model.relations).map((property) => ({ property }))
    const property = propertyFor(name, [...this.#fields, ...relations])
    const field: MappedField = { model, property, column: name, valueType: undefined }
    field.valueType = valueTypeFor(field, edit)
    const column = property === name ? {} : { column: name }
    const declared = { ...changesFor(field, edit), ...column, type: fieldType(type, field.valueType) }
    this.#sourceOf(model).addField(property, declared)
    this.#fields.push(field)
  }

  dropColumn(name: string): void {
    for (const { model, property } of this.#fieldsOf(name)) this.#sourceOf(model).removeField(property)
  }

  renameColumn({ from, to, final, alike }: ColumnRename): void {
    const indexes = this.edited.table.storage.indexes ?? []
    if (final) for (const index of indexes) if (columnsOf(index).includes(from)) this.#keepName(index)
    for (const field of this.#fieldsOf(from)) {
      const column = field.property === to ? null : to
      this.#sourceOf(field.model).setField(field.property, { column }, this.#modelsIn(alike))
      field.column = to
    }
  }

  setPrimaryKey({ name, columns }: PrimaryKey): void {
    const declared = this.edited.table.storage.primaryKey
    const wanted = this.#unusual(name, 'primary', [])
    const isNamed = (declared?.name ?? this.#usualName('primary', [])) === name
    if (sameList(declared?.columns ?? [], columns) && isNamed) return
    this.#sourceOf(this.#base).setPrimaryKey(this.#properties(columns), wanted)
  }

  addIndex(index: Index): void {
    const { uniques = [], indexes = [] } = this.edited.table.storage
    const isDeclared = index.constraint
      ? uniques.some(({ columns }) => sameList(columns, index.columns))
      : indexes.some(({ name }) => name === index.name)
    if (!isDeclared) this.#sourceFor(index.columns).setIndex(this.#inSource(index))
  }

  dropIndex(index: Index): void {
    this.#dropped.add(index.name)
    const isMapped = index.columns.every((column) => this.#fieldsOf(column).length > 0)
    if (isMapped) this.#sourceFor(index.columns).removeIndex(this.#inSource(index))
  }

  changeRelation(before: Reference, after: Reference, constraint: ForeignKey | undefined): void {
    const target = this.edited.editorOf(after.target)
    if (!target) throw new CannotEdit('the contract has no model for the table that it refers to')
    const { foreignKeys = [], indexes = [] } = this.edited.table.storage
    if (foreignKeys.some(({ source }) => sameList(source.columns, after.columns))) return
    const declared = foreignKeys.find(({ source }) => sameList(source.columns, before.columns))
    const backing = indexes.find(({ name }) => name === declared?.index?.name)
    if (backing) this.#keepName(backing)
    for (const [at, column] of after.columns.entries())
      this.#readAs(column, target.#field(after.targetColumns[at] as string).valueType)
    this.#sourceFor(before.columns).changeRelation({
      target: target.#base,
      before: this.#properties(before.columns),
      fields: this.#properties(after.columns),
      references: target.#properties(after.targetColumns),
      constraint: declared && { name: this.#unusual(constraint?.name, 'foreign', after.columns) },
    })
  }

  /** A new column that refers to a 64-bit key has to give the application the same type as that does. */
  #readAs(column: string, valueType: ValueType | undefined): void {
    const field = this.#field(column)
    if (field.stored || field.valueType !== 'bigint' || valueType === 'bigint') return
    this.#sourceOf(field.model).setField(field.property, { type: fieldType('bigint', valueType) }, [])
  }

  /** Prisma knows an index by its name, and derives that from columns which are about to change. */
  #keepName(index: StorageIndex): void {
    if (index.prefix === undefined || this.#dropped.has(index.name)) return
    const columns = columnsOf(index)
    const { name, unique } = index
    this.#sourceFor(columns).setIndex({ fields: this.#properties(columns), unique, constraint: false, name })
  }

  #inSource({ name, columns, unique, constraint }: Index): SourceIndex {
    const fields = this.#properties(columns)
    return { fields, unique, constraint, name: constraint ? this.#unusual(name, 'unique', columns) : name }
  }

  #usualName(kind: keyof typeof ENDINGS, columns: readonly string[]): string {
    return [this.edited.table.name, ...columns, ENDINGS[kind]].join('_')
  }

  #unusual(
    name: string | undefined,
    kind: keyof typeof ENDINGS,
    columns: readonly string[],
  ): string | undefined {
    return name === this.#usualName(kind, columns) ? undefined : name
  }

  get #base(): DomainModel {
    return this.edited.models[0] as DomainModel
  }

  #sourceOf(model: DomainModel): ModelSource {
    return this.edited.source.model(model)
  }

  /** The model that declares a constraint over these columns. */
  #sourceFor([first = '']: readonly string[]): ModelSource {
    return this.#sourceOf(this.#field(first).model)
  }

  #modelsIn(tables: readonly TableName[]): string[] {
    return tables
      .flatMap((table) => this.edited.editorOf(table)?.edited.models ?? [])
      .map(({ model }) => model)
  }

  #fieldsOf(column: string): MappedField[] {
    return this.#fields.filter((field) => field.column === column)
  }

  /** An index of the compiled contract names a column as it was before this run renamed it. */
  #field(column: string): MappedField {
    const stored = this.edited.table.storage.columns[column]
    const field = this.#fieldsOf(column)[0] ?? this.#fields.find((each) => stored && each.stored === stored)
    if (!field) throw new CannotEdit(`the model ${this.#base.model} has no field for ${column}`)
    return field
  }

  #properties(columns: readonly string[]): string[] {
    return columns.map((column) => this.#field(column).property)
  }
}

const ENDINGS: Readonly<Record<Exclude<NamedPart['kind'], 'index'>, string>> = {
  primary: 'pkey',
  unique: 'key',
  foreign: 'fkey',
}

/** A column that is only widened goes on giving numbers, so that the application needs no change. */
function valueTypeFor(
  { valueType }: MappedField,
  { column, strategy, array }: ColumnEdit,
): ValueType | undefined {
  if (!sameType(column.type, 'bigint')) return undefined
  return (strategy ?? array?.strategy)?.valueType ?? valueType ?? 'bigint'
}

/** Only what differs from the compiled contract. */
function changesFor(field: MappedField, edit: ColumnEdit): FieldEdit {
  const { stored, generated } = field
  const { column, previous, role, strategy, primary } = edit
  const changes: FieldEdit = {}

  const valueType = valueTypeFor(field, edit)
  const staysInDatabase = previous !== undefined && sameType(previous.type, column.type)
  const hasType = stored !== undefined && (staysInDatabase || sameType(typeOf(stored), column.type))
  const hasValueType = valueType === undefined || valueType === field.valueType
  if (!hasType || !hasValueType) changes.type = fieldType(column.type, valueType)
  if (previous?.nullable !== column.nullable && column.nullable !== (stored?.nullable ?? false))
    changes.optional = column.nullable

  const hasDefault = column.generator !== undefined || column.default !== undefined
  const isNewDefault = !column.generator && !edit.array && previous?.default !== column.default
  if (!hasDefault && !edit.array && stored?.default) changes.default = null
  else if (hasDefault && isNewDefault && (previous || !stored))
    changes.default = defaultFor(column, valueType === 'bigint')

  if (role === 'key' && strategy) {
    if (strategyCallOf(generated) !== strategy.code) changes.onCreate = generatorCall(strategy)
  } else if (role === 'reference' && generated?.onCreate) changes.onCreate = null

  const isVersion = generated?.onUpdate?.id === VERSION_GENERATOR
  if (role === 'version' && !isVersion) changes.onUpdate = 'version()'
  // A version inside the primary key numbers revisions, and no update raises it.
  if (role === 'plain' && primary !== 'no' && isVersion) changes.onUpdate = null
  return changes
}

function defaultFor(column: Column, isBigInt: boolean): FieldDefault {
  try {
    return { literal: defaultOf(column) as string, isBigInt }
  } catch (error) {
    if (!(error instanceof CannotEdit)) throw error
    return { sql: column.default as string }
  }
}
