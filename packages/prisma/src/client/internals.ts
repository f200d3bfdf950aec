import { KeywrightError } from '@keywright/core'
import type { Client, QueryHookParams } from './client-types.js'

/*
 * Every use of Prisma's internals. Its public API tells an extension neither which adapter the client
 * has nor which transaction a call is in, and the extension's own queries would escape that transaction.
 */

/** Prisma's token for an interactive transaction. */
export type OpenTransaction = { readonly kind: 'itx' }

interface Joinable<T> extends PromiseLike<T> {
  requestTransaction?(transaction: OpenTransaction): PromiseLike<T>
}

function changed(what: string): KeywrightError {
  return new KeywrightError(
    'UNSUPPORTED',
    `This version of Prisma does not show ${what} where Keywright expects it. Upgrade Keywright, or use Prisma 7 or 6.19.`,
  )
}

/** The driver adapter that a client was made with. Also checks that its queries can join a transaction. */
export function adapterOf(client: Client): unknown {
  const config = client._engineConfig as { adapter?: unknown } | undefined
  if (typeof config !== 'object') throw changed("a client's adapter")
  // The version guards read the SQL and errors of Prisma's TypeScript engine, which in Prisma 6 is a choice.
  if ((client._engine as { name?: unknown } | undefined)?.name === 'LibraryEngine') {
    throw new KeywrightError(
      'UNSUPPORTED',
      'Keywright does not work with Prisma 6\'s Rust engine. Set engineType = "client" in the client\'s generator, and run "prisma generate".',
    )
  }
  // Prisma sends no query until it is awaited.
  const unsent: Joinable<unknown> = client.$queryRawUnsafe('SELECT 1')
  if (typeof unsent.requestTransaction !== 'function') throw changed('how a query joins a transaction')
  return config.adapter
}

/** Whether the client reads related rows as JSON with 64-bit integers as numbers. */
export function joinsRoundIntegers(client: Client): boolean {
  const [major = 7, minor = 4] = String(client._clientVersion).split('.').map(Number)
  const features = client._previewFeatures as readonly string[] | undefined
  return (major < 7 || (major === 7 && minor < 4)) && features?.includes('relationJoins') === true
}

/** The interactive transaction of a call. A batch has none: it begins after all its hooks have run. */
export function transactionOf(params: QueryHookParams): OpenTransaction | undefined {
  const internal = (params as { __internalParams?: { transaction?: { kind?: string } } }).__internalParams
  const kind = internal?.transaction ? internal.transaction.kind : 'none'
  if (!internal || !['itx', 'batch', 'none'].includes(String(kind))) throw changed("a call's transaction")
  return kind === 'itx' ? (internal.transaction as OpenTransaction) : undefined
}

/** Sends a query that has not been awaited yet in the given transaction. */
export function sendIn<T>(transaction: OpenTransaction, query: Joinable<T>): PromiseLike<T> {
  if (!query.requestTransaction) throw changed('how a query joins a transaction')
  return query.requestTransaction(transaction)
}
