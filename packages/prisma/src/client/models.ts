import { KeywrightError, type Strategy } from '@keywright/core'
import { buildStrategy, parseStrategy } from '@keywright/core/internal'
import type { EntityModel, Field, KeyField } from '@keywright/sql/internal'
import { checkKeyField } from '../declaration/key-field.js'
import { delegateName, type KeyInfo, type ModelInfo, type RelationInfo } from '../declaration/schema-info.js'
import type { Driver } from '../driver/driver.js'
import type { Client } from './client-types.js'
import { ModelRows } from './rows.js'

export interface Model extends EntityModel<Client> {
  readonly info: ModelInfo
}

type Strategies = Readonly<Record<string, Strategy>>

/** The schema's models, with their strategies made and checked. */
export class Models {
  readonly managed: readonly Model[]
  readonly #byName: ReadonlyMap<string, Model>

  constructor(infos: readonly ModelInfo[], strategies: Strategies, driver: Driver) {
    const models = infos.map((info) => modelOf(info, strategies, driver))
    this.managed = models.filter((model) => model.keys.length > 0 || model.version)
    this.#byName = new Map([
      ...models.map((model) => [delegateName(model.name), model] as const),
      ...models.map((model) => [model.name, model] as const),
    ])
  }

  get(name: unknown): Model {
    const model = this.#byName.get(name as string)
    if (model) return model
    throw new KeywrightError(
      'INVALID_OPTION',
      typeof name === 'string'
        ? `Keywright knows no Prisma model "${name}". If the schema has changed, run "prisma generate".`
        : "Name a Prisma model by a string, as in kw.put('User', row).",
    )
  }

  /** The relation that a property of `model` names, if it names one. */
  relation(model: Model, property: string): [RelationInfo, Model] | undefined {
    const { relations } = model.info
    const relation = Object.hasOwn(relations, property) ? relations[property] : undefined
    return relation && [relation, this.get(relation.model)]
  }
}

function modelOf(info: ModelInfo, strategies: Strategies, driver: Driver): Model {
  const field = (property: string): Field => ({ property, column: info.columns[property] as string })
  const keyField = (key: KeyInfo): KeyField => {
    const strategy = strategyOf(info, key, strategies)
    return { ...field(key.field), strategy, valueType: checkKeyField(info.name, key, strategy) }
  }
  return {
    info,
    name: info.name,
    table: {
      name: info.table,
      get schema(): string | undefined {
        return info.schema ?? driver.schema
      },
    },
    primaryKey: info.primaryKey.map(field),
    keys: info.keys.map(keyField),
    version: info.version && { ...field(info.version.field), required: info.version.required },
    rows: new ModelRows(info),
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
