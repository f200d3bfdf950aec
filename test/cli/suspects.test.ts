import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, vi } from 'vitest'
import { databaseKinds } from '../harness/index.ts'
import { doctor, runFix } from '../migrate/doctor/support.ts'
import { bin, inProcess, json, start, testProject } from './run.ts'
import { openShop } from './shop.ts'

const CHANGE = 'rekey users --to tsid'
const DOWN = '\u001b[B'

async function messyShop(kind: (typeof databaseKinds)[number]) {
  const database = await openShop(kind)
  const audit = database.dialect.quote("it's $(audit), a.b")
  await database.exec(`
    create table ${audit} (id integer primary key, user_id integer, tenant_id integer);
    insert into ${audit} values (1, 2, 1), (2, 1, 7);
    create table comments (id integer primary key, owner_type varchar(20), owner_id integer);
    insert into comments values (1, 'User', 1), (2, 'Order', 1)`)
  const links = async () => {
    const rows = await database.query(`
      select name, tenant_id as n from ${audit} join users on users.id = user_id
      union all select name, 0 from comments join users on users.id = owner_id and owner_type = 'User'
      union all select item, 0 from comments join orders on orders.id = owner_id and owner_type = 'Order'`)
    return rows.map(({ name, n }) => `${name} ${n}`).sort()
  }
  return { database, links, before: await links(), folder: testProject() }
}

const suspect = (column: string) => ({ table: expect.any(String), column, reason: expect.any(String) })
const SUSPECTS = expect.arrayContaining(['user_id', 'tenant_id', 'owner_id'].map(suspect))

describe.each(databaseKinds.filter((kind) => kind !== 'pglite'))(
  'suspects on the command line, on %s',
  (kind) => {
    it('lists them in plan, refuses generate and apply, and prints a command that settles them', async () => {
      const { database, links, before, folder } = await messyShop(kind)
      const url = `--url ${database.url}`
      expect((await json(folder, `plan ${CHANGE} ${url}`)).suspects).toEqual(SUSPECTS)
      expect((await inProcess(folder, `plan ${CHANGE} ${url}`)).stdout).toMatch(
        /Possible references.*\n {2}keywright plan rekey/s,
      )
      const online = kind === 'postgres' ? ['apply --yes --online', 'generate --orm sql --online'] : []
      for (const command of ['generate --orm sql', 'apply --yes', ...online]) {
        const { status, stdout } = await inProcess(folder, `${command} ${CHANGE} ${url} --json`)
        expect([status, JSON.parse(stdout).error]).toMatchObject([
          1,
          { code: 'MIGRATION_REFUSED', suspects: SUSPECTS },
        ])
      }
      expect(existsSync(join(folder, 'migrations'))).toBe(false)

      const { stderr } = await inProcess(folder, `apply ${CHANGE} --also=comments.owner_id ${url} --yes`)
      const fix = /^ {2}(keywright .*)$/m.exec(stderr)![1]!
      await runFix(folder, database, { fix, fixKind: 'command' } as any, { KEYWRIGHT_URL: database.url })

      expect(await links()).toEqual(before)
      expect(await database.query('select id from users where id < 3')).toEqual([])
    })

    it('are findings of doctor', async () => {
      const { database, folder } = await messyShop(kind)
      const { findings } = await doctor(folder, database.url)
      expect(findings.map(({ code, severity, column }) => `${severity} ${code} ${column}`).sort()).toEqual([
        'info UNDECLARED_REFERENCE owner_id',
        'info UNDECLARED_REFERENCE user_id',
      ])
    })
  },
)

describe.each(databaseKinds.filter((kind) => kind === 'postgres'))('the command to paste for %s', (kind) => {
  it('holds no password', async () => {
    const { database, folder } = await messyShop(kind)
    const url = new URL(database.url)
    url.password ||= 'sesame'
    const { stdout, stderr } = await inProcess(folder, `apply ${CHANGE} --url ${url} --yes --json`)
    expect(stderr).toMatch(/keywright apply .* --url "\$KEYWRIGHT_URL"\n.*set KEYWRIGHT_URL/)
    expect(stdout + stderr).not.toContain(url.password)
  })
})

