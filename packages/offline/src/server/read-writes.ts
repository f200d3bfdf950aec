import { isObject, isVersion, type Operation, type SyncWrite, WRITES_PER_SYNC } from '../protocol/messages.js'
import { badRequest, HttpError, onlyMembers, readName } from './http.js'

const MEMBERS: Readonly<Record<Operation, readonly string[]>> = {
  create: ['id', 'entity', 'operation', 'key', 'values'],
  update: ['id', 'entity', 'operation', 'key', 'version', 'values'],
  remove: ['id', 'entity', 'operation', 'key', 'version'],
}
const DEEPEST = 64

/**
 * Checks the form of a whole request before any of it is applied. Whether a write suits its entity is
 * answered for that write alone, so that it cannot hold up the queue behind it.
 */
export function readWrites(where: string, writes: unknown): SyncWrite[] {
  if (!Array.isArray(writes)) throw badRequest(`"${where}" must be an array.`)
  if (writes.length > WRITES_PER_SYNC) {
    throw new HttpError('TOO_LARGE', `A request holds at most ${WRITES_PER_SYNC} writes. Send fewer at once.`)
  }
  return writes.map((write, at) => readWrite(`${where}[${at}]`, write))
}

function readWrite(where: string, write: unknown): SyncWrite {
  if (!isObject(write)) throw badRequest(`${where} must be an object.`)
  const { operation, key, version, values = {} } = write
  if (operation !== 'create' && operation !== 'update' && operation !== 'remove') {
    throw badRequest(`${where}.operation must be "create", "update" or "remove".`)
  }
  onlyMembers(where, write, MEMBERS[operation])
  const id = readName(`${where}.id`, write.id)
  const entity = readName(`${where}.entity`, write.entity)
  if (!isObject(key) || !isObject(values)) throw badRequest(`${where}.key and .values must be objects.`)
  if (operation !== 'create' && !isVersion(version)) {
    throw badRequest(`${where}.version must be the whole number that was read with the row.`)
  }
  return { id, entity, operation, key: sorted(key), version, values: sorted(values) } as SyncWrite
}

/** A copy with members in order, since a client may encode a write anew when it sends it again. */
function sorted(value: unknown, depth = 0): unknown {
  if (depth > DEEPEST) throw badRequest(`The body is nested more than ${DEEPEST} levels deep.`)
  if (Array.isArray(value)) return value.map((item) => sorted(item, depth + 1))
  if (!isObject(value)) return value
  const names = Object.keys(value).sort()
  return Object.fromEntries(names.map((name) => [name, sorted(value[name], depth + 1)]))
}
