import { prepareChange, renderScript } from '@keywright/migrate/internal'
import { tsid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { appTargets, CUSTOMERS, openShop } from '../support/customers.ts'
import { openOnline, SUFFIXED } from './support/online.ts'

const rekey = { kind: 'rekey', tables: ['customers'], to: uuidv7() } as const
const IDS = ['before', 'rowless', 'old', 'new', 'old, without a row', 'new, without a row']

describe.each(appTargets.filter(({ kind }) => kind === 'postgres'))(
  "the user's key maps online on $kind",
  () => {
    async function imported() {
      const db = await openOnline(CUSTOMERS.join(';'))
      await db.database.setUp()
      const old = await openShop(db.database, 'hilo()')
      await old.receive('before')
      await old.crm.resolve('rowless')
      await old.receive('O-1', 'erp', 'Order')
      return { db, old }
    }

    /** Both applications import, and each finds the rows of the other. */
    async function sideBySide(strategy: 'uuidv7' | 'tsid') {
      const { db, old } = await imported()
      await old.mapOf('audit').link('A-1', 1)
      await db.online({ ...rekey, to: { uuidv7, tsid }[strategy](), leave: ['map:audit'] }, SUFFIXED)
      const next = await openShop(db.database, `${strategy}()`, 'id_new')
      for (const [name, shop] of Object.entries({ old, new: next })) {
        await shop.crm.link(`alias of ${name}`, await shop.receive(name))
        await shop.crm.resolve(`${name}, without a row`)
      }
      await next.receive('first', 'fresh')
      for (const shop of [old, next]) {
        for (const id of ['before', 'old', 'new']) expect(await shop.nameOf(id)).toBe(id)
        expect(await shop.crm.externalIds(await shop.crm.find('new'))).toEqual(['new', 'alias of new'])
        expect(await shop.nameOf('first', 'fresh')).toBe('first')
      }
      return { db, old, next }
    }

    async function expectWhole(shop: Awaited<ReturnType<typeof openShop>>, before: unknown) {
      expect(await shop.crm.resolveMany(IDS)).toEqual(before)
      for (const id of [...IDS, 'later']) await shop.receive(id)
      expect((await shop.app.find('Customer')).map(({ name }) => name).sort()).toEqual(
        [...IDS, 'first', 'later'].sort(),
      )
      expect([await shop.nameOf('first', 'fresh'), await shop.nameOf('O-1', 'erp', 'Order')]).toEqual([
        'first',
        'O-1',
      ])
    }

    it.each(['uuidv7', 'tsid'] as const)(
      'serve both applications, and then hold the %s keys',
      async (strategy) => {
        const { db, old, next } = await sideBySide(strategy)
        const before = await next.crm.resolveMany(IDS)
        await db.finish()
        await expectWhole(next, before)
        expect(await db.rows("select internal_key from keywright_key_maps where map = 'audit'")).toEqual([
          ['1'],
        ])
        await expect(old.crm.resolve('too late')).rejects.toMatchObject({ code: 'UNSUPPORTED' })

        // The records have followed the column to its new name.
        await db.apply({ ...rekey, to: { uuidv7, tsid }[strategy](), timeColumn: 'seen' })
        expect([await next.nameOf('before'), await next.nameOf('first', 'fresh')]).toEqual([
          'before',
          'first',
        ])
      },
    )

    it.each(['uuidv7', 'tsid'] as const)(
      'hold %s keys from the cut-over on, where the key keeps its name',
      async (strategy) => {
        const { db, old } = await imported()
        await db.online({ ...rekey, to: { uuidv7, tsid }[strategy]() })
        await old.crm.link('alias of old', await old.receive('old'))
        await old.crm.resolve('old, without a row')
        expect(await old.nameOf('before')).toBe('before')
        await db.upToCleanup()

        const next = await openShop(db.database, `${strategy}()`)
        await next.receive('new')
        await next.receive('first', 'fresh')
        await next.crm.resolve('new, without a row')
        await next.crm.link('later alias', await next.crm.find('old'))
        const aliases = async () => (await next.crm.externalIds(await next.crm.find('old'))).toSorted()
        expect(await aliases()).toEqual(['alias of old', 'later alias', 'old'])
        for (const id of ['before', 'old', 'new']) expect(await next.nameOf(id)).toBe(id)
        await expect(
          db.run("insert into keywright_key_maps values ('crm', 'stale', '77', 1)"),
        ).rejects.toMatchObject({ code: '40001' })

        const before = await next.crm.resolveMany(IDS)
        await db.finish()
        await expectWhole(next, before)
        expect(await aliases()).toEqual(['alias of old', 'later alias', 'old'])
      },
    )

    it('keep every mapping of both applications through an abort', async () => {
      const { db, old } = await sideBySide('uuidv7')
      const before = await old.crm.resolveMany(IDS)
      await db.abort()
      await expectWhole(old, before)
      expect(
        await db.rows("select map from keywright_key_maps where map ~ '^(shadow-of|rekey):|_new'"),
      ).toEqual([])
      expect(await db.rows('select tgname from pg_trigger where not tgisinternal')).toEqual([])
    })

    it('stop the cut-over if one of unknown entity has come meanwhile', async () => {
      const { db } = await imported()
      await db.online(rekey)
      await db.run("insert into keywright_key_maps values ('stray', 'S-1', '1', 1)")
      await expect(db.finish()).rejects.toThrow(
        'a key map holds the old keys but may belong to another table',
      )
      expect(await db.status()).toMatchObject({ online: { phase: 'ready' } })
    })

    it('follow the migration that makes the change under locks, and its way back', async () => {
      const { db, old } = await imported()
      const { plan } = await prepareChange(db.connection, rekey, { online: true, ...SUFFIXED })
      const migration = { ...plan, ...plan.online!.migration, online: undefined }
      await db.migrate(migration)
      expect(await (await openShop(db.database, 'uuidv7()', 'id_new')).nameOf('before')).toBe('before')
      await db.migrate(migration, 'down')
      expect(await old.nameOf('before')).toBe('before')
      expect(await db.rows("select map from keywright_key_maps where map ~ '_new'")).toEqual([])
    })

    it('store no old key whose insert has waited for a change under locks', async () => {
      const { db, old } = await imported()
      const script = renderScript(await db.plan(rekey), { transaction: 'inherited' })
      const change = await db.database.connect()
      // A weaker lock lets the import read and draw its key first.
      await change.exec('begin; lock table keywright_key_maps in share mode')
      const outcome = old.crm.resolve('late').catch((error: unknown) => error)
      await db.blocked('insert into')
      await change.exec(`${script}\ncommit`)
      expect(await outcome).toMatchObject({ code: 'UNSUPPORTED' })
    })
  },
)
