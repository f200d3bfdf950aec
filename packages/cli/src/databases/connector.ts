// How the command reaches one kind of database. Each folder here has one for its servers, its files, or both.
import type { Dialect } from '@keywright/sql/internal'
import type { Variables } from '../project/variables.js'
import type { ServerAddress } from './address.js'
import type { DatabaseTarget, DriverPackage, DriverSession, Opened } from './driver.js'

export interface ServerConnector {
  readonly dialect: Dialect
  /** The schemes of its URLs, the usual one first. */
  readonly schemes: readonly [string, ...string[]]
  readonly drivers: readonly DriverPackage<DatabaseTarget>[]
  /** Whether a URL has to name the database. */
  readonly needsDatabase: boolean
  /** The parameters by which a URL turns on TLS in these drivers, and one to show. */
  readonly tls: { readonly parameters: readonly string[]; readonly example: string }
  /** What the drivers take for the parts of an address that are not given. */
  defaults(variables: Variables): Partial<Pick<ServerAddress, 'host' | 'port' | 'user' | 'database'>>
  /** The schema that the URL, the options or the variables ask for, if it is not the usual one. */
  schemaAskedFor?(address: ServerAddress, target: DatabaseTarget): string | undefined
  /** Readies a new session. */
  prepare?(
    opened: Opened,
    address: ServerAddress,
    target: DatabaseTarget,
    openAnother: () => Promise<DriverSession>,
  ): Promise<Opened>
}

export interface FileConnector {
  readonly dialect: Dialect
  readonly schemes: readonly string[]
  /** The paths that need no scheme. */
  readonly barePath?: RegExp
  readonly drivers: readonly DriverPackage<string>[]
  /** The path of a database in memory. */
  readonly inMemory: string
  /** Whether a path holds such a database, whatever the URL's scheme. Without this, any file may. */
  recognises?(path: string): boolean
  /** Readies a new session. */
  prepare?(opened: Opened): Promise<Opened>
}
