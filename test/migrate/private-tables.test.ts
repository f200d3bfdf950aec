import { applyChange, changeStatus, diagnose, finishChange } from '@keywright/migrate/internal'
import { uuidv7 } from 'keywright'
import { describe, expect, it, onTestFinished } from 'vitest'
import { inProcess, json, testProject } from '../cli/run.ts'
import { isManaged } from '../harness/selection.ts'
import { kinds, open } from './support/session.ts'

const rekey = { kind: 'rekey', tables: ['users'], to: uuidv7() } as const
const OLD_KEYS = "select external_id from keywright_key_maps where map = 'rekey:users' order by 1"
const FORGE = "update keywright_changes set record = ''"

/** Roles belong to the whole server, and other tests may need this one too. */
const CREATE_ANON = `do $$ begin create role anon;
  exception when duplicate_object or unique_violation then null; end $$`

/** A database whose owner is no superuser, and whose default privileges give every new table to `grantees`. */
async function managed(grantees: string) {
  const admin = await open('postgres')
  const [owner, app] = [`${admin.database.name}_owner`, `${admin.database.name}_App`]
  await admin.database.exec(`${CREATE_ANON}; create role ${owner}; create role "${app}" login`)
  if (isManaged) await admin.database.exec(`grant anon, ${owner}, "${app}" to current_user`)
  onTestFinished(() => admin.run(`drop role ${owner}, "${app}"`))
  const db = await open('postgres')
  const { name } = db.database
  const to = grantees.replace('APP', `"${app}"`)
  await db.database.exec(`alter database ${name} owner to ${owner}; set role ${owner};
    revoke connect on database ${name} from public; grant connect on database ${name} to "${app}";
    create table users (id serial primary key, name text); insert into users (name) values ('ada'), ('bob');
    alter default privileges grant all on tables to ${to}; alter default privileges grant all on schemas to ${to}`)
  const other = await db.database.connect()
  return {
    ...db,
    app,
    /** The first values of the rows, or the error. */
    async as(role: string, sql: string) {
      await other.query(`set role "${role}"`)
      const firstValues = (rows: object[]) => rows.map((row) => Object.values(row)[0])
      return other.query(sql).then(firstValues, (error: Error) => error.message)
    },
    exposed: async () =>
      (await diagnose(db.connection)).findings.filter(({ code }) => code === 'TABLES_EXPOSED'),
  }
}

