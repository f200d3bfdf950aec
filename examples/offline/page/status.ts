// The badge in the header, and the notice of what has gone wrong.
import { isOnline, offlineSwitch } from './connection.ts'
import { hasCode } from './has-code.ts'
import { find } from './view.ts'

/** The failure of the user's last action, and of the last exchange with the server. */
const problems: { action?: unknown; sync?: unknown } = {}

export function setProblem(source: 'action' | 'sync', error: unknown): void {
  problems[source] = error
  drawStatus()
}

export function clearOutOfKeys(): void {
  if (hasCode(problems.action, 'KEYS_EXHAUSTED')) setProblem('action', undefined)
}

export function drawStatus(): void {
  const online = isOnline()
  // Being offline explains a failed exchange, and is no problem.
  if (!online) problems.sync = undefined
  const status = !online ? 'Offline' : problems.sync ? 'Not syncing' : 'Online'
  document.body.dataset.status = status
  find('#connection').textContent = status
  find<HTMLInputElement>('#offline').checked = offlineSwitch.on

  const notices: string[] = []
  if (problems.action) notices.push(inPlainWords(problems.action))
  if (problems.sync) notices.push(`Your changes are kept on this device. ${inPlainWords(problems.sync)}`)
  const text = notices.join('\n')
  // A screen reader announces each change.
  if (find('#problem').textContent !== text) find('#problem').textContent = text
}

function inPlainWords(error: unknown): string {
  if (hasCode(error, 'KEYS_EXHAUSTED')) {
    return 'This device has no keys left for new contacts. It gets more when it next syncs.'
  }
  if (hasCode(error, 'STALE_VERSION', 'NOT_FOUND')) {
    return 'That contact has just changed, so nothing was done. Please look at it again.'
  }
  if (error instanceof DOMException && error.name === 'TimeoutError')
    return 'The server did not answer in time.'
  return error instanceof Error ? error.message : String(error)
}
