import { isList, type List } from '../lists.ts'
import { type Contact, client, device, exchange, keyText, offlineSwitch } from './contacts.ts'
import { conflictCard, contactRow, find, type RowState, showProblem } from './view.ts'

// For the browser's console: const { client } = await import('/page.js')
export { client }

const NEWEST = 25
const POLL_MS = 10_000
const ABOUT: Readonly<Record<List, string>> = {
  pair: 'The server gives this device one application id. The device counts its own rows under it.',
  partitioned: 'Each application id owns a range of 1,000 keys: application 37 has 37,000 to 37,999.',
  pooled: 'The device holds a stock of 800 reserved keys, and tops it up when a quarter is left.',
  uuid: 'The key is the time and random bits, so the server is never asked for one.',
}

const form = find<HTMLFormElement>('#add')
const editor = find<HTMLDialogElement>('#editor')
let reached = true
let showsAll = false
let drawn = ''

function currentList(): List {
  const name = location.hash.slice(1)
  return isList(name) ? name : 'pooled'
}

/** Runs `work` one at a time, once more if it was asked for meanwhile, and rests in step with its cost. */
function coalesced(work: () => Promise<void>): () => void {
  let waiting = false
  let queue: Promise<void> = Promise.resolve()
  return () => {
    if (waiting) return
    waiting = true
    queue = queue.then(async () => {
      waiting = false
      const start = performance.now()
      await work().catch(showProblem)
      const pauseMs = Math.min(2000, 50 + 10 * (performance.now() - start))
      await new Promise((resolve) => setTimeout(resolve, pauseMs))
    })
  }
}

const sync = coalesced(async () => {
  reached = await exchange(currentList()).then(
    () => true,
    () => false,
  )
  refresh()
})

const refresh = coalesced(async () => {
  const list = currentList()
  const [rows, left, pending, conflicts] = await Promise.all([
    client.list(list),
    client.keysLeft(list),
    client.pending(),
    client.conflicts(),
  ])
  const online = reached && navigator.onLine && !offlineSwitch.on
  document.body.dataset.online = String(online)
  find('#connection').textContent = online ? 'Online' : 'Offline'
  find<HTMLInputElement>('#offline').checked = offlineSwitch.on
  find<HTMLInputElement>(`[name=list][value=${list}]`).checked = true
  find('#about').textContent = ABOUT[list]
  find('#keys-left').textContent = left.toLocaleString('en')
  find('#queued').textContent = pending.length.toLocaleString('en')
  find('#count').textContent = rows.length.toLocaleString('en')
  find('#show-all').hidden = showsAll || rows.length <= NEWEST

  const states = new Map<string, RowState>()
  for (const { entity, key } of pending) if (entity === list) states.set(keyText(key), 'queued')
  for (const { entity, key } of conflicts) if (entity === list) states.set(keyText(key), 'conflict')
  const shown = rows.slice(showsAll ? 0 : -NEWEST).reverse()
  // Drawing the same again would take the focus, and a click that is under way, from the user.
  const drawing = JSON.stringify([list, shown, conflicts, [...states]], (_name, value: unknown) =>
    typeof value === 'bigint' ? String(value) : value,
  )
  if (drawing === drawn) return
  drawn = drawing
  find('#conflicts').replaceChildren(
    ...conflicts.map((conflict) =>
      // "Mine" is the whole contact as shown, also the fields that this device did not edit.
      conflictCard(conflict, (side) => {
        const { mine } = conflict
        const choice = side === 'mine' && mine ? { name: mine.name, note: mine.note } : side
        act(client.resolve<List>(conflict, choice))
      }),
    ),
  )
  find('#contacts').replaceChildren(
    ...shown.map((contact) =>
      contactRow(
        contact,
        states.get(keyText(contact)) ?? 'synced',
        () => edit(list, contact),
        () => act(client.remove(list, contact)),
      ),
    ),
  )
})

function act(work: Promise<unknown>): void {
  showProblem(undefined)
  work.catch(showProblem).finally(sync)
}

function valuesIn(source: HTMLFormElement): { name: string; note: string } {
  const data = new FormData(source)
  return { name: String(data.get('name')).trim(), note: String(data.get('note')).trim() }
}

function edit(list: List, contact: Contact): void {
  find<HTMLInputElement>('[name=name]', editor).value = contact.name ?? ''
  find<HTMLInputElement>('[name=note]', editor).value = contact.note ?? ''
  const fields = find<HTMLFormElement>('form', editor)
  // The version is the one that was shown, so an edit made in another tab meanwhile is not overwritten.
  fields.onsubmit = () => act(client.update(list, contact, valuesIn(fields)))
  editor.showModal()
}

async function addMany(list: List): Promise<void> {
  for (let count = 1; count <= 100; count++) {
    await client.put(list, { name: `Contact ${count}`, note: `Added on the ${device}` })
  }
}

form.onsubmit = (event) => {
  event.preventDefault()
  act(client.put(currentList(), valuesIn(form)).then(() => form.reset()))
}
find('#add-many').onclick = () => act(addMany(currentList()))
find('#cancel').onclick = () => editor.close()
find('#show-all').onclick = () => {
  showsAll = true
  refresh()
}
find('#strategies').onchange = ({ target }) => {
  location.hash = (target as HTMLInputElement).value
}
find('#offline').onchange = ({ target }) => {
  offlineSwitch.on = (target as HTMLInputElement).checked
  changed()
}
find('#device').textContent = device
find<HTMLAnchorElement>('#other').href = `/?device=${device === 'phone' ? 'laptop' : 'phone'}`

function changed(): void {
  refresh()
  sync()
}

for (const event of ['online', 'offline', 'hashchange', 'storage', 'focus']) addEventListener(event, changed)
client.subscribe(refresh)
setInterval(sync, POLL_MS)
changed()
navigator.serviceWorker?.register('/service-worker.js').catch(showProblem)