describe.each(kinds.filter((kind) => kind === 'postgres'))("Keywright's tables on %s", () => {
  it.each(['apply', 'a migration'])('give a data API nothing after %s', async (route) => {
    const db = await managed('anon, APP')
    await db.run(`grant select on users to anon, "${db.app}"`, 'alter table users enable row level security')
    await db.run(`create policy own on users to "${db.app}" using (name = 'bob')`)
    await (route === 'apply' ? db.apply(rekey) : db.migrate(await db.plan(rekey)))
    for (const sql of [OLD_KEYS, FORGE, 'update keywright_counters set next_value = 1'])
      expect(await db.as('anon', sql)).toMatch(/permission denied/)
    expect(await db.as(db.app, FORGE)).toMatch(/permission denied/)
    expect(await db.as(db.app, OLD_KEYS)).toEqual(['2'])
    expect(await db.rows(OLD_KEYS)).toEqual([['1'], ['2']])
    expect(await db.exposed()).toEqual([])
  })

  it('are closed by setup, while a role that used them through PUBLIC goes on', async () => {
    const db = await managed('public')
    await db.database.setUp()
    await db.run("insert into keywright_key_maps values ('rekey:users', '7', '1', 1)")
    expect(await db.exposed()).toMatchObject([
      { message: expect.stringContaining('public may use'), fix: { args: ['apply', 'setup'] } },
    ])
    await db.apply({ kind: 'setup' })
    expect(await db.exposed()).toEqual([])
    expect(await db.as('anon', 'select from keywright_counters')).toMatch(/permission denied/)
    expect(await db.as(db.app, FORGE)).toMatch(/permission denied/)
    const mapping = "insert into keywright_key_maps values ('crm', 'A', '1', 1) returning external_id"
    expect(await db.as(db.app, mapping)).toEqual(['A'])
    expect(await db.as(db.app, OLD_KEYS)).toEqual([])
    await db.run(`grant select on users to "${db.app}"`)
    expect(await db.as(db.app, OLD_KEYS)).toEqual(['7'])
  })

  it('hide old keys from a role that is granted later, and take no role of a data API', async () => {
    const db = await managed('anon')
    await db.apply(rekey)
    expect(await db.rows('select from pg_policy')).toEqual([])
    await db.run(`grant select on keywright_key_maps to "${db.app}"`)
    expect(await db.exposed()).toMatchObject([{ message: expect.stringContaining('old keys of users') }])
    await db.run(`revoke select on keywright_key_maps from "${db.app}"`)
    await db.apply({ kind: 'setup', grant: [db.app] })
    expect(await db.as(db.app, OLD_KEYS)).toEqual([])
    await expect(db.apply({ kind: 'setup', grant: ['anon'] })).rejects.toThrow(/a data API/)
    await expect(db.apply({ kind: 'setup', grant: ["no'body"] })).rejects.toThrow(/has no role "no'body"/)
  })

  it('show no old key of a table that was renamed, until its map is renamed too', async () => {
    const db = await managed('anon, APP')
    await db.run(`grant select on users to "${db.app}"`, 'alter table users enable row level security')
    await db.run(`create policy own on users to "${db.app}" using (name = 'bob')`)
    await db.apply(rekey)
    await db.run(
      "insert into keywright_key_maps values ('crm', 'A', '1', 1)",
      'alter table users rename to people',
    )
    expect(await db.as(db.app, OLD_KEYS)).toMatch(/was renamed or dropped.*where map = 'rekey:users'/)
    expect(await db.as(db.app, OLD_KEYS.replace('rekey:users', 'crm'))).toEqual(['A'])
    await db.run("update keywright_key_maps set map = 'rekey:people' where map = 'rekey:users'")
    expect(await db.as(db.app, OLD_KEYS.replace('users', 'people'))).toEqual(['2'])
  })

  it("tell the application's role that the journal is the owner's", async () => {
    const db = await managed('anon')
    await db.apply({ kind: 'setup', grant: [db.app] })
    await db.run(`set role "${db.app}"`)
    const advice = /permission denied for table keywright_changes.*Connect as the role that migrates/
    await expect(changeStatus(db.connection)).rejects.toThrow(advice)
    await expect(db.apply(rekey)).rejects.toThrow(advice)
  })

  it('include the work tables of an online change', async () => {
    const db = await managed('anon, APP')
    await db.run(
      `grant all on users, users_id_seq to "${db.app}"`,
      'alter table users enable row level security',
    )
    await db.run(`create policy own on users to "${db.app}" using (name <> 'ada')`)
    await applyChange(db.connection, rekey, { online: true })
    const [[work] = []] = await db.rows(
      "select tablename from pg_tables where schemaname = 'keywright_online'",
    )
    for (const role of ['anon', db.app])
      expect(await db.as(role, `select from keywright_online.${work}`)).toMatch(/permission denied/)
    expect(await db.as(db.app, "insert into users (name) values ('cy') returning id")).toEqual([3])
    expect(await db.as(db.app, OLD_KEYS)).toEqual(['2', '3'])
    await finishChange(db.connection)
    expect(await db.as(db.app, OLD_KEYS)).toEqual(['2', '3'])
  })

  it('get a migration for a grant, and for a setup that left them open', async () => {
    const { database } = await open('postgres')
    await database.setUp()
    const folder = testProject({
      '.env': `DATABASE_URL=${database.url}\n`,
      'migrations/0001_keywright_setup.up.sql': '-- keywright-shapes v1: setup\n',
    })
    for (const command of ['generate setup --orm sql', 'generate setup --orm sql --grant shop']) {
      expect((await json(folder, command)).files).not.toEqual([])
      expect((await inProcess(folder, command)).stdout).toContain('Nothing to generate')
    }
  })
})

describe.each(kinds.filter((kind) => kind !== 'postgres'))('setup --grant on %s', (kind) => {
  it('is refused for a role that does not exist', async () => {
    const { apply, database } = await open(kind)
    await expect(apply({ kind: 'setup', grant: [`${database.name}@localhost`] })).rejects.toThrow(
      /has no roles|matching row in the user table|create a user/,
    )
  })
})

describe.each(kinds.filter((kind) => kind === 'mysql' || kind === 'mariadb'))('old keys on %s', (kind) => {
  it('are not recorded while an account could read them and not their table', async () => {
    const session = await open(kind, 'create table users (id SERIAL)', 'insert into users values (1)')
    const { apply, run, connection, database } = session
    const account = `${database.name}@localhost`
    const migration = await session.plan(rekey)
    await run(`create user ${account}`)
    onTestFinished(() => run(`drop user ${account}`))
    await apply({ kind: 'setup', grant: [account] })
    await expect(apply(rekey)).rejects.toThrow(new RegExp(`would see its old keys.*${database.name}`, 's'))
    await expect(session.migrate(migration)).rejects.toThrow('would see its old keys')
    expect(await session.rows(OLD_KEYS)).toEqual([])

    const codes = async () => (await diagnose(connection)).findings.map(({ code }) => code)
    await run(`grant select on users to ${account}`)
    await apply(rekey)
    expect(await codes()).not.toContain('TABLES_EXPOSED')
    await run(`revoke select on users from ${account}`)
    expect(await codes()).toContain('TABLES_EXPOSED')
  })
})
