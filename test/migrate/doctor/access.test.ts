import { mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { contents, inProcess, keywright } from '../../cli/run.ts'
import { createDatabase, isServer } from '../../harness/index.ts'
import { kinds, open } from '../support/session.ts'
import { doctor, found, nameOf, project, runFix } from './support.ts'

const TABLES = [
  'create table events (id int primary key)',
  'insert into events values (1500000000)',
  'create table tags (name varchar(20) not null unique)',
  'create table stock (id SERIAL, tag varchar(5), foreign key (tag) references tags (name))',
]
const FINDINGS = ['KEY_HEADROOM events.id', 'FOREIGN_KEY_TYPE stock.tag', 'NO_PRIMARY_KEY tags']

describe.each(kinds.filter(isServer))('doctor on %s', (kind) => {
  it('works for a user who may only select, and keeps the password to itself', async () => {
    // The user outlives a database, so it is dropped from another one, after that which holds its grants.
    const admin = await createDatabase(kind)
    const user = admin.name
    const account = kind === 'postgres' ? user : `${user}@'127.0.0.1', ${user}@localhost`
    onTestFinished(() => admin.exec(`drop user ${account}`).finally(admin.drop))
    const { database } = await open(kind, ...TABLES)
    await database.setUp()
    await database.exec(
      kind === 'postgres'
        ? `create user ${user} password 'sesame'; alter user ${user} set default_transaction_read_only = on;
          grant select on all tables in schema public to ${user}`
        : `create user ${account.replace(',', " identified by 'sesame',")} identified by 'sesame';
          grant select on ${database.name}.* to ${account}`,
    )
    // This server's certificate is its own.
    const search = kind === 'mysql' ? 'ssl={"rejectUnauthorized":false}' : ''
    const url = Object.assign(new URL(database.url), { username: user, password: 'sesame', search }).href
    const cwd = project()

    const report = await doctor(cwd, url)

    expect(report.findings.map(nameOf)).toEqual(FINDINGS)
    expect(report.unchecked).toEqual(
      kind === 'postgres' ? ['stock_id_seq: this user may not select from the sequence'] : [],
    )
    expect(JSON.stringify(report)).not.toContain('sesame')
    expect(report.findings[0]!.fix).toBe('keywright apply widen events --url "$KEYWRIGHT_URL"')
    await expect(runFix(cwd, database, report.findings[0]!)).rejects.toThrow(/gave 2/)
    await runFix(cwd, database, report.findings[0]!, { KEYWRIGHT_URL: database.url })
    expect((await doctor(cwd, url)).findings.map(nameOf)).toEqual(FINDINGS.slice(1))
  })
})

it.each(kinds.filter((kind) => kind === 'postgres'))(
  'names the one table that it cannot read on %s',
  async (kind) => {
    const { connection } = await open(kind, ...TABLES, 'create table gone (id int primary key)')
    // Another session drops the table after the catalog was read.
    const query = (sql: string) => connection.query(sql.replace('"gone"', '"dropped"'))
    expect(await found({ connection: { ...connection, query } })).toEqual([
      ...FINDINGS,
      'gone: relation "dropped" does not exist',
    ])
  },
)

describe.each(kinds.filter((kind) => kind === 'sqlite'))('the command on %s', (kind) => {
  it('prints the evidence and the fix, and leaves the file as it was', async () => {
    const { database, run } = await open(
      kind,
      'create table events (id SERIAL)',
      'create table notes (id int)',
    )
    await run('insert into events values (7000000000000000000)')
    const before = readFileSync(database.file!)
    const cwd = project({ '.env': `DATABASE_URL=${database.url}` })

    const { status, stdout } = await keywright(cwd, 'doctor')

    expect(status).toBe(1)
    expect(stdout).toContain('warning KEY_HEADROOM events.id\n  [######################........] 75.8%\n')
    expect(stdout).toContain('  Fix: keywright apply composite-key notes --columns id\n')
    expect(stdout).toContain('2 findings in 2 tables')
    expect(readFileSync(database.file!).equals(before)).toBe(true)

    const some = await doctor(cwd, database.url, '--ignore', 'key-headroom,NO_PRIMARY_KEY:other')
    expect(some).toMatchObject({
      ignored: 1,
      findings: [{ code: 'NO_PRIMARY_KEY', table: 'notes', column: null }],
    })
    expect(await inProcess(cwd, 'doctor --ignore HEADROOM')).toMatchObject({ status: 2 })
  })

  it.each(['file:missing.db', 'pglite:empty'])('creates no database at %s', async (url) => {
    const cwd = project()
    mkdirSync(join(cwd, 'empty'))
    const before = contents(cwd)
    const { status, stderr } = await inProcess(cwd, ['doctor', '--url', url])
    expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining('There is no database') })
    expect(contents(cwd)).toEqual(before)
  })
})
