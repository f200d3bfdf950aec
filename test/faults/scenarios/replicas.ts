import { describe, expect, it } from 'vitest'
import { orms } from '../../harness/selection.ts'
import { sized } from '../form.ts'
import { ofType } from '../history.ts'
import { type MySqlKind, MySqlServer } from '../servers/mysql.ts'
import { Postgres } from '../servers/postgres.ts'
import { everyOrm, Fleet } from '../workload/fleet.ts'
import { createTables, errorsIn, expectSound } from '../workload/tables.ts'

describe('a read replica in each ORM', () => {
  it('is never trusted by leases, versions or key maps on postgres', async () => {
    const primary = await Postgres.primary()
    const replica = await primary.standby()
    await primary.ask("insert into doc (id, log) values (1, '')")
    await replica.catchUp(primary)
    await replica.ask('select pg_wal_replay_pause()')
    await primary.ask("update doc set version = 2, log = 'unseen'")
    const fleet = await Fleet.start(
      everyOrm((index) => ({
        database: primary.database,
        options: { replicaUrl: `${replica.database.url}?application_name=${orms[index % orms.length]}` },
      })),
    )
    await fleet.rounds()
    // Each ORM's own reads do go there.
    const readers = `select distinct application_name from pg_stat_activity where query ~ '"do[c]"'`
    await fleet.until(async () => (await replica.ask(readers)).length === orms.length)
    const history = await fleet.finish()
    await expectSound(history, primary.database)
    expect(errorsIn(history)).toEqual([])
    expect(ofType(history, 'refusal')).not.toEqual([])

    // None of Keywright's did.
    const scanned = async () =>
      replica.ask('select relname from pg_stat_user_tables where seq_scan + coalesce(idx_scan, 0) > 0')
    await expect.poll(scanned, { timeout: 60_000 }).toEqual([{ relname: 'doc' }])
  })

  it.each(sized<MySqlKind[]>(['mariadb'], ['mariadb', 'mysql']))('is never trusted on %s', async (kind) => {
    const [primary, replica] = await MySqlServer.replicated(kind)
    await createTables(primary.database)
    for (const orm of orms) await primary.ask(`create user ${orm}; grant select on faults.* to ${orm}`)
    await primary.ask("insert into doc (id, log) values (1, '')")
    await replica.catchUp(primary)
    await replica.ask("stop replica sql_thread; set global log_output = 'TABLE', global general_log = ON")
    await primary.ask("update doc set version = 2, log = 'unseen'")
    const fleet = await Fleet.start(
      everyOrm((index) => ({
        database: primary.database,
        options: { replicaUrl: replica.database.url.replace('root@', `${orms[index % orms.length]}@`) },
      })),
    )
    await fleet.rounds()
    const readersOf = (table: string) =>
      replica.ask(`select distinct user_host from mysql.general_log
        where user_host not like '%root%' and command_type <> 'Connect' and argument like '%${table}%'`)
    await fleet.until(async () => (await readersOf('`doc`')).length === orms.length)
    const history = await fleet.finish()
    await expectSound(history, primary.database)
    expect(errorsIn(history)).toEqual([])
    expect(ofType(history, 'refusal')).not.toEqual([])
    expect(await readersOf('keywright_')).toEqual([])
  })
})
