import type { Parameter } from '@keywright/sql/internal'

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
