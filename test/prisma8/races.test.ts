// Prisma 8 finds a row and then writes, so these calls lose updates although their filters name a version.
// Each race runs on the stock client too, with the version raised by hand, to show that it can fail.
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { race } from '../contract/versions-paths.ts'
import { Subject } from '../contract/versions-spec.ts'
import {
  hasPrisma8,
  type OpenApp,
  prisma8Target,
  type Row,
  type SchemaSpec,
  type Started,
} from '../harness/index.ts'

const RACERS = 5
const serial = { id: { kind: 'serial' }, title: { kind: 'text' } } as const
const spec: SchemaSpec = {
  Shop: { columns: serial },
  Cart: {
    columns: { ...serial, version: { kind: 'version' }, shopId: { kind: 'int' } },
    parent: { entity: 'Shop', properties: ['shopId'] },
  },
  Line: {
    columns: { ...serial, cartId: { kind: 'int' } },
    parent: { entity: 'Cart', properties: ['cartId'] },
  },
}

/** Each leaves one row with the cart's title in `Shop` or `Line`. `raise` is what a stock application adds. */
const writes: Record<string, (orm: any, cart: Row, raise: Row) => Promise<unknown>> = {
  'adds a line and changes nothing else': (orm, { id, version, title }) =>
    orm.Cart.where({ id, version }).updateFirst({ lineList: (lines: any) => lines.create([{ title }]) }),
  'creates its parent first': (orm, { id, version, title }, raise) =>
    orm.Cart.where({ id, version }).updateFirst({ ...raise, parent: (shop: any) => shop.create({ title }) }),
  'filters on no unique key': (orm, { version, title }, raise) =>
    orm.Cart.where({ title, version }).updateFirst({
      ...raise,
      lineList: (lines: any) => lines.create([{ title }]),
    }),
  'is nested in a write to its parent': (orm, { id, version, title, shopId }, raise) =>
    orm.Shop.where({ id: shopId }).updateFirst({
      cartList: (carts: any) => [
        carts.where({ id, version }).updateFirst({ title, ...raise }),
        carts.create([{ title }]),
      ],
    }),
}

describe.each(hasPrisma8 ? [prisma8Target] : [])('races with $name', (target) => {
  let started: Started
  let stock: OpenApp
  beforeAll(async () => {
    started = await target.start(spec)
    stock = await target.open(started.database, spec, { wired: false })
  })
  afterAll(() => stock?.close().finally(started.stop))

  /** The codes of the errors, and how many nested rows were stored. */
  async function run(app: OpenApp, write: (typeof writes)[string], raise: Row) {
    const title = crypto.randomUUID()
    const cart = await app.insert('Cart', { title, shopId: (await app.insert('Shop', {})).id })
    const racers = Array.from({ length: RACERS }, () => () => write(app.orm.orm.public, cart, raise))
    const outcomes = await race(started, new Subject(app, 'Cart'), cart, racers)
    const stored = await Promise.all(Object.keys(spec).map((name) => app.find(name, { title })))
    const codes = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason.code] : []))
    return { codes, nested: stored.flat().length - 1 }
  }

  describe.each(Object.entries(writes))('a checked write that %s', (_, write) => {
    it("has one winner, and keeps none of the losers' rows", async () => {
      const codes = Array(RACERS - 1).fill('STALE_VERSION')
      expect(await run(started.app, write, {})).toEqual({ codes, nested: 1 })
    })

    it("keeps several racers' rows on the stock client", async () => {
      expect((await run(stock, write, { version: 2 })).nested).toBeGreaterThan(1)
    })
  })
})
