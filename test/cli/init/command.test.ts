import { chmodSync, readFileSync, rmSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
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
  expect(stdout).toContain("\n+export const db = withKeywright(drizzle('app.db'), { schema })\n")
  expect((await inProcess(home, 'init --dry-run --yes')).status).toBe(0)
  expect(contents(home)).toEqual(files)
})

it.each([
  ['drizzle', DB, 'src/keywright-tables.ts'],
  ['prisma', {}, 'prisma/schema.prisma'],
] as const)(
  "names the file that declares Keywright's tables on %s, in place of their diff",
  async (orm, files, file) => {
    const { home } = projectOf(orm, files)
    const { stdout } = await inProcess(home, 'init --dry-run')
    expect(stdout).toMatch(/^\+.*(withKeywright|generator keywright)/m)
    expect(stdout).toMatch(new RegExp(`They are declared in .*${file}`))
    expect(stdout).not.toContain('keywright_counters')
    expect(JSON.stringify((await json(home, 'init --dry-run')).edits)).toContain('keywright_counters')
  },
)

const TYPEORM_APP = {
  'src/orm.ts': `import { DataSource } from 'typeorm'
export default new DataSource({ type: 'better-sqlite3', database: 'app.db', migrations: [] })\n`,
  'src/main.ts': "import orm from './orm.js'\norm.initialize().then(() => console.log('ready'))\n",
}

it.each([
  ['typeorm-ts-node-esm', 'npm run typeorm -- migration:run -d src/orm.ts'],
  ['typeorm-ts-node-esm -d ./src/orm.ts', 'npm run typeorm -- migration:run'],
  ['typeorm-ts-node-esm -d src/other.ts', 'npx keywright apply setup --config src/orm.ts'],
])('says how to migrate with the script "%s", and how to get the handle', async (typeorm, command) => {
  const manifestText = JSON.stringify({ ...JSON.parse(manifest('typeorm')), scripts: { typeorm } })
  const { home } = projectOf('typeorm', { ...TYPEORM_APP, 'package.json': manifestText })
  const { next, notes } = await json(home, 'init --dry-run --config src/orm.ts')
  expect(next).toBe(command)
  expect(notes).toContainEqual(expect.stringContaining('keywrightOf(dataSource)'))
})

it('is what generate asks for before the migration, in a project that lacks it', async () => {
  const { home } = projectOf('typeorm', TYPEORM_APP)
  const { stdout, stderr } = await inProcess(home, 'generate add-version notes')
  expect(stdout + stderr).toMatch(/\nFirst: npx keywright init.*\nNext: .*migration:run\n$/)
})

it('says once what is left, and exits with 1 until it is done', async () => {
  const client = "import { PrismaClient } from './generated/prisma/client.js'\nnew PrismaClient(options)\n"
  const { home } = projectOf('prisma', { 'src/a.ts': client, 'src/b.ts': client })
  const { status, stdout } = await inProcess(home, 'init --yes')
  expect([status, stdout.match(/keys\.bind/g)?.length]).toEqual([1, 1])
  expect(stdout).toMatch(/Not finished.*To do by hand\n {2}src\/a.ts, src\/b.ts: No driver adapter/s)
  expect((await inProcess(home, 'init --yes')).status).toBe(1)
})

it.each([
  [
    "token: integer('token'), secret: process.env['SECRET']",
    "token: integer('token'), secret: process.env['SECRET']",
  ],
  [
    "token: bigint('token', { mode: 'number' }), pwd: read('PWD', { or: 'hunter2' })",
    "token: bigint('token', { mode: 'number' }), pwd: read('PWD', { or: '***' })",
  ],
  [
    "password: config.get('PASSWORD', 'hunter2'), name: 'shop'",
    "password: config.get('PASSWORD', '***'), name: 'shop'",
  ],
  [
    "authToken: atob('hunter2'), pwd: local ? 'hunter2' : `hunter2`",
    "authToken: atob('***'), pwd: local ? '***' : `***`",
  ],
])('hides only secrets in its diff: %s', async (settings, shown) => {
  const { home } = projectOf('drizzle', { 'src/db.ts': `${DB['src/db.ts']}const near = { ${settings} }\n` })
  expect((await inProcess(home, 'init --dry-run')).stdout).toContain(`const near = { ${shown} }`)
})

it('asks which of the configurations in configs/, and edits the schema and the database of that one', async () => {
  const dialects = { sqlite: 'better-sqlite3', postgresql: 'node-postgres', mysql: 'mysql2' }
  const files = Object.entries(dialects).flatMap(([dialect, driver]) => [
    [
      `configs/${dialect}.config.ts`,
      `export default { dialect: '${dialect}', schema: 'src/${dialect}/schema.ts', out: '${dialect}' }`,
    ],
    [`src/${dialect}/schema.ts`, SCHEMAS.drizzle['src/schema.ts']],
    [`src/${dialect}/db.ts`, DB['src/db.ts'].replace('better-sqlite3', driver)],
  ])
  const { home } = projectOf('drizzle', Object.fromEntries(files))
  rmSync(join(home, 'drizzle.config.ts'))
  expect(await inProcess(home, 'init --yes')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/configs\/mysql.config.ts, .* Choose one with --config/),
  })
  const { edits, next } = await json(home, 'init --yes --config configs/sqlite.config.ts')
  expect(edits.map(({ file }: { file: string }) => file).sort()).toEqual(
    ['db', 'keywright-tables', 'schema'].map((name) => `src/sqlite/${name}.ts`),
  )
  expect(next).toBe('npx keywright apply setup --config configs/sqlite.config.ts')
})

