// What other sessions may do on MySQL and MariaDB while an online change runs. Each race is also run without its guard.
import {
  type ApplyOptions,
  finishChange,
  type MigrationConnection,
  type OnlineStep,
} from '@keywright/migrate/internal'
import { nanoid, typeid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import type { RawConnection } from '../../harness/index.ts'
import { isSample } from '../../harness/selection.ts'
import { asLimitedAccount } from '../support/accounts.ts'
import { contents } from '../support/oracle.ts'
import { connectionOf } from '../support/session.ts'
import { refused, SHOP, SHOP_KEYS } from '../support/shop.ts'
import { mysqlServers, type Online, openOnlineOn } from './support/online.ts'

const tables = ['users']
const widen = { kind: 'widen', tables } as const

/** Runs a command until it says that it waits, or ends. `done` is its result. */
async function untilItWaits<T>(command: (options: ApplyOptions) => Promise<T>) {
  let onWait = (): void => {}
  const waits = new Promise<boolean>((resolve) => {
    onWait = () => resolve(true)
  })
  const done = command({ onWait })
  return { done, isWaiting: await Promise.race([waits, done.then(() => false)]) }
}

/** The migrator's connection, with other answers to the queries that match. */
function misled(
  db: Online,
  queries: RegExp,
  answer: (rows: readonly any[]) => readonly any[],
): MigrationConnection {
  const connection = connectionOf(db.database, db.migrator)
  return {
    ...connection,
    query: (sql) => connection.query(sql).then((rows) => (queries.test(sql) ? answer(rows) : rows)),
  }
}

const postsSeenBy = async (reader: RawConnection) =>
  (await reader.query('select posts.tag from posts join users on users.id = user_id order by 1')).map(
    ({ tag }) => tag,
  )

describe.each(mysqlServers)('other sessions during an online change on %s', (kind) => {
  async function openShop(...more: string[]) {
    const db = await openOnlineOn(kind, 'do 0')
    await db.run(...SHOP, ...more)
    return db
  }

  /** A transaction that holds no table, and whose snapshot has a post that its copy has not. */
  async function withOldSnapshot() {
    const db = await openShop()
    await db.online(widen)
    await db.run("insert into posts (tag, user_id) values ('c1', 3)")
    const reader = await db.database.connect()
    await reader.query('start transaction with consistent snapshot')
    return { db, reader }
  }

  it('keeps the swap back from a snapshot that is older than a copied row', async () => {
    const { db, reader } = await withOldSnapshot()
    const { done, isWaiting } = await untilItWaits(db.finish)
    expect(isWaiting).toBe(true)
    expect(await postsSeenBy(reader)).toEqual(['a1', 'a2', 'b1', 'c1'])
    await reader.query('commit')
    expect((await done).verification?.ok).toBe(true)
  })

  it('would show that snapshot half a table, if it saw no transaction', async () => {
    const { db, reader } = await withOldSnapshot()
    await finishChange(misled(db, /innodb_trx/, (rows) => rows.filter((row) => Number(row.is_this))))
    expect(await postsSeenBy(reader)).toEqual(['a1', 'a2', 'b1'])
  })

  it('shows every row to a snapshot that spans the swap', async () => {
    const db = await openShop()
    await db.online(widen)
    const reader = await db.database.connect()
    let isDue = false
    const onProgress: ApplyOptions['onProgress'] = ({ step }) => {
      isDue = (step as OnlineStep).action.kind === 'cut-over'
    }
    const execute = async (sql: string) => {
      if (isDue) {
        isDue = false
        await reader.query('start transaction with consistent snapshot')
        await db.run("delete from users where tag = 'ada'")
      }
      await db.migrator.query(sql)
    }
    await finishChange({ ...connectionOf(db.database, db.migrator), execute }, { onProgress })
    expect(await postsSeenBy(reader)).toEqual(['a1', 'a2', 'b1'])
  })

  /** A transaction that has read a table, and will write to it once the swap is due. */
  async function withOpenTransaction() {
    const db = await openShop()
    await db.online(widen)
    await db.upToCutOver()
    const writer = await db.database.connect()
    // Without a snapshot, for which the swap would wait as well.
    await writer.exec('set transaction isolation level read committed; begin; select * from posts')
    return { db, write: () => writer.exec("insert into posts (tag, user_id) values ('c1', 3); commit") }
  }

  it('lets an open transaction go on to write while the swap waits for it', async () => {
    const { db, write } = await withOpenTransaction()
    const { done, isWaiting } = await untilItWaits(db.finish)
    expect(isWaiting).toBe(true)
    await write()
    await done
    expect(await db.value('select count(*) from posts')).toBe('4')
  })

  it('would fail that transaction with a rename that simply waits', async () => {
    const { db, write } = await withOpenTransaction()
    const renaming = db.migrator.query('rename table posts to aside, aside to posts')
    await db.blocked('^rename')
    await expect(write()).rejects.toThrow(/Deadlock/)
    await renaming
  })

  const changes = [
    ['truncate posts', /posts was truncated/],
    ['alter table posts add title text', /of posts have changed/],
    ['create unique index users_tag on users (tag)', /of users have changed/],
    ['alter table posts drop foreign key posts_user', /have changed/],
    [
      'create table likes (user_id int, foreign key (user_id) references users (id))',
      /of users have changed/,
    ],
    [
      'create trigger shouts before insert on posts for each row set new.tag = upper(new.tag)',
      /of posts have changed/,
    ],
  ] as const
  const moments = changes.flatMap(([sql, message]) => [
    { sql, message, moment: 'just before the swap' },
    ...(isSample ? [] : [{ sql, message, moment: 'while it is ready' }]),
  ])

  it.each(moments)('stops the cut-over after $sql $moment', async ({ sql, message, moment }) => {
    const [db, untouched] = [await openShop(), await openShop(sql)]
    await db.online(widen)
    if (moment === 'just before the swap') await db.upToCutOver()
    await db.run(sql)
    await expect(db.finish()).rejects.toThrow(message)
    await db.abort()
    expect(await db.schema()).toEqual(await untouched.schema())
    expect(await contents(db, SHOP_KEYS)).toEqual(await contents(untouched, SHOP_KEYS))
  })

  it.each(changes.slice(0, isSample ? 2 : undefined))(
    'keeps the old tables if %s comes after the last check',
    async (sql) => {
      const db = await openShop()
      await db.online(widen)
      const connection = connectionOf(db.database, db.migrator)
      let isDue = false
      const onProgress: ApplyOptions['onProgress'] = ({ step }) => {
        isDue = (step as OnlineStep).action.kind === 'cut-over'
      }
      const members = (await db.rows("show tables like 'keywright_online_copy%'")).length
      // The statement follows the look at the last table. Should the swap need a second attempt, that sees the same.
      const looks = new Map<string, Awaited<ReturnType<MigrationConnection['query']>>>()
      const query: MigrationConnection['query'] = async (text) => {
        if (!isDue) return connection.query(text)
        const rows = looks.get(text) ?? (await connection.query(text))
        if (looks.has(text) || !/table_id|show create|action_statement|referenced_table_name/.test(text))
          return rows
        looks.set(text, rows)
        const storageLooks = [...looks.keys()].filter((each) => each.includes('table_id'))
        if (text.includes('table_id') && storageLooks.length === members) await db.run(sql)
        return rows
      }
      const missed = /just before the swap.*kept as keywright_online_old_/
      await expect(finishChange({ ...connection, query }, { onProgress })).rejects.toThrow(missed)
      const error = await db.finish().catch((thrown) => thrown)
      expect(error.message).toMatch(missed)
      await db.run(/Then run "(.*?)"/.exec(error.message)![1]!)
      expect((await db.finish()).verification?.ok).toBe(true)
    },
  )

  it('stops the cut-over if a write has got past the triggers', async () => {
    const db = await openShop()
    await db.online(widen)
    for (const { Trigger, Event } of await db.database.query("show triggers like 'posts'"))
      if (Event === 'UPDATE') await db.run(`drop trigger ${Trigger}`)
    await db.run("update posts set tag = 'A1' where tag = 'a1'")
    await expect(db.finish()).rejects.toThrow(/posts and its copy differ in 1 /)
    await db.abort()
    expect(await db.value('select tag from posts where id = 1')).toBe('A1')
  })

  it('keeps the grants, and gives out no number again that was used meanwhile', async () => {
    const db = await openShop()
    const { connection: clerk } = await asLimitedAccount(db, 'show view')
    const account = `${db.database.name}@'127.0.0.1', ${db.database.name}@localhost`
    await db.run(`grant select (id, tag) on users to ${account}`, `grant insert on posts to ${account}`)
    const grants = await clerk.query('show grants')
    const spend = (id: number) =>
      db.run(
        `insert into users (id, tag) values (${id}, 'gone')`,
        `insert into posts values (${id}, 'gone', ${id})`,
        `delete from users where id = ${id}`,
      )
    await db.online(widen)
    await spend(50)
    await db.upToCutOver()
    await db.run(
      "insert into users (tag) values ('dee')",
      "insert ignore into users (tag, boss_id) values ('refused', 999)",
    )
    await db.finish()
    expect(await clerk.query('show grants')).toEqual(grants)
    expect(await clerk.query("select id from users where tag = 'dee'")).toEqual([{ id: 51 }])
    await clerk.execute("insert into posts (tag, user_id) values ('d1', 51)")
    expect(await db.value("select id from posts where tag = 'd1'")).toBe('51')
    await db.run("insert into users (tag) values ('eve')")
    expect(Number(await db.value("select id from users where tag = 'eve'"))).toBeGreaterThan(51)
  })

  it('lets no old key reach another row, though text is compared with a number as a number', async () => {
    const db = await openShop()
    for (const to of [uuidv7(), nanoid()])
      await expect(db.online({ kind: 'rekey', tables, to })).rejects.toMatchObject(refused(/number/))
    await db.online({ kind: 'rekey', tables, to: typeid('user') })
    await db.finish()
    await db.run(
      'set sql_mode = default, foreign_key_checks = 0',
      'delete ignore from users where id in (1, 2, 3)',
    )
    expect(await db.value('select count(*) from users')).toBe('3')
  })
})
