import { applyChange } from '@keywright/migrate/internal'
import { hilo, tsid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { appTargets, CUSTOMERS, openShop } from './support/customers.ts'
import { open } from './support/session.ts'
import { refused } from './support/shop.ts'

const toUuid = { kind: 'rekey', tables: ['customers'], to: uuidv7() } as const
const toTsid = { ...toUuid, to: tsid() }
const suspected = (...names: string[]) => ({
  code: 'MIGRATION_REFUSED',
  suspects: names.map((name) => ({ table: 'keywright_key_maps', column: `map:${name}` })),
})

describe.each(appTargets)("the user's key maps in a change on $kind", ({ kind }) => {
  async function empty() {
    const db = await open(kind, ...CUSTOMERS)
    await db.database.setUp()
    return db
  }

  /** Two customers, a link to the first, an id that has no row yet, and an order with the first customer's number. */
  async function imported(strategy = 'hilo()') {
    const db = await empty()
    const shop = await openShop(db.database, strategy)
    const first = await shop.receive('C-1')
    await shop.receive('C-2')
    await shop.crm.link('alias', first)
    const { key: rowless } = await shop.crm.resolve('C-3')
    await shop.crm.link('alias of C-3', rowless)
    await shop.receive('O-1', 'erp', 'Order')
    const forgetEntities = () => db.run("delete from keywright_key_maps where map like 'maps-of:%'")
    return { db, shop, first, rowless, forgetEntities }
  }

  async function expectWhole(shop: Awaited<ReturnType<typeof openShop>>) {
    expect(await shop.nameOf('C-2')).toBe('C-2')
    expect(await shop.nameOf('O-1', 'erp', 'Order')).toBe('O-1')
    expect(await shop.crm.externalIds(await shop.receive('C-1'))).toEqual(['C-1', 'alias'])
    expect(await shop.crm.externalIds(await shop.receive('C-3'))).toEqual(['C-3', 'alias of C-3'])
    const names = (await shop.app.find('Customer')).map(({ name }) => name)
    expect(names.filter((name) => name.startsWith('C-')).sort()).toEqual(['C-1', 'C-2', 'C-3'])
  }

  it('follow a re-key, with their links and the ids that have no row', async () => {
    const { db } = await imported()
    await db.apply({ ...toUuid, timeColumn: 'seen' })
    await expectWhole(await openShop(db.database, 'uuidv7()'))
  })

  it('give a handle that stays open the new keys, and refuse its link to an old one', async () => {
    const { db, shop, first } = await imported('tsid()')
    await db.apply(toTsid)
    expect(await shop.crm.resolve('C-1')).toEqual({ key: expect.not.toBeOneOf([first]), created: false })
    await expectWhole(shop)
    await expect(shop.crm.link('late', first)).rejects.toMatchObject({ code: 'INVALID_KEY' })
    expect(await shop.crm.resolve('C-4')).toMatchObject({ created: true })
  })

  it('take no key from a program whose keys the column no longer holds', async () => {
    const { db, shop } = await imported()
    await db.apply(toUuid)
    await expect(shop.crm.resolve('late')).rejects.toMatchObject({ code: 'UNSUPPORTED' })
    await expect(shop.mapOf('fresh').resolve('late')).rejects.toMatchObject({ code: 'UNSUPPORTED' })
    expect(await db.rows("select map from keywright_key_maps where external_id = 'late'")).toEqual([])
  })

  it.each([
    ['uuidv7()', uuidv7()],
    ['hilo()', hilo()],
  ])('are found by a migration to %s that was made elsewhere, and by its way back', async (strategy, to) => {
    const plan = await (await open(kind, ...CUSTOMERS)).plan({ ...toUuid, to })
    const { db, shop, first, rowless } = await imported()
    await db.migrate(plan)
    const after = await openShop(db.database, strategy)
    expect(await after.crm.find('C-1')).not.toBe(first)
    expect(await after.nameOf('alias')).toBe('C-1')
    await after.receive('newer')
    await after.crm.resolve('newer, without a row')

    await db.migrate(plan, 'down')
    expect([await shop.crm.find('C-1'), await shop.crm.find('C-3')]).toEqual([first, rowless])
    expect(await shop.nameOf('newer')).toBe('newer')
    await shop.receive('newer, without a row')
    expect(await shop.nameOf('newer, without a row')).toBe('newer, without a row')
    await expectWhole(shop)
  })

  it('are suspects where their entity is unknown, until each is declared or left', async () => {
    const elsewhere = await (await empty()).plan(toTsid)
    const { db, shop, forgetEntities } = await imported()
    await forgetEntities()
    await shop.app.kw.keyMap('unrelated', uuidv7()).resolve('U-1')
    // A later write does not vouch for the mappings from before it.
    await shop.crm.resolve('C-4')

    await expect(db.apply(toTsid)).rejects.toMatchObject(suspected('crm', 'erp'))
    await expect(db.apply({ ...toTsid, also: ['map:crm'] })).rejects.toMatchObject(suspected('erp'))
    await expect(db.migrate(elsewhere)).rejects.toThrow(
      'a key map holds the old keys but may belong to another table',
    )
    if (db.dialect === 'mysql') await db.run('set @keywright_migrating = null')
    await db.apply({ ...toTsid, also: ['map:crm', 'map:only in production'], leave: ['map:erp'] })
    await expectWhole(shop)
  })

  it("keep another table's keys in a declared map that serves both", async () => {
    const db = await empty()
    const shop = await openShop(db.database, 'tsid()')
    const shared = shop.app.kw.keyMap('shared', tsid())
    for (const [entity, name] of Object.entries({ Customer: 'C-1', Order: 'O-1' }))
      await shop.app.insert(entity, { id: (await shared.resolve(name)).key, name })

    const both = { ...toTsid, tables: ['customers', 'orders'] }
    await expect(db.apply({ ...both, also: ['map:shared'] })).rejects.toMatchObject(refused(/=<table>/))
    await expect(db.apply({ ...both, also: ['map:shared=customers'] })).rejects.toMatchObject({
      suspects: [{ choices: ['map:shared=orders'] }],
    })
    await db.apply({ ...toTsid, also: ['map:shared'] })
    expect([await shop.nameOf('C-1', 'shared'), await shop.nameOf('O-1', 'shared', 'Order')]).toEqual([
      'C-1',
      'O-1',
    ])
  })

  it('follow each table of a re-key of several, and stay if they are left', async () => {
    const { db, shop, first } = await imported()
    await shop.mapOf('audit').link('A-1', first)
    await db.apply({ ...toTsid, tables: 'all', leave: ['map:audit'] })
    await expectWhole(shop)
    expect(await shop.mapOf('audit').find('A-1')).toBe(first)
  })

  it('are suspects after their table was renamed', async () => {
    const { db } = await imported()
    await db.run('alter table customers rename to clients')
    await expect(db.apply({ ...toTsid, tables: ['clients'] })).rejects.toMatchObject(suspected('crm'))
  })

  it('follow key-map, which stops at a key that leads to no row', async () => {
    const { db, shop } = await imported()
    await db.run("update customers set name = 'merged'")
    const change = { kind: 'key-map', table: 'customers', external: 'name', to: tsid() } as const
    await expect(db.apply(change)).rejects.toMatchObject(refused(/key map/))
    await db.run("delete from keywright_key_maps where external_id like '%C-3'")
    await db.apply(change)
    const [[key]] = (await db.rows('select distinct id from customers')) as [[string]]
    expect(await shop.crm.externalIds(key)).toEqual(['C-1', 'C-2', 'alias'])
    expect(
      await db.rows("select internal_key from keywright_key_maps where map like 'maps-of:cus%' order by 1"),
    ).toEqual([['crm'], ['customers']])
  })

  if (kind !== 'sqlite') {
    it('follow the rows that the way back of adopt renumbers', async () => {
      const db = await open(kind, 'create table customers (id SERIAL, name varchar(191))', CUSTOMERS[1]!)
      const plan = await db.plan({ kind: 'adopt', tables: ['customers'], to: tsid() })
      await db.migrate(plan)
      const shop = await openShop(db.database, 'tsid()')
      await shop.receive('C-1')
      await shop.crm.resolve('C-2')
      await db.migrate(plan, 'down')
      expect(await shop.nameOf('C-1')).toBe('C-1')
      expect(Number(await shop.crm.find('C-2'))).toBe(2)
    })

    it('still reach their rows when adopt stores UUIDs in another way', async () => {
      const db = await open(
        kind,
        'create table customers (id varchar(36) primary key, name text)',
        CUSTOMERS[1]!,
      )
      await db.database.setUp()
      const shop = await openShop(db.database, 'uuidv7()')
      const capitals = uuidv7().next().toUpperCase()
      await db.run(`insert into customers values ('${capitals}', 'C-1')`)
      await shop.crm.link('C-1', capitals)
      // On PostgreSQL this application declares a uuid column already, so it has stored the key in lower case.
      await db.run(`update keywright_key_maps set internal_key = '${capitals}' where map = 'crm'`)
      expect(await shop.crm.find('C-1')).toBe(capitals)
      const type = db.dialect === 'mysql' ? 'binary(16)' : 'uuid'
      await db.apply({ kind: 'adopt', tables: ['customers'], to: uuidv7(), type })
      expect(await (await openShop(db.database, 'uuidv7()')).crm.externalIds(capitals)).toEqual(['C-1'])
    })

    it('hold back or refuse an import that runs during the change', async () => {
      const { db, shop } = await imported()
      const watcher = await db.database.connect()
      const waiting =
        "select 1 from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"
      let outcome: Promise<unknown> | undefined
      // The import starts once the change has made the new keys, and so would be missed.
      const execute = async (sql: string) => {
        if (!outcome && sql.startsWith('update keywright_key_maps set origin = -origin,')) {
          outcome = shop.crm.resolve('late').catch((error: unknown) => error)
          if (kind !== 'postgres') await outcome
          else await expect.poll(() => watcher.query(waiting), { timeout: 100_000 }).toHaveLength(1)
        }
        return db.connection.execute(sql)
      }
      await applyChange({ ...db.connection, execute }, toUuid)
      expect(await outcome).toBeInstanceOf(Error)
      const after = await openShop(db.database, 'uuidv7()')
      expect(await after.crm.resolve('late')).toMatchObject({ created: true })
    })

    it('are recorded by two first transactions without a wait, and again after a rollback', async () => {
      const db = await empty()
      const { app, crm } = await openShop(db.database, 'tsid()')
      const undone = app.transaction(async (outer) => {
        await crm.resolve('C-1', { tx: outer })
        const inner = app.transaction(async (tx) => {
          await crm.resolve('C-2', { tx })
          throw new Error('roll back')
        })
        await inner
      })
      await expect(undone).rejects.toThrow('roll back')
      await crm.resolve('C-3')
      expect(await db.rows('select map from keywright_key_maps order by map')).toEqual([
        ['crm'],
        ['maps-of:customers.id'],
      ])
    })
  }
})
