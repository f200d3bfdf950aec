// An online change on a server as a cloud runs it: with a binary log, a replica, and an account that is no superuser.
import { applyChange, finishChange } from '@keywright/migrate/internal'
import { describe, expect, it, onTestFinished } from 'vitest'
import { MySqlServer } from '../../faults/servers/mysql.ts'
import { connectTo, type RawConnection } from '../../harness/databases/database.ts'
import { rejectionOf } from '../../harness/rejection.ts'
import { changeOn } from './support/flavours.ts'
import { MYSQL } from './support/mysql-family.ts'
import { REPLACE } from './support/mysql-writes.ts'
import { mysqlServers, replacing, until } from './support/online.ts'
import { Load } from './support/writers.ts'

const PARENTS = 1000

/** MySQL 9.6 cascades a `replace` on the replica and not on the source, with or without an online change. */
const WITHOUT_REPLACE = { ...MYSQL, writes: MYSQL.writes.filter((write) => write !== REPLACE) }

const ACCOUNTS = "managed@'127.0.0.1', managed@localhost"

/** What the manual asks for, and no more. */
const privileges = (kind: string) => `create user ${ACCOUNTS};
  grant select, insert, update, delete, create, drop, alter, index, trigger, references, lock tables on faults.* to ${ACCOUNTS};
  ${kind === 'mysql' ? `grant select on performance_schema.* to ${ACCOUNTS};` : ''}
  grant process on *.* to ${ACCOUNTS}`

const sessionOf = ({ query, close }: RawConnection) =>
  ({ dialect: 'mysql', query, execute: query, close }) as const

/** Each table's definition and rows, and the triggers. */
async function contentsOf(server: RawConnection) {
  const contents: Record<string, unknown> = {}
  for (const row of await server.query('show tables')) {
    const [table] = Object.values(row)
    const definition = (await server.query(`show create table ${table}`))[0]!['Create Table']
    const rows = (await server.query(`select * from ${table}`)).map((each) => JSON.stringify(each))
    // A number that an insert took and did not use is in no log.
    contents[table] = [definition.replace(/ AUTO_INCREMENT=\d+/, ''), ...rows.sort()]
  }
  contents.triggers = (await server.query('show triggers')).map(({ Trigger, Table }) => [Trigger, Table])
  return contents
}

describe.each(mysqlServers)('an online change with a replica on %s', (kind) => {
  it("waits while it lags, and leaves it the same rows and keys, with a managed service's privileges", async () => {
    const [source, replica] = await MySqlServer.replicated(kind, {
      flags: ['--log-bin-trust-function-creators'],
    })
    await source.administer(privileges(kind))
    await replica.catchUp(source)
    const connect = async ({ database } = source) => {
      const connection = await connectTo({ ...database, url: database.url.replace('root@', 'managed@') })
      onTestFinished(connection.close)
      return connection
    }
    const [owner, migrator, reader] = [await connect(), await connect(), await connect(replica)]
    await owner.exec(MYSQL.script(PARENTS))
    await replica.catchUp(source)
    const { change, next } = changeOn(kind, 'rekey')
    const connection = { ...sessionOf(migrator), another: () => connect().then(sessionOf) }

    await replica.ask('stop replica sql_thread')
    let [batches, looks, isWaiting] = [0, 0, false]
    let held = Number.POSITIVE_INFINITY
    const watched = (sql: string) => reader.query(sql).finally(() => looks++)
    const throttled = applyChange(connection, change, {
      online: true,
      maxLagMs: 1,
      replicas: [{ ...sessionOf(reader), query: watched }],
      onWait: (reason) => {
        isWaiting ||= /replica/.test(reason)
      },
      onBatch: () => {
        if (++batches > held) throw new Error('It has gone on.')
      },
    })
    const ending = rejectionOf(() => throttled)
    await Promise.race([throttled, until(() => isWaiting)])
    const [batchesBefore, looksBefore] = [batches, looks]
    await Promise.race([throttled, until(() => looks > looksBefore + 3)])
    expect([isWaiting, batches]).toEqual([true, batchesBefore])
    held = batches
    await replica.ask('start replica sql_thread')
    expect(await ending).toMatch(/It has gone on/)

    // The rest has no limit, which a replica on a busy machine might never meet.
    const load = await new Load(kind === 'mysql' ? WITHOUT_REPLACE : MYSQL, PARENTS).start({ connect }, 3, 50)
    onTestFinished(() => load.stop())
    await applyChange(connection, change, { online: true })
    expect((await finishChange(connection, replacing(load, next))).verification?.ok).toBe(true)
    await load.advance(10)
    await load.stop()
    await replica.catchUp(source)
    expect(load.errors).toEqual([])
    expect(await load.ledger.audit(reader, next)).toEqual([])
    expect(await contentsOf(reader)).toEqual(await contentsOf(owner))
  })
})
