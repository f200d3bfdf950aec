import type * as Sql from '@keywright/sql/internal'
import { appId, hilo, localId, partitioned, pooled, snowflake } from 'keywright'
import { hostOf, modelOf } from '../lease-host.ts'
import { dialect, SimulatedDatabase, START_MS } from './database.ts'
import { type Actor, Scheduler } from './scheduler.ts'

/** The lease code under test: the built package, or a copy of it with a guard taken out. */
export type Product = Pick<typeof Sql, 'Engine' | 'runAsync'>

export interface Outcome {
  /** Each broken promise: a duplicate, a key that fell, a hang, or an error that is not `KEYS_EXHAUSTED`. */
  readonly violations: string[]
  /** Every key that was kept, in order, with its time and process. */
  readonly trace: string[]
  readonly events: Set<string>
}

const HOUR_MS = 3_600_000
const STEPS = 14
const COUNTERS = ['blocks', 'adaptive', 'pool', 'parts', 'pairs']
const TABLES = ['timed', ...COUNTERS].map((name) => `create table ${name} (id bigint, local int)`).join(';')

/** Few nodes and four keys to a long tick, so that windows that overlap soon show as equal keys. */
const layout = {
  epochMs: Date.UTC(2020, 0, 1),
  unitMs: 200,
  fields: [
    ['time', 40],
    ['node', 3],
    ['sequence', 2],
  ] as const,
}

