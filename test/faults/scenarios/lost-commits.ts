import { describe, expect, it } from 'vitest'
import type { DatabaseAddress } from '../../harness/databases/database.ts'
import { check, kindsOf } from '../checker.ts'
import { sized } from '../form.ts'
import { ask, through } from '../servers/daemon.ts'
import { type MySqlKind, MySqlServer } from '../servers/mysql.ts'
import { startPgBouncer } from '../servers/pgbouncer.ts'
import { Postgres } from '../servers/postgres.ts'
import { Relay } from '../servers/relay.ts'
import { everyOrm, Fleet } from '../workload/fleet.ts'
import {
  APPLICATION,
  changesOfHistory,
  createRole,
  createTables,
  errorsIn,
  expectSound,
  readTables,
} from '../workload/tables.ts'

type Server = Postgres | MySqlServer

/** A primary, and two servers that can take its place with only the first of its commits. */
interface Loss {
  readonly primary: Server
  readonly successors: readonly [Server, Server]
  /** The successors will have what is committed now, and nothing later. */
  cutOff(): Promise<unknown>
  /** Follows the primary's death. */
  takeOver(): Promise<unknown>
}

async function postgresStandbys(): Promise<Loss> {
  const primary = await Postgres.primary()
  const link = await Relay.to(primary.port)
  const successors = [await primary.standby(link.port), await primary.standby(link.port)] as const
  return {
    primary,
    successors,
    cutOff: async () => {
      for (const standby of successors) await standby.catchUp(primary)
      link.moveTo(undefined)
    },
    takeOver: () => Promise.all(successors.map((standby) => standby.promote())),
  }
}

async function postgresBackups(): Promise<Loss> {
  const primary = await Postgres.primary('wal_keep_size=1GB')
  const successors = [await primary.backup(), await primary.backup()] as const
  return {
    primary,
    successors,
    cutOff: () => primary.ask("select pg_create_restore_point('target')"),
    takeOver: () => Promise.all(successors.map((backup) => backup.restore(primary, 'target'))),
  }
}

const replicasOf = (kind: MySqlKind, logFormat: string) => async (): Promise<Loss> => {
  const flags = [`--binlog-format=${logFormat}`]
  const [primary, first, second] = await MySqlServer.replicated(kind, { replicas: 2, flags })
  const successors = [first, second!] as const
  await createTables(primary.database)
  return {
    primary,
    successors,
    cutOff: async () => {
      for (const replica of successors) await replica.catchUp(primary)
      for (const replica of successors) await replica.ask('stop replica')
    },
    takeOver: () => Promise.all(successors.map((replica) => replica.promote())),
  }
}

const LOSSES = {
  'failover to an asynchronous PostgreSQL standby': postgresStandbys,
  'a point-in-time restore of PostgreSQL': postgresBackups,
  'failover to an asynchronous MariaDB replica': replicasOf('mariadb', 'MIXED'),
  ...sized(
    {},
    {
      'failover to a MariaDB replica that repeats statements': replicasOf('mariadb', 'STATEMENT'),
      'failover to an asynchronous MySQL replica': replicasOf('mysql', 'ROW'),
    },
  ),
}

/** As the application reaches whatever is behind `port`: in its own role, and on PostgreSQL through PgBouncer. */
async function asApplication({ database }: Server, port: number): Promise<DatabaseAddress> {
  const direct = through(database, port)
  if (database.kind === 'postgres') return startPgBouncer({ port, database }, RETRY_AT_ONCE, APPLICATION)
  return { ...direct, url: direct.url.replace('root@', `${APPLICATION}@`) }
}

const RETRY_AT_ONCE = { server_login_retry: 0.1 }

const counted = async ({ database }: Server) =>
  Number(
    (await ask(database, 'select sum(next_value) as keys_in_all from keywright_counters'))[0]!.keys_in_all,
  )

const newcomersOn = (database: DatabaseAddress, count: number) =>
  Fleet.start(everyOrm(() => ({ database })).slice(0, count))

describe.each(Object.entries(LOSSES))('%s', (_, prepare) => {
  it('loses commits, and repeats no key though nobody advances the leases', async () => {
    const { primary, successors, cutOff, takeOver } = await prepare()
    const [unguarded, guarded] = successors
    await createRole(primary.database)
    const address = await Relay.to(primary.port)
    const database = await asApplication(primary, address.port)
    const old = await newcomersOn(database, sized(prepare === postgresStandbys ? 3 : 1, 3))
    await old.pause()
    const [replicated, countedBefore] = [[...old.history], await counted(primary)]
    await cutOff()
    await old.resume(3)
    await old.pause()
    await primary.kill()
    const acknowledged = [...old.history]
    await takeOver()
    const promoted = await readTables(unguarded.database)
    expect(check(replicated, promoted)).toEqual([])
    expect(await counted(unguarded)).toBeGreaterThanOrEqual(countedBefore)
    expect(kindsOf(check(acknowledged, promoted))).toEqual(['lost mapping', 'lost row', 'lost update'])

    // Without its record of the old marks, a database cannot tell that it has others.
    await ask(unguarded.database, "delete from keywright_layouts where name = 'keywright:history'")
    const repeating = await newcomersOn(unguarded.database, 1)
    await repeating.rounds(3)
    const repeated = check([...acknowledged, ...(await repeating.finish())], promoted)
    expect(kindsOf(repeated)).toContain('repeated key')

    address.moveTo(guarded.port)
    const fresh = await newcomersOn(database, sized(1, 3))
    // These processes still hold the leases that the new server never heard of.
    await old.resume(3)
    const [survivors, newcomers] = [await old.finish(), await fresh.finish()]
    const stored = await expectSound([...replicated, ...newcomers], guarded.database)
    expect(kindsOf(check([...survivors, ...newcomers], stored))).not.toContain('repeated key')
    expect(errorsIn(newcomers)).toEqual([])
    expect(await changesOfHistory(guarded.database)).toBe(1)
  })
})
