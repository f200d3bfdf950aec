import { KeywrightError } from '@keywright/core'
import type { Dialect, Parameter } from '@keywright/sql/internal'
import type { ConnectionSettings } from '../orms/loading/loaded-config.js'
import type { Variables } from '../project/variables.js'

export type RawRow = Readonly<Record<string, unknown>>

export interface QueryResult {
  readonly rows: readonly RawRow[]
  readonly count: number
}

/** One session of a database. It never reconnects, as that would drop locks and transactions unseen. */
export interface DriverSession {
  /** Where the driver says that it has connected. */
  readonly server?: { readonly host: string; readonly port: number }
  run(text: string, parameters: readonly Parameter[]): Promise<QueryResult>
  close(): Promise<unknown>
}

/** A driver package that a project may have. */
export interface DriverPackage<Target> {
  readonly module: string
  /** Packages besides the ORMs' that bring it along, for package managers that do not hoist. */
  readonly through?: readonly string[]
  open(modulePath: string, target: Target): Promise<DriverSession>
}

export const CONNECT_TIMEOUT_MS = 15_000

export interface Opened {
  readonly link: DriverSession
  readonly dialect: Dialect
  readonly description: string
  /** The statement that begins a transaction which is going to write. By default `begin`. */
  readonly begin?: string
  /** Present behind a pooler that lends the server's session out between transactions: why it will not do. */
  readonly poolerRefusal?: KeywrightError | undefined
}

/** A driver whose native code is missing. Its message has the remedy. */
export class UnbuiltDriver extends Error {}

export function notConnected(description: string, cause: unknown): KeywrightError {
  // A host with several addresses fails with an AggregateError, whose own message is empty.
  const first = cause instanceof AggregateError ? cause.errors[0] : cause
  const reason = String((first as Error | undefined)?.message ?? first).replace(/\.$/, '')
  const advice = cause instanceof UnbuiltDriver ? '' : ' Check the URL, and that the database is there.'
  return new KeywrightError('NOT_CONNECTED', `Cannot open ${description}: ${reason}.${advice}`, { cause })
}

/** The database that a command is for, and how to reach it. */
export interface DatabaseTarget extends ConnectionSettings {
  /** Where the settings came from, for messages. */
  readonly source: string
  /** The environment that the driver sees. */
  readonly variables: Variables
  /** The schema of the ORM's configuration. One in the URL comes first. */
  readonly schema?: string | undefined
}
