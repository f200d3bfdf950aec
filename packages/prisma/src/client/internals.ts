import { KeywrightError } from '@keywright/core'
import { assertFloor, ORM_FLOORS } from '@keywright/sql/internal'
import type { PrismaSession, QueryHookParams } from './client-types.js'

/*
 * Every use of Prisma's internals. Its public API tells an extension neither which adapter the client
 * has nor which transaction a call is in, and the extension's own queries would escape that transaction.
 */

/** Prisma's token for an interactive transaction. */
export type OpenTransaction = { readonly kind: 'itx' }

interface Joinable<T> extends PromiseLike<T> {
  requestTransaction?(transaction: OpenTransaction): PromiseLike<T>
}

/** Prisma's record of one call. */
interface Request {
  readonly transaction: { readonly kind?: string } | undefined
  /** For a fluent call: `select` or `include` and a relation, for each of its steps. */
  readonly dataPath?: readonly string[]
  argsMapper?: (args: unknown) => unknown
  unpacker?: (result: unknown) => unknown
}

function changed(what: string): KeywrightError {
  return new KeywrightError(
    'UNSUPPORTED',
    `This version of Prisma does not show ${what} where Keywright expects it. Upgrade Keywright, or use Prisma 7 or 6.19.`,
  )
}

/** What a client was made with. */
export interface ClientFacts {
  readonly adapter: unknown
  /** The text of the schema that it was generated from. */
  readonly schemaText: string
  /** Whether it reads related rows as JSON with 64-bit integers as numbers. */
  readonly joinsRoundIntegers: boolean
}

/** Also checks the internals that calls will need, as far as a client shows them. Throws `UNSUPPORTED`. */
export function factsOf(client: PrismaSession): ClientFacts {
  if (typeof client._clientVersion === 'string') assertFloor(ORM_FLOORS.prisma, client._clientVersion)
  const config = client._engineConfig as { adapter?: unknown; inlineSchema?: unknown } | null | undefined
  if (!config || !('adapter' in config)) throw changed("a client's adapter")
  if (typeof config.inlineSchema !== 'string' || !config.inlineSchema) throw changed("a client's schema")
  assertEngine(client)
  // Prisma sends no query until it is awaited.
  const unsent: Joinable<unknown> = client.$queryRawUnsafe('SELECT 1')
  if (typeof unsent.requestTransaction !== 'function') throw changed('how a query joins a transaction')
  const extensions = client._extensions as { getAllBatchQueryCallbacks?: unknown } | undefined
  if (typeof extensions?.getAllBatchQueryCallbacks !== 'function') throw changed('the calls of a batch')
  return { adapter: config.adapter, schemaText: config.inlineSchema, joinsRoundIntegers: joinsRound(client) }
}

/** The version guards read the SQL and errors of Prisma's TypeScript engine, which in Prisma 6 is a choice. */
function assertEngine(client: PrismaSession): void {
  const name = (client._engine as { name?: unknown } | undefined)?.name
  if (name === 'LibraryEngine') {
    throw new KeywrightError(
      'UNSUPPORTED',
      'Keywright does not work with Prisma 6\'s Rust engine. Set engineType = "client" in the client\'s generator, and run "prisma generate".',
    )
  }
  if (name !== 'ClientEngine') throw changed('its TypeScript engine')
  if (!mapsArguments(client)) throw changed("a call's final arguments")
}

/** Tries `argsMapper` with a request that it ends at once, before anything is sent. */
function mapsArguments(client: PrismaSession): boolean {
  let mapped = false
  const argsMapper = (): never => {
    mapped = true
    throw new Error('This request is not meant to be sent.')
  }
  if (typeof client._executeRequest !== 'function') return false
  Promise.resolve(client._executeRequest({ argsMapper })).catch(() => {})
  return mapped
}

