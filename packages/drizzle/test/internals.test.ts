import { ulid } from '@keywright/core'
import { keywright } from '@keywright/drizzle'
import { key, version } from '@keywright/drizzle/pg'
import { drizzle } from 'drizzle-orm/node-postgres'
import { pgTable, text } from 'drizzle-orm/pg-core'
import { describe, expect, it, onTestFinished } from 'vitest'
import { failure } from '../../../test/drizzle/drivers.ts'

const users = pgTable('users', { id: key(ulid()).primaryKey(), version: version(), name: text() })

/** Changes each builder that `db[method]` leads to, as another release of Drizzle might. */
function alterBuilders(db: any, method: 'insert' | 'update', alter: (builder: any) => void): void {
  const begin = db[method].bind(db)
  const next = method === 'insert' ? 'values' : 'set'
  db[method] = (table: unknown) => ({
    [next]: (data: unknown) => {
      const builder = begin(table)[next](data)
      alter(builder)
      return builder
    },
  })
}

/** Has a builder run its statement without the method that Keywright wraps. */
const runDirectly = (build: string) => (builder: any) => {
  builder.execute = () =>
    builder.session.prepareQuery(builder.dialect.sqlToQuery(builder.dialect[build](builder.config)))
}

/** No statement is sent to this client. */
const unconnected = (): any =>
  drizzle({ client: { query: () => Promise.reject(new Error('No server.')) } as any })

describe('an altered Drizzle', () => {
  it('is told from the real one', async () => {
    const kw = await keywright(unconnected(), { schema: { users } })
    onTestFinished(() => kw.close())
    expect(await kw.next(users)).toHaveLength(26)
  })

  it.each<[string, string, (db: any) => unknown]>([
    [
      'a method is gone',
      'buildDeleteQuery',
      (db) => Object.assign(db.dialect, { buildDeleteQuery: undefined }),
    ],
    ['the session has moved', 'db.session', (db) => Object.assign(db, { session: undefined })],
    [
      'an update goes round the hook',
      'an update',
      (db) => alterBuilders(db, 'update', runDirectly('buildUpdateQuery')),
    ],
    [
      'an insert goes round the hook',
      'an insert',
      (db) => alterBuilders(db, 'insert', runDirectly('buildInsertQuery')),
    ],
    [
      'an update keeps its filter elsewhere',
      'an update',
      (db) => {
        const build = db.dialect.buildUpdateQuery.bind(db.dialect)
        db.dialect.buildUpdateQuery = (config: any) => build({ ...config, where: config.filter })
      },
    ],
    [
      'an insert from a select is built another way',
      'an upsert',
      (db) => {
        const build = db.dialect.buildInsertQuery.bind(db.dialect)
        db.dialect.buildInsertQuery = (config: any) =>
          build(config.select ? { ...config, select: false, values: [{}] } : config)
      },
    ],
    [
      'a delete goes round the hook',
      'a delete',
      (db) => Object.assign(db, { delete: (table: any) => drizzle.mock().delete(table) }),
    ],
    [
      'a query is copied on its way to the session',
      'a select',
      (db) => {
        const select = db.select.bind(db)
        const prepareQuery = (query: object, ...rest: unknown[]) =>
          db.session.prepareQuery({ ...query }, ...rest)
        db.select = (fields: object) => Object.assign(select(fields), { session: { prepareQuery } })
      },
    ],
  ])('is refused at start-up if %s', async (_title, named, alter) => {
    const db = unconnected()
    alter(db)
    expect(await failure(() => keywright(db, { schema: { users } }))).toMatchObject({
      code: 'UNSUPPORTED',
      message: expect.stringContaining(named),
    })
  })
})
