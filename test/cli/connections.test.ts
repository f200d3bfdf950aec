import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { type DatabaseKind, databaseKinds } from '../harness/index.ts'
import { contents, inProcess, json, keywright, testDatabase, testProject, windows } from './run.ts'
import { openShop, PURCHASES, purchases, UUID, userKeys } from './shop.ts'

const among = (...kinds: DatabaseKind[]) => databaseKinds.filter((kind) => kinds.includes(kind))

// The other tests use pg, mysql2 and better-sqlite3.
const DRIVERS = { postgres: 'postgres', mariadb: 'mariadb', sqlite: 'libsql' } as const
/** Loaded into the command, to tell which packages that loads. */
const SPY = "process.on('exit', () => console.error(Object.keys(require.cache).join()))"

describe.each(among('postgres', 'mariadb', 'sqlite'))('another driver for %s', (kind) => {
  it('is used if the project has it', async () => {
    const driver = DRIVERS[kind as keyof typeof DRIVERS]
    const database = await openShop(kind)
    const folder = testProject({ 'spy.cjs': SPY }, [driver])
    const env = { DATABASE_URL: database.url, NODE_OPTIONS: '--require=./spy.cjs' }
    const { status, stderr } = await keywright(folder, 'apply rekey --all --to uuidv7 --yes', env)
    expect(status, stderr).toBe(0)
    expect(stderr).toContain(`/node_modules/${driver}/`)
    expect(stderr).not.toMatch(/node_modules\/(pg|mysql2|better-sqlite3)\//)
    expect(await purchases(database)).toEqual(PURCHASES)
    expect((await userKeys(database))[0]).toMatch(UUID)
    expect((await keywright(folder, 'advance', env)).status).toBe(0)
  })
})

describe.each(among('pglite'))('a folder of %s', () => {
  it('is opened from a pglite: URL', async () => {
    const folder = testProject()
    expect((await json(folder, 'apply setup --yes --url pglite:data')).outcome).toBe('applied')
  })

  it('is not made among other files', async () => {
    const folder = testProject({ 'src/main.ts': '' })
    const before = contents(folder)
    expect(await inProcess(folder, 'plan setup --url pglite:src')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('holds other files'),
    })
    expect(contents(folder)).toEqual(before)
  })
})

describe.each(among('postgres'))('a URL of %s', (kind) => {
  it("takes Prisma's ?schema= and other parameters, and fails where TLS is required and absent", async () => {
    const database = await testDatabase(
      kind,
      'create schema "Sales"; create table "Sales".leads (id int primary key)',
    )
    const url = `${database.url.replace(/^postgres:/, 'postgresql:')}?connection_limit=5&schema=Sales`
    const folder = testProject({
      '.env': windows(`# the database\nexport DATABASE_URL = "${url}&sslmode=disable"\n`),
    })
    await json(folder, 'apply add-version leads --yes')
    expect(await database.query('select version from "Sales".leads')).toEqual([])
    expect(await inProcess(folder, `status --url ${url}x`)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('no schema "Salesx"'),
    })
    expect(await inProcess(folder, `status --url ${url}&sslmode=verify-full`)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/SSL|certificate/),
    })
  })
})

describe.each(among('mariadb', 'mysql'))('a password on %s', (kind) => {
  it('works encoded or as typed, and is never printed', async () => {
    const database = await testDatabase(kind)
    const [user, password] = [database.name, 'hunter2@#/:$ &?']
    const accounts = `'${user}'@'%', '${user}'@'localhost'`
    await database.exec(`create user ${accounts.replaceAll(/'(%|localhost)'/g, (host) => `${host} identified by '${password}'`)};
      grant all on ${database.name}.* to ${accounts}`)
    onTestFinished(() => database.exec(`drop user ${accounts}`))
    const { host } = new URL(database.url)
    const folder = testProject()
    for (const [typed, status] of [
      [encodeURIComponent(password), 0],
      [password, 0],
      [`${password}x`, 1],
    ] as const) {
      const result = await keywright(folder, 'status', {
        DATABASE_URL: `mysql://${user}:${typed}@${host}/${database.name}?allowPublicKeyRetrieval=true`,
        KEYWRIGHT_DEBUG: '1',
      })
      expect(result.status, result.stderr).toBe(status)
      expect(result.stdout + result.stderr).toContain(`${user}@`)
      expect(result.stdout + result.stderr).not.toContain('hunter2')
    }
  })
})

describe.each(among('sqlite'))('.env beside %s', () => {
  const databaseIn = async (cwd: string, env?: Record<string, string>) => {
    const { stdout, stderr } = await (env ? keywright(cwd, 'plan setup', env) : inProcess(cwd, 'plan setup'))
    return /^setup on (.*)/.exec(stdout)?.[1] ?? stderr
  }

  it.each([
    ['quotes and a comment', "DATABASE_URL='file:./my shop.db' # local\n"],
    ['a byte-order mark and CRLF', windows('DATABASE_URL=file:my%20shop.db\nOTHER=1\n')],
    ['UTF-16', Buffer.from(windows('DATABASE_URL="file:my shop.db"\n'), 'utf16le')],
    // biome-ignore lint/suspicious/noTemplateCurlyInString: this is the syntax of .env files
    ['a variable', 'NAME=my shop\nDATABASE_URL=sqlite:${NAME}.db?connection_limit=1'],
  ])('is read with %s', async (_name, text) => {
    expect(await databaseIn(testProject({ '.env': text }))).toBe('my shop.db')
  })

  it("gives way to the environment, and is found at a monorepo's root", async () => {
    const folder = testProject({
      'pnpm-workspace.yaml': '',
      '.env': 'DATABASE_URL=file:root.db',
      'apps/api/package.json': '{}',
    })
    const api = join(folder, 'apps/api')
    expect(await databaseIn(api)).toBe('root.db')
    expect(await databaseIn(api, { DATABASE_URL: 'file:given.db' })).toBe('given.db')
    expect(await inProcess(api, 'status')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('There is no database at'),
    })
  })
})

it('says how to build a driver that was installed without its scripts', async () => {
  const unbuilt = "throw new Error('Could not locate the bindings file. Tried:\\n → a.node')"
  const drivers = ['better-sqlite3', 'libsql', 'sqlite3'].map((name) => [
    `node_modules/${name}/index.js`,
    unbuilt,
  ])
  const folder = testProject({ 'app.db': '', ...Object.fromEntries(drivers) })
  const { status, stderr } = await keywright(folder, 'doctor --url file:app.db')
  expect(status).toBe(1)
  expect(stderr).toContain('Run "npm rebuild better-sqlite3"')
  expect(stderr).not.toMatch(/Check the URL|a\.node/)
})