it("lists the migration in the chosen one of two data sources, and names that one's script", async () => {
  const source = (options: string) =>
    `import { DataSource } from 'typeorm'\nexport default new DataSource({ type: 'better-sqlite3', ${options} })\n`
  const scripts = {
    'migrate:cache': 'typeorm migration:run -d src/cache.ts',
    'migrate:main': 'typeorm migration:run -d src/orm.ts',
  }
  const { home, read } = projectOf('typeorm', {
    'package.json': JSON.stringify({ ...JSON.parse(manifest('typeorm')), scripts }),
    'src/cache.ts': source("database: 'cache.db', synchronize: true, migrations: []"),
    'src/orm.ts': source("database: 'app.db'"),
    'src/main.ts': "import orm from './orm.js'\nawait orm.initialize()\n",
  })
  expect((await inProcess(home, 'init --yes')).stderr).toContain('Choose one with --config')
  expect((await json(home, 'init --yes --config src/orm.ts')).next).toBe('npm run migrate:main')
  expect(read('src/orm.ts')).toMatch(/migrations: \[KeywrightSetup\d+\]/)
  expect(read('src/cache.ts')).toContain('migrations: []')
})

it.each([
  ['only pushes, also to an empty database', { 'db:push': 'drizzle-kit push' }, {}, 'drop table notes'],
  [
    'has migrations that never ran here',
    {},
    { 'drizzle/0000_first.sql': 'create table notes (id int);' },
    '',
  ],
])('does not send a project to its migrator that %s', async (_name, scripts, files, sql) => {
  const manifestText = JSON.stringify({ ...JSON.parse(manifest('drizzle')), scripts })
  const { home } = projectOf('drizzle', { ...DB, ...files, 'package.json': manifestText })
  withSqlite(join(home, 'app.db'), (database) => database.exec(sql))
  expect((await json(home, 'init --dry-run')).next).toBe('npx keywright apply setup')
})

it('hides passwords in its diff, and keeps them in the file', async () => {
  const settings = `{ url: 'postgres://app:hunter2@db/app', password: process.env.PW ?? "hunter2" }`
  const { home, read } = projectOf('drizzle', { 'src/db.ts': DB['src/db.ts'].replace("'app.db'", settings) })
  const { stdout, stderr } = await inProcess(home, 'init --yes --json')
  expect(stderr).toContain('password: process.env.PW ?? "***"')
  expect(stdout + stderr).not.toContain('hunter2')
  expect(read('src/db.ts')).toContain(settings)
})

it("installs the adapter that takes the place of Prisma 6's Rust engine, with the project's package manager", async () => {
  const { home, read } = projectOf('prisma', {
    'pnpm-lock.yaml': '',
    'bin/pnpm': '#!/bin/sh\necho "$@" > installed\nexit 1\n',
    'node_modules/@prisma/client/package.json': '{ "version": "6.17.1" }',
    'prisma/schema.prisma': SCHEMAS.prisma['prisma/schema.prisma']!.replace('sqlite', 'mysql'),
    'src/db.ts': `import { PrismaClient } from '@prisma/client'\nexport default new PrismaClient()\n`,
  })
  chmodSync(join(home, 'bin/pnpm'), 0o755)
  const PATH = join(home, 'bin') + delimiter + process.env.PATH
  expect((await inProcess(home, 'init --dry-run')).stderr).toContain(
    'Run "pnpm add @prisma/adapter-mariadb@~6.17"',
  )
  expect(await keywright(home, 'init --yes', { PATH })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('The install failed'),
  })
  expect(read('installed')).toBe('add @prisma/adapter-mariadb@~6.17\n')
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
  expect(read('src/db.ts')).toContain('withKeywright(')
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
      'src/main.ts': "import orm from './orm.js'\nawait orm.initialize()\n",
    })
    onTestFinished(database.drop)
    const found = await json(home, 'init --yes')
    await json(home, found.next.replace('npx keywright ', '').concat(' --yes'))
    expect(await json(home, 'status')).toMatchObject({ database: found.database, setUp: true })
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

it('is followed by a generate that sees the wiring, and names the same script', async () => {
  const scripts = { 'db:migrate': 'drizzle-kit migrate' }
  const { home } = projectOf('drizzle', {
    ...DB,
    'package.json': JSON.stringify({ ...JSON.parse(manifest('drizzle')), scripts }),
    'pnpm-lock.yaml': '',
  })
  const database = join(home, 'app.db')
  withSqlite(database, (sqlite) => sqlite.exec('drop table notes'))
  const { files, next } = await json(home, 'init --yes')
  expect(next).toBe('pnpm run db:migrate')
  withSqlite(database, (sqlite) => sqlite.exec(readFileSync(join(home, files[0]), 'utf8')))
  const { stdout, stderr } = await inProcess(home, 'generate add-version notes')
  expect(stdout + stderr).toMatch(/\nNext: pnpm run db:migrate\n$/)
})

it('leaves a CommonJS schema one that Node loads', async () => {
  const { home } = projectOf('drizzle', {
    ...DB,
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
    'has 0.30.1. Run "npm install drizzle-orm@0.45 drizzle-kit@0.31".',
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
