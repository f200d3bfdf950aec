// Starts the page: says when it is drawn, when it syncs, and what its controls do.
import { isList, type List } from '../lists.ts'
import { coalesced } from './coalesced.ts'
import { drafts } from './conflicts.ts'
import { connection, device, offlineSwitch } from './connection.ts'
import { add, client } from './contacts.ts'
import { draw } from './draw.ts'
import { exchange } from './exchange.ts'
import { submitNew } from './forms.ts'
import { drawStatus, setProblem } from './status.ts'
import { find } from './view.ts'

// For the browser's console: const { client } = await import('/page.js')
export { client }

const POLL_MS = 10_000

let showsAll = false

function currentList(): List {
  const name = location.hash.slice(1)
  return isList(name) ? name : 'pooled'
}

const showProblem = (error: unknown): void => setProblem('action', error)
const refresh = coalesced(() => draw(currentList(), showsAll, act), showProblem)
const sync = coalesced(
  () => exchange(currentList()).then(() => setProblem('sync', undefined)),
  (error) => setProblem('sync', error),
)

function act(work: Promise<unknown>): void {
  showProblem(undefined)
  work.catch(showProblem).finally(sync)
}

function changed(): void {
  drawStatus()
  refresh()
  sync()
}

/** By the second click of a double click, another contact's button may have moved under the pointer. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail < 2 || !(event.target instanceof HTMLButtonElement)) return
  event.preventDefault()
  event.stopPropagation()
}

const form = find<HTMLFormElement>('#add')
form.onsubmit = (event) => {
  event.preventDefault()
  act(submitNew(currentList(), form))
}
find('#add-many').onclick = () => {
  const note = `Added on the ${device}`
  const texts = Array.from({ length: 100 }, (_, at) => ({ name: `Contact ${at + 1}`, note }))
  act(add(currentList(), texts))
}
find('#show-all').onclick = () => {
  showsAll = true
  refresh()
}
find('#strategies').onchange = ({ target }) => {
  location.hash = (target as HTMLInputElement).value
}
find('#offline').onchange = ({ target }) => {
  offlineSwitch.on = (target as HTMLInputElement).checked
}
find('#device').textContent = device
find<HTMLAnchorElement>('#other').href = `/?device=${device === 'phone' ? 'laptop' : 'phone'}`

addEventListener('click', ignoreSecondClick, { capture: true })
for (const event of ['online', 'offline', 'hashchange', 'storage', 'focus']) addEventListener(event, changed)
connection.addEventListener('change', drawStatus)
client.subscribe(refresh)
drafts.subscribe(refresh)
setInterval(sync, POLL_MS)
changed()
navigator.serviceWorker?.register('/service-worker.js').catch(showProblem)