describe.each(databaseKinds.filter((kind) => kind === 'sqlite'))('the command to paste for %s', (kind) => {
  it('makes no choice that nothing points to, and does not run until the user has made it', async () => {
    const database = await openShop(kind)
    await database.exec(`
      create table tickets (status_id integer, parent_id integer, tax_id text, created_by integer, owner_id integer);
      insert into tickets values (1, 1, null, 0, null), (2, null, null, 2, null), (90, null, null, 1, null)`)
    const folder = testProject()
    const { stderr } = await inProcess(folder, `apply ${CHANGE} --url ${database.url} --yes`)
    const open = ['status_id', 'parent_id', 'tax_id'].map((name) => `'--<also|leave>' tickets.${name}`)
    expect(stderr).toContain(`--yes --also tickets.created_by --also tickets.owner_id ${open.join(' ')}`)

    const pasted = `apply ${CHANGE} --url ${database.url} --yes --leave tickets.* --<also|leave> tickets.status_id`
    expect((await inProcess(folder, pasted)).status).toBe(2)
  })
})

describe.each(databaseKinds.filter((kind) => kind === 'sqlite'))('--also and --leave on %s', (kind) => {
  it("take the names of the ORM's schema", async () => {
    const { database } = await messyShop(kind)
    const folder = testProject({
      'prisma/schema.prisma': `datasource db {\n provider = "sqlite"\n}
        model Person {\n id Int @id\n @@map("users")\n}
        model Remark {\n id Int @id\n sort String @map("owner_type")\n about Int @map("owner_id")\n @@map("comments")\n}`,
    })
    const plan = (...flags: string[]) =>
      inProcess(folder, [...`plan ${CHANGE} --orm prisma --url ${database.url}`.split(' '), ...flags])

    expect((await plan('--also', 'Remark.about=Person where sort=User')).stdout).toContain(
      'where owner_type=User',
    )
    expect((await plan('--leave', '*.about')).stdout).toMatch(/--leave '\*.about'(?!.*owner_id)/)
    const { stderr } = await plan('--also', 'Remark.about')
    expect(stderr).toContain("--also 'comments.owner_id where owner_type=User'")
    expect(stderr).not.toContain('Remark.about')
  })
})

describe.each(databaseKinds.filter((kind) => kind === 'sqlite'))('suspects on a terminal, on %s', (kind) => {
  it('asks about each in spite of --yes, with the number of its values that match', async () => {
    const { database, links, before } = await messyShop(kind)
    const folder = testProject({
      'terminal.cjs': `process.stdin.isTTY = process.stderr.isTTY = true
        process.stdin.setRawMode = () => {}
        process.stderr.columns = 200`,
    })
    const args = `apply ${CHANGE} --yes --url ${database.url}`.split(' ')
    const { child, output, done } = start(folder, [
      process.execPath,
      '--require=./terminal.cjs',
      bin,
      ...args,
    ])
    const answer = async (question: string, keys: string) => {
      await vi.waitFor(() => expect(output.stderr).toContain(question), { timeout: 60_000 })
      child.stdin.write(keys)
    }
    await answer('user_id (2 of 2 sampled values match)', '\r')
    await answer('tenant_id (1 of 2 sampled values match)', '\r')
    await answer('owner_id (1 of 1 sampled value match)', `${DOWN}\r`)
    await answer('Which of these are true?', ' \r')
    // Unlike a terminal, an open pipe keeps the process alive.
    child.stdin.end()

    const { status, stderr } = await done
    expect(status, stderr).toBe(0)
    expect(stderr).toMatch(
      /the command is:\n.*--also 'comments.owner_id where owner_type=User' --leave .*tenant_id/,
    )
    expect(await links()).toEqual(before)
    expect(await database.query('select id from users where id < 3')).toEqual([])
  })
})
