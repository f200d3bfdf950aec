// Draws a list from what is stored on this device.
import type { List } from '../lists.ts'
import { openConflicts } from './conflicts.ts'
import { client, keyText, newestFirst } from './contacts.ts'
import { edit } from './forms.ts'
import { clearOutOfKeys } from './status.ts'
import { conflictCard, contactRow, find, type RowState } from './view.ts'

const NEWEST = 25
const ABOUT: Readonly<Record<List, string>> = {
  pair: 'The server gives this device one application id. The device counts its own rows under it.',
  partitioned: 'Each application id owns a range of 1,000 keys: application 37 has 37,000 to 37,999.',
  pooled: 'The device holds a stock of 800 reserved keys, and tops it up when a quarter is left.',
  uuid: 'The key is the time and random bits, so the server is never asked for one.',
}

let drawn = ''

/** `act` gets the work that a button starts. */
export async function draw(
  list: List,
  showsAll: boolean,
  act: (work: Promise<unknown>) => void,
): Promise<void> {
  const [contacts, keysLeft, pending, conflicts] = await Promise.all([
    newestFirst(list),
    client.keysLeft(list),
    client.pending(),
    openConflicts(),
  ])
  if (keysLeft > 0) clearOutOfKeys()
  find<HTMLInputElement>(`[name=list][value=${list}]`).checked = true
  find('#about').textContent = ABOUT[list]
  find('#keys-left').textContent = keysLeft.toLocaleString('en')
  find('#queued').textContent = pending.length.toLocaleString('en')
  find('#count').textContent = contacts.length.toLocaleString('en')
  find('#show-all').hidden = showsAll || contacts.length <= NEWEST

  const states = new Map<string, RowState>()
  for (const { entity, key } of pending) if (entity === list) states.set(keyText(key), 'queued')
  for (const conflict of conflicts) if (conflict.list === list) states.set(conflict.key, 'conflict')
  const rows = contacts.slice(0, showsAll ? undefined : NEWEST).map((contact) => {
    return { contact, state: states.get(keyText(contact)) ?? 'synced' }
  })

  // Drawing the same again would take the focus, and a click that is under way, from the user.
  const drawing = JSON.stringify([list, rows, conflicts], (_name, value: unknown) =>
    typeof value === 'bigint' ? String(value) : value,
  )
  if (drawing === drawn) return
  drawn = drawing
  const cards = conflicts.map((conflict) => conflictCard(conflict, (side) => act(conflict.keep(side))))
  const items = rows.map(({ contact, state }) =>
    contactRow(contact, state, {
      edit: () => edit(list, contact, act),
      remove: () => act(client.remove(list, contact)),
    }),
  )
  find('#conflicts').replaceChildren(...cards)
  find('#contacts').replaceChildren(...items)
}
