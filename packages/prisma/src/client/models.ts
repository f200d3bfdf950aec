import { KeywrightError, type Strategy } from '@keywright/core'
import { buildStrategy, definitionOf, parseStrategy } from '@keywright/core/internal'
import {
  type EntityModel,
  type Field,
  holdsIntegers,
  type KeyColumn,
  type KeyField,
  keyColumnOf,
} from '@keywright/sql/internal'
import { checkKeyField, valueTypeOf } from '../declaration/key-field.js'
import {
  type ConvertedType,
  delegateName,
  type KeyInfo,
  type ModelInfo,
  type RelationInfo,
  type StrategyField,
} from '../declaration/schema-info.js'
import type { WatchedAdapter } from '../driver/driver.js'
import type { ClientSchema } from './client-schema.js'
import type { PrismaSession } from './client-types.js'
import { ModelRows } from './rows.js'

export interface BoundModel extends EntityModel<PrismaSession> {
  readonly info: ModelInfo
  /** The keys that Keywright fills in, and not the database. */
  readonly madeKeys: readonly KeyField[]
  readonly references: KeyField[]
  /** The keys, and the fields that refer to one, by name. */
  readonly keyColumns: Map<string, KeyColumn>
  /** The `BigInt` fields that the application holds in another type. */
  readonly convertedFields: readonly (readonly [field: string, type: ConvertedType])[]
  /** The sets of fields that name one row: the primary key and each unique constraint. */
  readonly uniques: readonly (readonly string[])[]
}

type Strategies = Readonly<Record<string, Strategy>>

/** The schema's models, with their strategies made and checked. */
export class Models {
  readonly managed: readonly BoundModel[]
  /** The client's property for each model. */
  readonly delegates: readonly string[]
  /** The models whose calls can reach a key or a version: those that hold one, and all whose relations lead to those. */
  readonly nearManaged: ReadonlySet<BoundModel>
  /** Whether any field is converted. */
  readonly converts: boolean
  readonly #byName: ReadonlyMap<string, BoundModel>

  constructor(
    infos: readonly ModelInfo[],
    strategies: Strategies,
    driver: WatchedAdapter,
    schema: ClientSchema,
  ) {
    const models = infos.map((info) => modelOf(info, strategies, driver, schema))
    this.managed = models.filter((model) => model.keys.length > 0 || model.version)
    this.delegates = models.map((model) => delegateName(model.name))
    this.#byName = new Map([
      ...models.map((model) => [delegateName(model.name), model] as const),
      ...models.map((model) => [model.name, model] as const),
    ])
    this.nearManaged = this.#withRelated([...this.managed, ...models.filter(({ info }) => info.references)])
    this.converts = models.some((model) => model.convertedFields.length > 0)
    for (const model of models) this.#addKeyColumns(model, strategies)
  }

  find(name: unknown): BoundModel | undefined {
    return this.#byName.get(name as string)
  }

  get(name: unknown): BoundModel {
    const model = this.find(name)
    if (model) return model
    throw new KeywrightError(
      'INVALID_OPTION',
      typeof name === 'string'
        ? `Keywright knows no Prisma model "${name}". If the schema has changed, run "prisma generate".`
        : "Name a Prisma model by a string, as in kw.put('User', row).",
    )
  }

  /** The relation that a property of `model` names, if it names one. */
  relation(model: BoundModel, property: string): [RelationInfo, BoundModel] | undefined {
    const { relations } = model.info
    const relation = Object.hasOwn(relations, property) ? relations[property] : undefined
    return relation && [relation, this.get(relation.model)]
  }

  #addKeyColumns(model: BoundModel, strategies: Strategies): void {
    for (const [property, column] of Object.entries(model.info.columns)) {
      const own = model.keys.find((key) => key.property === property)
      const target = this.#targetOf(model, property, new Set())
      const annotated = model.info.references?.find(({ field }) => field === property)
      const reference: KeyField | undefined = target
        ? { property, column, strategy: target.strategy, valueType: target.valueType, target }
        : annotated && { ...keyFieldOf(model.info, annotated, strategies), target: 'unknown' }
      const field = own ? { ...own, target } : reference
      if (reference && !own) model.references.push(reference)
      if (field) model.keyColumns.set(property, keyColumnOf(model, field))
    }
  }

  /** The key that a field refers to, through any chain of foreign keys. */
  #targetOf(model: BoundModel, property: string, seen: Set<RelationInfo>): KeyColumn | undefined {
    for (const relation of Object.values(model.info.relations)) {
      const there = relation.pairs.find(([here]) => here === property)?.[1]
      const other = this.find(relation.model)
      if (relation.holder !== 'this' || there === undefined || !other || seen.has(relation)) continue
      const key = other.keys.find((each) => each.property === there)
      const target = key
        ? keyColumnOf(other, key)
        : this.#targetOf(other, there, new Set([...seen, relation]))
      if (target) return target
    }
    return undefined
  }

  /** A relation may be declared on one side only, where the other has `@ignore`. */
  #withRelated(first: readonly BoundModel[]): Set<BoundModel> {
    const near = new Set(first)
    for (let size = 0; size < near.size; ) {
      size = near.size
      for (const model of this.#byName.values()) {
        const related = Object.values(model.info.relations).map((relation) => this.find(relation.model))
        if (related.some((other) => other && near.has(other))) near.add(model)
      }
    }
    return near
  }
}

