import { KeywrightError, type Strategy } from '@keywright/core'
import { buildStrategy, definitionOf, parseStrategy } from '@keywright/core/internal'
import {
  type EntityModel,
  type Field,
  type KeyColumn,
  type KeyField,
  keyColumnOf,
} from '@keywright/sql/internal'
import { checkKeyField } from '../declaration/key-field.js'
import { delegateName, type KeyInfo, type ModelInfo, type RelationInfo } from '../declaration/schema-info.js'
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
  /** The sets of fields that name one row: the primary key and each unique constraint. */
  readonly uniques: readonly (readonly string[])[]
}

type Strategies = Readonly<Record<string, Strategy>>

/** The schema's models, with their strategies made and checked. */
export class Models {
  readonly managed: readonly BoundModel[]
  /** The client's property for each model. */
  readonly delegates: readonly string[]
  /** The models whose calls can write a managed row: the managed ones, and all whose relations lead to one. */
  readonly nearManaged: ReadonlySet<BoundModel>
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
    this.nearManaged = this.#withRelated(this.managed)
    for (const model of models) this.#addKeyColumns(model)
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

  #addKeyColumns(model: BoundModel): void {
    for (const [property, column] of Object.entries(model.info.columns)) {
      const own = model.keys.find((key) => key.property === property)
      const target = this.#targetOf(model, property, new Set())
      const reference = target && {
        property,
        column,
        strategy: target.strategy,
        valueType: target.valueType,
        target,
      }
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
    const strategy = strategyOf(info, key, strategies)
    return { ...field(key.field), strategy, valueType: checkKeyField(info.name, key, strategy) }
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
    references: [],
    keyColumns: new Map(),
    keys,
    version: info.version && { ...field(info.version.field), required: info.version.required },
    rows: new ModelRows(info, driver),
  }
}

function strategyOf(model: ModelInfo, { field, strategy }: KeyInfo, strategies: Strategies): Strategy {
  if (typeof strategy === 'string') return buildStrategy(parseStrategy(strategy))
  if (Object.hasOwn(strategies, strategy.use)) return strategies[strategy.use] as Strategy
  const name = JSON.stringify(strategy.use)
  throw new KeywrightError(
    'INVALID_OPTION',
    `${model.name}.${field} has @key(use(${name})), but there is no such strategy. Call keywright(adapter, { strategies: { ${name}: ... } }).`,
    { entity: model.name },
  )
}
