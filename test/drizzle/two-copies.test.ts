import { createRequire } from 'node:module'
import { describe, expect, it, onTestFinished } from 'vitest'
import { createDatabase, targets } from '../harness/index.ts'

type Load = (name: string) => any

const LOADERS: Record<string, Load> = {
  import: (name) => import(/* @vite-ignore */ name),
  require: createRequire(import.meta.url),
}

const setups = targets.filter(({ orm, kind }) => orm === 'drizzle' && kind === 'postgres')

describe.each(setups)('two copies of Keywright and of Drizzle, with $name', () => {
  it.each([
    ['require', 'import'],
    ['import', 'require'],
  ])('serve a schema from %s and a database from %s', async (first, second) => {
    const [forSchema, forDatabase] = [LOADERS[first]!, LOADERS[second]!]
    const database = await createDatabase('postgres')
    onTestFinished(database.drop)
    await database.exec(
      'create table users (id bigint primary key, version int not null default 1, name text)',
    )
    await database.setUp()

    const { pgTable, text } = await forSchema('drizzle-orm/pg-core')
    const { key, version } = await forSchema('keywright/drizzle/pg')
    const { tsid, KeywrightError } = await forSchema('keywright')
    const users = pgTable('users', { id: key(tsid()).primaryKey(), version: version(), name: text() })
    const db = (await forDatabase('drizzle-orm/node-postgres')).drizzle(database.url)
    onTestFinished(() => db.$client.end())

    const ids = new Set()
    for (const load of [forSchema, forDatabase]) {
      const kw = await (await load('keywright/drizzle')).keywright(db, { schema: { users } })
      onTestFinished(() => kw.close())
      const rows = await db
        .insert(users)
        .values(Array(50).fill({ name: 'new' }))
        .returning()
      for (const { id } of rows) ids.add(id)
      expect(await kw.update(users, rows[0], { name: 'won' })).toMatchObject({ version: 2 })
      const error = await kw.update(users, rows[0], { name: 'lost' }).catch((thrown: unknown) => thrown)
      expect(error).toBeInstanceOf(KeywrightError)
      expect(error.code).toBe('STALE_VERSION')
    }
    expect(ids.size).toBe(100)
  })

  it("nest each other's statements", async () => {
    const imported = await LOADERS.import!('@keywright/sql/internal')
    const required = LOADERS.require!('@keywright/sql/internal')
    const statement = imported.sql`select ${required.sql`lower(${'A'})`}`
    expect(statement.text(imported.dialects.postgres)).toBe('select lower($1)')
  })
})
