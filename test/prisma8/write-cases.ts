import { defineAnnotation } from '@prisma/orm-framework/components/runtime'
import { orm as bareOrm, Collection } from '@prisma/orm-postgres/orm-client'
import { AndExpr, ColumnRef, NullCheckExpr } from '@prisma/orm-postgres/relational-core/ast'
import { expect, it } from 'vitest'
import { expectRefusal } from '../contract/versions-rules.ts'
import type { Project } from './project.ts'

const STALE = { code: 'STALE_VERSION', expectedVersion: 1, currentVersion: 2 }
const NOT_FOUND = { code: 'NOT_FOUND' }
const UNSAFE = { code: 'UNSAFE_WRITE' }

export function writeCases({ open }: Project): void {
  /** A client, and a copy of a cart at version 1 whose row has reached 2. */
  async function staleCart(options?: object) {
    const client = open(options)
    const copy = await client.orm.Cart.create({ email: crypto.randomUUID(), note: crypto.randomUUID() })
    const current = await client.orm.Cart.where({ id: copy.id }).updateFirst({ note: copy.note })
    const expectKept = async () => expect(await client.orm.Cart.first({ id: copy.id })).toEqual(current)
    return { ...client, copy, current, expectKept }
  }

  it('refuses a version in data that could reach several rows, stale or not', async () => {
    const { db, orm, current, expectKept } = await staleCart()
    const { note, version } = current
    const wide = orm.Cart.where({ note })
    for (const method of ['updateFirst', 'updateAll', 'updateAndCount'])
      await expectRefusal(() => wide[method]({ version }), UNSAFE)
    const remedy = { ...UNSAFE, message: expect.stringContaining('. Filter on a whole') }
    await expectRefusal(() => wide.updateFirst(() => ({ version })), remedy)
    await expectRefusal(() => db.execute(db.sql.public.Cart.update({ row_version: version }).build()), UNSAFE)
    const nested = (lines: any) => lines.where({ count: 1 }).updateFirst({ version: 1 })
    await expectRefusal(() => orm.Cart.where({ id: current.id }).updateFirst({ lines: nested }), UNSAFE)
    const upsert = { create: { id: current.id }, update: { note } }
    await expectRefusal(() => orm.Cart.where({ version }).upsert(upsert), UNSAFE)
    await expectKept()
  })

  it("reports a miss on the filter's version by the count, where one is asked for", async () => {
    const { orm, copy, expectKept } = await staleCart()
    const seen = orm.Cart.where({ id: copy.id, version: 1 })
    expect([await seen.updateAndCount({ note: 'lost' }), await seen.deleteAndCount()]).toEqual([0, 0])
    expect(await orm.Cart.where({ note: copy.note, version: 1 }).updateAll({ note: 'lost' })).toEqual([])
    await expectKept()
  })

  it("lets the filter's version win over the data's, and takes digits but nothing else", async () => {
    const { orm, copy } = await staleCart()
    const cart = orm.Cart.where({ id: copy.id })
    expect(await cart.where({ version: 2 }).updateFirst(copy)).toMatchObject({ version: 3 })
    expect(await cart.updateFirst({ version: '3' })).toMatchObject({ version: 4 })
    expect(await cart.where({ version: '4' }).updateFirst({})).toMatchObject({ version: 5 })
    expect(await cart.where({ version: '5' }).updateAndCount({ note: 'counted' })).toBe(1)
    for (const version of [null, 1.5, 'x']) {
      await expectRefusal(() => cart.updateFirst({ version }), { code: 'VERSION_REQUIRED' })
      await expectRefusal(() => cart.updateAndCount({ version }), { code: 'VERSION_REQUIRED' })
    }
  })

  it('raises by one for an expression, and checks a version beside one', async () => {
    const { orm, copy } = await staleCart()
    const cart = orm.Cart.where({ id: copy.id })
    await expectRefusal(() => cart.updateFirst((row: any) => ({ note: row.email, version: 1 })), STALE)
    expect(await cart.updateFirst((row: any) => ({ version: row.version }))).toMatchObject({ version: 3 })
    const gone = orm.Cart.include('lines').where({ id: 1n })
    await expectRefusal(() => gone.updateFirst(() => ({ version: 1 })), NOT_FOUND)
  })

  it("does not let a deleted row's copy overwrite a later row with its unique value", async () => {
    const { orm } = open()
    const copy = await orm.Cart.create({ email: crypto.randomUUID() })
    const { email } = copy
    await orm.Cart.where({ email }).deleteFirst()
    const later = await orm.Cart.create({ email })
    await expectRefusal(() => orm.Cart.where({ email }).updateFirst(copy), NOT_FOUND)
    await expectRefusal(() => orm.Cart.where({ email }).updateAndCount(copy), NOT_FOUND)
    await expectRefusal(
      () => orm.Cart.upsert({ create: copy, update: copy, conflictOn: ['email'] }),
      NOT_FOUND,
    )
    expect(await orm.Cart.first({ email })).toEqual(later)
  })

  it('only finds for an empty upsert, and only inserts for one at version 0', async () => {
    const { orm, copy, current, expectKept } = await staleCart()
    expect(await orm.Cart.upsert({ create: copy, update: {} })).toEqual(current)
    const insert = (email: string) =>
      orm.Cart.upsert({ create: { email, version: 0 }, update: { note: 'lost' }, conflictOn: ['email'] })
    await expectRefusal(() => insert(copy.email), { ...STALE, expectedVersion: 0 })
    expect(await insert(crypto.randomUUID())).toMatchObject({ version: 1, note: null })
    await expectKept()
  })

  it('checks an upsert by a key that it derives, or says that it cannot', async () => {
    const { db, orm } = open()
    const create = { from: 'jpy', to: 'usd', value: 1 }
    const { version } = await orm.Rate.create(create)
    const upsert = () => orm.Rate.upsert({ create, update: { value: 2, version } })
    expect(await upsert()).toMatchObject({ value: 2, version: version + 1 })
    await expectRefusal(upsert, { code: 'STALE_VERSION' })
    const label = { create: { cartId: 1n, text: 'a' }, update: { text: 'b' } }
    const labels = (bareOrm({ runtime: db.runtime(), context: db.context }) as any).public.Label
    await expectRefusal(() => labels.where({ text: 'a' }).upsert(label), { code: 'UNSUPPORTED' })
  })

  it('checks and raises the rows that connect, disconnect and a to-one write change', async () => {
    const { orm } = open()
    const { id } = await orm.Cart.create({ shop: (shop: any) => shop.create({}) })
    const line = await orm.Line.create({})
    const change = (data: object) => orm.Cart.include('lines').include('shop').where({ id }).updateFirst(data)
    const connect = { lines: (lines: any) => lines.connect([{ id: line.id, version: 1 }]) }
    expect(await change(connect)).toMatchObject({ version: 2, lines: [{ version: 2 }] })
    await expectRefusal(() => change(connect), STALE)
    await change({ lines: (lines: any) => lines.disconnect([{ id: line.id }]) })
    expect(await orm.Line.first({ id: line.id })).toMatchObject({ version: 3, cartId: null })
    const rename = { shop: (shop: any) => shop.updateFirst({ version: 1, name: 'new' }) }
    expect(await change(rename)).toMatchObject({ version: 4, shop: { version: 2, name: 'new' } })
    await expectRefusal(() => change(rename), STALE)
  })

  it("lets a transaction catch a loser and commit, without any of the loser's nested writes", async () => {
    const { db, orm } = open({ poolOptions: { max: 1 } })
    const id = await db.transaction(async (tx: any) => {
      const { Cart, Line } = tx.orm.public
      const { id } = await Cart.create({})
      const line = await Line.create({ cartId: id, version: 2 })
      const both = (lines: any) => [
        lines.create([{ count: 7 }]),
        lines.where({ id: line.id, version: 1 }).deleteFirst(),
      ]
      // Only this transaction can see these rows, so it alone can tell a stale one from a deleted one.
      await expectRefusal(() => Cart.where({ id }).updateFirst({ note: 'lost', lines: both }), STALE)
      await expectRefusal(() => Line.where({ id: line.id, version: 1 }).deleteFirst(), STALE)
      await expectRefusal(() => Line.where({ id: '1', version: 1 }).deleteFirst(), NOT_FOUND)
      const update = tx.sql.public.Line.update({ version: 1 }).where((row: any, fns: any) =>
        fns.eq(row.id, line.id),
      )
      await expectRefusal(() => tx.execute(update.build()), { code: 'STALE_VERSION' })
      expect(await Line.first({ id: line.id, version: 1 })).toBeNull()
      await tx.transaction(async (inner: any) =>
        expect(await inner.orm.public.Line.first({ id: '1', version: 1 })).toBeNull(),
      )
      return id
    })
    expect(await orm.Cart.include('lines').first({ id })).toMatchObject({
      version: 1,
      note: null,
      lines: [{ count: null }],
    })
  })

  it('checks each run of a prepared update', async () => {
    const { db, copy, orm } = await staleCart({ poolOptions: { max: 1 } })
    const update = await db.prepare({ id: 'pg/int8@1', version: 'pg/int4@1' }, ({ id, version }: any) =>
      db.sql.public.Cart.update(() => ({ row_version: version }))
        .where((row: any, fns: any) => fns.eq(row.id, id))
        .build(),
    )
    await expectRefusal(() => update.query(db.runtime(), { id: copy.id, version: 1 }), STALE)
    await expectRefusal(() => update.query(db.runtime(), { id: 1n, version: 1 }), NOT_FOUND)
    await update.query(db.runtime(), { id: copy.id, version: 2 })
    expect(await orm.Cart.first({ id: copy.id })).toMatchObject({ version: 3 })
  })

  it("checks a variant's own table by the version of its base", async () => {
    const features = open().orm.Task.variant('feature')
    const copy = await features.create({ priority: 1 })
    const seen = features.where({ id: copy.id, version: 1 })
    expect(await seen.updateFirst({ priority: 2 })).toMatchObject({ version: 2, priority: 2 })
    await expectRefusal(() => seen.updateFirst({ priority: 3 }), STALE)
    await expectRefusal(() => seen.deleteFirst(), { code: 'STALE_VERSION' })
    const byKey = features.where({ id: copy.id })
    await expectRefusal(() => byKey.updateFirst({ priority: 3, version: 1 }), STALE)
    await expectRefusal(() => byKey.updateAndCount({ priority: 3, version: 1 }), STALE)
    await expectRefusal(() => features.upsert({ create: copy, update: { priority: 3 } }), STALE)
    expect(await byKey.first()).toMatchObject({ version: 2, priority: 2 })
  })

  it("sees the key and version in a variant's filter, which Prisma sends in a subquery", async () => {
    const features = open().orm.Task.variant('feature')
    const { id } = await features.create({ priority: 1 })
    const seen = features.where({ id, version: 1, priority: 1 })
    expect(await seen.updateAll({ title: 'won' })).toMatchObject([{ version: 2 }])
    await expectRefusal(() => seen.updateAll({ priority: 3 }), { code: 'STALE_VERSION' })
    await expectRefusal(() => seen.updateAll({ title: 'lost' }), { code: 'STALE_VERSION' })
    await expectRefusal(() => seen.deleteAll(), { code: 'STALE_VERSION' })
    expect([await seen.updateAndCount({ priority: 3 }), await seen.deleteAndCount()]).toEqual([0, 0])
    await expectRefusal(() => features.where({ id }).updateAndCount({ title: 'lost', version: 1 }), STALE)
    const other = features.where({ id, priority: 9 })
    await expectRefusal(() => other.updateAndCount({ title: 'lost', version: 2 }), NOT_FOUND)
    expect(await features.where({ id }).updateAndCount({ title: 'again', version: 2 })).toBe(1)
    expect(await features.where({ id, version: 3 }).deleteAll()).toMatchObject([{ title: 'again' }])
  })

  it("refuses the SQL builder's update of a variant's own table, which has no version to raise", async () => {
    const { db, orm } = open()
    const copy = await orm.Feature.create({ priority: 1 })
    const update = db.sql.public.features
      .update({ priority: 2 })
      .where((row: any, fns: any) => fns.eq(row.id, copy.id))
    await expectRefusal(() => db.execute(update.build()), UNSAFE)
    expect(await orm.Feature.first({ id: copy.id })).toEqual(copy)
  })

  it('refuses a checked write of a hand-built collection that would change only related rows', async () => {
    const { db, orm } = open()
    const byHand = (runtime: any) => (bareOrm({ runtime, context: db.context }) as any).public.Shop
    const [{ id }, branch] = await orm.Shop.createAll([{}, {}])
    const changes = [
      { carts: (carts: any) => carts.create([{}]) },
      { owned: (shops: any) => shops.create([{}]) },
      { owned: (shops: any) => shops.connect([{ id: branch.id }]) },
    ]
    for (const change of changes) {
      const write = (runtime: any) => byHand(runtime).where({ id, version: 1 }).updateFirst(change)
      await expectRefusal(() => write(db.runtime()), UNSAFE)
      await db.transaction((tx: any) => expectRefusal(() => write(tx), UNSAFE))
    }
    const stored = orm.Shop.include('carts').include('owned').where({ id })
    expect(await stored.first()).toMatchObject({ version: 1, carts: [], owned: [] })
    await byHand(db.runtime())
      .where({ id, version: 1 })
      .updateFirst({ name: id.toString(), ...changes[0] })
    expect(await stored.where({ version: 2 }).updateFirst(changes[2])).toMatchObject({
      version: 3,
      carts: [{}],
    })
    const atVersion = { shop: (shop: any) => shop.connect({ id, version: 3 }) }
    expect(await orm.Cart.create(atVersion)).toMatchObject({ shopId: id })
    expect(await orm.Shop.where({ ownerId: id, version: 2 }).deleteFirst()).toMatchObject({ id: branch.id })
  })

  it("keeps the caller's annotations", async () => {
    const actor = defineAnnotation<string>()({ namespace: 'actor', applicableTo: ['write'] })
    const seen: unknown[] = []
    const audit = {
      name: 'audit',
      async activityStarted(activity: any) {
        if (activity.kind === 'orm-call') seen.push(actor.read(activity))
      },
    }
    const { Cart } = open({ middleware: [audit] }).orm
    const by = (name: string) => (meta: any) => meta.annotate(actor(name))
    const { id } = await Cart.create({}, by('a'))
    await Cart.where({ id }).updateFirst({ note: 'x' }, by('b'))
    await Cart.where({ id }).deleteFirst(by('c'))
    expect(seen).toEqual(['a', 'b', 'c'])
  })

  it('tells apart models of one name in two schemas', async () => {
    const { db, kw } = open()
    await expectRefusal(() => kw.put('Cart', {}), { message: expect.stringContaining('several schemas') })
    const { id } = await kw.put('archive.Cart', {})
    const unchecked = db.orm.archive.Cart.where({ id })
    await expectRefusal(() => unchecked.updateFirst({ note: 'x' }), { code: 'VERSION_REQUIRED' })
    await expectRefusal(() => unchecked.deleteFirst(), { code: 'VERSION_REQUIRED' })
    expect(await kw.put('public.Cart', {})).toEqual({ id: expect.any(BigInt), version: 1 })
  })

  it("keeps the application's collection class, and its middleware's filter, for kw too", async () => {
    class Carts extends (Collection as any) {
      annotate(cart: object, note: string) {
        return this.where(cart).updateFirst({ note })
      }
    }
    const onlyWithEmail = {
      name: 'tenant',
      beforeCompile({ ast, meta }: any) {
        if ((ast.table ?? ast.from)?.name !== 'Cart' || ast.kind === 'insert') return undefined
        const visible = NullCheckExpr.isNotNull(ColumnRef.of('Cart', 'email'))
        return { meta, ast: ast.withWhere(AndExpr.of([ast.where, visible])) }
      },
    }
    const { orm, kw, copy } = await staleCart({ collections: { Cart: Carts }, middleware: [onlyWithEmail] })
    await expectRefusal(() => orm.Cart.annotate({ id: copy.id, version: 1 }, 'lost'), STALE)
    const { id } = await orm.Cart.create({})
    await expectRefusal(() => orm.Cart.annotate({ id, version: 1 }, 'hidden'), NOT_FOUND)
    await expectRefusal(() => kw.update('public.Cart', { id, version: 1 }, {}), NOT_FOUND)
  })
}
