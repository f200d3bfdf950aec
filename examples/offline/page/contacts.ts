import { type Conflict, indexedDbStore, type OfflineRow, offlineClient } from 'keywright/offline'
import { type List, lists } from '../lists.ts'

export type Contact = OfflineRow<(typeof lists)[List]>
export type ContactConflict = Conflict<(typeof lists)[List], List>

/** Each device has storage of its own, so one browser can play two. */
export const device: string =
  new URLSearchParams(location.search).get('device') === 'phone' ? 'phone' : 'laptop'

export const offlineSwitch = {
  get on(): boolean {
    return localStorage.getItem(`offline:${device}`) === 'true'
  },
  set on(value: boolean) {
    localStorage.setItem(`offline:${device}`, String(value))
  },
}

async function request(url: string, init?: RequestInit): Promise<Response> {
  if (offlineSwitch.on) throw new TypeError('Working offline.')
  return fetch(url, init)
}

export const client = offlineClient({
  url: '/keywright',
  store: indexedDbStore(`contacts-${device}`),
  entities: lists,
  headers: { 'x-device': device },
  fetch: request,
})

export function keyText(key: { readonly app?: unknown; readonly id: unknown }): string {
  return key.app === undefined ? String(key.id) : `${key.app} : ${key.id}`
}

/** Pushes this device's writes, and then pulls a list through the application's own route. */
export async function exchange(list: List): Promise<void> {
  await client.sync()
  const known = await client.list(list)
  const rows: Contact[] = await (await request(`/contacts/${list}`)).json()
  await client.receive(list, rows)
  const onServer = new Set(rows.map(keyText))
  for (const row of known) if (!onServer.has(keyText(row))) await client.evict(list, row)
}
