import { describe, expect, it } from 'vitest'
import { check, kindsOf } from '../checker.ts'
import { sized } from '../form.ts'
import { Postgres } from '../servers/postgres.ts'
import { everyOrm, Fleet } from '../workload/fleet.ts'
import { changesOfHistory, errorsIn, expectSound, readTables } from '../workload/tables.ts'

describe('PostgreSQL killed under load and restarted', () => {
  it('keeps every promise', async () => {
    const server = await Postgres.primary()
    const fleet = await Fleet.start(everyOrm(() => ({ database: server.database })))
    for (let crash = 0; crash < sized(1, 4); crash++) {
      await fleet.rounds(sized(3, 8))
      await server.kill()
      await server.start()
    }
    await fleet.rounds(sized(3, 8))
    const history = await fleet.finish()
    await expectSound(history, server.database)
    expect(errorsIn(history)).not.toEqual([])
    expect(await changesOfHistory(server.database)).toBe(0)
  })

  it('repeats no key although synchronous_commit is off', async () => {
    // The log stays in memory for as long as the server allows.
    const server = await Postgres.primary(
      'synchronous_commit=off',
      'wal_writer_delay=10s',
      'wal_buffers=16MB',
    )
    await server.ask('checkpoint')
    const { database } = server
    const members = sized(
      [{ orm: 'drizzle' as const, database }],
      everyOrm(() => ({ database })),
    )
    const before = await Fleet.start(members)
    await before.rounds(3)
    await before.pause()
    await server.kill()
    await server.start()
    const after = await Fleet.start(members)
    await before.resume(3)
    const history = [...(await before.finish()), ...(await after.finish())]
    expect(kindsOf(check(history, await readTables(database)))).not.toContain('repeated key')
  })
})
