// The offline client, and the contacts in it.
import { indexedDbStore, type OfflineRow, offlineClient } from 'keywright/offline'
import { type List, lists } from '../lists.ts'
import { device, request, TIMEOUT_MS } from './connection.ts'

export type Contact = OfflineRow<(typeof lists)[List]>

/** What a user types. */
export type ContactText = Pick<Contact, 'name' | 'note'>

export const client = offlineClient({
  url: '/keywright',
  store: indexedDbStore(`contacts-${device}`),
  entities: lists,
  caller: device,
  headers: { 'x-device': device },
  fetch: request,
  timeoutMs: TIMEOUT_MS,
})

export function keyText(key: { readonly app?: unknown; readonly id: unknown }): string {
  return key.app === undefined ? String(key.id) : `${key.app} : ${key.id}`
}

/** Keys do not tell which contact is the newest, as each device takes them from a range of its own. */
export async function newestFirst(list: List): Promise<Contact[]> {
  const contacts: Contact[] = await client.list(list)
  return contacts.reverse().sort((first, second) => (second.addedAtMs ?? 0) - (first.addedAtMs ?? 0))
}

/** Adds contacts at the top of a list, also if another device's clock is ahead. */
export async function add(list: List, texts: readonly ContactText[]): Promise<void> {
  const [newest] = await newestFirst(list)
  let addedAtMs = Math.max(Date.now(), newest?.addedAtMs ?? 0)
  for (const text of texts) await client.put(list, { ...text, addedAtMs: ++addedAtMs })
}
