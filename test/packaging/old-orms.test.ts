import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { needs } from '../harness/needs.ts'
import { packed } from './packed.ts'
import { Project, tool } from './project.ts'

async function projectWith(versions: Record<string, string>): Promise<Project> {
  const project = new Project()
  const dependencies = { ...versions, keywright: `file:${await packed()}` }
  project.write('package.json', JSON.stringify({ name: 'user', private: true, dependencies }))
  return project
}

/** Each resolves the dependencies, which is where a peer range would fail, and installs nothing. */
const RESOLVERS = {
  npm: ['npm', 'install', '--package-lock-only', '--no-audit', '--no-fund'],
  pnpm: [tool('pnpm'), 'install', '--lockfile-only', '--no-frozen-lockfile', '--strict-peer-dependencies'],
}

const NEIGHBOURS = [
  ['npm', 'older ORMs', { typeorm: '0.3.28', 'drizzle-orm': '0.43.1', '@prisma/client': '6.14.0' }],
  // No release of TypeORM 1 takes these.
  ['npm', 'old drivers alone', { 'better-sqlite3': '7.6.2', mysql2: '2.3.3', postgres: '3.3.5' }],
  ['pnpm', 'a prerelease and an old driver', { 'drizzle-orm': '1.0.0-rc.6', postgres: '3.3.5' }],
] as const

describe('Keywright', { timeout: 1_200_000, ...needs('registry', 'pnpm') }, () => {
  it.each(NEIGHBOURS)('installs with %s beside %s', async (manager, _name, versions) => {
    const project = await projectWith(versions)
    onTestFinished(() => project.remove())
    await expect(project.run([...RESOLVERS[manager], '--prefer-offline'])).resolves.not.toMatch(/peer/i)
  })
})

/** Each ORM's configuration, which comes first, and its schema. */
const CONFIGURATIONS = {
  drizzle: {
    'drizzle.config.ts': `export default { schema: './schema.ts', dialect: 'sqlite', dbCredentials: { url: 'drizzle.db' } }`,
    'schema.ts': `
      import { integer, sqliteTable } from 'drizzle-orm/sqlite-core'
      export const users = sqliteTable('users', { id: integer('id').primaryKey() })`,
  },
  typeorm: {
    'data-source.ts': `
      import { DataSource, EntitySchema } from 'typeorm'
      const users = new EntitySchema({ name: 'users', columns: { id: { type: 'integer', primary: true } } })
      export default new DataSource({ type: 'better-sqlite3', database: 'typeorm.db', entities: [users] })`,
  },
  prisma: {
    'schema.prisma': `
      datasource db {
        provider = "sqlite"
        url      = "file:./prisma.db"
      }
      model users {
        id Int @id
      }`,
  },
}

describe('a project whose ORMs are below the floors', needs('registry'), () => {
  let project: Project
  beforeAll(async () => {
    project = await projectWith({ typeorm: '0.3.19', 'drizzle-orm': '0.29.5', '@prisma/client': '5.22.0' })
    // Weighing these ORMs' own peers takes npm long.
    await project.run([
      'npm',
      'install',
      '--legacy-peer-deps',
      '--ignore-scripts',
      '--prefer-offline',
      '--no-audit',
    ])
    project.link('better-sqlite3')
  }, 1_200_000)
  afterAll(() => project?.remove())

  it.each(Object.entries(CONFIGURATIONS))('has doctor, plan and apply beside %s', async (orm, files) => {
    for (const [file, text] of Object.entries(files)) project.write(file, text)
    const onDatabase = (code: string) =>
      project.run(['node', '-p', `require('better-sqlite3')('${orm}.db').${code}`])
    const keywright = (...words: string[]) =>
      project.run([project.bin('keywright'), ...words, '--config', Object.keys(files)[0]!])
    await onDatabase(`exec('create table users (id integer primary key); insert into users values (7)')`)

    expect(await keywright('doctor')).toContain(`${orm}.db`)
    expect(await keywright('plan', 'add-version', 'users')).toContain('users (version)')
    await keywright('apply', 'add-version', 'users', '--yes')
    expect(await onDatabase(`prepare('select * from users').all()`)).toMatch(/id: 7, version: \d+/)
  })

  const USES = [
    [
      'keywright/drizzle/pg',
      'version()',
      /0\.40\.0 or later.* 0\.29\.5\. Run "npm install drizzle-orm@0\.45 /,
    ],
    ['keywright/drizzle', 'keywright()', /Run "npm install drizzle-orm@0\.45 drizzle-kit@0\.31"/],
    ['keywright/typeorm', 'Version()', /0\.3\.20 or later.* Run "npm install typeorm@0\.3"/],
    // A driver adapter of Prisma 5 has no `connect`.
    [
      'keywright/prisma',
      'defineKeywright({})({ queryRaw() {} })',
      /Run "npm install @prisma\/client@6 prisma@6"/,
    ],
  ] as const

  it.each(USES)('gets the upgrade command from %s', async (entry, use, message) => {
    for (const load of ['require', 'await import']) {
      const script = `(async () => (${load}('${entry}')).${use})().catch((error) => console.log(error.code, error.message))`
      const printed = await project.run(['node', '-e', script])
      expect(printed).toMatch(/^UNSUPPORTED /)
      expect(printed).toMatch(message)
    }
  })
})