/** Runs four processes on one database through everything that the seed decides. */
export async function simulate(product: Product, seed: number): Promise<Outcome> {
  const scheduler = new Scheduler(seed)
  const { chance, between, pick } = scheduler
  const database = new SimulatedDatabase(scheduler, TABLES)
  const outcome: Outcome = { violations: [], trace: [], events: new Set() }
  const holders = new Map<string, string>()
  const singleWriter = seed % 4 === 3
  const nodes = [4, pick([4, 4, 5, 6])] as const
  const names = ['timed', 'timed', pick(COUNTERS)]
  const faultShare = pick([0, 0.02, 0.1])
  let running = 4

  function keep(process: string, name: string, rows: Sql.Row[]) {
    for (const row of rows) {
      const key = `${name} ${row.id}${row.local === undefined ? '' : `/${row.local}`}`
      if (holders.has(key)) outcome.violations.push(`duplicate ${key}: ${holders.get(key)} and ${process}`)
      holders.set(key, process)
      outcome.trace.push(`${Math.round(scheduler.now)} ${process} ${key}`)
    }
  }

  function boot(id: string) {
    const actor: Actor & { skewMs: number } = {
      pausedUntil: 0,
      dead: false,
      skewMs: between(-HOUR_MS, HOUR_MS),
    }
    const clock = () => Math.floor(START_MS + scheduler.now + actor.skewMs)
    const entities = [
      modelOf('timed', { id: snowflake({ layout, nodes, clock }) }),
      modelOf('blocks', { id: hilo({ blockSize: between(1, 9) }) }),
      modelOf('adaptive', { id: hilo() }),
      modelOf('pool', { id: pooled({ size: between(4, 12) }) }),
      modelOf('parts', { id: partitioned({ size: 10 }) }),
      modelOf('pairs', { id: appId(), local: localId() }),
    ].filter((model) => names.includes(model.name))
    const connection = database.connect(actor)
    const host = hostOf({
      dialect,
      entities,
      session: (tx) => ({ ...(tx ?? connection), tx, inTransaction: tx !== undefined }),
      openLeaseConnection: singleWriter ? undefined : async () => ({ ...connection, close: async () => {} }),
    })
    const { keys } = new product.Engine(host)
    let lastTimed = 0n
    const fill = async (name: string, tx?: unknown) => {
      const rows: Sql.Row[] = Array.from({ length: pick([1, 1, 3, 12]) }, () => ({}))
      await product.runAsync(keys.fill(host.entity(name), rows, host.session(tx)))
      return rows
    }
    const keepRising = (name: string, rows: Sql.Row[]) => {
      keep(id, name, rows)
      for (const row of name === 'timed' ? rows : []) {
        if ((row.id as bigint) <= lastTimed) outcome.violations.push(`the keys of ${id} fell to ${row.id}`)
        lastTimed = row.id as bigint
      }
    }
    const actions = {
      start: () => product.runAsync(keys.start()),
      close: () => product.runAsync(keys.close()),
      fill: async (name = pick(names)) => keepRising(name, await fill(name)),
      'key in hand': () => {
        const model = host.entity(pick(names))
        keepRising(model.name, [
          Object.fromEntries(model.keys.map((key) => [key.property, keys.inHand(model, key)])),
        ])
      },
      transaction: async () => {
        const tx = await database.begin(actor)
        const kept: [string, Sql.Row[]][] = []
        let how: 'commit' | 'rollback' = 'rollback'
        try {
          for (const name of [pick(names), names[2]!, names[2]!]) {
            tx.exec('savepoint step')
            const rows = await fill(name, tx)
            if (chance(0.3)) tx.exec('rollback to step')
            else kept.push([name, rows])
          }
          if (chance(0.6)) how = 'commit'
        } finally {
          tx.end(how)
        }
        outcome.events.add(how)
        if (how === 'commit') for (const [name, rows] of kept) keep(id, name, rows)
      },
    }
    return { actor, actions }
  }

  async function attempt(action: () => unknown) {
    try {
      await action()
    } catch (error: any) {
      if (error.code === 'KEYS_EXHAUSTED') outcome.events.add('exhausted')
      else outcome.violations.push(`threw ${error.stack}`)
    }
  }

  /** One process from its start to its end. Its successor takes over the steps that are left. */
  async function live(slot: number, firstStep: number) {
    const { actor, actions } = boot(`${slot}.${firstStep}`)
    const succeed = (step: number) => {
      actor.dead = true
      scheduler.after(between(0, 500), undefined, () => void live(slot, step + 1))
    }
    await scheduler.sleep(0, actor)
    if (chance(0.5)) await attempt(actions.start)
    for (let step = firstStep; step < STEPS; step++) {
      await scheduler.sleep(between(0, pick([50, 500, 3000])), actor)
      const trouble =
        chance(0.35) && pick(['pause', 'clock jump', 'database clock jump', 'crash', 'close', 'close'])
      if (trouble) outcome.events.add(trouble)
      const soon = (action: () => void) => scheduler.after(between(0, 60), undefined, action)
      if (trouble === 'pause')
        soon(() => Object.assign(actor, { pausedUntil: scheduler.now + between(100, 20_000) }))
      if (trouble === 'clock jump') actor.skewMs += pick([-1, 1]) * between(0, pick([5000, HOUR_MS]))
      if (trouble === 'database clock jump') database.clockOffsetMs += between(-10_000, 10_000)
      if (trouble === 'crash') soon(() => succeed(step))
      await attempt(
        pick([actions.fill, actions['key in hand'], singleWriter ? actions.transaction : actions.fill]),
      )
      if (trouble === 'crash') return
      if (trouble === 'close') return attempt(actions.close).then(() => succeed(step))
    }
    // Once the network has healed, everyone gets keys again.
    if (--running === 0) database.faultShare = 0
    while (running > 0) await scheduler.sleep(5000, actor)
    await scheduler.sleep(30_000, actor)
    for (const name of names)
      await actions.fill(name).catch((error) => outcome.violations.push(`no recovery: ${error}`))
    recovered++
  }

  let recovered = 0
  database.faultShare = faultShare
  for (let slot = 0; slot < running; slot++) scheduler.after(0, undefined, () => void live(slot, 0))
  if (!(await scheduler.run(() => recovered === 4, HOUR_MS))) outcome.violations.push('a process hung')
  database.close()
  return outcome
}
