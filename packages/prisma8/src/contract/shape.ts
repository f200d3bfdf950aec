/** The parts of `contract.json` that Keywright reads. */

export interface ValueGenerator {
  readonly id: string
  readonly params?: Readonly<Record<string, unknown>>
}

export interface ModelRelation {
  readonly to: { readonly namespace: string; readonly model: string }
  readonly cardinality: string
  readonly on?: { readonly localFields: readonly string[]; readonly targetFields: readonly string[] }
  /** The junction table of a many-to-many relation. */
  readonly through?: object
}

export interface Model {
  readonly storage: {
    readonly namespaceId: string
    readonly table: string
    readonly fields: Readonly<Record<string, { readonly column: string }>>
  }
  readonly relations: Readonly<Record<string, ModelRelation>>
  /** Set on a variant of another model. */
  readonly base?: { readonly namespace: string; readonly model: string }
}

export interface StorageColumn {
  readonly codecId: string
  readonly typeParams?: { readonly length?: number }
  readonly nullable: boolean
  readonly default?: { readonly expression?: string }
}

export interface StorageTable {
  readonly columns: Readonly<Record<string, StorageColumn>>
  readonly primaryKey?: { readonly columns: readonly string[] }
  readonly uniques: readonly { readonly columns: readonly string[] }[]
  readonly indexes: readonly {
    readonly columns?: readonly string[]
    readonly unique?: boolean
    readonly where?: unknown
  }[]
}

type Namespaces<Content> = { readonly namespaces: Readonly<Record<string, Content>> }

export interface Contract {
  readonly target: string
  readonly domain: Namespaces<{ readonly models: Readonly<Record<string, Model>> }>
  readonly storage: { readonly storageHash: string } & Namespaces<{
    readonly entries: { readonly table?: Readonly<Record<string, StorageTable>> }
  }>
  readonly execution?: {
    readonly mutations: {
      readonly defaults: readonly {
        readonly ref: { readonly namespace: string; readonly entry: string; readonly field: string }
        readonly onCreate?: ValueGenerator
        readonly onUpdate?: ValueGenerator
      }[]
    }
  }
}
