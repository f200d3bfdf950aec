import { createRequire } from 'node:module'
import { hilo, identity, tsid, typeid, ulid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { createDatabase } from '../harness/index.ts'
import { connect, handle, on } from './drivers.ts'

// Its ES module build calls `require`.
const api = createRequire(import.meta.url)('drizzle-kit/api')

const KIT = {
  postgres: { snapshot: api.generateDrizzleJson, diff: api.generateMigration },
  mysql: { snapshot: api.generateMySQLDrizzleJson, diff: api.generateMySQLMigration },
  sqlite: { snapshot: api.generateSQLiteDrizzleJson, diff: api.generateSQLiteMigration },
}

const TYPES = {
  postgres: ['integer', 'uuid', 'varchar(26)', 'varchar(64)', 'bigint', 'integer', 'integer'],
  mysql: ['int', 'char(36)', 'varchar(26)', 'varchar(64)', 'bigint', 'int', 'int'],
  sqlite: ['integer', 'text', 'text', 'varchar(64)', 'bigint', 'int', 'integer'],
}

describe.each(on('node-postgres', 'mysql2', 'libsql'))('drizzle-kit with $name', (setup) => {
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
    const { snapshot, diff } = KIT[dialect]
    const after = await snapshot({ things })
    const { columns } = Object.values<any>(after.tables)[0]
    expect(Object.values<any>(columns).map(({ type }) => type)).toEqual(TYPES[dialect])

    const database = await createDatabase(setup.kind)
    onTestFinished(database.drop)
    for (const statement of await diff(await snapshot({}), after)) await database.exec(statement)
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
