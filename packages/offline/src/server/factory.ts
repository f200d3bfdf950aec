import { KeywrightError } from '@keywright/core'
import { checkOptions } from '@keywright/core/internal'
import { CLIENT_HEADER, IDEMPOTENCY_HEADER, LEASE_BODY_BYTES, SYNC_BODY_BYTES } from '../protocol/messages.js'
import { digest } from './digest.js'
import { servedEntities } from './entities.js'
import { type AnyHandle, openHandle } from './handle.js'
import { HttpError, json, onlyMembers, readBody, readName } from './http.js'
import { lease } from './leases.js'
import type { Caller, FactoryOptions } from './options.js'
import { assertOwner } from './owners.js'
import { HealthProbe } from './probe.js'
import { RateLimit } from './rate-limit.js'
import { readClaim } from './read-claim.js'
import { readWrites } from './read-writes.js'
import type { Sender, Service } from './service.js'
import { Sync } from './sync.js'

/** A Fetch-API handler. It goes by the last segment of the path, so it can be mounted anywhere. */
export type IdFactory = (request: Request) => Promise<Response>

const ROUTES = ['apps', 'partitions', 'keys', 'sync', 'health'] as const
const OPTIONS = ['entities', 'authenticate', 'authorize', 'leaseRate', 'syncRate', 'onError']

/**
 * Issues keys to offline clients and applies their writes. All lasting state is in the database, so any
 * number of instances can share one. Throws `INVALID_OPTION` for a wrong declaration; the handler never throws.
 */
export function idFactory<C extends Caller>(kw: AnyHandle, options: FactoryOptions<C>): IdFactory {
  const { backend, writer } = openHandle(kw)
  if (typeof options?.authenticate !== 'function' || typeof options.authorize !== 'function') {
    throw new KeywrightError(
      'INVALID_OPTION',
      'idFactory() is open to nobody by default. Give it authenticate(request) and authorize(access).',
    )
  }
  checkOptions('idFactory', options, OPTIONS)
  const { authenticate, authorize, onError = console.error } = options
  if (typeof onError !== 'function') {
    throw new KeywrightError('INVALID_OPTION', 'idFactory(): onError must be a function, or left out.')
  }
  const service: Service<C> = {
    backend,
    writer,
    entities: servedEntities(backend, options.entities ?? {}),
    allows: async (access) => (await authorize(access)) === true,
  }
  const leaseRate = new RateLimit('leaseRate', options.leaseRate ?? { burst: 60, perMinute: 60 })
  const syncRate = new RateLimit('syncRate', options.syncRate ?? { burst: 60, perMinute: 600 })
  const probe = new HealthProbe(kw, backend, onError)

  async function answer(request: Request): Promise<unknown> {
    const route = routeOf(request)
    if (route === 'health') return probe.check().then(() => ({ status: 'ok' }))
    const caller = await authenticate(request)
    if (!caller) {
      throw new HttpError('NOT_AUTHENTICATED', 'The credentials are missing or wrong.', {
        'www-authenticate': 'Bearer',
      })
    }
    const callerId = idOf(caller)
    ;(route === 'sync' ? syncRate : leaseRate).admit(callerId)
    const body = await readBody(request, route === 'sync' ? SYNC_BODY_BYTES : LEASE_BODY_BYTES)
    // Sync needs the header also because no form on another site can send one.
    const client = header(request, CLIENT_HEADER, route === 'sync')
    const sender = { caller, callerId, holder: await digest(callerId, client) }
    if (!probe.reached) await probe.check()
    if (route === 'sync') return sync(service, sender, client as string, body)
    if (client !== undefined) await assertOwner(service, sender, client, undefined)
    return lease(service, sender, route, body, header(request, IDEMPOTENCY_HEADER, false))
  }

  return async (request) => {
    try {
      return json(await answer(request))
    } catch (error) {
      if (error instanceof HttpError) return error.response()
      onError(error)
      return unforeseen(error).response()
    }
  }
}

async function sync<C extends Caller>(
  service: Service<C>,
  sender: Sender<C>,
  client: string,
  body: Record<string, unknown>,
): Promise<object> {
  onlyMembers('The body', body, ['writes', 'claim'])
  const writes = readWrites('writes', body.writes)
  const claim = readClaim(body.claim)
  await assertOwner(service, sender, client, claim)
  const results = await new Sync(service, sender).run(writes)
  return claim ? { results, proof: sender.holder } : { results }
}

function routeOf({ url, method }: Request): (typeof ROUTES)[number] {
  const last = new URL(url).pathname.split('/').findLast(Boolean)
  const route = ROUTES.find((name) => name === last)
  if (!route) throw new HttpError('NO_SUCH_ROUTE', `The routes are /${ROUTES.join(', /')}.`)
  const allowed = route === 'health' ? ['GET', 'HEAD'] : ['POST']
  if (allowed.includes(method)) return route
  throw new HttpError('WRONG_METHOD', `/${route} takes ${allowed[0]}.`, { allow: allowed.join(', ') })
}

function header({ headers }: Request, name: string, required: boolean): string | undefined {
  return required || headers.has(name) ? readName(`The header ${name}`, headers.get(name)) : undefined
}

/** Callers without an id would share their receipts and keys. */
function idOf(caller: Caller): string {
  const id = typeof caller === 'string' ? caller : caller.id
  if (['string', 'number', 'bigint'].includes(typeof id) && id !== '') return String(id)
  throw new KeywrightError(
    'INVALID_OPTION',
    "authenticate() must return the caller's id as a string, an object with an id, or undefined.",
  )
}

/** The error's own message may name tables and hosts, so it goes to `onError` alone. */
function unforeseen(error: unknown): HttpError {
  const code = error instanceof KeywrightError && error.code
  if (code === 'KEYS_EXHAUSTED') return new HttpError(code, 'The server has no more keys of this kind.')
  return code === 'RETRY_TRANSACTION' || code === 'NOT_CONNECTED'
    ? new HttpError('UNAVAILABLE', 'The database is busy or cannot be reached. Send the request again.')
    : new HttpError(
        'SERVER_ERROR',
        "The request failed; the server's log says why. It is safe to send again.",
      )
}
