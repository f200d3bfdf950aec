// This device's way to the server, and what is known of it.

/** Each device has storage of its own, so one browser can play two. */
export const device: string =
  new URLSearchParams(location.search).get('device') === 'phone' ? 'phone' : 'laptop'

export const TIMEOUT_MS = 10_000

export const offlineSwitch = {
  get on(): boolean {
    return localStorage.getItem(`offline:${device}`) === 'true'
  },
  set on(value: boolean) {
    localStorage.setItem(`offline:${device}`, String(value))
    // The client and the page react as they do to a real network.
    dispatchEvent(new Event(value ? 'offline' : 'online'))
  },
}

/** Fires `change` when a request shows that the server can be reached, or cannot. */
export const connection: EventTarget = new EventTarget()
let reachable = true

function setReachable(value: boolean): void {
  if (value === reachable) return
  reachable = value
  connection.dispatchEvent(new Event('change'))
}

export function isOnline(): boolean {
  return reachable && navigator.onLine && !offlineSwitch.on
}

export async function request(url: string, init: RequestInit): Promise<Response> {
  if (offlineSwitch.on) throw new TypeError('Working offline.')
  try {
    const response = await fetch(url, init)
    setReachable(true)
    return response
  } catch (error) {
    // A timeout says nothing of the network, and is reported as a problem.
    if (!init.signal?.aborted) setReachable(false)
    throw error
  }
}

addEventListener('online', () => setReachable(true))
