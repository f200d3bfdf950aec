import { randomUUID } from 'node:crypto'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileStore, type IdFactory, offlineClient } from 'keywright/offline'
import { beforeAll, onTestFinished } from 'vitest'
import { type OpenApp, type Started, type Target, targets } from '../harness/index.ts'
import { entities, spec } from './spec.ts'

export interface Answer {
  readonly status: number
  readonly body: any
  readonly headers: Headers
}

/** A request straight to the handler. A string is sent as it is, and a header set to null is left out. */
export async function post(
  factory: IdFactory,
  route: string,
  body?: unknown,
  given: Record<string, string | null> = {},
): Promise<Answer> {
  const all = Object.entries({ authorization: 'ada', 'keywright-client': 'one', ...given })
  const response = await factory(
    new Request(`http://factory.test/mount/${route}`, {
      method: 'POST',
      headers: all.filter(([, value]) => value !== null) as [string, string][],
      body: typeof body === 'string' ? body : JSON.stringify(body),
    }),
  )
  return { status: response.status, body: await response.json(), headers: response.headers }
}

/** Sends writes, giving an id to each that has none, and returns their results without the ids. */
export async function send(factory: IdFactory, writes: object[], headers?: Record<string, string>) {
  const named = writes.map((write) => ({ id: randomUUID(), ...write }))
  const { status, body } = await post(factory, 'sync', { writes: named }, headers)
  if (status !== 200) throw new Error(`/sync gave ${status}: ${body.error.message}`)
  return body.results.map(({ id, ...outcome }: any) => outcome)
}

export function scratchFile() {
  const folder = mkdtempSync(join(tmpdir(), 'keywright-store-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return join(folder, 'store')
}

/** A client on a file. The test controls its network, and who is signed in. */
export function deviceOf(factory: IdFactory, caller = 'ada', file = scratchFile(), options: object = {}) {
  const network = { up: true, losesAnswers: false, requests: [] as string[], signedIn: caller }
  const client = offlineClient({
    url: 'http://factory.test/mount/',
    store: fileStore(file),
    entities,
    headers: async () => ({ authorization: network.signedIn }),
    async fetch(url, init) {
      if (!network.up) throw new TypeError('fetch failed')
      network.requests.push(url)
      const response = await factory(new Request(url, init))
      if (network.losesAnswers) throw new TypeError('fetch failed')
      return response
    },
    ...options,
  })
  onTestFinished(() => client.close())
  return { client, network, file }
}

export const keysOf = (ranges: { start: string; end: string }[]) =>
  ranges.flatMap(({ start, end }) =>
    Array.from({ length: Number(BigInt(end) - BigInt(start)) }, (_, at) => BigInt(start) + BigInt(at)),
  )

/** A function that holds its callers until `count` have come, and then nobody. */
export function barrier(count: number) {
  let arrived = 0
  let open: () => void
  const opened = new Promise<void>((resolve) => {
    open = resolve
  })
  return () => {
    if (++arrived === count) open()
    return opened
  }
}

/** One app for a file's tests that no ORM or database affects. SQLite is the quickest to start. */
export function oneApp(schema = spec) {
  const target = targets.find(({ kind }) => kind === 'sqlite') ?? (targets[0] as Target)
  const holder = {} as { app: OpenApp; database: Started['database']; target: Target }
  beforeAll(async () => {
    const { app, database, stop } = await target.start(schema)
    Object.assign(holder, { app, database, target })
    return stop
  })
  return holder
}
