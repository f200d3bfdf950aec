// How the command reaches one kind of database. Each folder here has one for its servers, its files, or both.
import type { Dialect } from '@keywright/sql/internal'
import type { ServerAddress } from './address.js'
import type { DriverPackage, DriverSession, Opened, ServerTarget } from './driver.js'

export interface ServerConnector {
  readonly dialect: Dialect
  /** The schemes of its URLs, the usual one first. */
  readonly schemes: readonly [string, ...string[]]
  readonly drivers: readonly DriverPackage<ServerTarget>[]
  /** Whether a URL has to name the database. */
  readonly needsDatabase: boolean
  /** The TLS mode of a URL that gives none. `usual` is what its certificates imply. */
  tlsMode(address: ServerAddress, usual: 'verify-full' | 'disable'): string
  /** Readies a new session. */
  prepare?(opened: Opened, address: ServerAddress, openAnother: () => Promise<DriverSession>): Promise<Opened>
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
