import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import type { Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { serve } from '@hono/node-server'
import type { Locator, Page } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { contactsApp } from '../../examples/offline/app.ts'
import { needs } from '../harness/needs.ts'
import { isSample } from '../harness/selection.ts'
import { openProfile, type Profile } from './chromium.ts'

const LISTS = ['pair', 'partitioned', 'pooled', 'uuid']
const SLOW = 600_000

/** Runs `work` on the page's own client. It is sent as text, and so sees nothing of this file. */
function inPage<T>(page: Page, work: (client: any, input: any) => Promise<T>, input?: unknown): Promise<T> {
  return page.evaluate(`import('/page.js').then(({ client }) => (${work})(client, ${JSON.stringify(input)}))`)
}

async function addContacts(client: any, { list, prefix, count }: any) {
  const keys: string[] = []
  for (let at = 0; at < count; at++) {
    const { app, id } = await client.put(list, { name: `${prefix}-${at}` })
    keys.push(`${prefix}-${at} ${app}/${id}`)
  }
  return keys
}

/** A click waits for several frames, and a tab in the background draws few. */
async function click(target: Locator) {
  await target.page().bringToFront()
  await target.click()
}

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })
const shows = (page: Page, id: string, text: string) => page.locator(`#${id}:text-is("${text}")`).waitFor()

