/*
 * Prisma types a 64-bit column as `bigint`, and an `Int` field over such a column would make its next migration
 * narrow it. An extension can change the types of its own client only, not `User`, `Prisma.UserGetPayload` or
 * `PrismaClient`. So the field stays `BigInt`, and this edits the types that Prisma generated for it.
 *
 * Prisma writes each type as a block with one member a line. A number gets the very types of an `Int` field.
 */
import { KeywrightError } from '@keywright/core'
import type { ConvertedType, ModelInfo } from '../declaration/schema-info.js'
import type { DmmfInput } from './dmmf.js'

/** A type on one line, or a block that ends at the same indentation. */
const DECLARATION =
  /^( *)(?:export )?(?:type|interface) ([\p{L}\p{N}_$]+)(?:.*\{\r?\n(?:(?:\1 .*)?\r?\n)*\1\}.*|.*)/gmu
const MEMBER = /^( +(?:readonly )?([\p{L}\p{N}_]+)\??: )(.*)/gmu
/** The types that all `BigInt` fields share. */
const SHARED =
  /\b(Nested|Nullable|List)?BigInt((?:Nullable)?(?:List|WithAggregates)?Filter|FieldUpdateOperationsInput|FieldRefInput)\b/g
/** What takes the place of `BigInt` in the names of those. */
const SCALARS: Readonly<Record<ConvertedType, string>> = { number: 'Int', string: 'BigIntText' }
const OUTPUTS: readonly string[] = ['MinAggregate', 'MaxAggregate', 'SumAggregate', 'GroupBy']

/** The new type of each member of a declaration that gets one. */
type MemberTypes = Readonly<Record<string, ConvertedType>>

/** The texts of one client's files, with each converted field in its JavaScript type. */
export function retype(
  texts: readonly string[],
  models: readonly ModelInfo[],
  inputs: readonly DmmfInput[],
): string[] {
  const converted = models.filter(({ valueTypes = {} }) => Object.keys(valueTypes).length > 0)
  const members = membersByDeclaration(converted, inputs)
  const types = new Set(converted.flatMap(({ valueTypes = {} }) => Object.values(valueTypes)))
  const declared = new Set(texts.flatMap((text) => [...text.matchAll(DECLARATION)].map((found) => found[2])))
  const changed = new Set<string>()

  function edit(declaration: string, _indent: string, name: string): string {
    if (name.match(SHARED)?.[0] === name) {
      const missing = [...types].filter((type) => !declared.has(spell(name, type)))
      return [declaration, ...missing.map((type) => spell(declaration, type))].join('\n\n')
    }
    const own = members.get(name)
    if (!own) return declaration
    return declaration.replace(MEMBER, (line, head: string, member: string, old: string) => {
      const spelled = Object.hasOwn(own, member) ? spell(old, own[member] as ConvertedType) : old
      if (spelled === old) return line
      changed.add(`${name}.${member}`)
      return head + spelled
    })
  }

  const edited = texts.map((text) => text.replace(DECLARATION, edit))
  for (const model of converted) assertChanged(model, changed)
  return edited
}

function membersByDeclaration(
  models: readonly ModelInfo[],
  inputs: readonly DmmfInput[],
): Map<string, MemberTypes> {
  const byModel = new Map(models.map(({ name, valueTypes = {} }) => [name, valueTypes]))
  const members = new Map<string, MemberTypes>()
  for (const { name, meta } of inputs) {
    const types = byModel.get(meta?.grouping ?? '')
    if (types) members.set(name, types)
  }
  for (const [model, types] of byModel) {
    members.set(`$${model}Payload`, types)
    members.set(`${model}FieldRefs`, types)
    for (const output of OUTPUTS) members.set(outputName(model, output), types)
    // A list field has two inputs of its own.
    for (const [field, type] of Object.entries(types)) {
      members.set(`${model}Create${field}Input`, { set: type })
      members.set(`${model}Update${field}Input`, { set: type, push: type })
    }
  }
  return members
}

/** Of all the types of a model named `user`, only these begin with a capital. */
function outputName(model: string, output: string): string {
  return `${model.charAt(0).toUpperCase()}${model.slice(1)}${output}OutputType`
}

/** Code about a `BigInt` field, as it reads for one of this type. */
function spell(code: string, type: ConvertedType): string {
  return code
    .replace(/\bbigint(\[\])?(?: \| number(?:\[\])?)?(?!\w)/g, `${type}$1`)
    .replace(SHARED, `$1${SCALARS[type]}$2`)
    .replace(/'BigInt(\[\])?'/, `'${SCALARS[type]}$1'`)
}

/** A layout that this file does not know must not leave types that disagree with the values. */
function assertChanged({ name, valueTypes = {} }: ModelInfo, changed: ReadonlySet<string>): void {
  for (const [field, type] of Object.entries(valueTypes)) {
    const needed = [`$${name}Payload`, `${name}WhereInput`, outputName(name, 'GroupBy')]
    if (needed.every((declaration) => changed.has(`${declaration}.${field}`))) continue
    throw new KeywrightError(
      'UNSUPPORTED',
      `${name}.${field} is a ${type}, but Keywright cannot find its type in the generated client. Put "generator keywright" right below the client's generator. If this is a new release of Prisma, upgrade Keywright, or give the strategy { as: "bigint" }.`,
    )
  }
}
