import { describe, expect, it } from 'vitest'
import { needs } from '../harness/needs.ts'
import { SLOW, type Tab, visits } from './page-rig.ts'

const SYNC = '/keywright/sync'
const never = () => new Promise<never>(() => {})

/** Adds contacts on the phone, and waits until the page lists them. */
async function given({ phone, wake, shows }: Tab, ...names: string[]) {
  const keys = []
  for (const name of names) keys.push(await phone.put('pooled', { name, note: 'first' }))
  await phone.sync()
  await wake()
  await shows('#count', String(names.length))
  return keys as any[]
}

async function changeOnPhone({ phone }: Tab, key: any, note: string) {
  await phone.modify('pooled', key, () => ({ note }))
  expect(await phone.sync()).toEqual([])
}

async function removeOnPhone({ phone }: Tab, key: any) {
  await phone.remove('pooled', (await phone.get('pooled', key))!)
  await phone.sync()
}

async function typeNote({ page }: Tab, name: string, note: string) {
  await page.locator('li', { hasText: name }).getByRole('button', { name: 'Edit' }).click()
  await page.locator('#editor [name=note]').fill(note)
}

/** Gives each of these contacts the note "mine" here, and "theirs" on the server. */
async function givenConflicts(tab: Tab, ...names: string[]) {
  const keys = await given(tab, ...names)
  await tab.page.locator('#offline').check()
  for (const [at, name] of names.entries()) {
    await typeNote(tab, name, 'mine')
    await tab.button('Save').click()
    await tab.shows('#queued', String(at + 1))
    await changeOnPhone(tab, keys[at], 'theirs')
  }
  await tab.page.locator('#offline').uncheck()
  await tab.shows('.theirs .note', ...names.map(() => 'theirs'))
  return keys
}

/** Adds a contact and waits until the server has it, and so also for whatever was clicked before. */
async function settle(tab: Tab) {
  await tab.add('Last')
  await expect
    .poll(tab.stored, { timeout: SLOW / 4 })
    .toContainEqual(expect.objectContaining({ name: 'Last' }))
  await tab.page.locator('li[data-state=synced]', { hasText: 'Last' }).waitFor()
}

const storedNames = async ({ stored }: Tab) => (await stored()).map(({ name }) => name).sort()

