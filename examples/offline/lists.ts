// What the server and the page share: a contact list for each strategy.
import { appId, localId, partitioned, pooled, uuidv7 } from 'keywright'

export const fields = { name: 'string', note: 'string', addedAtMs: 'number' } as const

export const lists = {
  pair: { key: { app: appId(), id: localId() }, fields },
  partitioned: { key: { id: partitioned({ size: 1000 }) }, fields },
  pooled: { key: { id: pooled({ size: 800 }) }, fields },
  uuid: { key: { id: uuidv7() }, fields },
} as const

export type List = keyof typeof lists

export function isList(name: unknown): name is List {
  return Object.hasOwn(lists, String(name))
}
