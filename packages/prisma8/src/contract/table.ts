/** Reads one table of a contract: its fields, keys and version. */
import { KeywrightError } from '@keywright/core'
import { parseStrategy, type StrategyCall } from '@keywright/core/internal'
import {
  type EntityModel,
  type Field,
  type KeyColumn,
  type KeyField,
  keyColumnOf,
  type RowStore,
  type VersionField,
} from '@keywright/sql/internal'
import type { CodecRef } from '@prisma/orm-framework/components/codec'
import { isRequired, type NamedStrategies, strategyOf } from './calls.js'
import { FIELD_TYPES, misfitOf } from './field-types.js'
import { isOwnGenerator, VERSION_GENERATOR } from './functions.js'
import type { Contract, Model, StorageColumn, StorageTable, ValueGenerator } from './shape.js'

/** A table, under the name of the model that it belongs to. */
export interface ModelTable extends EntityModel {
  readonly namespace: string
  readonly references: KeyField[]
  /** By column. Variants that share the table add their own fields. */
  readonly fields: ReadonlyMap<string, Field & { readonly codec: CodecRef }>
  /** The keys and references, by column. */
  readonly keyColumns: Map<string, KeyColumn>
  /** The columns of each primary or unique key. */
  readonly uniques: readonly (readonly string[])[]
  /** By the name of the relation. */
  readonly relations: Map<string, RelatedTable>
  /** Whether it belongs to a variant of another model, through which alone the ORM reaches it. */
  readonly isVariant: boolean
}

export interface RelatedTable {
  readonly to: ModelTable
  readonly isToOne: boolean
  /** The related table's side of the link. */
  readonly columns: readonly string[]
}

/** Prisma's name for the tables that it leaves to the connection's search path. */
const UNBOUND = '__unbound__'
const RANDOM_GENERATORS: readonly string[] = ['uuidv4', 'uuidv7', 'cuid2', 'ulid', 'nanoid', 'ksuid']

export interface NamedModel {
  readonly namespace: string
  readonly name: string
  readonly model: Model
}

export type FieldGenerators = {
  readonly onCreate?: ValueGenerator | undefined
  readonly onUpdate?: ValueGenerator | undefined
}

export function idOf(namespace: string | undefined, ...names: string[]): string {
  return [namespace, ...names].join('\0')
}

export function readTable(
  contract: Contract,
  places: readonly NamedModel[],
  generators: ReadonlyMap<string, FieldGenerators>,
  strategies: NamedStrategies,
  rows: RowStore,
): ModelTable {
  const { name, model } = places[0] as NamedModel
  const { namespaceId: namespace, table: tableName } = model.storage
  const stored = contract.storage.namespaces[namespace]?.entries.table?.[tableName] as StorageTable
  const fields = new Map<string, Field & { codec: CodecRef }>()
  const keys: KeyField[] = []
  const versions: VersionField[] = []
  for (const [property, { column }] of places.flatMap((place) =>
    Object.entries(place.model.storage.fields),
  )) {
    const storedColumn = stored.columns[column]
    if (!storedColumn || fields.has(column)) continue
    const declared = generators.get(idOf(namespace, tableName, column)) ?? {}
    const field = fieldOf(property, column, storedColumn, declared)
    fields.set(column, field)
    try {
      const { key, version } = callsOf(declared, storedColumn)
      if (key) keys.push(keyFieldOf(field, storedColumn, key, strategies))
      if (version) versions.push({ ...field, required: isRequired(version) })
      if (versions.length > 1) throw invalid('a model has one version, and this is its second.')
    } catch (error) {
      if (!(error instanceof KeywrightError)) throw error
      throw new KeywrightError(error.code, `${name}.${property}: ${error.message}`, { entity: name })
    }
  }
  const primaryColumns = stored.primaryKey?.columns ?? []
  const table = { name: tableName, schema: namespace === UNBOUND ? undefined : namespace }
  const uniqueIndexes = stored.indexes.filter((index) => index.unique && !index.where)
  const uniques = [primaryColumns, ...[...stored.uniques, ...uniqueIndexes].map((each) => each.columns ?? [])]
  return {
    name,
    namespace,
    table,
    isVariant: model.base !== undefined,
    fields,
    properties: [...fields.values()].map((field) => field.property),
    primaryKey: primaryColumns.flatMap((column) => fields.get(column) ?? []),
    uniques: uniques.filter((columns) => columns.length > 0),
    keys,
    keyColumns: new Map(keys.map((key) => [key.column, keyColumnOf({ table }, key)])),
    references: [],
    relations: new Map(),
    version: versions[0],
    rows,
  }
}

function fieldOf(
  property: string,
  column: string,
  { codecId, typeParams, default: fallback }: StorageColumn,
  { onCreate }: FieldGenerators,
): Field & { codec: CodecRef } {
  const expression = fallback?.expression ?? ''
  const isCounted = /^(autoincrement|nextval)\(/.test(expression)
  const isRandom = RANDOM_GENERATORS.includes(onCreate?.id ?? '') || /^\w*uuid\w*\(\)$/.test(expression)
  const generator = isCounted ? 'counter' : isRandom ? 'random' : undefined
  return { property, column, generator, codec: { codecId, ...(typeParams && { typeParams }) } }
}

/** Prisma lets any function stand in either attribute. */
function callsOf(
  { onCreate, onUpdate }: FieldGenerators,
  stored: StorageColumn,
): { key: StrategyCall | undefined; version: StrategyCall | undefined } {
  const [key, version] = [onCreate, onUpdate].map((generator) =>
    generator && isOwnGenerator(generator.id) ? parseStrategy(String(generator.params?.call)) : undefined,
  )
  if (version && onUpdate?.id !== VERSION_GENERATOR) {
    throw invalid(`${version.name}() in @onUpdate would change the key at each write. Move it to @onCreate.`)
  }
  if (onCreate?.id === VERSION_GENERATOR || (version && (stored.nullable || !stored.default))) {
    throw invalid('declare a version as Int @default(1) @onUpdate(version()).')
  }
  return { key, version }
}

function keyFieldOf(
  field: Field,
  stored: StorageColumn,
  call: StrategyCall,
  strategies: NamedStrategies,
): KeyField {
  const strategy = strategyOf(call, strategies)
  const type = FIELD_TYPES.get(stored.codecId)
  const misfit = type ? misfitOf(strategy, type, stored.typeParams?.length) : 'this type cannot hold keys.'
  if (misfit || !type) throw invalid(misfit as string)
  return { ...field, strategy, valueType: type.valueType }
}

function invalid(message: string): KeywrightError {
  return new KeywrightError('INVALID_OPTION', message)
}
