import { createRequire } from 'node:module'
import { hilo, identity, tsid, typeid, ulid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { createDatabase, isDrizzle1 } from '../harness/index.ts'
import { connect, handle, on, type Setup } from './drivers.ts'

// Its ES module build calls `require`.
const require = createRequire(import.meta.url)

/** The statements that create `things`, and the types of its columns. */
async function drizzleKit(dialect: Setup['dialect'], things: unknown) {
  const api = require(isDrizzle1 ? 'drizzle-kit/api-postgres' : 'drizzle-kit/api')
  const family = { postgres: '', mysql: 'MySQL', sqlite: 'SQLite' }[dialect]
  const [snapshot, diff] = [api[`generate${family}DrizzleJson`], api[`generate${family}Migration`]]
  const after = await snapshot({ things })
  const columns: any[] = isDrizzle1
    ? after.ddl.filter(({ entityType }: any) => entityType === 'columns')
    : Object.values(Object.values<any>(after.tables)[0].columns)
  return { types: columns.map(({ type }) => type), statements: await diff(await snapshot({}), after) }
}

const TYPES = {
  postgres: ['integer', 'uuid', 'varchar(26)', 'varchar(64)', 'bigint', 'integer', 'integer'],
  mysql: ['int', 'char(36)', 'varchar(26)', 'varchar(64)', 'bigint', 'int', 'int'],
  sqlite: ['integer', 'text', 'text', 'varchar(64)', 'bigint', 'int', 'integer'],
}

// drizzle-kit 1 has this API for PostgreSQL only.
const setups = isDrizzle1 ? on('node-postgres') : on('node-postgres', 'mysql2', 'libsql')

describe.each(setups)('drizzle-kit with $name', (setup) => {
  it('writes each column type, and a table that takes inserts', async ({ onTestFinished }) => {
    const { kit, dialect } = setup
    const things = kit.table('things', {
      id: kit.key(identity()).primaryKey(),
      uuid: kit.key(uuidv7()),
      ulid: kit.key(ulid()),
      typeid: kit.key('type_id', typeid('thing'), { column: 'varchar(64)' }),
      ref: kit.keyRef(tsid()),
      counter: kit.key(hilo({ as: 'number' })),
      version: kit.version(),
    })
    const { types, statements } = await drizzleKit(dialect, things)
    expect(types).toEqual(TYPES[dialect])

    const database = await createDatabase(setup.kind)
    onTestFinished(database.drop)
    for (const statement of statements) await database.exec(statement)
    await database.setUp()
    const db = await connect(setup, database)
    await handle(db, { schema: { things } })
    await db.insert(things).values([{}, {}])
    expect(await db.select().from(things)).toMatchObject(
      [1, 2].map((id) => ({
        id,
        counter: id,
        ref: null,
        version: 1,
        typeid: expect.stringMatching(/^thing_/),
      })),
    )
  })
})
