import type { LeaseRequest } from '@keywright/core/internal'
import { isText } from '../protocol/fields.js'
import type { LeaseRoute } from '../protocol/messages.js'
import { digest } from './digest.js'
import type { Served } from './entities.js'
import { badRequest, HttpError, onlyMembers, readName } from './http.js'
import type { Caller } from './options.js'
import type { Sender, Service } from './service.js'

const MEMBERS: Readonly<Record<LeaseRoute, readonly string[]>> = {
  apps: ['label'],
  partitions: ['entity', 'label'],
  keys: ['entity', 'count'],
}
const LABEL_LENGTH = 128
const LARGEST_POOL = 1_000_000_000

/** Answers `POST /apps`, `/partitions` and `/keys`. */
export async function lease<C extends Caller>(
  { backend, entities, allows }: Service<C>,
  { caller, callerId, holder }: Sender<C>,
  route: LeaseRoute,
  body: Record<string, unknown>,
  idempotencyKey: string | undefined,
): Promise<unknown> {
  onlyMembers('The body', body, MEMBERS[route])
  const entity = route === 'apps' ? undefined : readName('"entity"', body.entity)
  const wanted = readWanted(route, entity === undefined ? undefined : entities.get(entity), body)
  if (!(await allows({ caller, operation: 'lease', entity }))) {
    throw new HttpError('NOT_AUTHORIZED', 'This caller may not lease these keys.')
  }
  if (idempotencyKey === undefined) return (await backend.lease(wanted, holder, undefined)).answer
  const ticket = {
    id: await digest('lease', callerId, idempotencyKey),
    request: await digest(holder, route, entity, body.label, body.count),
  }
  const receipt = (await backend.recall(ticket.id)) ?? (await backend.lease(wanted, holder, ticket))
  if (receipt.request === ticket.request) return receipt.answer
  throw new HttpError('IDEMPOTENCY_KEY_REUSED', 'This Idempotency-Key named another request. Use a new one.')
}

function readWanted<C extends Caller>(
  route: LeaseRoute,
  served: Served<C> | undefined,
  { label = 'id factory', count }: Record<string, unknown>,
): LeaseRequest {
  if (!isText(label) || label.length > LABEL_LENGTH) {
    throw badRequest(`"label" must be text of at most ${LABEL_LENGTH} characters.`)
  }
  if (route === 'apps') return { kind: route, label }
  if (!served) throw badRequest('"entity" names none of the entities that this factory serves.')
  const { leased } = served.shape
  if (leased?.route !== route) {
    const remedy = leased ? `Ask /${leased.route}.` : 'The factory issues no keys for it.'
    throw badRequest(`The keys of "${served.name}" do not come from /${route}. ${remedy}`)
  }
  const column = { entity: served.entity, property: leased.property }
  if (route === 'partitions') return { kind: route, label, ...column }
  const asked = count === undefined ? leased.size : count
  if (typeof asked !== 'number' || !Number.isInteger(asked) || asked < 1 || asked > LARGEST_POOL) {
    throw badRequest(`"count" must be a whole number from 1. One answer holds at most ${leased.size} keys.`)
  }
  // Not refused: clients that were built with a larger pool must go on working.
  return { kind: route, count: Math.min(asked, leased.size), ...column }
}
