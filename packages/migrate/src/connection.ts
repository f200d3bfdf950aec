import type { DialectName, TextRow } from '@keywright/sql/internal'

/**
 * One database session: never a pool, as transactions, locks and session settings span calls.
 * Each call carries one statement of plain SQL, without parameters, sent unprepared where the driver can.
 */
export interface MigrationConnection {
  readonly dialect: DialectName
  /** Runs a statement that returns rows, by column alias. */
  query(sql: string): Promise<readonly Readonly<Record<string, unknown>>[]>
  /** Runs a statement and discards its result. It may be a `select` or a `pragma`. */
  execute(sql: string): Promise<unknown>
  /** Opens a further session of the same account on the same database. An online change on MySQL needs some. */
  another?(): Promise<MigrationConnection & { close(): Promise<void> }>
}

/** Rows with every value as text, whichever types the driver chose. */
export async function readRows(connection: MigrationConnection, sql: string): Promise<TextRow[]> {
  const rows = await connection.query(sql)
  return rows.map((row) => Object.fromEntries(Object.entries(row).map(([name, cell]) => [name, text(cell)])))
}

/** The first value of the first row. */
export async function readValue(connection: MigrationConnection, sql: string): Promise<string | undefined> {
  const [row] = await readRows(connection, sql)
  return Object.values(row ?? {})[0] ?? undefined
}

function text(cell: unknown): string | null {
  if (cell === null || cell === undefined) return null
  return cell instanceof Uint8Array ? new TextDecoder().decode(cell) : String(cell)
}
