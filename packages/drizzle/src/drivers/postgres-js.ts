import { KeywrightError } from '@keywright/core'
import { type DedicatedConnection, dialects, type Statement, type TextRow } from '@keywright/sql/internal'
import { dedicated } from './dedicated.js'
import type { DrizzleDriver } from './driver.js'
import { askServer } from './postgres-transaction.js'

interface PostgresJsClient {
  readonly options: {
    readonly max: number
    readonly transform: { readonly column: { from?(name: string): string } }
  }
  unsafe(text: string, values?: readonly unknown[]): PromiseLike<unknown[]>
  end(options: { timeout: number }): Promise<void>
}

export function postgresJs(client: object): DrizzleDriver {
  const own = client as PostgresJsClient
  const { options } = own
  // A transaction or a reserved connection has no options, and may be inside a transaction.
  if (!options || !('begin' in client)) return { dialect: 'postgres', beside: 'unknown' }
  const { from } = options.transform.column
  return {
    dialect: 'postgres',
    beside: 'apart',
    exactIntegersBy: 'Remove the entry of "types" that turns bigint (OID 20) into a number',
    openLeaseConnection: () => open(options),
    // With one connection the client allows a bare `begin`.
    ...(Number(options.max) === 1 && {
      transactionOpen: () => askServer((text) => own.unsafe(text)),
    }),
    ...(from && { restoreNames: (rows, statement) => restoreNames(rows, statement, from) }),
  }
}

/** `transform: postgres.camel` renames our columns too. Their true names are among the statement's words. */
function restoreNames(
  rows: readonly TextRow[],
  statement: Statement,
  rename: (name: string) => string,
): TextRow[] {
  const words = statement.chunks.join(' ').match(/\w+/g) ?? []
  const names = new Map(words.map((word) => [rename(word), word]))
  return rows.map((row) =>
    Object.fromEntries(Object.entries(row).map(([name, value]) => [names.get(name) ?? name, value])),
  )
}

async function open(options: PostgresJsClient['options']): Promise<DedicatedConnection> {
  const client = (await loadDriver())({
    ...options,
    max: 1,
    min: 0,
    transform: { column: {}, value: {}, row: {} },
    parameters: {},
    shared: { retries: 0, typeArrayMap: {} },
    // Version 4 lets the process exit past an idle socket; version 3 can only close it.
    unref_sockets: true,
    max_lifetime: null,
    idle_timeout: 'unref_sockets' in options ? null : 1,
  })
  return dedicated({
    dialect: 'postgres',
    send: (statement) => client.unsafe(statement.text(dialects.postgres), [...statement.params]),
    hold: () => {},
    end: (busy) => client.end({ timeout: busy ? 0 : 5 }),
  })
}

/** A client does not lead back to its factory. The name is a variable so that bundlers need not find it. */
async function loadDriver(name = 'postgres'): Promise<(options: object) => PostgresJsClient> {
  try {
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ name)).default
  } catch (cause) {
    throw new KeywrightError(
      'UNSUPPORTED',
      'Keywright cannot load the package "postgres" to open a connection for leases. Pass keywright() a second Drizzle database as "leaseConnection".',
      { cause },
    )
  }
}
