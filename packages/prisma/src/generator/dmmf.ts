/** What Prisma sends a generator, as far as this one reads it. */
export interface GenerateRequest {
  readonly generator: GeneratorBlock
  /** The others that this run has. */
  readonly otherGenerators: readonly GeneratorBlock[]
  /** The text of all schema files. */
  readonly datamodel: string
  readonly datasources: readonly { readonly provider: string }[]
  readonly dmmf: {
    readonly datamodel: { readonly models: readonly DmmfModel[] }
    readonly schema: { readonly inputObjectTypes: { readonly prisma: readonly DmmfInput[] } }
  }
}

/** A type of the client's arguments, such as `UserWhereInput`. */
export interface DmmfInput {
  readonly name: string
  /** `grouping` is the model that it belongs to. */
  readonly meta?: { readonly grouping?: string }
}

export interface GeneratorBlock {
  readonly name: string
  readonly provider: { readonly value: string | null }
  readonly isCustomOutput?: boolean
  readonly output: { readonly value: string | null } | null
  readonly config: Readonly<Record<string, unknown>>
}

export interface DmmfModel {
  readonly name: string
  readonly dbName: string | null
  readonly schema?: string | null
  readonly documentation?: string
  readonly fields: readonly DmmfField[]
  readonly primaryKey: Compound | null
  readonly uniqueIndexes: readonly Compound[]
}

export interface Compound {
  readonly name: string | null
  readonly fields: readonly string[]
}

export interface DmmfField {
  readonly name: string
  readonly dbName?: string | null
  readonly kind: string
  readonly type: string
  readonly nativeType?: readonly [string, readonly string[]] | null
  readonly isList: boolean
  readonly isRequired: boolean
  readonly isId: boolean
  readonly default?: unknown
  readonly documentation?: string
  readonly relationName?: string
  readonly relationFromFields?: readonly string[]
  readonly relationToFields?: readonly string[]
}
