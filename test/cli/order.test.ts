import { readdirSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import * as drizzle from './projects/drizzle.ts'
import * as prisma from './projects/prisma.ts'
import { json, kindsFor, read, testDatabase, testProject, writeFiles } from './run.ts'

const USERS = 'create table users (id integer not null primary key autoincrement);'

describe.each(kindsFor('prisma', 'sqlite'))('a Prisma project on %s that numbers by hand', (kind) => {
  it('gets the next number', async () => {
    const database = await testDatabase(kind)
    const folder = testProject({
      '.env': `DATABASE_URL=${database.url}`,
      'prisma/schema.prisma':
        'datasource db {\n  provider = "sqlite"\n}\n\nmodel users {\n  id Int @id @default(autoincrement())\n}\n',
      'prisma/migrations/19_x/migration.sql': 'select 1;',
      'prisma/migrations/20_y/migration.sql': 'select 1;',
    })
    await prisma.projectAt(folder, database, USERS)
    const { files } = await json(folder, 'generate add-version users')
    expect(files[0]).toBe('prisma/migrations/21_keywright_add_version_users/migration.sql')
  })
})

describe.each(kindsFor('drizzle', 'sqlite'))('a Drizzle folder on %s that another tool runs', (kind) => {
  it('gets a migration that is last by name and by date, and no way back', async () => {
    const database = await testDatabase(kind)
    const folder = testProject({
      '.env': `DATABASE_URL=${database.url}`,
      'drizzle.config.ts': "export default { dialect: 'sqlite', schema: './src/schema.ts' }",
      'src/schema.ts': `import { integer, sqliteTable } from 'drizzle-orm/sqlite-core'
export const users = sqliteTable('users', { id: integer().primaryKey({ autoIncrement: true }) })\n`,
    })
    await drizzle.drizzleKit(folder, 'generate', '--name', 'first')
    writeFiles(folder, { 'drizzle/29990101000000_theirs.sql': 'select 1;' })
    // drizzle-kit 1.0 keeps no journal, and dates a migration by its name.
    for (const journal of readdirSync(`${folder}/drizzle`).includes('meta')
      ? ['drizzle/meta/_journal.json']
      : [])
      writeFiles(folder, {
        [journal]: read(folder, journal).replace(/"when": \d+/, '"when": 32472144000000'),
      })
    const project = drizzle.projectAt(folder, database)
    await project.migrate()

    const { files } = await json(folder, 'generate add-version users')
    const name = '29990101000001_keywright_add_version_users'
    expect(files).toEqual([expect.stringContaining(`drizzle/${name}`), `drizzle-down/${name}.down.sql`])
    expect(readdirSync(`${folder}/drizzle`, { recursive: true }).join()).not.toContain('down')
    await project.migrate()
    expect(await database.query('select version from users')).toEqual([])
    await project.undo!()
    await expect(database.query('select version from users')).rejects.toThrow(/no such column/)
  })
})
