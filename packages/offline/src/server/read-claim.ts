import { integerText, isText } from '../protocol/fields.js'
import { type Claim, isObject } from '../protocol/messages.js'
import { badRequest, onlyMembers, readName } from './http.js'
import { readWrites } from './read-writes.js'

/** Each key costs a query, and the first that was ever granted decides. */
const MOST_KEYS = 100

export function readClaim(claim: unknown): Claim | undefined {
  if (claim === undefined) return undefined
  if (!isObject(claim)) throw badRequest('"claim" must be an object.')
  onlyMembers('"claim"', claim, ['caller', 'proof', 'keys', 'writes'])
  const { caller, proof, keys = [], writes = [] } = claim
  if (!Array.isArray(keys)) throw badRequest('claim.keys must be an array.')
  return {
    caller: optionalText('claim.caller', caller),
    proof: optionalText('claim.proof', proof),
    keys: keys.slice(0, MOST_KEYS).map(readKey),
    writes: readWrites('claim.writes', writes),
  }
}

function optionalText(what: string, value: unknown): string | undefined {
  if (value === undefined || isText(value)) return value
  throw badRequest(`${what} must be text, or left out.`)
}

function readKey(key: unknown, at: number): { entity: string; value: string } {
  const where = `claim.keys[${at}]`
  const value = isObject(key) ? integerText(key.value) : undefined
  if (!isObject(key) || value === undefined) throw badRequest(`${where} needs a 64-bit integer as "value".`)
  onlyMembers(where, key, ['entity', 'value'])
  return { entity: readName(`${where}.entity`, key.entity), value }
}
