import { describe, expect, it } from 'vitest'
import { orms } from '../../harness/selection.ts'
import { sized } from '../form.ts'
import { ofType } from '../history.ts'
import { CommitCutter } from '../servers/commit-cutter.ts'
import { through } from '../servers/daemon.ts'
import { MySqlServer } from '../servers/mysql.ts'
import { Postgres } from '../servers/postgres.ts'
import { Relay } from '../servers/relay.ts'
import { everyOrm, Fleet } from '../workload/fleet.ts'
import { createTables, expectSound } from '../workload/tables.ts'

describe('connections cut between a commit and its reply', () => {
  it.each(['postgres', 'mariadb'] as const)('keep every promise on %s', async (kind) => {
    const { port, database } = await (kind === 'postgres' ? Postgres.primary() : MySqlServer.alone(kind))
    if (kind === 'mariadb') await createTables(database)
    const cutters = orms.map(() => new CommitCutter(kind))
    const relays = await Promise.all(cutters.map(({ watch }) => Relay.to(port, watch)))
    const fleet = await Fleet.start(
      everyOrm((index) => ({ database: through(database, relays[index % orms.length]!.port) })),
    )
    for (const cutter of cutters) cutter.active = true
    const enough = ({ cuts: { node, ...others } }: CommitCutter, at: number) => {
      // There Prisma writes each row in a transaction, whose commit is what gets cut.
      const wrapped = kind === 'mariadb' && orms[at] === 'prisma'
      const counts = wrapped ? [others.counter, others.mapping, others.transaction] : Object.values(others)
      // Nodes are renewed by the clock, and so far less often than anything else is written.
      return node! >= sized(1, 2) && counts.every((count) => count! >= sized(2, 10))
    }
    await fleet.until(() => cutters.every(enough))
    for (const cutter of cutters) cutter.active = false
    await fleet.rounds(2)

    const total = cutters.flatMap(({ cuts }) => Object.values(cuts)).reduce((sum, count) => sum + count)
    const each = orms.map((orm, at) => `${orm} lost ${JSON.stringify(cutters[at]!.cuts)}`)
    console.log([`${total} cuts on ${kind}`, ...each].join('\n'))
    const history = await fleet.finish()
    const { docs } = await expectSound(history, database)
    const acknowledged = new Set(ofType(history, 'update').map(({ token }) => token))
    expect(docs.flatMap(({ tokens }) => tokens).filter((token) => !acknowledged.has(token))).not.toEqual([])
  })
})
