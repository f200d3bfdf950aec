import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { createDatabase, databaseKinds } from '../../harness/index.ts'
import { contents, inProcess, json, keywright, node, writeFiles } from '../run.ts'
import { manifest, projectOf, SCHEMAS, withSqlite } from './projects.ts'

const DB = {
  'src/db.ts': `import { drizzle } from 'drizzle-orm/better-sqlite3'\nexport const db = drizzle('app.db')\n`,
}

it('shows what it found and its diff, and writes nothing without a terminal or --yes', async () => {
  const { home } = projectOf('drizzle', DB)
  const files = contents(home)
  const { status, stdout, stderr } = await keywright(home, 'init')
  expect([status, stderr]).toEqual([2, expect.stringContaining('Add --yes')])
  expect(stdout).toMatch(/^Drizzle \d+\.\d+\.\d+\n {2}database {2}app.db\n {2}schema {4}src\/schema.ts\n/)
  expect(stdout).toContain('\n+export const kw = await keywright(db, { schema })\n')
  expect((await inProcess(home, 'init --dry-run --yes')).status).toBe(0)
  expect(contents(home)).toEqual(files)
})

it('prints the code that it cannot place', async () => {
  const { stdout } = await inProcess(projectOf('drizzle', {}).home, 'init --yes')
  expect(stdout).toMatch(/To do by hand\n {2}No call of drizzle\(\) is found.*\n\n {4}import \{ keywright \}/)
})

it('hides passwords in its diff, and keeps them in the file', async () => {
  const settings = `{ url: 'postgres://app:hunter2@db/app', password: process.env.PW ?? "hunter2" }`
  const { home, read } = projectOf('drizzle', { 'src/db.ts': DB['src/db.ts'].replace("'app.db'", settings) })
  const { stdout, stderr } = await inProcess(home, 'init --yes --json')
  expect(stderr).toContain('password: process.env.PW ?? "***"')
  expect(stdout + stderr).not.toContain('hunter2')
  expect(read('src/db.ts')).toContain(settings)
})

it("leaves a client on Prisma 6's Rust engine as it is", async () => {
  const { home } = projectOf('prisma', {
    'node_modules/@prisma/client/package.json': '{ "version": "6.19.1" }',
    'src/db.ts': `import { PrismaClient } from '@prisma/client'\nexport default new PrismaClient({ adapter })\n`,
  })
  expect(await json(home, 'init --dry-run')).toMatchObject({
    edits: [{ file: 'prisma/schema.prisma' }],
    manual: [{ file: 'src/db.ts', reason: expect.stringContaining('engineType = "client"') }],
  })
})

it('finds the package with the schema in a monorepo, and asks which of several', async () => {
  const { root, read } = projectOf('drizzle', DB, 'packages/db')
  rmSync(join(root, 'packages/db/.env'))
  writeFiles(root, {
    'package.json': '{ "workspaces": ["apps/*", "packages/*"] }',
    '.env': `DATABASE_URL=file:${join(root, 'packages/db/app.db')}\n`,
    'apps/web/package.json': manifest('drizzle'),
  })
  expect((await inProcess(root, 'init --yes')).stdout).toContain('Next, in packages/db: ')
  expect(read('src/db.ts')).toContain('keywright(db')
  writeFiles(join(root, 'apps/api'), { 'package.json': manifest('typeorm'), ...SCHEMAS.typeorm })
  expect(await inProcess(root, 'init --yes')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(
      'init apps/api --orm typeorm\n  keywright init packages/db --orm drizzle',
    ),
  })
  expect(await json(root, 'init packages/db')).toMatchObject({ folder: 'packages/db', status: 'unchanged' })
})

