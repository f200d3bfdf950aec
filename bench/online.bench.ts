// Changes the key of a parent table on PostgreSQL while writers insert, update and delete: online, and then by a
// plain `alter table` under the same load. It fails if a write is lost, a link is wrong or a statement fails.
// Options: --parents (default 1000000), --change (default rekey), --writers (default 4).
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import type { Database } from '../test/harness/databases/database.ts'
import { CHANGES, type ChangeName, familiesScript, OLD } from '../test/migrate/online/support/families.ts'
import { Load } from '../test/migrate/online/support/writers.ts'
import { withPostgres } from './postgres.ts'

const { values } = parseArgs({
  options: {
    parents: { type: 'string', default: '1000000' },
    change: { type: 'string', default: 'rekey' },
    writers: { type: 'string', default: '4' },
  },
  strict: false,
})
const [parents, writers]: [number, number] = [Number(values.parents), Number(values.writers)]
if (!Number.isSafeInteger(parents) || parents < 1000)
  throw new Error('--parents takes a whole number of at least 1000.')
if (!Number.isInteger(writers) || writers < 1 || writers > 50)
  throw new Error('--writers takes a number from 1 to 50.')
if (!Object.hasOwn(CHANGES, String(values.change)))
  throw new Error(`--change takes ${Object.keys(CHANGES).join(', ')}.`)
const { args, next } = CHANGES[values.change as ChangeName]

const COMMAND: string = fileURLToPath(new URL('../packages/cli/bin/keywright.js', import.meta.url))
const PAUSE_MS = 10

/** The cheapest change that rewrites the same tables. */
const PLAIN_ALTER = `
  alter table parents alter id type bigint, alter boss_id type bigint;
  alter table children alter parent_id type bigint;
  alter table lines alter parent_id type bigint`

interface Stretch {
  readonly seconds: number
  readonly statements: number
  readonly p99Ms: number
  readonly slowestMs: number
  /** The step that was running when the slowest statement returned. */
  readonly slowestAt: string
}

let step = ''

async function timed(load: Load, work: () => Promise<unknown>): Promise<Stretch> {
  const times: number[] = []
  let [slowestMs, slowestAt] = [0, '']
  step = ''
  load.onStatement = (ms: number): void => {
    times.push(ms)
    if (ms > slowestMs) [slowestMs, slowestAt] = [ms, step]
  }
  const start = performance.now()
  await work()
  await load.advance(1)
  const p99Ms = times.sort((a, b) => a - b)[Math.floor(times.length * 0.99)] ?? 0
  return {
    seconds: (performance.now() - start) / 1000,
    statements: times.length,
    p99Ms,
    slowestMs,
    slowestAt,
  }
}

/** Runs the command, and gives its JSON document. */
async function keywright({ url }: Database, line: string): Promise<{ cutOverMs?: number }> {
  const child = spawn(process.execPath, [COMMAND, ...line.split(' '), '--yes', '--json'], {
    env: { ...process.env, DATABASE_URL: url },
  })
  let output = ''
  child.stdout.on('data', (chunk: Buffer): void => {
    output += chunk
  })
  createInterface({ input: child.stderr }).on('line', (text: string): void => {
    if (text.startsWith('[')) step = text
  })
  const [status] = await once(child, 'close')
  if (status !== 0) throw new Error(`keywright ${line} failed: ${output}`)
  return JSON.parse(output)
}

function underLoad<T>(work: (database: Database, load: Load) => Promise<T>): Promise<T> {
  return withPostgres(async (database: Database): Promise<T> => {
    await database.exec(familiesScript(parents))
    await database.exec('vacuum analyze')
    const load = await new Load(parents).start(database, writers, PAUSE_MS)
    return work(database, load).finally(() => load.stop())
  })
}

function show(name: string, { seconds, statements, p99Ms, slowestMs, slowestAt }: Stretch): void {
  const times = `p99 ${p99Ms.toFixed(0)} ms, slowest ${slowestMs.toFixed(0)} ms`
  console.log(
    `${name.padEnd(16)}${seconds.toFixed(1).padStart(7)} s, ${statements} statements, ${times} ${slowestAt}`.trimEnd(),
  )
}

console.log(
  `${args}: ${parents} parents, ${3 * parents} children, ${Math.floor(parents / 10)} lines, ${writers} writers`,
)

const slowestMs: number = await underLoad(async (database: Database, load: Load): Promise<number> => {
  show('no change', await timed(load, () => load.advance(200)))
  const applying = await timed(load, () => keywright(database, `apply ${args} --online`))
  show('apply --online', applying)
  await load.deploy(OLD, next)
  const both = await timed(load, () => load.advance(500))
  show('side by side', both)
  await load.deploy(next)
  let cutOverMs: number | undefined
  const finishing = await timed(load, async (): Promise<void> => {
    cutOverMs = (await keywright(database, 'finish')).cutOverMs
  })
  show('finish', finishing)
  await load.stop()
  const problems = [...load.errors, ...(await load.ledger.audit(database, next))]
  if (problems.length > 0)
    throw new Error(`${problems.length} problems:\n${problems.slice(0, 10).join('\n')}`)
  console.log(`ledger          all ${load.writes} acknowledged writes are there, and no statement failed`)
  console.log(`cut-over        ${cutOverMs} ms (target: under 100)`)
  return Math.max(applying.slowestMs, both.slowestMs, finishing.slowestMs)
})

const plain: Stretch = await underLoad((database: Database, load: Load) =>
  timed(load, async (): Promise<void> => {
    // Taking the tables one by one can deadlock with a writer, so it tries until it has them all.
    const script = `set local lock_timeout = '100ms'; lock table parents, children, lines; ${PLAIN_ALTER}`
    for (let done = false; !done; ) {
      done = await database.exec(script).then(
        (): boolean => true,
        (error: { code?: string }): boolean | Promise<never> =>
          error.code === '55P03' ? false : Promise.reject(error),
      )
    }
  }),
)
show('plain alter', plain)
console.log(
  `slowest online  ${slowestMs.toFixed(0)} ms (target: under 300); the plain alter blocks ${(plain.slowestMs / slowestMs).toFixed(1)} times as long`,
)
