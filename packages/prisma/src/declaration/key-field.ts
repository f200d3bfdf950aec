import { KeywrightError, type Strategy } from '@keywright/core'
import { type ColumnSpec, definitionOf, type ValueType } from '@keywright/core/internal'
import type { KeyInfo, ModelInfo } from './schema-info.js'

const UUID_LENGTH = 36
/** The JavaScript type that Prisma itself gives a field. */
export const VALUE_TYPES: Readonly<Record<string, ValueType>> = {
  String: 'string',
  BigInt: 'bigint',
  Int: 'number',
}
const FIELD_TYPES: Readonly<Record<ColumnSpec['kind'], readonly string[]>> = {
  uuid: ['String'],
  text: ['String'],
  int64: ['BigInt'],
  int32: ['Int', 'BigInt'],
}

/** The type in which the application holds a key, or a field that refers to one. `type` is its Prisma type. */
export function valueTypeOf({ valueTypes = {} }: ModelInfo, field: string, type: string): ValueType {
  return (Object.hasOwn(valueTypes, field) ? valueTypes[field] : VALUE_TYPES[type]) as ValueType
}

/** Throws `INVALID_OPTION` if the field does not suit the strategy. */
export function checkKeyField(model: string, key: KeyInfo, strategy: Strategy): void {
  const where = `${model}.${key.field}`
  const problem = typeProblem(key, strategy, where) ?? defaultProblem(key, strategy, where)
  if (problem) throw new KeywrightError('INVALID_OPTION', `${where}: ${problem}`, { entity: model })
}

function typeProblem(key: KeyInfo, strategy: Strategy, where: string): string | undefined {
  const { column, source } = definitionOf(strategy, where)
  // The database's own sequence stays within whichever integer column it has.
  const types = FIELD_TYPES[source.kind === 'database' ? 'int32' : column.kind]
  if (!types.includes(key.type)) {
    const counter = ['hilo', 'partitioned', 'pooled'].includes(source.kind) && key.type === 'Int'
    const alternative = counter ? `, or give the strategy { as: "number" }` : ''
    return `${strategy.name}() keys do not fit the type ${key.type}. Make the field ${types.join(' or ')}${alternative}.`
  }
  if (!key.nativeType || source.kind === 'database') return undefined
  const [native, [size]] = key.nativeType
  const length = column.kind === 'uuid' ? UUID_LENGTH : column.kind === 'text' ? column.length : undefined
  if (length === undefined) {
    const narrow = /Tiny|Small|Medium/.test(native)
    return narrow ? `@db.${native} is too narrow for ${strategy.name}() keys. Remove it.` : undefined
  }
  if (native === 'Uuid' && column.kind !== 'uuid') {
    return `${strategy.name}() keys are text, not UUIDs. Replace @db.Uuid with @db.VarChar(${length}).`
  }
  // Derived keys have a generous bound, and the database refuses one that is too long.
  if (/Char$/.test(native) && Number(size) < length && source.kind !== 'derived') {
    return `@db.${native}(${size}) is too short for ${strategy.name}() keys, which take ${length} characters.`
  }
  return undefined
}

function defaultProblem(key: KeyInfo, strategy: Strategy, where: string): string | undefined {
  const { kind } = definitionOf(strategy, where).source
  if (kind === 'database') {
    return key.default === 'autoincrement' ? undefined : 'identity() needs @default(autoincrement()).'
  }
  if (key.default === 'kept') return undefined
  // While a column still has its sequence, hilo() draws from it, or refuses where it cannot.
  if (key.default === 'dbgenerated' || (kind === 'hilo' && key.default === 'autoincrement')) return undefined
  const reason = key.default
    ? 'With its present default, a client without Keywright would store another kind of key and nobody would notice.'
    : 'Without it, Prisma makes every caller supply the key.'
  return `a key needs @default(dbgenerated()), with no argument. ${reason}`
}