describe('the contacts example', { timeout: SLOW, ...needs('chromium') }, () => {
  const folder = mkdtempSync(join(tmpdir(), 'keywright-contacts-'))
  const errors: Error[] = []
  let example: Awaited<ReturnType<typeof contactsApp>>
  let server: Server
  let origin: string
  let laptop: Profile
  let phone: Profile
  let tabs: [Page, Page, Page, Page]

  const stored = async (list: string): Promise<any[]> =>
    (await example.app.request(`/contacts/${list}`)).json()

  async function openTab({ context }: Profile, device: string) {
    const page = await context.newPage()
    page.on('pageerror', (error) => errors.push(error))
    await page.goto(`${origin}/?device=${device}`)
    await page.evaluate('navigator.serviceWorker.ready.then(() => {})')
    return page
  }

  beforeAll(async () => {
    example = await contactsApp(join(folder, 'contacts.db'))
    server = serve({ fetch: example.app.fetch, hostname: '127.0.0.1', port: 0 }) as Server
    await once(server, 'listening')
    origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
    ;[laptop, phone] = await Promise.all([openProfile(), openProfile()])
    tabs = await Promise.all([
      openTab(laptop, 'laptop'),
      openTab(laptop, 'laptop'),
      openTab(phone, 'phone'),
      openTab(phone, 'phone'),
    ])
  }, SLOW)

  afterAll(async () => {
    await Promise.all([laptop?.remove(), phone?.remove()])
    server?.close()
    server?.closeAllConnections()
    await example?.close()
    rmSync(folder, { recursive: true, force: true })
    expect(errors).toEqual([])
  }, SLOW)

  it.each(LISTS.filter((list) => !isSample || list === 'pooled'))(
    'brings 1,000 contacts from four offline tabs in once each, with %s keys',
    async (list) => {
      const [first, , second] = tabs
      for (const tab of tabs) await click(tab.locator(`label:has([value=${list}])`))
      await shows(first, 'count', '0')
      await first.locator('#add [name=name]').fill('Shared <b>')
      await click(button(first, 'Add'))
      await first.locator('li[data-state=synced]').waitFor()
      await second.reload()
      await shows(second, 'count', '1')
      await Promise.all(tabs.map((tab) => inPage(tab, (client) => client.topUp())))

      await Promise.all([laptop, phone].map(({ context }) => context.setOffline(true)))
      for (const [tab, note] of [
        [first, 'from the laptop'],
        [second, 'from the phone'],
      ] as const) {
        await click(button(tab, 'Edit'))
        await tab.locator('#editor [name=note]').fill(note)
        await click(button(tab, 'Save'))
        await shows(tab, 'queued', '1')
      }
      const made = await Promise.all(
        tabs.map(async (tab, index) => {
          // The tabs of a profile reload at different times, so one writes while the other starts.
          const early = index % 2 ? 60 : 170
          const before = await inPage(tab, addContacts, { list, prefix: `${index}a`, count: early })
          await tab.reload()
          await shows(tab, 'connection', 'Offline')
          return [
            ...before,
            ...(await inPage(tab, addContacts, { list, prefix: `${index}b`, count: 250 - early })),
          ]
        }),
      )
      await Promise.all(tabs.map((tab) => shows(tab, 'queued', '501')))
      expect(await stored(list)).toHaveLength(1)

      await Promise.all([laptop, phone].map(({ context }) => context.setOffline(false)))
      await Promise.all(tabs.map((tab) => shows(tab, 'queued', '0')))
      const rows = await stored(list)
      const shared = rows.find((row) => row.name === 'Shared <b>')
      const arrived = rows.filter((row) => row !== shared).map((row) => `${row.name} ${row.app}/${row.id}`)
      expect(arrived).toHaveLength(1000)
      expect(arrived.sort()).toEqual(made.flat().sort())

      const found = await Promise.all(
        [first, second].map((tab) => inPage<any[]>(tab, (client) => client.conflicts())),
      )
      expect(found.flat()).toMatchObject([
        { code: 'STALE_VERSION', theirs: { note: shared.note, version: 2 } },
      ])
      const loser = found[0]!.length ? first : second
      const lost = loser === first ? 'from the laptop' : 'from the phone'
      expect(await loser.locator('.conflict .mine .note').textContent()).toBe(lost)
      expect(await loser.locator('.conflict .theirs .note').textContent()).toBe(shared.note)
      expect(await loser.locator('.conflict .theirs .name').textContent()).toBe('Shared <b>')
      expect(shared.note).not.toBe(lost)

      await click(button(loser, 'Keep mine'))
      await loser.locator('.conflict').waitFor({ state: 'detached' })
      await shows(loser, 'queued', '0')
      expect(await stored(list)).toContainEqual({ ...shared, note: lost, version: 3 })
    },
  )

  it('lets one of two tabs write a version, and loses no increment', async () => {
    const pair = tabs.slice(0, 2)
    const row = await inPage<any>(tabs[0], (client) => client.put('uuid', { name: 'Counter', note: '0' }))
    const race = (client: any, row: any) =>
      client.update('uuid', row, { name: 'Raced' }).then(
        () => 'written',
        (error: any) => error.code,
      )
    expect((await Promise.all(pair.map((tab) => inPage(tab, race, row)))).sort()).toEqual([
      'STALE_VERSION',
      'written',
    ])
    const count = async (client: any, key: any) => {
      for (let at = 0; at < 20; at++)
        await client.modify('uuid', key, (row: any) => ({ note: `${+row.note + 1}` }))
    }
    await Promise.all(pair.map((tab) => inPage(tab, count, row)))
    expect(await inPage(tabs[1], (client) => client.sync())).toEqual([])
    expect(await stored('uuid')).toContainEqual({ id: row.id, name: 'Raced', note: '40', version: 42 })
  })

  it('keeps its application id across a restart, and takes a new one when storage is cleared', async () => {
    const next = (page: Page) => inPage<any>(page, (client) => client.nextKey('pair'))
    const before = await next(tabs[2])
    await phone.restart()
    const page = await openTab(phone, 'phone')
    expect(await next(page)).toEqual({ app: before.app, id: before.id + 1 })
    await page.evaluate(
      `new Promise((done) => { indexedDB.deleteDatabase('keywright:contacts-phone').onsuccess = done })`,
    )
    const after = await next(page)
    expect(after.app).toBeGreaterThan(before.app)
    expect(after.id).toBe(1)
  })
})
