// What an ORM's configuration says, once it has run. All of it is plain data, as it comes from another process.
import type { Variables } from '../../project/variables.js'

export type DriverOptions = Readonly<Record<string, unknown>>

/** A database as an ORM would hand it to its driver: a URL, options, or both. */
export interface ConnectionSettings {
  readonly url?: string | undefined
  /** The scheme that a URL of this database has. Needed where there is no `url`. */
  readonly scheme?: string | undefined
  readonly options?: DriverOptions | undefined
  /** By a driver's module: options that the ORM spells differently for that driver. */
  readonly optionsByDriver?: Readonly<Record<string, DriverOptions>> | undefined
  /** The module of the driver, if the ORM can use only one. */
  readonly driver?: string | undefined
  /** The folder from which the path of a database file starts. */
  readonly folder?: string | undefined
}

export interface ConfigReading {
  /** Absent if the configuration names no database. */
  readonly connection?: ConnectionSettings | undefined
  /** The schema in which the ORM looks for tables, whichever database it is connected to. */
  readonly schema?: string | undefined
  /** What else the ORM's own folder wants to know. No other code reads it. */
  readonly details?: unknown
}

export interface LoadedConfig extends ConfigReading {
  readonly path: string
  /** The source files that ran. */
  readonly files: readonly string[]
  /** The variables as the configuration left them. */
  readonly variables: Variables
}

/** Runs a source file, and gives its exports. */
export type ImportFile = (path: string) => Promise<Record<string, unknown>>

/** Each ORM's `read-config.ts`. It runs in the loading process, whose working folder is the project's root. */
export interface ConfigReader {
  readConfigFile(path: string, importFile: ImportFile): Promise<ConfigReading>
}

export interface LoadRequest {
  /** The URL of a `ConfigReader`. */
  readonly reader: string
  readonly path: string
  /** Variables that the configuration gets in any case. */
  readonly fixed: Variables
  /** Variables that it gets only until it reads an env file of its own. */
  readonly defaults: Variables
}

export type LoadAnswer = { readonly loaded: LoadedConfig } | { readonly failure: string }
