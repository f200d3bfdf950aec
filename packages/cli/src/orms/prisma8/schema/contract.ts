// The parts of a compiled `contract.json` that Keywright reads. Its storage describes tables, and its domain the
// models over them.
import type { ValueType } from '@keywright/core/internal'
import type { TableName } from '@keywright/sql/internal'
import { sqlTypeOf } from '../../sql-type.js'
import { DATABASE } from '../dialects.js'

type ByName<Value> = Readonly<Record<string, Value>>

export interface CompiledContract {
  readonly domain: { readonly namespaces: ByName<{ readonly models?: ByName<ContractModel> }> }
  readonly storage: {
    /** Prisma's migrations lead from one of these to another. */
    readonly storageHash: string
    readonly namespaces: ByName<{ readonly entries?: { readonly table?: ByName<CompiledTable> } }>
  }
  readonly execution?: { readonly mutations?: { readonly defaults?: readonly GeneratedValue[] } }
  readonly extensions?: ByName<unknown>
}

export interface ContractModel {
  readonly relations?: ByName<ContractRelation>
  readonly storage: {
    readonly table: string
    readonly namespaceId?: string
    readonly fields?: ByName<{ readonly column: string }>
  }
}

interface ContractRelation {
  readonly cardinality: string
  readonly to: { readonly model: string; readonly namespace: string }
  readonly on?: { readonly localFields: readonly string[]; readonly targetFields: readonly string[] }
}

export interface CompiledTable {
  readonly columns: ByName<CompiledColumn>
  readonly primaryKey?: StorageKey
  readonly uniques?: readonly StorageKey[]
  readonly indexes?: readonly StorageIndex[]
  readonly foreignKeys?: readonly StorageForeignKey[]
}

export interface CompiledColumn {
  readonly codecId: string
  readonly dataType: string
  readonly nullable: boolean
  readonly typeParams?: { readonly length?: number }
  readonly default?: { readonly kind: string; readonly expression?: string }
}

/** It has a name only where the source gives one. */
interface StorageKey {
  readonly columns: readonly string[]
  readonly name?: string
}

export interface StorageIndex {
  readonly name: string
  /** Present where Prisma derives the name, by adding a hash of the columns to this. */
  readonly prefix?: string
  readonly columns?: readonly (string | { readonly name: string })[]
  readonly unique: boolean
}

interface StorageForeignKey {
  readonly name?: string
  readonly source: { readonly columns: readonly string[] }
  readonly target: { readonly columns: readonly string[] }
  readonly index?: { readonly name?: string }
}

interface GeneratorUse {
  readonly id: string
  readonly params?: { readonly call?: string }
}

export interface GeneratedValue {
  readonly ref: { readonly namespace: string; readonly entry: string; readonly field: string }
  readonly onCreate?: GeneratorUse
  readonly onUpdate?: GeneratorUse
}

export interface ContractTable extends TableName {
  readonly namespace: string
  readonly storage: CompiledTable
}

/** The id of Keywright's extension, with which those of its generators start. */
export const EXTENSION_ID = 'keywright'
export const VERSION_GENERATOR: string = `${EXTENSION_ID}-version`

/** The namespace whose tables are wherever the connection's search path leads. */
const UNBOUND = '__unbound__'

export function tablesOf({ storage }: CompiledContract): ContractTable[] {
  return Object.entries(storage.namespaces).flatMap(([namespace, { entries }]) =>
    Object.entries(entries?.table ?? {}).map(([name, table]) => ({
      ...tableName(namespace, name),
      namespace,
      storage: table,
    })),
  )
}

export function tableName(namespace: string, name: string): TableName {
  return { schema: namespace === UNBOUND ? undefined : namespace, name }
}

export function generatorsOf(contract: CompiledContract, table: ContractTable): Map<string, GeneratedValue> {
  const all = contract.execution?.mutations?.defaults ?? []
  const own = all.filter(({ ref }) => ref.namespace === table.namespace && ref.entry === table.name)
  return new Map(own.map((each) => [each.ref.field, each]))
}

/** A key's strategy, as in `tsid()`. */
export function strategyCallOf(generated: GeneratedValue | undefined): string | undefined {
  return generated?.onCreate?.id.startsWith(`${EXTENSION_ID}-`) ? generated.onCreate.params?.call : undefined
}

export function columnsOf({ columns = [] }: StorageIndex): string[] {
  return columns.map((column) => (typeof column === 'string' ? column : column.name))
}

/** As SQL spells it, where it is a type that keys can have. Of an array, that of its elements. */
export function typeOf({ dataType, typeParams }: CompiledColumn): string {
  const name = dataType.replace(DATABASE.typePrefix, '').replace('int2', 'smallint')
  return typeParams?.length === undefined ? name : `${name}(${typeParams.length})`
}

/** What the application gets from a column of integers. A 64-bit one has a codec for each. */
export function integerValueOf(column: CompiledColumn): ValueType | undefined {
  const { name } = sqlTypeOf(typeOf(column))
  if (!name.endsWith('int')) return undefined
  if (name !== 'bigint' || /number/i.test(column.codecId)) return 'number'
  return /string/i.test(column.codecId) ? 'string' : 'bigint'
}
