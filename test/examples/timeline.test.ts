import { randomBytes } from 'node:crypto'
import { drizzle } from 'drizzle-orm/libsql'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { timeline } from '../../examples/timeline/app.ts'

const db = drizzle(':memory:')
let now = new Date('2025-01-01')
const app = await timeline(db, randomBytes(32).toString('hex'), () => now)
const get = async (path: string): Promise<any> => (await app.request(path)).json()
const post = async (user: string, body: string): Promise<any> =>
  (await app.request(`/users/${user}/tweets`, { method: 'POST', body })).json()

const posted: any[] = []
beforeAll(async () => {
  // Three in each millisecond, with empty months between.
  for (let index = 0; index < 45; index++) {
    now = new Date(Date.UTC(2025, 0, 1 + 40 * Math.floor(index / 3)))
    posted.unshift(await post('ada', `tweet ${index}`))
  }
  await post('Ada', 'by someone else')
})
afterAll(() => db.$client.close())

it("pages through a user's months, newest first", async () => {
  const pages = [await get('/users/ada/tweets')]
  while (pages.length < 4) pages.push(await get(`/users/ada/tweets?after=${pages.at(-1).at(-1).id}`))
  expect(pages.map((page) => page.length)).toEqual([20, 20, 5, 0])
  expect(pages.flat()).toEqual(posted)
})

it('serves a tweet by its public id, and no altered one', async () => {
  const { id } = posted[7]
  expect(await get(`/tweets/${id}`)).toEqual({ id, userId: 'ada', at: expect.any(String), body: 'tweet 37' })
  const altered = `${id.slice(0, 20)}${id[20] === '0' ? '1' : '0'}${id.slice(21)}`
  expect((await app.request(`/tweets/${altered}`)).status).toBe(404)
})