describe('the page of the contacts example', { timeout: SLOW, ...needs('chromium') }, () => {
  const visit = visits()

  it('removes one contact on a double click', async () => {
    const tab = await visit()
    await given(tab, 'Ada', 'Bob')
    await tab.doubleClick(tab.button('Remove'), () => tab.shows('#count', '1'))
    await settle(tab)
    expect(await storedNames(tab)).toEqual(['Ada', 'Last'])
  })

  it('resolves one conflict on a double click', async () => {
    const tab = await visit()
    await givenConflicts(tab, 'Ada', 'Bob')
    await tab.doubleClick(tab.button('Keep theirs'), () => tab.shows('.mine .note', 'mine'))
    await settle(tab)
    expect(await tab.texts('.mine .note')).toEqual(['mine'])
  })

  it('adds one contact on a double click, or when the form is sent twice', async () => {
    const tab = await visit()
    await tab.page.locator('#add [name=name]').fill('Ada')
    await tab.button('Add').dblclick()
    await tab.page.locator('#add [name=name]').fill('Bob')
    await tab.page.evaluate(`for (const _ of [1, 2]) document.querySelector('#add').requestSubmit()`)
    await tab.shows('li .name', 'Bob', 'Ada')
    await settle(tab)
    expect(await storedNames(tab)).toEqual(['Ada', 'Bob', 'Last'])
  })

  it.each([
    ['changed', (tab: Tab, key: any) => changeOnPhone(tab, key, 'theirs'), ['theirs']],
    ['removed', removeOnPhone, []],
  ])('keeps what was typed while the contact was %s, as a conflict', async (_title, meanwhile, notes) => {
    const tab = await visit()
    const [key] = await given(tab, 'Ada')
    await typeNote(tab, 'Ada', 'typed')
    await meanwhile(tab, key)
    await tab.wake()
    await tab.shows('li .note', ...notes)
    await tab.button('Save').click()
    await tab.shows('.mine .note', 'typed')
    expect(await tab.texts('#problem')).toEqual([''])
    await tab.page.reload()
    await tab.shows('.theirs .note', notes[0] ?? '(no such contact)')
    await tab.button('Keep mine').click()
    await tab.shows('.conflict')
    await expect.poll(tab.stored, { timeout: SLOW / 4 }).toMatchObject([{ name: 'Ada', note: 'typed' }])
  })

  it('writes nothing when nothing was changed', async () => {
    const tab = await visit()
    const [key] = await given(tab, 'Ada')
    await tab.button('Edit').click()
    await tab.button('Save').click()
    await settle(tab)
    await changeOnPhone(tab, key, 'theirs')
  })

  it('shows a new contact above a hundred with higher keys, from a device whose clock is ahead', async () => {
    const tab = await visit()
    const phone = await tab.page.context().newPage()
    await phone.goto(`${tab.page.url()}?device=phone`)
    await phone.evaluate('Date.now = () => 4e12')
    await phone.getByRole('button', { name: 'Add 100' }).click()
    await expect.poll(tab.stored, { timeout: SLOW / 2 }).toHaveLength(100)
    await phone.close()
    await tab.wake()
    await tab.shows('#count', '100')
    await tab.add('Newest')
    await tab.shows('li:nth-child(-n+2) .name', 'Newest', 'Contact 100')
  })

  it('drops the error for used-up keys, and says "Online" while it sends', async () => {
    const tab = await visit()
    const { page, network, shows } = tab
    await page.locator('#offline').check()
    await tab.add('Ada')
    await shows('#queued', '1')
    await page.evaluate(`import('/page.js').then(({ client }) =>
      Promise.allSettled(Array.from({ length: 800 }, () => client.nextKey('pooled'))))`)
    await tab.add('Bob')
    await shows('#problem', expect.stringContaining('no keys left'))
    await shows('#connection', 'Offline')
    expect(await page.locator('#add [name=name]').inputValue()).toBe('Bob')
    network.intercept = (path) => (path === SYNC ? never() : undefined)
    await page.locator('#offline').uncheck()
    await shows('#connection, #queued', 'Online', '1')
    await shows('#keys-left, #problem', '800', '')
  })

  it.each([SYNC, '/contacts/pooled'])('goes on after a request to %s gets no answer', async (silent) => {
    const tab = await visit()
    await new Promise<void>((asked) => {
      tab.network.intercept = (path) => {
        if (path !== silent) return undefined
        tab.network.intercept = undefined
        asked()
        return never()
      }
      tab.add('Ada')
    })
    await tab.page.clock.fastForward(11_000)
    await tab.phone.put('pooled', { name: 'Bob' })
    await tab.phone.sync()
    await tab.shows('li .state', 'synced', 'synced')
    await tab.shows('#connection, #problem', 'Online', '')
  })

  it('loads from its cache when the server does not answer', async () => {
    const tab = await visit()
    await given(tab, 'Ada')
    tab.network.intercept = never
    await tab.page.reload({ timeout: SLOW / 4 })
    await tab.shows('li .name', 'Ada')
  })

  it.each([401, 500])('gives the reason when /sync answers %i, until that ends', async (status) => {
    const tab = await visit()
    const error = { code: 'ANY', message: 'The reason.' }
    tab.network.intercept = (path) => (path === SYNC ? Response.json({ error }, { status }) : undefined)
    await tab.add('Ada')
    await tab.shows('#connection, #problem', 'Not syncing', expect.stringContaining(`${status}: The reason.`))
    tab.network.intercept = undefined
    await tab.wake()
    await tab.shows('#connection, #queued, #problem', 'Online', '0', '')
  })

  it("keeps a conflict's card current, and takes no side that it has not shown", async () => {
    const tab = await visit()
    const [key] = await givenConflicts(tab, 'Ada')
    await changeOnPhone(tab, key, 'second')
    await tab.wake()
    await tab.shows('.theirs .note', 'second')

    // The page learns of this change only through the click.
    const button = await tab.button('Keep theirs').elementHandle()
    await changeOnPhone(tab, key, 'third')
    await button!.evaluate((element: any) => element.click())
    await tab.shows('#problem', expect.stringContaining('has just changed'))
    await tab.shows('.theirs .note', 'third')

    await removeOnPhone(tab, key)
    await tab.wake()
    await tab.shows('.theirs .note', '(no such contact)')
  })
})
