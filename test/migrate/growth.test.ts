// MySQL and MariaDB count the rows that a session reads, so a statement that reads a table again for each row shows
// without a clock.
import { hilo, tsid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { kinds, open } from './support/session.ts'

const ROWS = 400
const MOST_READS_A_ROW = 200
const numbers = (from: number) => Array.from({ length: ROWS }, (_, at) => from + at)

/** Users and posts, and a key map of the users in which every other id has no row yet. */
async function filled(kind: (typeof kinds)[number]) {
  const db = await open(
    kind,
    'create table users (id SERIAL, tenant integer not null default 1, seen timestamp default current_timestamp)',
    'create table posts (id SERIAL, user_id integer not null, foreign key (user_id) references users (id))',
    `insert into users (id) values (${numbers(1).join('), (')})`,
    'insert into posts (user_id) select id from users',
  )
  await db.database.setUp()
  const mappings = numbers(ROWS / 2).map((key) => `('crm', 'C-${key}', '${key}', 1)`)
  await db.run(
    `insert into keywright_key_maps values ('maps-of:users.id', 'token', 'crm', null), ${mappings}`,
  )
  const reads = async () => {
    const counts = await db.rows("show session status like 'Handler_read%'")
    return counts.reduce((sum, [, count]) => sum + Number(count), 0)
  }
  const expectLinear = async (work: () => Promise<unknown>) => {
    const before = await reads()
    await work()
    expect(((await reads()) - before) / ROWS).toBeLessThan(MOST_READS_A_ROW)
  }
  return { ...db, expectLinear }
}

const users = { tables: ['users'] } as const

describe.each(kinds.filter((kind) => kind === 'mysql' || kind === 'mariadb'))(
  'the rows read on %s',
  (kind) => {
    it.each([
      { name: 'tsid', change: { to: tsid() } },
      { name: 'uuidv7 by a time column', change: { to: uuidv7(), timeColumn: 'seen' } },
      { name: 'hilo', change: { to: hilo() } },
    ])('grow with the table in a re-key to $name, and on its way back', async ({ change }) => {
      const db = await filled(kind)
      const plan = await db.plan({ kind: 'rekey', ...users, ...change })
      await db.expectLinear(() => db.migrate(plan))
      await db.run(
        `insert into users (id) select ${change.to.name === 'uuidv7' ? 'uuid()' : 'id + 100000000'} from users`,
      )
      await db.expectLinear(() => db.migrate(plan, 'down'))
    })

    it('grow with the table in a second re-key', async () => {
      const db = await filled(kind)
      await db.apply({ kind: 'rekey', ...users, to: tsid() })
      await db.expectLinear(() => db.apply({ kind: 'rekey', ...users, to: hilo() }))
    })

    it('grow with the table on the way back from adopt', async () => {
      const db = await filled(kind)
      const plan = await db.plan({ kind: 'adopt', ...users, to: tsid() })
      await db.expectLinear(() => db.migrate(plan))
      await db.run('insert into users (id) select id + 100000000000000 from users')
      await db.expectLinear(() => db.migrate(plan, 'down'))
    })
  },
)
