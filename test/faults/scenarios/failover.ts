import { describe, expect, it } from 'vitest'
import { keywright } from '../../cli/run.ts'
import { root } from '../../harness/folders.ts'
import { check, kindsOf } from '../checker.ts'
import { sized } from '../form.ts'
import { through } from '../servers/daemon.ts'
import { Postgres } from '../servers/postgres.ts'
import { Relay } from '../servers/relay.ts'
import { everyOrm, Fleet } from '../workload/fleet.ts'
import { errorsIn, expectSound, readTables } from '../workload/tables.ts'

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

  it('to an asynchronous standby loses commits, and repeats keys unless the leases are advanced', async () => {
    const primary = await Postgres.primary()
    const link = await Relay.to(primary.port)
    const [careless, careful] = [await primary.standby(link.port), await primary.standby(link.port)]
    const address = await Relay.to(primary.port)
    const old = await Fleet.start(everyOrm(() => ({ database: through(primary.database, address.port) })))
    await old.pause()
    const replicated = [...old.history]
    for (const standby of [careless, careful]) await standby.catchUp(primary)
    link.moveTo(undefined)
    await old.resume()
    await old.pause()
    await primary.kill()
    const acknowledged = [...old.history]
    const restarted = ({ database }: Postgres) =>
      Fleet.start(sized([{ orm: 'drizzle', database }], everyOrm(() => ({ database })).slice(0, 3)))

    await careless.promote()
    const promoted = await readTables(careless.database)
    expect(check(replicated, promoted)).toEqual([])
    expect(kindsOf(check(acknowledged, promoted))).toEqual(['lost mapping', 'lost row', 'lost update'])
    const repeating = await restarted(careless)
    await repeating.rounds()
    const repeated = check(
      [...acknowledged, ...(await repeating.finish())],
      await readTables(careless.database),
    )
    expect(kindsOf(repeated)).toEqual(expect.arrayContaining(['repeated key', 'two keys for one id']))

    await careful.promote()
    expect(await keywright(root, ['advance', '--url', careful.database.url])).toMatchObject({ status: 0 })
    const fresh = await restarted(careful)
    // These processes still hold the leases that the standby never heard of.
    address.moveTo(careful.port)
    await old.resume()
    const [survivors, newcomers] = [await old.finish(), await fresh.finish()]
    const stored = await expectSound([...replicated, ...newcomers], careful.database)
    expect(kindsOf(check([...survivors, ...newcomers], stored))).not.toContain('repeated key')
    expect(errorsIn(newcomers)).toEqual([])
  })
})
