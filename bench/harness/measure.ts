import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { type Case, CaseProcess, serveCase } from './case-process.ts'
import { PROFILE_COLUMNS } from './profile.ts'
import { quantile } from './timing.ts'
import { type Sense, VERDICT_HEADS, verdictOf } from './verdict.ts'

export interface Row {
  readonly name: string
  readonly ours: Case
  readonly peers: Readonly<Record<string, Case>>
  /** The ratio to the fastest peer that ours should reach, in the table's `sense`. */
  readonly target?: number
  /** Set if ours has no Keywright in it either. */
  readonly control?: boolean
  /** Set if only `--all` runs it. */
  readonly extra?: boolean
  /** The keys in one unit of work. Default: 1. */
  readonly keysPerCall?: number
  /** A round of slow calls must hold enough of them to include their garbage collection. Default: 100. */
  readonly roundMs?: number
}

export interface Settings {
  readonly unit?: 'ns' | 'µs'
  /** Default: `fast`. */
  readonly sense?: Sense
  /** Awaited code takes longer than a tight loop to be compiled. */
  readonly warmUpMs?: number
  /** How often each row is measured in new processes, whose speeds differ by a few per cent. Default: 1. */
  readonly starts?: number
}

/** Short enough that a change in the machine's speed hits all cases alike. */
const TURN_MS = 10
const PROFILE_MS = 4000

const { values: flags } = parseArgs({
  options: {
    rounds: { type: 'string', default: '21' },
    starts: { type: 'string' },
    ms: { type: 'string' },
    row: { type: 'string', default: '' },
    all: { type: 'boolean' },
    profile: { type: 'boolean' },
    case: { type: 'string' },
  },
  strict: false,
})

/** Whether this process is one that `compare` started. */
export const isCase: boolean = flags.case !== undefined

function positive(name: string, given: unknown): number {
  const value = Number(given)
  if (Number.isInteger(value) && value > 0) return value
  throw new Error(`--${name} takes a positive integer.`)
}

function casesOf(row: Row): [string, Case][] {
  return [[row.control ? 'control' : 'keywright', row.ours], ...Object.entries(row.peers)]
}

/** The nanoseconds of a call in each case. The cases take turns, in alternating order, until one has had `ms`. */
async function round(cases: readonly CaseProcess[], ms: number, reversed: boolean): Promise<number[]> {
  const totals = cases.map((one) => ({ one, calls: 0, elapsedMs: 0 }))
  const order = reversed ? totals.toReversed() : [...totals]
  for (; totals.every(({ elapsedMs }) => elapsedMs < ms); order.reverse()) {
    for (const total of order) {
      const { calls, elapsedMs } = await total.one.turn(TURN_MS)
      total.calls += calls
      total.elapsedMs += elapsedMs
    }
  }
  return totals.map(({ calls, elapsedMs }) => (elapsedMs * 1e6) / calls)
}

interface Sample {
  /** The nanoseconds of a call, by round and case. */
  readonly rounds: number[][]
  readonly profiles: number[][]
}

async function sample(
  file: string,
  names: readonly string[],
  { warmUpMs, roundMs }: { readonly warmUpMs: number; readonly roundMs: number },
  profiled: boolean,
): Promise<Sample> {
  const cases = names.map((name) => new CaseProcess(fileURLToPath(file), name))
  const taken: Sample = { rounds: [], profiles: [] }
  try {
    await Promise.all(cases.map((one) => one.turn(warmUpMs)))
    for (let done = 0; done < positive('rounds', flags.rounds); done++) {
      taken.rounds.push(await round(cases, roundMs, done % 2 === 1))
    }
    for (const one of profiled ? cases : []) taken.profiles.push(await one.profile(PROFILE_MS))
    return taken
  } finally {
    for (const one of cases) one.end()
  }
}

/** Prints a row, and returns each case's median. `rounds` holds the time of a key in each case. */
function report(row: Row, rounds: readonly number[][], sense: Sense): number[] {
  const timesOf = (at: number): number[] => rounds.map((times) => times[at] as number)
  const medians = casesOf(row).map((_, at) => quantile(timesOf(at), 0.5))
  const fastest = medians.indexOf(Math.min(...medians.slice(1)), 1)
  const ratios = rounds.map((times) => (times[0] as number) / (times[fastest] as number))
  const figures = casesOf(row).map(([name], at) => `${name} ${medians[at]?.toFixed(0)}`)
  console.log(`| ${row.name} | ${figures.join(', ')} | ${verdictOf(ratios, sense, row.target)} |`)
  return medians
}

/**
 * Prints each row's median round beside its peers'. Every case runs `file` again, in a process of its own.
 * With `--profile`, a second table splits each case's time by whose code ran.
 */
export async function compare(file: string, rows: readonly Row[], settings: Settings = {}): Promise<void> {
  if (isCase) {
    const [row, index] = String(flags.case).split('.').map(Number) as [number, number]
    return serveCase((casesOf(rows[row] as Row)[index] as [string, Case])[1])
  }
  const { unit = 'ns', sense = 'fast', warmUpMs = 400 } = settings
  const starts = positive('starts', flags.starts ?? settings.starts ?? 1)
  const profiles: string[] = []
  const count = starts * positive('rounds', flags.rounds)
  console.log(`Node ${process.version}, median of ${count} rounds\n`)
  console.log(`| Work | ${unit} | ${VERDICT_HEADS[sense]} |\n|---|---|---|---|`)
  for (const [index, row] of rows.entries()) {
    if (row.extra && !flags.all) continue
    if (!new RegExp(String(flags.row), 'i').test(row.name)) continue
    const names = casesOf(row).map((_, at) => `${index}.${at}`)
    const samples: Sample[] = []
    const roundMs = positive('ms', flags.ms ?? row.roundMs ?? 100)
    for (let left = starts; left > 0; left--) {
      samples.push(
        await sample(file, names, { warmUpMs, roundMs }, Boolean(flags.profile) && left === starts),
      )
    }
    const nsPerUnit = (unit === 'ns' ? 1 : 1000) * (row.keysPerCall ?? 1)
    const medians = report(
      row,
      samples.flatMap(({ rounds }) => rounds.map((times) => times.map((ns) => ns / nsPerUnit))),
      sense,
    )
    for (const [at, shares] of samples[0]?.profiles.entries() ?? []) {
      const times = shares.map((share) => (share * (medians[at] as number)).toFixed(0))
      profiles.push(`| ${row.name} | ${casesOf(row)[at]?.[0]} | ${times.join(' | ')} |`)
    }
  }
  if (!flags.profile) return
  const heads = ['Work', `Case, ${unit} in`, ...PROFILE_COLUMNS]
  console.log(`\n| ${heads.join(' | ')} |\n|${'---|'.repeat(heads.length)}\n${profiles.join('\n')}`)
}
