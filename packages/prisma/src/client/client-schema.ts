/*
 * The generated module and the Prisma client are made apart, so one can be older than the other, and a new
 * `@version` would then go unchecked. The client holds the text of its schema: this reads that text as the
 * generator would, and compares. It also takes from there what the module does not record.
 */
import { isDeepStrictEqual } from 'node:util'
import { KeywrightError } from '@keywright/core'
import type { Field } from '@keywright/sql/internal'
import { fingerprintOf, type ModelInfo, type SchemaInfo } from '../declaration/schema-info.js'
import { type ParsedModel, parseModels } from '../generator/parse-models.js'
import { readSchema } from '../generator/read-schema.js'

const RANDOM_DEFAULTS: readonly string[] = ['uuid', 'cuid', 'ulid', 'nanoid']

export class ClientSchema {
  readonly #module: SchemaInfo
  /** The last text that agreed with the module. An application may extend its client for each request. */
  #agreed: string | undefined
  #models: ReadonlyMap<string, ParsedModel> = new Map()

  constructor(module: SchemaInfo) {
    this.#module = module
  }

  /** Takes a client's schema, or returns the error for one that the module was not generated from. */
  accept(text: string): KeywrightError | undefined {
    if (text === this.#agreed) return undefined
    const models = parseModels(text)
    const identical = this.#module.fingerprint === fingerprintOf(text)
    const difference = identical ? undefined : differenceOf(this.#module.models, models)
    if (difference) {
      return new KeywrightError(
        'INVALID_OPTION',
        `The Prisma client and Keywright's generated module come from different schemas: ${difference}. To regenerate both, run "prisma generate" without --generator.`,
      )
    }
    this.#agreed = text
    this.#models = new Map(models.map((model) => [model.name, model]))
    return undefined
  }

  uniquesOf(model: string): readonly (readonly string[])[] {
    return this.#models.get(model)?.uniques ?? []
  }

  bigIntFieldsOf(model: string): string[] {
    const fields = this.#models.get(model)?.fields ?? []
    return fields.flatMap(({ name, type }) => (type === 'BigInt' ? name : []))
  }

  /** What a field's `@default` says about its values. One that is not known to make new ones may repeat. */
  generatorOf(model: string, field: string): Field['generator'] {
    const fallback = this.#models.get(model)?.fields.find(({ name }) => name === field)?.default
    const { name = '', args = [] } = (fallback ?? {}) as { name?: string; args?: readonly string[] }
    const sql = name === 'dbgenerated' ? (args[0] ?? '') : ''
    if (name === 'autoincrement' || /\bnextval\(/i.test(sql)) return 'counter'
    return RANDOM_DEFAULTS.includes(name) || /(uuid|random)\w*\(/i.test(sql) ? 'random' : undefined
  }
}

function differenceOf(generated: readonly ModelInfo[], parsed: readonly ParsedModel[]): string | undefined {
  const inModule = new Map(generated.map((info) => [info.name, info]))
  let inClient: ModelInfo[]
  try {
    inClient = readSchema(parsed).map(({ info }) => info)
  } catch (error) {
    if (!(error instanceof KeywrightError)) throw error
    return "the client's has an annotation that is wrong"
  }
  for (const info of inClient) {
    const other = inModule.get(info.name)
    if (!other) return `only the client has the model "${info.name}"`
    if (!isDeepStrictEqual(comparable(info), comparable(other))) return `the model "${info.name}" differs`
    inModule.delete(info.name)
  }
  const [extra] = inModule.keys()
  return extra && `only the module has the model "${extra}"`
}

/**
 * A copy without the orders that mean nothing, and without the types that follow from the annotations. A test
 * runner's sandbox may give the original other prototypes.
 */
function comparable({ compounds, wideFields, keys, valueTypes: _derived, ...rest }: ModelInfo): unknown {
  const sorted = { compounds: compounds.toSorted(), wideFields: wideFields.toSorted() }
  const byField = Object.fromEntries(keys.map((key) => [key.field, key]))
  return JSON.parse(JSON.stringify({ ...rest, ...sorted, keys: byField }))
}
