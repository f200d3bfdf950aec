import { derived, identity, tsid, ulid, uuidv7 } from '@keywright/core'
import { keywright } from '@keywright/drizzle'
import { key, keyRef, version } from '@keywright/drizzle/pg'
import * as sqlite from '@keywright/drizzle/sqlite'
import { drizzle } from 'drizzle-orm/node-postgres'
import { integer, pgTable, primaryKey, text } from 'drizzle-orm/pg-core'
import { sqliteTable } from 'drizzle-orm/sqlite-core'
import { describe, expect, it } from 'vitest'
import { failure } from '../../../test/drizzle/drivers.ts'

const start = (schema: Record<string, unknown>) => keywright(drizzle.mock(), { schema })

describe('a wrong declaration', () => {
  it.each<[string, () => any, string]>([
    ['a strategy that was not called', () => key(tsid as any), 'Call the function'],
    ['no strategy', () => keyRef(undefined as any), 'needs a Keywright strategy'],
    ['a misspelt option', () => key(ulid(), { colum: 'text' } as any), 'no option "colum"'],
    ['a column that is too short', () => key(ulid(), { column: 'VARCHAR(20)' }), 'varchar(26) or longer'],
    ['text in an integer', () => keyRef(uuidv7(), { column: 'bigint' }), 'varchar(36) or longer'],
    ['64 bits in 32', () => key(tsid(), { column: 'integer' }), 'Use bigint'],
    ['a second default', () => key(ulid()).$defaultFn(() => 'x'), 'gets its value from its strategy'],
    ['a version with another default', () => version().default(0), 'starts at 1'],
    ['a version option of the wrong type', () => version({ required: 'yes' as any }), 'boolean'],
    ['a version as the primary key', () => version().primaryKey(), 'plain integer'],
    ['a required version without a key', () => version({ required: true }), 'without a primary key'],
    ['a key derived from an unknown field', () => key(derived('{nmae}-x')), 'derived from "nmae"'],
  ])('is named with its table and column: %s', async (_title, column, problem) => {
    const error = await failure(() => start({ users: pgTable('users', { name: text(), wrong: column() }) }))
    expect(error.code).toBe('INVALID_OPTION')
    expect(error.message).toContain('"users.wrong"')
    expect(error.message).toContain(problem)
  })

  it('includes two versions, a version in a composite key, and a table of another dialect', async () => {
    const two = pgTable('two', { a: version(), b: version() })
    const log = pgTable('log', { id: integer(), v: version() }, (t) => [primaryKey({ columns: [t.id, t.v] })])
    const other = sqliteTable('other', { id: sqlite.key(ulid()) })
    expect((await failure(() => start({ two }))).message).toContain('"two.b" is a second version')
    expect((await failure(() => start({ log }))).message).toContain('"log.v" is a version() inside')
    expect((await failure(() => start({ other }))).message).toContain(
      '"other" is declared for another dialect',
    )
    expect(() => sqliteTable('t', { id: sqlite.key(identity()) })).toThrow('"t.id" needs .primaryKey()')
  })
})

describe('keywright()', () => {
  const users = pgTable('users', { id: key(ulid()).primaryKey(), version: version() })

  it.each<[string, () => unknown, string]>([
    ['no schema', () => keywright(drizzle.mock()), 'needs your tables'],
    ['a table as the schema', () => start(users as any), 'needs your tables'],
    ['a bare schema', () => keywright(drizzle.mock(), { users } as any), 'no option "users"'],
    ['a client', () => keywright({ query() {} } as any), 'the database that drizzle() returns'],
    ["a table's name", async () => (await start({ users })).next('users' as any), 'pass the table'],
  ])('refuses %s', async (_title, work, problem) => {
    expect(await failure(work)).toMatchObject({
      code: 'INVALID_OPTION',
      message: expect.stringContaining(problem),
    })
  })

  it('is not needed for keys without a lease, nor to raise a version', () => {
    const db = drizzle.mock()
    expect(db.insert(users).values({}).toSQL().params).toContainEqual(expect.stringMatching(/^[0-9A-Z]{26}$/))
    expect(db.update(users).set({ id: 'x' }).toSQL().sql).toContain('"version" = "users"."version" + 1')
  })
})
