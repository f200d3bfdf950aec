// What an ORM's configuration says, once it has run. All of it is plain data, as it comes from another process.
import type { MessagePort } from 'node:worker_threads'
import type { Project } from '../../project/project.js'
import type { Environment, Variables } from '../../project/variables.js'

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

/** A call of a function that the configuration holds. */
export interface Question {
  readonly method: string
  readonly args: readonly unknown[]
}

/** A reading, as long as it is in the loading process. */
export interface LiveReading extends ConfigReading {
  answer?(question: Question): unknown
}

export interface LoadedConfig extends ConfigReading {
  readonly path: string
  /** The source files that ran. */
  readonly files: readonly string[]
  /** The variables as the configuration left them. */
  readonly variables: Variables
  /** What loads it again. Absent if it is no program. */
  readonly request?: LoadRequest
}

export interface ConfigLoad {
  readonly project: Project
  readonly path: string
  readonly environment: Environment
  /** False where `--url` gives the database. */
  readonly needsConnection: boolean
}

/** Runs a source file, and gives its exports. */
export type ImportFile = (path: string) => Promise<Record<string, unknown>>

/** Each ORM's `read-config.ts`. It runs in the loading process, whose working folder is the project's root. */
export interface ConfigReader {
  readConfigFile(path: string, importFile: ImportFile): Promise<LiveReading>
}

export interface LoadRequest {
  /** The URL of a `ConfigReader`. */
  readonly reader: string
  readonly root: string
  readonly path: string
  readonly needsConnection: boolean
  /** Variables that the configuration gets in any case. */
  readonly fixed: Variables
  /** Variables that it gets only until it reads an env file of its own. */
  readonly defaults: Variables
}

export interface AskingThreadData {
  readonly request: LoadRequest
  readonly port: MessagePort
  /** Its one element becomes 1 once an answer is on the port. */
  readonly answered: Int32Array
}

export type LoadAnswer = { readonly value: unknown } | { readonly failure: string }
