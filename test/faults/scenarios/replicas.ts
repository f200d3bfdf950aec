import { describe, expect, it } from 'vitest'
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
    const options = { replicaUrl: replica.database.url }
    const fleet = await Fleet.start(everyOrm(() => ({ database: primary.database, options })))
    await fleet.rounds()
    const history = await fleet.finish()
    await expectSound(history, primary.database)
    expect(errorsIn(history)).toEqual([])
    expect(ofType(history, 'refusal')).not.toEqual([])

    // The ORMs' own reads did go there, and none of Keywright's.
    const scanned = async () =>
      replica.ask('select relname from pg_stat_user_tables where seq_scan + coalesce(idx_scan, 0) > 0')
    await expect.poll(scanned, { timeout: 60_000 }).toEqual([{ relname: 'doc' }])
  })
})
