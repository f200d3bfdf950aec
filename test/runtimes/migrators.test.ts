// Generated migrations under the migrators of Drizzle's serverless drivers.
import {
  asMigration,
  type ChangeRequest,
  introspect,
  type PlanOptions,
  prepareChange,
  renderScript,
  withTimeouts,
} from '@keywright/migrate/internal'
import { flake53, uuidv7 } from 'keywright'
import { expect, it } from 'vitest'
import { openShop, PURCHASES, UUID } from '../cli/shop.ts'
import { type Database, type DatabaseKind, databaseKinds, orms } from '../harness/index.ts'
import { isCompatPass, sampled } from '../harness/selection.ts'
import { connectionOf } from '../migrate/support/session.ts'
import { compatDeployments } from './deployments.ts'
import { isWorkerd, load } from './runtimes.ts'
import { reachOf, statementsOf } from './site.ts'

const BREAKPOINT = '--> statement-breakpoint'

/** By client: its folder in Drizzle, and what `generate` finds out about it from the project. */
const MIGRATORS: Record<string, [string, PlanOptions['migrator']?]> = {
  d1: ['d1', { forbidsSavepoints: true }],
  durableObject: ['durable-sqlite', { forbidsSavepoints: true }],
  libsqlServer: ['libsql', { forbidsSettings: true }],
  neonHttp: ['neon-http'],
  planetscale: ['planetscale-serverless'],
}

const CHANGES: readonly ChangeRequest[] = [
  { kind: 'setup' },
  { kind: 'add-version', tables: ['orders'] },
  { kind: 'rekey', tables: ['users'], to: uuidv7() },
  { kind: 'adopt', tables: ['orders'], to: flake53() },
]

const LIKES = 'create table likes (user_id integer, foreign key (user_id) references users (id))'

async function shop(kind: DatabaseKind): Promise<Database> {
  const database = await openShop(kind)
  await database.exec(`
    create view purchases as select name, item from orders join users on users.id = orders.user_id;
    create table notes (a text, b text, c text, d text, e text, f text, g integer, h integer, i integer)`)
  return database
}

/** The scripts that `generate` writes for Drizzle, each after the one before it has run, and their ways back. */
async function generate(kind: DatabaseKind, migrator: PlanOptions['migrator']) {
  const database = await shop(kind)
  const connection = connectionOf(database)
  const scripts: string[] = []
  const waysBack: string[] = []
  const options = { transaction: 'inherited', separator: BREAKPOINT } as const
  for (const change of CHANGES) {
    const { plan } = await prepareChange(connection, change, { migrator })
    const migration = withTimeouts(asMigration(plan, change, await introspect(connection), scripts), plan)
    const script = renderScript(migration, options)
    for (const statement of ['begin', ...script.split(BREAKPOINT), 'commit']) await database.exec(statement)
    scripts.push(script)
    waysBack.unshift(renderScript(migration, { ...options, direction: 'down' }))
  }
  return { scripts, waysBack }
}

const deployments = sampled(
  compatDeployments.filter(({ client, kind }) => MIGRATORS[client!] && databaseKinds.includes(kind)),
  /0\.45 with (?!a Durable|PlanetScale)|1 with a Durable/,
)

if (isCompatPass && orms.includes('drizzle')) {
  for (const { name, runtime, kind, client, standIn, oldDrizzle } of deployments) {
    it(`stops at a failed check, and then keeps every row and link: ${name}`, async () => {
      const [folder, limits] = MIGRATORS[client!]!
      const { scripts, waysBack } = await generate(kind, limits)
      const database = await shop(kind)
      const reach = await reachOf(database, standIn)
      const source = `
        import { migrate } from 'drizzle-orm/${folder}/migrator'
        import { ${client} } from './clients.ts'
        import { runMigrator } from './run-migrator.ts'
        import { runInWorker } from './worker-sql.ts'
        async function main({ reach, scripts, statements }, binding) {
          if (statements) return runInWorker(binding, statements)
          return runMigrator(migrate, (await ${client}({ ...reach, binding }, {})).db, scripts)
        }`
      const call = await load(runtime, source, oldDrizzle)
      const query = async (sql: string): Promise<any[]> =>
        isWorkerd(runtime) ? (await call({ statements: [sql] }))[0] : database.query(sql)
      const purchases = async () =>
        (await query('select * from purchases order by item')).map(({ name, item }) => `${name} ${item}`)
      if (isWorkerd(runtime)) await call({ statements: await statementsOf(database) })

      await query(LIKES)
      // In Drizzle 0.45 a Durable Object's migrator keeps the reason to itself.
      const hidesReason = runtime === 'durableObject' && oldDrizzle
      expect(await call({ reach, scripts })).toMatch(hidesReason ? 'Rollback' : /Keywright: .* made for/)
      expect(await query('select id from users order by id')).toEqual([{ id: 1 }, { id: 2 }])
      expect(await purchases()).toEqual(PURCHASES)

      await query('drop table likes')
      expect(await call({ reach, scripts })).toBe(null)
      expect(await query('select id from users')).toEqual(Array(2).fill({ id: expect.stringMatching(UUID) }))
      expect(await purchases()).toEqual(PURCHASES)
      await query("delete from users where name = 'Grace'")
      await query("update orders set item = 'cogs'")
      expect(await query('select item, version from orders')).toEqual([{ item: 'cogs', version: 2 }])

      // Cloudflare takes SQL only in batches, so there the way back is written as a migration is.
      if (!limits?.forbidsSavepoints) return
      expect(await call({ reach, scripts: [...scripts, ...waysBack.slice(0, 2)] })).toBe(null)
      expect(await query('select user_id from orders')).toEqual([{ user_id: 1 }])
    })
  }
}

if (databaseKinds.includes('sqlite')) {
  it('stops a migration for D1 where no transaction is open', async () => {
    const { scripts } = await generate('sqlite', { forbidsSavepoints: true })
    const database = await shop('sqlite')
    await expect(database.exec(scripts.join('\n'))).rejects.toThrow(/Run it with their migrator/)
    expect(await database.query('select id from users order by id')).toEqual([{ id: 1 }, { id: 2 }])
  })
}

if (databaseKinds.includes('mariadb')) {
  it('stops a migration for MySQL under a client that keeps no session', async () => {
    const [, script] = (await generate('mariadb', undefined)).scripts
    const database = await shop('mariadb')
    const sendEach = async () => {
      for (const statement of script!.split(BREAKPOINT)) await (await database.connect()).exec(statement)
    }
    await expect(sendEach()).rejects.toThrow(/Keywright: .* one session/)
    expect(Object.keys((await database.query('select * from orders'))[0]!)).not.toContain('version')
  })
}
