import { describe, expect, it } from 'vitest'
import { orms } from '../../harness/selection.ts'
import { ofType } from '../history.ts'
import { Postgres } from '../servers/postgres.ts'
import { everyOrm, Fleet } from '../workload/fleet.ts'
import { errorsIn, expectSound } from '../workload/tables.ts'

describe('a read replica in each ORM', () => {
  it('is never trusted by leases, versions or key maps', async () => {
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
})