it.each(databaseKinds.filter((kind) => kind !== 'pglite'))(
  "reads %s from the ORM's own settings",
  async (kind) => {
    const database = await createDatabase(kind)
    const url = new URL(database.url)
    const settings = database.file
      ? `type: 'better-sqlite3', database: ${JSON.stringify(database.file)}`
      : `type: '${kind}', host: process.env.KW_UNSET ?? '${url.hostname}', port: Number(process.env.KW_PORT),
       username: '${url.username}', password: process.env.KW_PASSWORD, database: '${url.pathname.slice(1)}'`
    const { home, read } = projectOf('typeorm', {
      '.env': `KW_PORT=${url.port}\nKW_PASSWORD=${decodeURIComponent(url.password)}\n`,
      'src/orm.ts': `import { DataSource } from 'typeorm'\nexport default new DataSource({ ${settings} })\n`,
    })
    const found = await json(home, 'init --yes').finally(() => database.drop())
    expect(found.database).toContain(url.pathname.split('/').at(-1))
    expect(read(found.files[0])).toContain('keywright_counters')
    expect(read('src/orm.ts')).toMatch(/migrations: \[KeywrightSetup\d+\]/)
  },
)

it('gives a new Drizzle project its first migration before the setup', async () => {
  const { home, read } = projectOf('drizzle', DB)
  withSqlite(join(home, 'app.db'), (database) => database.exec('drop table notes'))
  const { files, next } = await json(home, 'init --yes')
  expect([read(files[0]), read(files[1]), next]).toEqual([
    expect.stringContaining('CREATE TABLE `notes`'),
    expect.stringContaining('keywright_counters'),
    'npx drizzle-kit migrate',
  ])
})

it('leaves a CommonJS schema one that Node loads', async () => {
  const { home } = projectOf('drizzle', {
    'drizzle.config.ts': "export default { dialect: 'sqlite', schema: './tables.cjs' }\n",
    'tables.cjs': `const { sqliteTable, text } = require('drizzle-orm/sqlite-core')
module.exports = { notes: sqliteTable('notes', { body: text() }) }\n`,
  })
  await json(home, 'init --yes')
  const { stdout, stderr } = await node(home, ['-p', "Object.keys(require('./tables.cjs')).join()"])
  expect(stdout + stderr).toMatch(/^notes,.*keywrightCounters/)
  expect((await json(home, 'init')).status).toBe('unchanged')
})

it("names the ORM's settings when their database is wrong", async () => {
  const { home } = projectOf('drizzle', {
    '.env': '',
    'drizzle.config.ts': "export default { dialect: 'mysql', dbCredentials: { url: 'db/app' } }\n",
  })
  for (const command of ['init', 'status'])
    expect((await inProcess(home, command)).stderr).toMatch(/^error: drizzle.config.ts must start with/)
})

it('takes every edit back if prisma generate fails', async () => {
  const { home } = projectOf('prisma', {
    'prisma/schema.prisma': SCHEMAS.prisma['prisma/schema.prisma']!.replace('String?', 'Strnig?'),
    'src/db.ts': `import { PrismaClient } from '@prisma/client'\nexport const prisma = new PrismaClient({ adapter })\n`,
  })
  const files = contents(home)
  expect(await inProcess(home, 'init --yes')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Strnig'),
  })
  expect(contents(home)).toEqual(files)
})

it.each([
  [
    'an ORM that is too old',
    { 'node_modules/drizzle-orm/package.json': '{ "version": "0.30.1" }' },
    1,
    'has Drizzle 0.30.1',
  ],
  [
    "a file of the user's under the name of its own",
    { 'src/keywright-tables.ts': 'export const mine = 1\n' },
    1,
    'Rename it',
  ],
  ['no database', { '.env': '' }, 2, 'No database is given'],
  ['a file that does not parse', { 'src/db.ts': `${DB['src/db.ts']}function (` }, 1, 'Fix its syntax first'],
  [
    'a file that is not UTF-8',
    { 'src/db.ts': Buffer.from(`${DB['src/db.ts']}// café\n`, 'latin1') },
    1,
    'not UTF-8',
  ],
])('refuses %s, and changes nothing', async (_name, extra, status, message) => {
  const { home } = projectOf('drizzle', DB)
  writeFiles(home, extra)
  const files = contents(home)
  expect(await inProcess(home, 'init --yes')).toMatchObject({
    status,
    stderr: expect.stringContaining(message),
  })
  expect(contents(home)).toEqual(files)
})
