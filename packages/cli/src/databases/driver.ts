import { KeywrightError } from '@keywright/core'
import type { Dialect, Parameter } from '@keywright/sql/internal'
import type { ServerAddress } from './address.js'
import type { Tls } from './tls.js'

export type RawRow = Readonly<Record<string, unknown>>

export interface Outcome {
  readonly rows: readonly RawRow[]
  readonly count: number
}

/** One session of a database. It never reconnects, as that would drop locks and transactions unseen. */
export interface Link {
  run(text: string, parameters: readonly Parameter[]): Promise<Outcome>
  close(): Promise<unknown>
}

/** A driver package that a project may have. */
export interface Driver<Target> {
  readonly module: string
  /** Packages that bring it along, for package managers that do not hoist. */
  readonly through?: readonly string[]
  open(modulePath: string, target: Target): Promise<Link>
}

export const CONNECT_TIMEOUT_MS = 15_000

export interface Opened {
  readonly link: Link
  readonly dialect: Dialect
  readonly description: string
  /** Whether a pooler lends the server's session out between transactions. */
  readonly pooled?: boolean
}

export function notConnected(description: string, cause: unknown): KeywrightError {
  // A host with several addresses fails with an AggregateError, whose own message is empty.
  const first = cause instanceof AggregateError ? cause.errors[0] : cause
  const reason = String((first as Error | undefined)?.message ?? first).replace(/\.$/, '')
  return new KeywrightError(
    'NOT_CONNECTED',
    `Cannot open ${description}: ${reason}. Check the URL, and that the database is there.`,
    { cause },
  )
}

export type ServerTarget = ServerAddress & { readonly tls: Tls }
