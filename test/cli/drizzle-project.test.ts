import { describe, expect, it } from 'vitest'
import { drizzleKit, projectAt, WORDS } from './projects/drizzle.ts'
import {
  contents,
  inProcess,
  json,
  keywright,
  kindsFor,
  read,
  testDatabase,
  testProject,
  windows,
  writeFiles,
} from './run.ts'

const USERS = `import { sqliteTableCreator } from "drizzle-orm/sqlite-core";

export const createTable = sqliteTableCreator((name) => \`app_\${name}\`);

export const users = createTable("user", (d) => ({
\t// The number on their card.
\tid: d.integer().primaryKey({ autoIncrement: true }),
\tfullName: d.text().notNull(), // as printed
}));
`
const POSTS = `import { relations } from 'drizzle-orm'
import { integer, text } from 'drizzle-orm/sqlite-core'
import { createTable, users } from './users.ts'

const id = () => integer().primaryKey()

export const posts = createTable('post', { id: id(), authorId: integer().notNull(), title: text() })
export const postRelations = relations(posts, ({ one }) => ({
  author: one(users, { fields: [posts.authorId], references: [users.id] }),
}))
`
/** drizzle-kit runs the schema, which then signals the command that started it. */
const INDEX = `export * from './users.ts'
export * from './posts.ts'
if (process.env.SIGNAL) {
  process.kill(process.ppid, process.env.SIGNAL)
  if (process.env.SIGNAL === 'SIGKILL') process.exit()
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100_000)
}
`

describe.each(kindsFor('drizzle', 'sqlite'))('a Drizzle project on %s that has only used push', (kind) => {
  it('keeps its files whole, whatever stops a generate', async () => {
    const database = await testDatabase(
      kind,
      `create table app_user (id integer primary key autoincrement not null, full_name text not null);
      create table app_post (id integer primary key not null, author_id integer not null, title text);
      insert into app_user (full_name) values ('Ada'), ('Grace');
      insert into app_post values (1, 2, 'Notes')`,
    )
    const folder = testProject({
      '.env': `DATABASE_URL=${database.url}`,
      'drizzle.config.ts':
        "export default { dialect: 'sqlite', schema: './src/schema.ts', casing: 'snake_case' }",
      'src/schema.ts': INDEX,
      'src/users.ts': windows(USERS),
      'src/posts.ts': POSTS,
    })
    const project = projectAt(folder, database)
    const refused = async (change: string, status: number, message: RegExp, env?: Record<string, string>) => {
      const [before, command] = [contents(folder), `generate ${change}`]
      expect(await (env ? keywright(folder, command, env) : inProcess(folder, command))).toMatchObject({
        status,
        stderr: expect.stringMatching(message),
      })
      expect(contents(folder)).toEqual(before)
    }

    writeFiles(folder, { 'src/posts.ts': POSTS.replace('title:', 'draft: text(), title:') })
    await refused('setup', 1, /app_post.draft, which is in no migration and not in the database/)
    writeFiles(folder, { 'src/posts.ts': POSTS })
    const { files } = await json(folder, 'generate add-version users')
    expect(files.slice(0, 2)).toEqual([
      'drizzle/0000_baseline.sql',
      'drizzle/0001_keywright_add_version_app_user.sql',
    ])

    await refused('rekey users --to uuidv7', 143, /^$/, { SIGNAL: 'SIGTERM' })
    writeFiles(folder, {
      'src/posts.ts': POSTS.replace('authorId: integer()', 'authorId: ref()').replace(
        'const id',
        'const ref = () => integer()\nconst id',
      ),
    })
    await refused(
      'rekey users --to uuidv7',
      1,
      /app_post: Declare author_id as .* \(ref\(\) hides what the column is\)/,
    )
    writeFiles(folder, { 'src/posts.ts': POSTS.replace('title:', 'draft: text(), title:') })
    await refused('rekey users --to uuidv7', 1, /a change that no migration holds \(app_post.draft\)/)
    writeFiles(folder, { 'src/posts.ts': POSTS })

    const migrations = contents(`${folder}/drizzle`)
    await keywright(folder, 'generate rekey users --to uuidv7', { SIGNAL: 'SIGKILL' })
    expect(contents(`${folder}/drizzle`)).toEqual(migrations)
    await json(folder, 'generate rekey users --to uuidv7')
    await project.migrate()

    expect(await project.drift!()).toEqual([])
    expect(
      await database.query(
        'select full_name, length(author_id) as n from app_post join app_user u on u.id = author_id',
      ),
    ).toEqual([{ full_name: 'Grace', n: 36 }])
    expect(read(folder, 'src/users.ts')).toBe(
      windows(`import { sqliteTableCreator } from "drizzle-orm/sqlite-core";
import { version, key } from "keywright/drizzle/sqlite";
import { uuidv7 } from "keywright";

export const createTable = sqliteTableCreator((name) => \`app_\${name}\`);

export const users = createTable("user", (d) => ({
\t// The number on their card.
\tid: key("id", uuidv7()).primaryKey(),
\tfullName: d.text().notNull(), // as printed
\tversion: version("version"),
}));
`),
    )
  })
})

describe.each(kindsFor('drizzle', 'postgres', 'mysql', 'sqlite'))('drizzle-kit push on %s', (kind) => {
  // Its way to change a primary key is to empty the table, and a counter that starts again repeats its keys.
  it("finds nothing to change in Keywright's tables", async () => {
    const database = await testDatabase(kind, 'select 1')
    const { kit, driver } = WORDS[database.dialect.name]
    const folder = testProject({
      'drizzle.config.ts': `export default { dialect: '${kit}', schema: './src/schema.ts', dbCredentials: { url: ${JSON.stringify(database.url)} } }`,
      'package.json': JSON.stringify({ type: 'module', scripts: { push: 'drizzle-kit push' } }),
      'src/schema.ts': 'export {}\n',
      'src/db.ts': `import { drizzle } from 'drizzle-orm/${driver}'\nexport const db = drizzle('')\n`,
    })
    await json(folder, 'init --yes')
    await json(folder, 'apply setup --yes')
    const { stdout, stderr } = await drizzleKit(folder, 'push', '--verbose')
    expect(stdout + stderr).toContain('No changes detected')
  })
})
