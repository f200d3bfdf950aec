import { buildStrategy, parseStrategy } from '@keywright/core/internal'
import { checkKeyField } from '../declaration/key-field.js'
import type { KeyInfo, ModelInfo } from '../declaration/schema-info.js'
import { invalid } from './annotations.js'
import type { DmmfField } from './dmmf.js'

const QUOTED = /^(["'])([^"'\\]+)\1$/

export function readKey(model: string, field: DmmfField, text: string): KeyInfo {
  if (field.kind !== 'scalar' || field.isList || !field.isRequired) {
    throw invalid('a key must be a required String, BigInt or Int field, without ? or [].')
  }
  if (!text) throw invalid('@key needs a strategy, as in @key(uuidv7()).')
  const key = {
    field: field.name,
    type: field.type,
    ...(field.nativeType && { nativeType: field.nativeType }),
    ...(field.default !== undefined && { default: defaultName(field.default) }),
  }
  const call = parseStrategy(text)
  if (call.name === 'use') {
    const [name, ...extra] = call.args
    if (typeof name !== 'string' || !name || extra.length > 0)
      throw invalid('use takes the name of a strategy in quotes, as in @key(use("orders")).')
    return { ...key, strategy: { use: name } }
  }
  if (call.args.some((argument) => typeof argument === 'object' && argument !== null && 'node' in argument)) {
    throw invalid(
      'every replica would share a node that is written in the schema. Leave it out to lease one, or write @key(use("name")) and pass the strategy to keywright().',
    )
  }
  checkKeyField(model, { ...key, strategy: text }, buildStrategy(call))
  return { ...key, strategy: text }
}

function defaultName(value: unknown): string {
  const { name, args = [] } = value as { name?: string; args?: readonly unknown[] }
  return name === undefined || (name === 'dbgenerated' && args.length > 0) ? 'value' : name
}

export function readVersion(field: DmmfField, text: string): NonNullable<ModelInfo['version']> {
  const narrow = field.nativeType && !['Int', 'Integer', 'Int4'].includes(field.nativeType[0])
  if (field.type !== 'Int' || field.isList || !field.isRequired || narrow) {
    throw invalid('a version must be a plain, required Int: write "Int @default(1)".')
  }
  if (field.default !== 1) throw invalid('versions start at 1: give the field @default(1).')
  const option = /^(?:\{\s*)?(?:["']?required["']?\s*:\s*(true|false)\s*,?)?(?:\s*\})?$/.exec(text)
  if (!option) throw invalid('the only option of @version is written @version({ required: true }).')
  return { field: field.name, required: option[1] === 'true' }
}

/** A brand's name: the model's, unless the annotation gives one. */
export function readBrand(model: string, text: string): string {
  const name = text ? QUOTED.exec(text)?.[2] : model
  if (!name) throw invalid('@brand takes nothing, or a name in quotes, as in @brand("UserId").')
  return name
}
