import { describe, expect, it } from 'vitest'
import { inProcess, json, testProject } from '../cli/run.ts'
import { PURCHASES, purchases, UUID, userKeys } from '../cli/shop.ts'
import type { Database } from '../harness/index.ts'
import { projectOn, restore, storedKinds } from './fixtures.ts'

const column = async (database: Database, sql: string) =>
  (await database.query(sql)).map((row) => String(Object.values(row)[0]))

/** The columns of `users` and `orders`, and whatever a change has left behind. */
async function shapeOf(database: Database) {
  const here = database.kind === 'postgres' ? "'public', 'keywright_online'" : 'database()'
  const names = await column(
    database,
    `select concat(table_name, '.', column_name) from information_schema.columns
      where table_schema in (${here}) and (table_name not like 'keywright%' or table_name like 'keywright_work%')
    union all select trigger_name from information_schema.triggers where trigger_schema in (${here})`,
  )
  return names.sort()
}

const ORIGINAL_SHAPE = ['orders.id', 'orders.item', 'orders.user_id', 'users.id', 'users.name']

describe.each(storedKinds.filter((kind) => kind === 'postgres'))(
  'an online re-key of format 1 on %s',
  (kind) => {
    const APPLY = 'apply rekey users --to uuidv7 --online --yes'

    /** The old application goes on writing after the upgrade. */
    async function open(phase: string) {
      const database = await restore(kind, `online-${phase}`)
      const folder = projectOn(database)
      expect((await json(folder, 'status')).changes).toMatchObject([
        { state: 'unfinished', online: { phase } },
      ])
      await database.exec(`insert into users (name) values ('Later');
      insert into orders (user_id, item) select id, 'for Later' from users where name = 'Later'`)
      const users = await database.query('select id::text, name from users order by name')
      const bought = await purchases(database)
      expect([users.length, bought.length]).toEqual([122, 17])
      return { database, folder, users, bought }
    }

    it.each(['backfill', 'ready'])('is finished from the phase %s', async (phase) => {
      const { database, folder, users, bought } = await open(phase)
      if (phase === 'backfill') expect(await json(folder, APPLY)).toMatchObject({ outcome: 'resumed' })
      expect(await json(folder, 'finish --yes')).toMatchObject({ verification: { ok: true } })

      expect(await shapeOf(database)).toEqual(
        ORIGINAL_SHAPE.map((name) => name.replace(/users\.id|user_id/, '$&_new')),
      )
      const links = "select name || ' ' || item from orders join users on id_new = user_id_new order by item"
      expect(await column(database, links)).toEqual(bought)
      const byOldKey = `select external_id as id, name from users
      join keywright_key_maps on map = 'rekey:users' and internal_key = id_new::text order by name`
      expect(await database.query(byOldKey)).toEqual(users)
      for (const key of await column(database, 'select id_new from users')) expect(key).toMatch(UUID)
    })

    it('is applied with the names of its migration, if only that was generated', async () => {
      const { database } = await open('ready')
      const [record] = await column(database, 'select record from keywright_changes')
      const { steps } = JSON.parse(record!).plan.online.migration as { steps: { sql: string[] }[] }
      const migration = steps.flatMap(({ sql }) => sql).join(';\n')
      const folder = testProject({
        '.env': `DATABASE_URL=${database.url}\n`,
        'migrations/0001_keywright_rekey.sql': migration,
      })
      await json(folder, 'abort --yes')
      await json(folder, APPLY)
      await database.exec(migration)
      await json(folder, 'finish --yes')
      expect(await shapeOf(database)).toContain('users.id_new')
      expect(await json(folder, APPLY)).toMatchObject({ outcome: 'unchanged' })
      expect(await json(folder, 'generate rekey users --to uuidv7 --online --orm sql')).toMatchObject({
        files: [],
      })
    })

    it.each(['backfill', 'ready'])('is aborted from the phase %s', async (phase) => {
      const { database, folder, users, bought } = await open(phase)
      expect(await json(folder, 'abort --yes')).toMatchObject({ outcome: 'aborted' })

      expect(await shapeOf(database)).toEqual(ORIGINAL_SHAPE)
      expect(await database.query('select id::text, name from users order by name')).toEqual(users)
      expect(await purchases(database)).toEqual(bought)
      expect(await database.query('select * from keywright_key_maps')).toEqual([])
    })
  },
)

describe.each(storedKinds.filter((kind) => kind === 'mariadb'))(
  'a re-key of format 1 cut short on %s',
  (kind) => {
    async function open(name: string) {
      const database = await restore(kind, `cut-short-${name}`)
      await expect(database.query("update orders set item = 'x'")).rejects.toThrow('Keywright')
      return { database, folder: projectOn(database) }
    }

    async function expectWhole(database: Database) {
      expect(await shapeOf(database)).toEqual(ORIGINAL_SHAPE)
      expect(await purchases(database)).toEqual(PURCHASES)
      // Writers are let in again, and the foreign key still cascades.
      await database.query("delete from users where name = 'Grace'")
      expect(await column(database, 'select item from orders')).toEqual(['gears'])
    }

    it.each([
      ['reversible', 'finish --yes'],
      ['irreversible', 'finish --yes'],
      ['irreversible', 'apply rekey users --to tsid --yes'],
    ])('goes on from the %s state with "%s"', async (name, command) => {
      const { database, folder } = await open(name)
      expect(await json(folder, command)).toMatchObject({ verification: { ok: true } })
      const mapped = await column(
        database,
        'select internal_key from keywright_key_maps order by external_id',
      )
      expect(await userKeys(database)).toEqual(mapped)
      await expectWhole(database)
    })

    it('is taken back while the old columns are whole', async () => {
      const { database, folder } = await open('reversible')
      expect(await json(folder, 'abort --yes')).toMatchObject({ outcome: 'aborted' })
      expect(await userKeys(database)).toEqual(['1', '2'])
      await expectWhole(database)
    })

    it('is not taken back once an old column is gone', async () => {
      const { database, folder } = await open('irreversible')
      const before = await shapeOf(database)
      const { stdout } = await inProcess(folder, 'abort --yes --json')
      expect(JSON.parse(stdout)).toMatchObject({ error: { code: 'MIGRATION_REFUSED' } })
      expect(await shapeOf(database)).toEqual(before)
    })
  },
)