function modelOf(
  info: ModelInfo,
  strategies: Strategies,
  driver: WatchedAdapter,
  schema: ClientSchema,
): BoundModel {
  const field = (property: string): Field => ({ property, column: info.columns[property] as string })
  const keyField = (key: KeyInfo): KeyField => {
    const made = keyFieldOf(info, key, strategies)
    checkKeyField(info.name, key, made.strategy)
    return made
  }
  const keys = info.keys.map(keyField)
  return {
    info,
    madeKeys: keys.filter(({ strategy }) => definitionOf(strategy).source.kind !== 'database'),
    name: info.name,
    table: {
      name: info.table,
      get schema(): string | undefined {
        return info.schema ?? driver.schema
      },
    },
    properties: Object.keys(info.columns),
    // These two are known once a client has been extended.
    primaryKey: info.primaryKey.map((property) => ({
      ...field(property),
      get generator(): Field['generator'] {
        return schema.generatorOf(info.name, property)
      },
    })),
    get uniques(): (readonly string[])[] {
      return [info.primaryKey, ...schema.uniquesOf(info.name)].filter((fields) => fields.length > 0)
    },
    convertedFields: Object.entries(info.valueTypes ?? {}),
    references: [],
    keyColumns: new Map(),
    keys,
    version: info.version && { ...field(info.version.field), required: info.version.required },
    rows: new ModelRows(info, driver),
  }
}

function keyFieldOf(model: ModelInfo, annotated: StrategyField, strategies: Strategies): KeyField {
  const { field, type } = annotated
  const strategy = strategyOf(model, annotated, strategies)
  const valueType = valueTypeOf(model, field, type)
  if (type === 'BigInt') checkNamedType(model, annotated, strategy)
  return { property: field, column: model.columns[field] as string, strategy, valueType }
}

/**
 * The generator cannot see the strategy that `use` names, so the annotation must repeat its `as`. Without that the
 * field is a `bigint`, in its values as in its type.
 */
function checkNamedType(model: ModelInfo, { field, strategy }: StrategyField, given: Strategy): void {
  const { source, valueType } = definitionOf(given, `${model.name}.${field}`)
  if (typeof strategy === 'string' || source.kind === 'database' || !holdsIntegers({ strategy: given }))
    return
  const typed = strategy.as ?? 'bigint'
  if (typed === valueType) return
  const message = `${model.name}.${field} is a ${typed}, but the keys of its strategy are ${valueType}s. Write use(${JSON.stringify(strategy.use)}, { as: "${valueType}" }) in its annotation and run "prisma generate", or give the strategy { as: '${typed}' }.`
  if (strategy.as) throw new KeywrightError('INVALID_OPTION', message, { entity: model.name })
  process.emitWarning(message, { code: 'KEYWRIGHT_KEY_TYPE' })
}

function strategyOf(model: ModelInfo, { field, strategy }: StrategyField, strategies: Strategies): Strategy {
  if (typeof strategy === 'string') return buildStrategy(parseStrategy(strategy))
  if (Object.hasOwn(strategies, strategy.use)) return strategies[strategy.use] as Strategy
  const name = JSON.stringify(strategy.use)
  throw new KeywrightError(
    'INVALID_OPTION',
    `${model.name}.${field} has @key(use(${name})), but there is no such strategy. Call keywright(adapter, { strategies: { ${name}: ... } }).`,
    { entity: model.name },
  )
}
