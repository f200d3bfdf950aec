import { buildStrategy, definitionOf, parseStrategy, type ValueType } from '@keywright/core/internal'
import { holdsIntegers, isRecord } from '@keywright/sql/internal'
import { checkKeyField, VALUE_TYPES } from '../declaration/key-field.js'
import type { KeyInfo, StrategyField, VersionInfo } from '../declaration/schema-info.js'
import { invalid } from './annotations.js'
import type { DmmfField } from './dmmf.js'

const QUOTED = /^(["'])([^"'\\]+)\1$/
const VERSION_OPTIONS: readonly string[] = [
  '',
  'required:true',
  'required:false',
  'errors:prisma',
  'errors:keywright',
]

export function readKey(model: string, field: DmmfField, text: string, keepsDefault: boolean): KeyInfo {
  if (field.kind !== 'scalar' || field.isList || !field.isRequired) {
    throw invalid('a key must be a required String, BigInt or Int field, without ? or [].')
  }
  const key = {
    field: field.name,
    type: field.type,
    ...(field.nativeType && { nativeType: field.nativeType }),
    ...(field.default !== undefined && { default: defaultName(field.default) }),
    ...(keepsDefault && { default: keptDefault(field.default) }),
    strategy: readStrategy('@key', text),
  }
  if (typeof key.strategy === 'string') checkKeyField(model, key, buildStrategy(parseStrategy(text)))
  return key
}

/** Prisma's own defaults, such as `cuid()`, would serve no other writer. */
function keptDefault(value: unknown): string {
  const { name } = (value ?? {}) as { name?: string }
  if (name === 'autoincrement' || name === 'dbgenerated') return 'kept'
  throw invalid('@keepDefault is for a default of the database: autoincrement() or dbgenerated("...").')
}

/** A field that holds another row's key, though no relation says so. */
export function readReference(field: DmmfField, text: string): StrategyField {
  const strategy = readStrategy('@keyRef', text)
  const built = typeof strategy === 'string' ? buildStrategy(parseStrategy(text)) : undefined
  const types = built && (holdsIntegers({ strategy: built }) ? ['BigInt', 'Int'] : ['String'])
  const fitting = types ?? Object.keys(VALUE_TYPES)
  if (!fitting.includes(field.type))
    throw invalid(`a field that holds such keys must be ${fitting.join(' or ')}.`)
  return { field: field.name, type: field.type, strategy }
}

function readStrategy(annotation: string, text: string): StrategyField['strategy'] {
  if (!text) throw invalid(`${annotation} needs a strategy, as in ${annotation}(uuidv7()).`)
  const call = parseStrategy(text)
  if (call.name === 'use') return readUse(annotation, call.args)
  if (call.args.some((argument) => isRecord(argument) && 'node' in argument)) {
    throw invalid(
      `every replica would share a node that is written in the schema. Leave it out to lease one, or write ${annotation}(use("name")) and pass the strategy to keywright().`,
    )
  }
  return text
}

function readUse(
  annotation: string,
  [name, options = {}, ...extra]: readonly unknown[],
): StrategyField['strategy'] {
  if (typeof name !== 'string' || !name || extra.length > 0 || !isRecord(options)) {
    throw invalid(`use takes the name of a strategy in quotes, as in ${annotation}(use("orders")).`)
  }
  const as = Object.values(VALUE_TYPES).find((type) => type === options.as)
  if (Object.keys(options).length > (as ? 1 : 0)) {
    throw invalid('the only option of use is as, which is "number", "string" or "bigint".')
  }
  return { use: name, ...(as && { as }) }
}

/** The JavaScript type that an annotation asks for. `identity()` without `as` asks for none, and has its field's. */
export function wantedTypeOf({ strategy }: StrategyField): ValueType | undefined {
  if (typeof strategy !== 'string') return strategy.as
  const call = parseStrategy(strategy)
  const { source, valueType } = definitionOf(buildStrategy(call))
  const hasAs = call.args.some((argument) => isRecord(argument) && 'as' in argument)
  return source.kind === 'database' && !hasAs ? undefined : valueType
}

function defaultName(value: unknown): string {
  const { name, args = [] } = value as { name?: string; args?: readonly unknown[] }
  return name === undefined || (name === 'dbgenerated' && args.length > 0) ? 'value' : name
}

export function readVersion(field: DmmfField, text: string): VersionInfo {
  const narrow = field.nativeType && !['Int', 'Integer', 'Int4'].includes(field.nativeType[0])
  if (field.type !== 'Int' || field.isList || !field.isRequired || narrow) {
    throw invalid('a version must be a plain, required Int: write "Int @default(1)".')
  }
  if (field.default !== 1) throw invalid('versions start at 1: give the field @default(1).')
  const options = text.replace(/^\{|\}$|["'\s]/g, '').split(',')
  if (options.some((option) => !VERSION_OPTIONS.includes(option))) {
    throw invalid('the options of @version are written @version({ required: true, errors: "prisma" }).')
  }
  return {
    field: field.name,
    required: options.includes('required:true'),
    ...(options.includes('errors:prisma') && { errors: 'prisma' }),
  }
}

/** A brand's name: the model's, unless the annotation gives one. */
export function readBrand(model: string, text: string): string {
  const name = text ? QUOTED.exec(text)?.[2] : model
  if (!name) throw invalid('@brand takes nothing, or a name in quotes, as in @brand("UserId").')
  return name
}
