// Keeps the page's own files, so that it reloads without a connection, or with one that does not answer.
interface WorkerEvent extends Event {
  readonly request: Request
  waitUntil(work: Promise<unknown>): void
  respondWith(response: Promise<Response>): void
}

const FILES: readonly string[] = ['/', '/style.css', '/page.js']
const CACHE = 'contacts'
/** How long a visitor waits for a fresh file. One that comes later serves the next visit. */
const WAIT_MS = 1500
const DOWNLOAD_TIMEOUT_MS = 20_000

async function download(path: string): Promise<void> {
  const cache = await caches.open(CACHE)
  // Past the browser's own cache, where a request would wait for an unanswered one to the same address.
  const response = await fetch(path, { cache: 'no-store', signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) })
  if (!response.ok) throw new Error(`The server answered ${path} with ${response.status}.`)
  await cache.put(path, response)
}

async function freshOrKept(path: string, downloading: Promise<void>): Promise<Response> {
  const cache = await caches.open(CACHE)
  await Promise.race([downloading, new Promise((resolve) => setTimeout(resolve, WAIT_MS))])
  return (await cache.match(path)) ?? fetch(path)
}

addEventListener('install', (event) => (event as WorkerEvent).waitUntil(Promise.all(FILES.map(download))))

addEventListener('fetch', (given) => {
  const event = given as WorkerEvent
  const { pathname } = new URL(event.request.url)
  if (!FILES.includes(pathname)) return
  // If it fails, the copy from the last visit serves.
  const downloading = download(pathname).catch(() => {})
  event.waitUntil(downloading)
  event.respondWith(freshOrKept(pathname, downloading))
})
