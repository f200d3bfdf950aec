// The client pushes this device's writes. Pulling the server's rows is the application's own job.
import type { List } from '../lists.ts'
import { request, TIMEOUT_MS } from './connection.ts'
import { type Contact, client, keyText } from './contacts.ts'

/** Pushes, and then pulls `list` and each list that has a conflict to show. */
export async function exchange(list: List): Promise<void> {
  const conflicts = await client.sync()
  for (const each of new Set([list, ...conflicts.map(({ entity }) => entity)])) await pull(each)
}

export async function pull(list: List, timeoutMs: number = TIMEOUT_MS): Promise<void> {
  // Read first, as a contact that reaches the server later is missing from the answer without being deleted.
  const known = await knownToServer(list)
  const response = await request(`/contacts/${list}`, {
    cache: 'no-store',
    signal: AbortSignal.timeout(timeoutMs),
  })
  if (!response.ok) throw new Error(`The server answered /contacts/${list} with ${response.status}.`)
  const rows: Contact[] = await response.json()
  await client.receive(list, rows)
  const onServer = new Set(rows.map(keyText))
  for (const contact of known) {
    if (!onServer.has(keyText(contact))) await client.receiveRemoval(list, contact)
  }
}

/** The contacts with nothing left to send, and the server's side of each conflict. */
async function knownToServer(list: List): Promise<Contact[]> {
  const contacts: Contact[] = await client.list(list)
  const pending = (await client.pending()).filter(({ entity }) => entity === list)
  const conflicts = (await client.conflicts()).filter(({ entity }) => entity === list)
  const unsettled = new Set([...pending, ...conflicts].map(({ key }) => keyText(key)))
  const settled = contacts.filter((contact) => !unsettled.has(keyText(contact)))
  return [...settled, ...conflicts.flatMap(({ theirs }): Contact[] => (theirs ? [theirs] : []))]
}
