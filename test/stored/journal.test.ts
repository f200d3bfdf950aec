import {
  abortChange,
  applyChange,
  finishChange,
  type MigrationConnection,
  prepareChange,
  type Step,
  verifyChange,
} from '@keywright/migrate/internal'
import { uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { readRecord } from '../../packages/migrate/dist/run/read-record.js'
import type { Database } from '../harness/index.ts'
import { connectionOf, open as openEmpty } from '../migrate/support/session.ts'
import { restore, storedKinds } from './fixtures.ts'

const rekey = { kind: 'rekey', tables: ['users'], to: uuidv7() } as const
const online = { online: true, suffix: '_new' }

const records = async (database: Database) =>
  (await database.query('select record from keywright_changes order by id')).map(({ record }) =>
    String(record),
  )

describe('a record of format 1', () => {
  it.each([
    ['rekey users, shop.orders to tsid', { name: 'tsid', tables: ['users', 'shop.orders'] }],
    ['adopt how to to hilo', { name: 'hilo', tables: ['how to'] }],
    ['add-key users.uid to uuidv7', undefined],
    ['widen users', undefined],
  ])('gets its strategy from the title "%s"', (title, strategy) => {
    const kept = { signature: 'same', plan: { title }, dependents: ['view named'] }
    expect(readRecord(JSON.stringify({ format: 1, ...kept }), title)).toEqual({
      format: 2,
      ...kept,
      strategy,
    })
  })
})

describe.each(storedKinds.filter((kind) => kind === 'sqlite'))('a new record on %s', (kind) => {
  it('gives the strategy to the tables that format 1 had in its title, one that follows another included', async () => {
    const { apply, database } = await openEmpty(
      kind,
      'create table users (id SERIAL)',
      'create table profiles (id integer not null primary key references users (id))',
    )
    await apply({ ...rekey, tables: ['USERS', 'profiles'] })
    const { strategy, plan } = JSON.parse((await records(database))[0]!)
    expect(strategy).toEqual({ name: 'uuidv7', tables: ['users', 'profiles'] })
    expect(readRecord(JSON.stringify({ format: 1, plan }), plan.title).strategy).toEqual(strategy)
  })
})

describe.each(storedKinds.filter((kind) => kind === 'postgres'))(
  'the journal of an online change on %s',
  (kind) => {
    /** The database on which the release began this very change, once that is taken back, and the release's record. */
    async function open() {
      const database = await restore(kind, 'online-ready')
      const connection = connectionOf(database, await database.connect())
      const released = JSON.parse((await records(database))[0]!)
      await abortChange(connection)
      return { database, connection, released }
    }

    /** A connection that is lost just before the first statement that `picks` matches. */
    const lostAt = (connection: MigrationConnection, picks: RegExp): MigrationConnection => ({
      ...connection,
      execute: (sql) =>
        picks.test(sql) && !/^insert/.test(sql) ? Promise.reject(new Error('lost')) : connection.execute(sql),
    })

    it('is understood by the migration that the release generated', async () => {
      const { database, connection, released } = await open()
      const migrate = (steps: Step[]) => database.exec(steps.flatMap(({ sql }) => sql).join(';\n'))
      const { steps: up, down } = released.plan.online.migration
      const keys = () => database.query('select id_new from users order by 1')

      await expect(applyChange(lostAt(connection, /ctid/), rekey, online)).rejects.toThrow('lost')
      await expect(migrate(up)).rejects.toThrow('is under way online')
      await applyChange(connection, rekey, online)
      await expect(abortChange(lostAt(connection, /drop schema/))).rejects.toThrow('lost')
      await expect(migrate(up)).rejects.toThrow('is under way online')
      await abortChange(connection)

      await applyChange(connection, rekey, online)
      const filled = await keys()
      await migrate(up)
      await finishChange(connection)
      await migrate(up)
      expect(await keys()).toEqual(filled)
      await migrate(down)
      expect(await database.query("select id from keywright_changes where state <> 'aborted'")).toEqual([])
    })

    it('has a record that is written once, with the signature of the release', async () => {
      const { database, connection, released } = await open()
      await applyChange(connection, rekey, online)
      const written = await records(database)
      expect(written.map((record) => JSON.parse(record))).toMatchObject([
        { format: 1 },
        { format: 2, signature: released.signature, strategy: { name: 'uuidv7', tables: ['users'] } },
      ])
      await database.exec('alter table orders drop column item')
      await finishChange(connection)
      expect(await records(database)).toEqual(written)
      expect(await verifyChange(connection)).toMatchObject({ ok: true })
    })

    it('gives the plan back as it was printed before the change began', async () => {
      const { connection } = await open()
      const printed = async () => {
        const { plan } = await prepareChange(connection, rekey, online)
        const { kind, title, dialect, tree, steps, warnings, notes, suspects } = plan
        return JSON.stringify({ kind, title, dialect, tree, steps, warnings, notes, suspects })
      }
      const before = await printed()
      await applyChange(connection, rekey, online)
      expect(await printed()).toBe(before)
    })
  },
)
