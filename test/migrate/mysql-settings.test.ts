// Settings that only a server of its own can have: a binary log, and table names in lower case.
import { asMigration, changeStatus, introspect } from '@keywright/migrate/internal'
import { hilo, tsid, uuidv7 } from 'keywright'
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest'
import { URL_VARIABLE } from '../harness/databases/server-url.ts'
import { type SchemaSpec, targets } from '../harness/index.ts'
import { needs } from '../harness/needs.ts'
import { type Server, startProgram } from '../harness/servers/program.ts'
import { recipes, SERVER_PROGRAMS } from '../harness/servers/recipes.ts'
import { asLimitedAccount } from './support/accounts.ts'
import { schemaOf } from './support/oracle.ts'
import { open, type Session } from './support/session.ts'
import { refused, SHOP } from './support/shop.ts'

const LOWER_CASE = '--lower-case-table-names=1'
const LOGGED = ['--log-bin=log', '--server-id=1', '--binlog-format=ROW', '--sync-binlog=0']
const MANAGED = 'select, insert, update, delete, create, alter, drop, index, references, trigger'
const rekey = { kind: 'rekey', tables: ['users'], to: tsid() } as const

const INVOICES = [
  'create table Invoice (id SERIAL, name varchar(191))',
  "insert into Invoice (name) values ('a'), ('b'), ('deleted')",
  'delete from Invoice where id = 3',
]

/** One ORM is enough, as these names are made below the adapters. */
const servers = (['mariadb', 'mysql'] as const).flatMap(
  (kind) => targets.find((target) => target.kind === kind && target.orm !== 'prisma') ?? [],
)

for (const target of servers) {
  const kind = target.kind as 'mariadb' | 'mysql'

  describe(`a server's settings on ${kind}`, needs(...SERVER_PROGRAMS[kind]), () => {
    let server: Server
    beforeAll(async () => {
      const recipe = recipes[kind]()!
      server = await startProgram({
        ...recipe,
        initialise: (folder) => [...recipe.initialise(folder), LOWER_CASE],
        serve: (folder, port) => [...recipe.serve(folder, port), LOWER_CASE, ...LOGGED],
      })
      vi.stubEnv(URL_VARIABLE[kind], server.url)
    })
    afterAll(async () => {
      vi.unstubAllEnvs()
      await server?.stop()
    })

    async function openApp({ database }: Session, strategy: string) {
      const spec: SchemaSpec = {
        Invoice: { table: 'Invoice', columns: { id: { kind: 'key', strategy }, name: { kind: 'text' } } },
      }
      const app = await target.open(database, spec)
      onTestFinished(() => app.close())
      const add = async () => String((await app.insert('Invoice', { name: 'new' })).id)
      return { app, add }
    }

    it('issues no deleted number again after adopt, nor after its way back', async () => {
      const session = await open(kind, ...INVOICES)
      const { plan } = await session.apply({ kind: 'adopt', tables: ['Invoice'], to: hilo() })
      const { add } = await openApp(session, 'hilo({ blockSize: 10 })')
      expect(await add()).toBe('4')
      await session.migrate(plan!, 'down')
      await session.run("insert into Invoice (name) values ('after')")
      const [[highest] = []] = await session.rows('select max(id) from Invoice')
      expect(Number(highest)).toBeGreaterThanOrEqual(14)
    })

    it("finds old keys, and has the user's key maps follow", async () => {
      const session = await open(kind, ...INVOICES)
      await session.apply({ kind: 'adopt', tables: ['Invoice'], to: hilo() })
      const old = (await openApp(session, 'hilo()')).app
      await old.kw.keyMap('crm', old.entity('Invoice')).link('B', '2')
      await session.apply({ kind: 'rekey', tables: ['Invoice'], to: uuidv7() })
      const { app } = await openApp(session, 'uuidv7()')
      const key = (await session.rows("select id from Invoice where name = 'b'"))[0]![0]
      expect(await app.kw.keyMap('rekey:Invoice', uuidv7()).find('2')).toBe(key)
      expect(await app.kw.keyMap('crm', app.entity('Invoice')).find('B')).toBe(key)
    })

    it('keeps one map of old keys after a re-key that spelled the table otherwise', async () => {
      const session = await open(kind, ...INVOICES)
      await session.apply({ kind: 'rekey', tables: ['Invoice'], to: tsid() })
      await session.run("update keywright_key_maps set map = 'rekey:Invoice'")
      await session.apply({ kind: 'rekey', tables: ['Invoice'], to: uuidv7() })
      const { app } = await openApp(session, 'uuidv7()')
      const key = await app.kw.keyMap('rekey:Invoice', uuidv7()).find('2')
      expect(await session.rows("select id from Invoice where name = 'b'")).toEqual([[key]])
    })

    it('refuses to make keys that a replica would make otherwise', async () => {
      const session = await open(kind, ...SHOP, "set session binlog_format = 'STATEMENT'")
      const before = await schemaOf(session)
      await expect(session.apply(rekey)).rejects.toMatchObject(refused(/binlog_format is STATEMENT/))
      expect(await schemaOf(session)).toEqual(before)
      await session.run("set session binlog_format = 'MIXED'", 'flush binary logs')
      await session.apply({ ...rekey, to: uuidv7() })
      const [file] = (await session.rows('show binary logs')).at(-1)!
      const events = await session.database.query(`show binlog events in '${file}'`)
      const statements = events
        .filter((event) => event.Event_type === 'Query')
        .map((event) => String(event.Info))
      expect(statements.filter((sql) => /^(use \S+ )?insert into keywright_work/.test(sql))).toEqual([])
    })

    it('refuses an account without SUPER until the server trusts it with triggers', async () => {
      const session = await open(kind, ...SHOP)
      const limited = await asLimitedAccount(session, MANAGED)
      await expect(limited.apply(rekey)).rejects.toMatchObject(refused(/log_bin_trust_function_creators/))
      expect(await changeStatus(session.connection)).toMatchObject([{ state: 'aborted' }])
      await session.run('set global log_bin_trust_function_creators = on')
      onTestFinished(() => session.run('set global log_bin_trust_function_creators = off'))
      expect((await limited.apply(rekey)).verification?.ok).toBe(true)
    })

    // Both servers log alike, so each takes one route.
    it('writes a log that grows with the number of tables, and no faster', async () => {
      const logged = async (count: number) => {
        const tables = Array.from({ length: count }, (_, at) => [
          `create table t${at} (id SERIAL, parent_id int${at > 0 ? `, foreign key (parent_id) references t${at - 1} (id)` : ''})`,
          `insert into t${at} (id) values (1), (2), (3)`,
        ])
        const session = await open(
          kind,
          ...tables.flat().map((sql) => sql.replace('0 (id SERIAL, parent_id int)', '0 (id SERIAL)')),
        )
        const size = async () =>
          (await session.rows('show binary logs')).reduce((sum, log) => sum + Number(log[1]), 0)
        const before = await size()
        const all = { ...rekey, tables: 'all' } as const
        if (kind === 'mysql') await session.apply(all)
        else
          await session.migrate(
            asMigration(await session.plan(all), all, await introspect(session.connection), []),
          )
        expect(await changeStatus(session.connection)).toMatchObject([{ state: 'done' }])
        expect(await session.rows('select count(*) from keywright_changes')).toEqual([['1']])
        return (await size()) - before
      }
      const [few, many] = [await logged(5), await logged(20)]
      expect(many).toBeLessThan(few * 5)
      expect(many).toBeLessThan(20e6)
    })
  })
}
