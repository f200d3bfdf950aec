// A data source as TypeORM has it in the loading process, and what the commands get to know of it.
import type { Reference } from '@keywright/migrate/internal'
import type { DriverOptions } from '../loading/loaded-config.js'

/** Marks a NestJS module that makes a data source. */
export const NEST_ROOT: RegExp = /\bTypeOrmModule\s*\.forRoot/

export interface LiveCredentials {
  readonly url?: string
  readonly host?: string
  readonly port?: number
  readonly username?: string
  readonly password?: unknown
  readonly database?: string
  readonly ssl?: unknown
}

interface LiveOptions extends LiveCredentials {
  readonly type: string
  readonly schema?: string
  readonly extra?: DriverOptions
  readonly replication?: { readonly master: LiveCredentials }
  readonly synchronize?: unknown
  readonly migrations?: object
  readonly migrationsTableName?: string
}

export interface LiveColumn {
  readonly propertyPath: string
  readonly databaseName: string
  readonly entityMetadata: LiveEntity
  readonly referencedColumn?: LiveColumn
}

export interface LiveEntity {
  readonly name: string
  readonly tableName: string
  readonly schema: string | undefined
  readonly columns: readonly LiveColumn[]
  readonly relations: readonly Record<'joinColumns' | 'inverseJoinColumns', readonly LiveColumn[]>[]
}

export type LiveNamingStrategy = Readonly<Record<string, (...args: unknown[]) => unknown>>

export interface LiveDataSource {
  readonly namingStrategy: LiveNamingStrategy
  readonly options: LiveOptions
  readonly driver: {
    createConnectionOptions(options: LiveOptions, credentials: LiveCredentials): DriverOptions
  }
  readonly entityMetadatas: readonly LiveEntity[]
  initialize(): Promise<unknown>
  setOptions(options: object): unknown
  buildMetadatas(): Promise<void>
}

/** An entity with the names that the data source's naming strategy and prefix give it. */
export interface LoadedEntity {
  readonly entityName: string
  readonly tableName: string
  /** By property. */
  readonly columns: Readonly<Record<string, string>>
}

export interface DataSourceDetails {
  readonly synchronize: boolean
  /** `own`: it has a naming strategy, which names keys and indexes as the default one does. */
  readonly naming: 'default' | 'own' | 'own-constraints'
  readonly migrationsTableName: string | undefined
  readonly migrationPatterns: readonly string[]
  /** The files that its patterns match, and the classes that it lists. Absent if the patterns match nothing. */
  readonly migrations: Readonly<Record<'files' | 'classNames', readonly string[]>> | undefined
  readonly entities: readonly LoadedEntity[]
  /** Every relation that holds keys, with or without a constraint. */
  readonly references: readonly Reference[]
}
