import { uuidv7 } from 'keywright'
import { idFactory } from 'keywright/offline'
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest'
import { keywright, testProject } from '../cli/run.ts'
import { createTables, type Database, type SchemaSpec, targets } from '../harness/index.ts'
import { needs } from '../harness/needs.ts'
import { type Server, startProgram } from '../harness/servers/program.ts'
import { recipes } from '../harness/servers/recipes.ts'
import { send } from '../offline/rig.ts'

const spec: SchemaSpec = {
  Ticket: {
    columns: {
      id: { kind: 'key', strategy: 'hilo({ blockSize: 5 })' },
      version: { kind: 'version' },
      hits: { kind: 'int' },
    },
  },
}

const tested = targets.filter(({ kind }) => kind === 'mariadb')

describe.each(tested.length > 0 ? ['MariaDB'] : [])(
  '%s with autocommit=0',
  needs('mariadbd', 'mariadb-install-db'),
  () => {
    let server: Server
    beforeAll(async () => {
      const recipe = recipes.mariadb()!
      server = await startProgram({
        ...recipe,
        serve: (...place) => [...recipe.serve(...place), '--autocommit=0'],
      })
      vi.stubEnv('KEYWRIGHT_TEST_MYSQL_URL', server.url)
    })
    afterAll(() => {
      vi.unstubAllEnvs()
      return server?.stop()
    })

    /** Its own connection sees only what has committed. */
    async function newTables(): Promise<Database> {
      const database = await createTables('mariadb', spec)
      onTestFinished(database.drop)
      await database.exec('commit; set autocommit = 1')
      return database
    }

    describe.each(tested)('$orm', (target) => {
      async function open(database: Database) {
        const app = await target.open(database, spec)
        onTestFinished(app.close)
        return { kw: app.kw, tickets: app.entity('Ticket') }
      }

      it('gives two handles distinct keys', async () => {
        const database = await newTables()
        const keys: unknown[] = []
        for (const _ of ['first', 'second']) {
          const { kw, tickets } = await open(database)
          for (let at = 0; at < 12; at++) keys.push(await kw.next(tickets))
          await kw.close()
        }
        expect(new Set(keys).size).toBe(24)
      })

      it('lets the id factory read what others have committed', async () => {
        const database = await newTables()
        const { kw, tickets } = await open(database)
        const factory = idFactory(kw, {
          entities: { Ticket: { entity: tickets, fields: { hits: 'integer' } } },
          authenticate: () => 'ada',
          authorize: () => true,
        })
        await database.exec('insert into ticket (id, version, hits) values (900, 1, 0)')
        const update = (version: number) =>
          send(factory, [{ entity: 'Ticket', operation: 'update', key: { id: '900' }, version, values: {} }])
        expect(await update(7)).toMatchObject([{ theirs: { version: 1 } }])
        await database.exec('update ticket set version = 7')
        expect(await update(7)).toEqual([{ status: 'applied', version: 8 }])
      })

      it('commits each call of the handle, and reads what others have committed', async () => {
        const database = await newTables()
        const { kw, tickets } = await open(database)
        const row = await kw.put(tickets, { hits: 0 })
        await kw.modify(tickets, row, ({ hits }: any) => ({ hits: hits + 1 }))
        const map = kw.keyMap('legacy', uuidv7())
        const { key } = await map.resolve('A')
        expect(await map.find('B')).toBeUndefined()
        expect(await database.query('select version, hits from ticket')).toEqual([{ version: 2, hits: 1 }])

        const other = (await open(database)).kw.keyMap('legacy', uuidv7())
        expect(await other.resolve('A')).toEqual({ key, created: false })
        const second = await other.resolve('B')
        expect(await map.find('B')).toBe(second.key)
      })
    })

    it('lets the command advance a counter', async () => {
      const database = await newTables()
      await database.exec("insert into keywright_counters (name, next_value) values ('ticket.id', 10)")
      const { status } = await keywright(testProject({}), ['advance', '--keys', '100', '--url', database.url])
      expect(status).toBe(0)
      const counters = await database.query(
        "select next_value from keywright_counters where name = 'ticket.id'",
      )
      expect(counters).toEqual([{ next_value: 110 }])
    })
  },
)
