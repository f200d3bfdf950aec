import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { keywright, newProject } from '../../cli/run.ts'
import { openApp } from '../../harness/app.ts'
import { connectTo } from '../../harness/databases/database.ts'
import { fixture } from '../../harness/orms/drizzle.ts'
import { connectDrizzle } from '../../harness/orms/drizzle-clients.ts'
import { sized } from '../form.ts'
import { ask } from '../servers/daemon.ts'
import { startPgBouncer } from '../servers/pgbouncer.ts'
import { Postgres } from '../servers/postgres.ts'
import { everyOrm, Fleet, targetOf } from '../workload/fleet.ts'
import { spec } from '../workload/spec.ts'
import { errorsIn, expectSound } from '../workload/tables.ts'

/** Every transaction gets another server session, wiped, so that nothing can rest on session state. */
const FORGETFUL = { server_round_robin: 1, server_reset_query_always: 1, default_pool_size: 20 }

const isUp = (file: string) => file.endsWith('.sql') && !file.includes('down')

describe('PgBouncer in transaction mode', () => {
  it('keeps every promise', async () => {
    const database = await startPgBouncer(await Postgres.primary(), FORGETFUL)
    const fleet = await Fleet.start(everyOrm(() => ({ database })))
    await fleet.rounds(sized(5, 30))
    const history = await fleet.finish()
    await expectSound(history, database)
    expect(errorsIn(history)).toEqual([])
  })

  it('leases through leaseConnection while transactions hold all of its sessions', async () => {
    const server = await Postgres.primary()
    const database = await startPgBouncer(server, { default_pool_size: 1 })
    const direct = await connectDrizzle('node-postgres', server.database)
    const options = { keywright: { leaseConnection: direct.db } }
    const app = await openApp(fixture, targetOf('drizzle', database), database, spec, options)
    onTestFinished(() => app.close().then(direct.end) as Promise<void>)
    const beyondStock = Array.from({ length: 100 }, () => ({}))
    const rows: any[] = await app.transaction((tx) =>
      app.kw.withKeys(app.entity('Hilo'), beyondStock, { tx }),
    )
    expect(new Set(rows.map(({ id }) => id)).size).toBe(100)
  })

  it('is refused by migration commands, and runs the migrations that they write', async () => {
    const server = await Postgres.primary()
    await server.ask('create schema other')
    await server.ask('create table shelf (id serial primary key)')
    await server.ask('insert into shelf select from generate_series(1, 3)')
    const [pooled, rotating, sessions] = [
      await startPgBouncer(server),
      await startPgBouncer(server, FORGETFUL),
      await startPgBouncer(server, { pool_mode: 'session' }),
    ]
    // Several sessions at once, which the pooler then keeps and rotates.
    await Promise.all([1, 2].map(() => ask(rotating, 'select pg_sleep(0.2)')))
    const folder = newProject({}, ['pg'])
    onTestFinished(() => rmSync(folder, { recursive: true }))
    const run = (command: string, url: string) => keywright(folder, `${command} --url ${url}`)
    const refusal = { status: 1, stderr: expect.stringContaining('needs a direct connection') }
    const state = `select current_schema() as schema, current_setting('jit') as jit,
      (select count(*) from pg_locks where locktype = 'advisory') as locks,
      (select pg_typeof(id)::text from shelf limit 1) as type`
    const before = await ask(pooled, state)

    expect(await run('apply widen shelf --yes', pooled.url)).toMatchObject(refusal)
    expect(await run('apply widen shelf --yes', rotating.url)).toMatchObject(refusal)
    expect(await run('advance', `${pooled.url}?schema=other`)).toMatchObject(refusal)
    expect(await run('advance', `${pooled.url}?schema=public`)).toMatchObject({ status: 0 })
    expect(await ask(pooled, state)).toEqual(before)

    const generate = 'generate rekey shelf --to uuidv7 --orm sql --out migrations'
    expect(await run(generate, sessions.url)).toMatchObject({ status: 0 })
    const { exec, close } = await connectTo(rotating)
    onTestFinished(close)
    for (const file of readdirSync(join(folder, 'migrations')).filter(isUp).sort())
      await exec(readFileSync(join(folder, 'migrations', file), 'utf8'))
    expect(await ask(pooled, state)).toEqual([{ ...before[0], type: 'uuid' }])
    expect(await server.ask('select count(*) from shelf')).toEqual([{ count: 3 }])
  })
})