function joinsRound({ _clientVersion: version, _previewFeatures: features }: PrismaSession): boolean {
  const [major = Number.NaN, minor = Number.NaN] = String(version).split('.').map(Number)
  if (Number.isNaN(major + minor) || !Array.isArray(features))
    throw changed('its version and preview features')
  return (major < 7 || (major === 7 && minor < 4)) && features.includes('relationJoins')
}

function requestOf(params: QueryHookParams): Request {
  const request = (params as { __internalParams?: Request }).__internalParams
  if (!request || !('transaction' in request)) throw changed("a call's transaction")
  return request
}

/** The interactive transaction of a call. A batch has none: it begins after all its hooks have run. */
export function transactionOf(params: QueryHookParams): OpenTransaction | undefined {
  const { transaction } = requestOf(params)
  if (transaction?.kind === 'itx') return transaction as OpenTransaction
  if (transaction && transaction.kind !== 'batch') throw changed("a call's transaction")
  return undefined
}

/** Shows `inspect` the arguments of a call as the last extension leaves them. If it throws, nothing is sent. */
export function beforeSending(params: QueryHookParams, inspect: (args: unknown) => void): void {
  const request = requestOf(params)
  const { argsMapper } = request
  request.argsMapper = (args) => {
    inspect(args)
    return argsMapper ? argsMapper(args) : args
  }
}

/** Shows `inspect` the result of a call before any extension gets it. */
export function afterReading(params: QueryHookParams, inspect: (result: unknown) => void): void {
  const request = requestOf(params)
  const { unpacker } = request
  request.unpacker = (packed) => {
    const result = unpacker ? unpacker(packed) : packed
    inspect(result)
    return result
  }
}

/** The relations that a fluent call follows, such as `posts` in `user.findUnique(...).posts()`. */
export function fluentPathOf(params: QueryHookParams): string[] {
  const { dataPath } = requestOf(params)
  if (!Array.isArray(dataPath)) throw changed('the path of a fluent call')
  return dataPath.filter((_, at) => at % 2 === 1)
}

/** A `PrismaClientKnownRequestError` of the client's own class, which no export of Prisma's is sure to be. */
export function knownRequestError(client: PrismaSession, code: string, cause: KeywrightError): Error {
  const handler = client._requestHandler as { handleRequestError?(failure: object): never } | undefined
  const error = { code, message: cause.message, meta: { cause: cause.message } }
  try {
    handler?.handleRequestError?.({ error, modelName: cause.entity })
  } catch (thrown) {
    if ((thrown as { code?: unknown }).code === code) return Object.assign(thrown as Error, { cause })
  }
  return changed('how it makes its errors')
}

/** Sends a query that has not been awaited yet in the given transaction. */
export function sendIn<T>(transaction: OpenTransaction, query: Joinable<T>): PromiseLike<T> {
  if (!query.requestTransaction) throw changed('how a query joins a transaction')
  return query.requestTransaction(transaction)
}

/** The name of the query hook that Prisma calls for each batch. */
export const BATCH_HOOK = '$__internalBatch'

export interface BatchHookParams {
  readonly args: unknown
  readonly __internalParams?: { readonly requests?: readonly Request[] }
  query(args: unknown, internal: object): PromiseLike<unknown[]>
}

/** Calls that Prisma sends together. */
export interface CallBatch {
  readonly size: number
  /** Whether they are in an interactive transaction, which outlives an error. */
  readonly interactive: boolean
  /** Runs the calls from this index on. A result may be an error, and is then the last. */
  sendFrom(start: number): PromiseLike<unknown[]>
}

export function batchOf(params: BatchHookParams): CallBatch {
  const internal = params.__internalParams
  const requests = internal?.requests
  if (!requests) throw changed('the calls of a batch')
  return {
    size: requests.length,
    interactive: requests[0]?.transaction?.kind === 'itx',
    sendFrom: (start) => params.query(params.args, { ...internal, requests: requests.slice(start) }),
  }
}
