// Changes the key of a parent table on PostgreSQL while writers insert, update and delete: online, and then by a
// plain `alter table` under the same load. It fails if a write is lost, a link is wrong, a statement fails that
// should not, or the catalog afterwards is not the locking change's.
// Options: --parents (default 1000000), --partitions of the children (default 12, or 0), --writers (default 4),
// --change (default: all five; several with commas).
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import type { Database } from '../test/harness/databases/database.ts'
import { CHANGES, type ChangeName, familiesScript, OLD } from '../test/migrate/online/support/families.ts'
import { Load } from '../test/migrate/online/support/writers.ts'
import { schemaOf } from '../test/migrate/support/oracle.ts'
import type { Session } from '../test/migrate/support/session.ts'
import { type Copy, withCopy } from './copies.ts'
import { withPostgres } from './postgres.ts'

const { values } = parseArgs({
  options: {
    parents: { type: 'string', default: '1000000' },
    partitions: { type: 'string', default: '12' },
    change: { type: 'string', default: Object.keys(CHANGES).join() },
    writers: { type: 'string', default: '4' },
  },
  strict: false,
})

function wholeNumber(option: 'parents' | 'partitions' | 'writers', least: number, most: number): number {
  const value = Number(values[option])
  if (Number.isInteger(value) && value >= least && value <= most) return value
  throw new Error(`--${option} takes a whole number from ${least} to ${most}.`)
}

const FEWEST_PARENTS = 1000
const parents: number = wholeNumber('parents', FEWEST_PARENTS, 100_000_000)
const partitions: number = wholeNumber('partitions', 0, 1000)
const writers: number = wholeNumber('writers', 1, 50)
const names = String(values.change).split(',') as ChangeName[]
if (!names.every((name) => Object.hasOwn(CHANGES, name)))
  throw new Error(`--change takes ${Object.keys(CHANGES).join(', ')}.`)

const COMMAND: string = fileURLToPath(new URL('../packages/cli/bin/keywright.js', import.meta.url))
/** An empty folder, so that the command finds no ORM's configuration. */
const NO_PROJECT: string = mkdtempSync(join(tmpdir(), 'keywright-'))
process.on('exit', (): void => rmSync(NO_PROJECT, { recursive: true }))
const PAUSE_MS = 10
const TARGET_MS = 100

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

/** Runs the command, and gives its JSON document. `onStep` hears of each step as it starts. */
async function keywright(
  { url }: Copy,
  line: string,
  onStep?: (text: string) => void,
): Promise<{ cutOverMs?: number }> {
  const child = spawn(process.execPath, [COMMAND, ...line.split(' '), '--yes', '--json'], {
    cwd: NO_PROJECT,
    env: { ...process.env, DATABASE_URL: url },
  })
  let output = ''
  child.stdout.on('data', (chunk: Buffer): void => {
    output += chunk
  })
  createInterface({ input: child.stderr }).on('line', (text: string): void => {
    if (!text.startsWith('[')) return
    step = text
    onStep?.(text)
  })
  const [status] = await once(child, 'close')
  if (status !== 0) throw new Error(`keywright ${line} failed: ${output}`)
  return JSON.parse(output)
}

function show(name: string, { seconds, statements, p99Ms, slowestMs, slowestAt }: Stretch): void {
  const times = `p99 ${p99Ms.toFixed(0)} ms, slowest ${slowestMs.toFixed(0)} ms`
  console.log(
    `${name.padEnd(16)}${seconds.toFixed(1).padStart(7)} s, ${statements} statements, ${times} ${slowestAt}`.trimEnd(),
  )
}

function failOn(what: string, problems: readonly string[]): void {
  if (problems.length > 0) throw new Error(`${problems.length} ${what}:\n${problems.slice(0, 10).join('\n')}`)
}

/** Without the order of columns. */
async function catalogOf(database: Copy): Promise<string[]> {
  const lines = await schemaOf({ dialect: 'postgres', database } as unknown as Session)
  return lines.map((line: string): string => line.replace(/^(column \S+) \d+/, '$1'))
}

/** The lines that only one of the two catalogs has. The locking change's does not depend on the number of rows. */
async function differenceFromLocking(home: Database, changed: Copy, args: string): Promise<string[]> {
  const locking = await withCopy(home, undefined, async (small: Copy): Promise<string[]> => {
    await small.exec(familiesScript(FEWEST_PARENTS, partitions))
    await keywright(small, `apply ${args}`)
    return catalogOf(small)
  })
  const online = await catalogOf(changed)
  return [
    ...online.filter((line) => !locking.includes(line)).map((line) => `only online: ${line}`),
    ...locking.filter((line) => !online.includes(line)).map((line) => `only under locks: ${line}`),
  ]
}

