// The contacts example in one tab, with a server whose answers the test can replace.
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import type { Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { serve } from '@hono/node-server'
import { createClient } from '@libsql/client'
import { fileStore, offlineClient } from 'keywright/offline'
import type { Locator } from 'playwright-core'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { contactsApp } from '../../examples/offline/app.ts'
import { lists } from '../../examples/offline/lists.ts'
import { openProfile, type Profile } from './chromium.ts'

export const SLOW = 120_000

/** Answers in the server's place, or gives `undefined` to let the request through. */
type Intercept = (path: string) => Response | undefined | Promise<Response | undefined>

/** Starts the example and a browser for a suite. Each call of the result is a first visit, to an empty list. */
export function visits() {
  let folder: string
  let example: Awaited<ReturnType<typeof contactsApp>>
  let profile: Profile
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'keywright-contacts-'))
    ;[example, profile] = await Promise.all([contactsApp(join(folder, 'contacts.db')), openProfile()])
  }, SLOW)
  afterAll(async () => {
    await profile?.remove()
    await example?.close()
    rmSync(folder, { recursive: true, force: true })
  }, SLOW)

  const stored = async (): Promise<any[]> => (await example.app.request('/contacts/pooled')).json()

  /** The other device, which needs no page. */
  function phoneOn(port: number) {
    const phone = offlineClient({
      url: 'http://127.0.0.1/keywright',
      store: fileStore(join(folder, `phone-${port}`)),
      entities: { pooled: lists.pooled },
      headers: { 'x-device': `phone-${port}` },
      fetch: async (url, init) => example.app.request(url, init),
    })
    onTestFinished(() => phone.close())
    return phone
  }

  return async function visit() {
    const database = createClient({ url: `file:${join(folder, 'contacts.db')}` })
    await database.execute('delete from pooled_contacts').finally(() => database.close())
    const network: { intercept?: Intercept } = {}
    const answer = async (request: Request) =>
      (await network.intercept?.(new URL(request.url).pathname)) ?? example.app.fetch(request)
    // A port of its own makes an origin, and so a storage, of its own.
    const server = serve({ fetch: answer, hostname: '127.0.0.1', port: 0 }) as Server
    await once(server, 'listening')
    const { port } = server.address() as AddressInfo
    const errors: Error[] = []
    const page = await profile.context.newPage()
    page.on('pageerror', (error) => errors.push(error))
    onTestFinished(async () => {
      await page.close()
      server.close()
      server.closeAllConnections()
      expect(errors).toEqual([])
    })
    await page.clock.install()
    await page.goto(`http://127.0.0.1:${port}/`)
    await page.evaluate('navigator.serviceWorker.ready.then(() => {})')

    const tab = {
      ...{ page, network, stored, phone: phoneOn(port) },
      button: (name: string) => page.getByRole('button', { name, exact: true }).first(),
      texts: (selector: string) => page.locator(selector).allTextContents(),
      shows: (selector: string, ...texts: unknown[]) =>
        expect.poll(() => tab.texts(selector), { timeout: SLOW / 4 }).toEqual(texts),
      /** Makes the page sync now, as it does when its tab comes to the front. */
      wake: () => page.evaluate(`dispatchEvent(new Event('focus'))`),
      async add(name: string) {
        await page.locator('#add [name=name]').fill(name)
        await tab.button('Add').click()
      },
      /** A double click whose second half comes after the page has reacted to the first. */
      async doubleClick(target: Locator, reacted: () => Promise<unknown>) {
        await target.click()
        await reacted()
        await page.mouse.down({ clickCount: 2 })
        await page.mouse.up({ clickCount: 2 })
      },
    }
    await tab.shows('#keys-left', '800')
    return tab
  }
}

export type Tab = Awaited<ReturnType<ReturnType<typeof visits>>>
