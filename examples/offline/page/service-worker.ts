// Keeps the page's own files, so that it reloads without a connection.
interface WorkerEvent extends Event {
  readonly request: Request
  waitUntil(work: Promise<unknown>): void
  respondWith(response: Promise<Response>): void
}

const FILES: readonly string[] = ['/', '/style.css', '/page.js']

async function freshOrKept(path: string): Promise<Response> {
  const cache = await caches.open('contacts')
  try {
    await cache.add(path)
  } catch {
    // Offline: the copy from the last visit serves.
  }
  return (await cache.match(path)) ?? Response.error()
}

addEventListener('install', (event) => (event as WorkerEvent).waitUntil(Promise.all(FILES.map(freshOrKept))))

addEventListener('fetch', (event) => {
  const { pathname } = new URL((event as WorkerEvent).request.url)
  if (FILES.includes(pathname)) (event as WorkerEvent).respondWith(freshOrKept(pathname))
})