async function underLoad<T>(copy: Copy, work: (load: Load) => Promise<T>): Promise<T> {
  const load = await new Load(parents).start(copy, writers, PAUSE_MS)
  return work(load).finally(() => load.stop())
}

interface Outcome {
  readonly name: ChangeName
  readonly applying: Stretch
  readonly finishing: Stretch
  readonly writes: number
  readonly slowestMs: number
  readonly cutOverMs: number
}

async function changeOnline(copy: Copy, load: Load, name: ChangeName): Promise<Outcome> {
  const { args, next } = CHANGES[name]
  // The old application then runs into the cut-over, and the new one starts after it.
  const deploysLast = 'suffixed' in CHANGES[name]
  show('no change', await timed(load, () => load.advance(200)))
  const applying = await timed(load, () => keywright(copy, `apply ${args} --online`))
  show('apply --online', applying)
  if (!deploysLast) await load.deploy(OLD, next)
  const ready = await timed(load, () => load.advance(200))
  show('ready', ready)
  if (!deploysLast) await load.deploy(next)

  const deploy = (text: string): void => {
    if (load.retired) load.replaceAt('cleanup', next)
    else if (text.includes('Cuts over')) load.replaceAt('cut-over', next)
  }
  let cutOverMs = Number.NaN
  const finishing = await timed(load, async (): Promise<void> => {
    cutOverMs = Number((await keywright(copy, 'finish', deploysLast ? deploy : undefined)).cutOverMs)
  })
  show('finish', finishing)
  await load.advance(50)
  await load.stop()

  failOn('problems', [...load.errors, ...(await load.ledger.audit(copy, next))])
  const refused = `${load.refused} of the old application failed or found no row at the cut-over, and no other did`
  console.log(`ledger          all ${load.writes} acknowledged writes are there; ${refused}`)
  const slowestMs = Math.max(applying.slowestMs, ready.slowestMs, finishing.slowestMs)
  return { name, applying, finishing, writes: load.writes, slowestMs, cutOverMs }
}

/** Taking the tables one by one can deadlock with a writer, so it tries until it has them all. */
async function alterPlainly(copy: Copy): Promise<void> {
  const script = `set local lock_timeout = '100ms'; lock table parents, children, lines; ${PLAIN_ALTER}`
  for (let done = false; !done; ) {
    done = await copy.exec(script).then(
      (): boolean => true,
      (error: { code?: string }): boolean | Promise<never> =>
        error.code === '55P03' ? false : Promise.reject(error),
    )
  }
}

function summarize(outcomes: readonly Outcome[], plain: Stretch): void {
  console.log(
    '\n| Change | `apply`, s | `finish`, s | Writes | Slowest statement, ms | Cut-over, ms | Target |',
  )
  console.log('|---|---|---|---|---|---|---|')
  for (const { name, applying, finishing, writes, slowestMs, cutOverMs } of outcomes) {
    const figures = [applying.seconds, finishing.seconds, writes, slowestMs, cutOverMs].map(Math.round)
    const verdict = Math.max(slowestMs, cutOverMs) < TARGET_MS ? 'met' : 'missed'
    console.log(`| ${[name, ...figures, `under ${TARGET_MS}, ${verdict}`].join(' | ')} |`)
  }
  const times = plain.slowestMs / Math.max(...outcomes.map(({ slowestMs }) => slowestMs))
  console.log(
    `The plain alter blocks for ${plain.slowestMs.toFixed(0)} ms, ${times.toFixed(1)} times as long.`,
  )
}

async function measure(home: Database, template: Copy): Promise<void> {
  const start = performance.now()
  await template.exec(
    "set maintenance_work_mem = '512MB'; set work_mem = '256MB'; set synchronous_commit = off",
  )
  await template.exec(familiesScript(parents, partitions))
  await template.exec('vacuum (freeze, analyze)')
  await template.close()
  const rows = `${parents} parents, ${3 * parents} children in ${partitions} partitions, ${Math.floor(parents / 10)} lines`
  console.log(`${rows}, loaded in ${((performance.now() - start) / 1000).toFixed(0)} s; ${writers} writers`)

  const outcomes: Outcome[] = []
  for (const name of names) {
    const { args } = CHANGES[name]
    console.log(`\n${args}`)
    await withCopy(home, template, async (copy: Copy): Promise<void> => {
      outcomes.push(await underLoad(copy, (load: Load) => changeOnline(copy, load, name)))
      failOn('differences in the catalog', await differenceFromLocking(home, copy, args))
      console.log("catalog         equal to the locking change's, column order aside")
    })
  }
  const plain = await withCopy(home, template, (copy: Copy) =>
    underLoad(copy, (load: Load) => timed(load, () => alterPlainly(copy))),
  )
  summarize(outcomes, plain)
}

await withPostgres((home: Database) => withCopy(home, undefined, (template: Copy) => measure(home, template)))
