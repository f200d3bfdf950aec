import { rmSync } from 'node:fs'
import { expect, it, onTestFinished } from 'vitest'
import { json, kindsFor, newProject } from '../cli/run.ts'
import { openShop } from '../cli/shop.ts'

const SCHEMA = `import { integer, sqliteTable } from 'drizzle-orm/sqlite-core'
export const users = sqliteTable('users', { id: integer('id').primaryKey({ autoIncrement: true }) })
export const orders = sqliteTable('orders', { userId: integer('user_id').references(() => users.id) })
`

const PROJECTS = [
  ['a file', "dialect: 'sqlite'", {}, ['savepoint', 'legacy_alter_table']],
  ['D1', "dialect: 'sqlite', driver: 'd1-http'", {}, ['legacy_alter_table']],
  ['Wrangler', "dialect: 'sqlite'", { 'wrangler.toml': '[[d1_databases]]\n' }, ['legacy_alter_table']],
  ['Turso', "dialect: 'turso'", {}, ['savepoint']],
] as const

for (const kind of kindsFor('drizzle', 'sqlite')) {
  it.each(PROJECTS)('plans only what its migrator allows, for %s', async (_, settings, files, allowed) => {
    const { url } = await openShop(kind)
    const folder = newProject({
      ...files,
      'schema.ts': SCHEMA,
      'drizzle.config.ts': `export default { ${settings}, schema: './schema.ts' }\n`,
    })
    onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
    const { steps } = await json(folder, `plan rekey users --to uuidv7 --url ${url}`)
    const text = JSON.stringify(steps)
    expect(['savepoint', 'legacy_alter_table'].filter((word) => text.includes(word))).toEqual(allowed)
  })
}
