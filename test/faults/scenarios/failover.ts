import { describe, it } from 'vitest'
import { through } from '../servers/daemon.ts'
import { Postgres } from '../servers/postgres.ts'
import { Relay } from '../servers/relay.ts'
import { everyOrm, Fleet } from '../workload/fleet.ts'
import { expectSound } from '../workload/tables.ts'

describe('failover', () => {
  it('to a synchronous standby keeps every promise', async () => {
    const primary = await Postgres.primary()
    const standby = await primary.standby()
    await primary.waitForStandbys()
    const address = await Relay.to(primary.port)
    const fleet = await Fleet.start(everyOrm(() => ({ database: through(primary.database, address.port) })))
    await fleet.rounds()
    await primary.kill()
    // The address moves first, so that for a while it leads to a server that only reads.
    address.moveTo(standby.port)
    await fleet.until(() =>
      fleet.history.some((one) => one.type === 'error' && /read-only/.test(one.message)),
    )
    await standby.promote()
    await fleet.rounds()
    await expectSound(await fleet.finish(), standby.database)
  })
})
