import { flake53, tsid, typeid, ulid, uuidv7 } from 'keywright'
import { expect, it } from 'vitest'
import { expectRefusal } from '../contract/versions-rules.ts'
import type { Project } from './project.ts'

export function keyCases({ open }: Project): void {
  it("makes each strategy's keys with the options of its call, and leaves Prisma's own generator alone", async () => {
    const { orm } = open()
    const [first, second, third] = await orm.Keys.createAll([{}, { id: null, typed: null }, {}])
    expect([second.id, third.number]).toEqual([first.id + 1, first.number + 2])
    expect([ulid().parse(first.ulid), ulid().parse(first.own)]).toEqual([first.ulid, first.own])
    expect(first.nano).toMatch(/^[abc123]{8}$/)
    expect(typeid('key').parse(second.typed)).toBe(second.typed)
    expect((first.flake >> 13n) & 0xffn).toBe(3n)
    expect(first.named).toMatch(/^n-/)
    expect(uuidv7().inspect(first.kept).time.getTime()).toBeGreaterThan(0)
  })

  it('holds keys and references in the type that `as` names, in includes too', async () => {
    const { orm } = open()
    const cart = await orm.Cart.include('shop')
      .include('lines')
      .create({ shop: (shop: any) => shop.create({}), lines: (lines: any) => lines.create([{}]) })
    expect([typeof cart.id, typeof cart.shopId, typeof cart.lines[0].id]).toEqual([
      'bigint',
      'number',
      'string',
    ])
    expect(flake53().parse(cart.shop.id)).toBe(cart.shopId)
    const line = await orm.Line.first({ id: tsid().format(cart.lines[0].id) })
    expect(line).toEqual(cart.lines[0])
  })

  it('derives a nested key from the key that its new parent has just got', async () => {
    const { orm } = open()
    const cart = await orm.Cart.include('labels').create({
      labels: (labels: any) => labels.create([{ text: 'a' }]),
    })
    expect(cart.labels[0].id).toBe(`${cart.id}-a`)
  })

  it('gives each run of a prepared insert its own keys', async () => {
    const { db } = open()
    const insert = await db.prepare({}, () =>
      db.sql.public.Keys.insert([{}]).returning('ulid', 'number').build(),
    )
    const [first] = await insert.query(db.runtime(), {})
    const [second] = await insert.query(db.runtime(), {})
    expect(second.number).toBe(first.number + 1)
    expect(second.ulid).not.toBe(first.ulid)
  })

  it('fills in an upsert under a filter, for which Prisma first looks for the new key', async () => {
    const { orm } = open()
    const cart = await orm.Cart.where({ note: 'own' }).upsert({
      create: { note: 'own' },
      update: { email: null },
    })
    expect(await orm.Cart.first({ id: cart.id })).toMatchObject({ note: 'own', version: 1 })
  })

  it('takes any spelling in a list, a relation filter and the SQL builder, and no rounded number', async () => {
    const { db, orm } = open()
    const cart = await orm.Cart.create({ lines: (lines: any) => lines.create([{}]) })
    const text = tsid().format(cart.id)
    expect(await orm.Cart.where((row: any) => row.id.in([text])).all()).toEqual([cart])
    expect(await orm.Line.where((line: any) => line.cart.some({ id: text })).all()).toHaveLength(1)
    const lines = (id: unknown) =>
      db.query(
        db.sql.public.Line.select('id')
          .where((line: any, fns: any) => fns.eq(line.cartId, id))
          .build(),
      )
    expect(await lines(text)).toHaveLength(1)
    await expectRefusal(() => lines(Number(cart.id)), { code: 'UNSAFE_NUMBER' })
  })
}
