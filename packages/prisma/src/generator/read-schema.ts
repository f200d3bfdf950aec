import { KeywrightError } from '@keywright/core'
import { buildStrategy, definitionOf, parseStrategy } from '@keywright/core/internal'
import type {
  ConvertedType,
  KeyInfo,
  ModelInfo,
  RelationInfo,
  StrategyField,
  VersionInfo,
} from '../declaration/schema-info.js'
import { invalid, readAnnotations } from './annotations.js'
import type { DmmfField, DmmfModel } from './dmmf.js'
import { readBrand, readKey, readReference, readVersion, wantedTypeOf } from './fields.js'

/** A model with what only the generated types need. */
export interface ReadModel {
  readonly info: ModelInfo
  /** For each branded field: the field, and the name of its brand. */
  readonly brands: readonly (readonly [DmmfField, string])[]
}

interface AnnotatedField {
  readonly keys: KeyInfo[]
  readonly references: StrategyField[]
  readonly brands: Map<string, string>
  version?: VersionInfo
}

/** Reads every annotation. Throws one error that lists all that are wrong, each with its model and field. */
export function readSchema(models: readonly DmmfModel[]): ReadModel[] {
  const problems: string[] = []
  const declared = new Map(models.map((model) => [model.name, readModel(model, problems)]))
  if (problems.length > 0) throw invalid(problems.join('\n'))

  /** A field, and the fields that it refers to through any chain of foreign keys. */
  function origins(model: DmmfModel, field: string, seen = new Set<string>()): [AnnotatedField, string][] {
    if (seen.has(`${model.name}.${field}`)) return []
    seen.add(`${model.name}.${field}`)
    const referenced = model.fields.flatMap(({ type, relationFromFields = [], relationToFields = [] }) => {
      const target = relationToFields[relationFromFields.indexOf(field)]
      return target ? origins(models.find(({ name }) => name === type) as DmmfModel, target, seen) : []
    })
    return [[declared.get(model.name) as AnnotatedField, field], ...referenced]
  }

  /** The annotation that says which keys a field holds. A key's goes before a `@keyRef`, which may be out of date. */
  function strategyFieldOf(model: DmmfModel, field: string): StrategyField | undefined {
    const places = origins(model, field)
    const among = (list: 'keys' | 'references'): StrategyField[] =>
      places.flatMap(([each, name]) => each[list].filter((annotated) => annotated.field === name))
    return among('keys')[0] ?? among('references')[0]
  }

  return models.map((model): ReadModel => {
    const { keys, references, version } = declared.get(model.name) as AnnotatedField
    const scalars = model.fields.filter((field) => field.kind !== 'object')
    const relations = model.fields.filter((field) => field.kind === 'object')
    const wide = scalars.flatMap(({ name, type }) => {
      const annotation = type === 'BigInt' ? strategyFieldOf(model, name) : undefined
      return annotation ? { name, valueType: wantedTypeOf(annotation) ?? 'bigint' } : []
    })
    const converted = wide.filter(({ valueType }) => valueType !== 'bigint')
    const brandOf = (field: DmmfField): (readonly [DmmfField, string])[] =>
      origins(model, field.name)
        .flatMap(([each, name]) => each.brands.get(name) ?? [])
        .slice(0, 1)
        .map((brand) => [field, brand])
    return {
      brands: scalars.flatMap(brandOf),
      info: {
        name: model.name,
        table: model.dbName ?? model.name,
        ...(model.schema && { schema: model.schema }),
        columns: Object.fromEntries(scalars.map((field) => [field.name, field.dbName ?? field.name])),
        primaryKey: primaryKeyOf(model),
        compounds: [model.primaryKey, ...model.uniqueIndexes].flatMap((compound) =>
          compound && compound.fields.length > 1 ? (compound.name ?? compound.fields.join('_')) : [],
        ),
        wideFields: wide.map(({ name }) => name),
        valueTypes: Object.fromEntries(
          converted.map(({ name, valueType }) => [name, valueType as ConvertedType]),
        ),
        keys,
        ...(references.length > 0 && { references }),
        ...(version && { version }),
        relations: Object.fromEntries(relations.map((field) => [field.name, relationOf(models, field)])),
      },
    }
  })
}

function readModel(model: DmmfModel, problems: string[]): AnnotatedField {
  const declared: AnnotatedField = { keys: [], references: [], brands: new Map() }
  const attempt = (where: string, read: () => void): void => {
    try {
      read()
    } catch (error) {
      if (!(error instanceof KeywrightError)) throw error
      problems.push(error.message.startsWith(`${where}:`) ? error.message : `${where}: ${error.message}`)
    }
  }
  attempt(model.name, () => {
    // A model's comment may use @version as JSDoc does, with a number after it.
    const misplaced = /^[\s/]*@(key\s*\(|version\s*(\(|$))/m.test(model.documentation ?? '')
    if (misplaced) throw invalid('@key and @version belong on the line above a field, not above the model.')
  })
  for (const field of model.fields)
    attempt(`${model.name}.${field.name}`, () => readField(model, field, declared))
  return declared
}

function readField(model: DmmfModel, field: DmmfField, declared: AnnotatedField): void {
  const { key, keyRef, keepDefault, version, brand } = readAnnotations(field.documentation)
  if (keepDefault !== undefined && key === undefined) throw invalid('@keepDefault goes beside @key.')
  if (brand !== undefined) {
    if (key === undefined)
      throw invalid('@brand goes beside @key. Fields that refer to the key take its brand.')
    declared.brands.set(field.name, readBrand(model.name, brand))
  }
  if (keyRef !== undefined) {
    if ((key ?? version) !== undefined)
      throw invalid('@keyRef goes on a field that has neither @key nor @version.')
    declared.references.push(readReference(field, keyRef))
  }
  if (key !== undefined) {
    if (version !== undefined) throw invalid('a field cannot be both a key and the version.')
    const info = readKey(model.name, field, key, keepDefault !== undefined)
    const source =
      typeof info.strategy === 'string' ? definitionOf(buildStrategy(parseStrategy(key))).source : undefined
    const needed = source?.kind === 'derived' ? source.fields : []
    const unknown = needed.find((name) => !model.fields.some((each) => each.name === name && each !== field))
    if (unknown)
      throw invalid(`the key is derived from "${unknown}", which is no other field of ${model.name}.`)
    declared.keys.push(info)
  }
  if (version === undefined) return
  if (declared.version)
    throw invalid(`${model.name} has its @version on "${declared.version.field}" already.`)
  if (primaryKeyOf(model).includes(field.name)) {
    throw invalid(
      'a version cannot be part of the primary key. For revisions, leave the field without @version.',
    )
  }
  declared.version = readVersion(field, version)
}

function primaryKeyOf({ primaryKey, fields }: DmmfModel): readonly string[] {
  return primaryKey?.fields ?? fields.filter((field) => field.isId).map((field) => field.name)
}

function relationOf(models: readonly DmmfModel[], field: DmmfField): RelationInfo {
  const base = { model: field.type, list: field.isList }
  const pairsOf = (side: DmmfField | undefined): [string, string][] =>
    (side?.relationFromFields ?? []).map((from, at) => [from, side?.relationToFields?.[at] as string])
  const own = pairsOf(field)
  if (own.length > 0) return { ...base, holder: 'this', pairs: own }
  const opposite = models
    .find((model) => model.name === field.type)
    ?.fields.find((each) => each.relationName === field.relationName && each !== field)
  const pairs = pairsOf(opposite).map(([there, here]) => [here, there] as const)
  return { ...base, holder: pairs.length > 0 ? 'other' : 'neither', pairs }
}
