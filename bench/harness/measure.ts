import { type ChildProcess, fork } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { quantile, timerOf, type Work } from './timing.ts'

/** Loads what a case needs, in the case's own process, and returns one unit of its work. */
export type Case = () => Promise<Work>

export interface Row {
  readonly name: string
  readonly ours: Case
  readonly peers: Readonly<Record<string, Case>>
  /** How many times faster than the fastest peer ours should be. */
  readonly target: number
  /** The keys in one unit of work. Default: 1. */
  readonly keysPerCall?: number
}

export interface Settings {
  readonly unit?: 'ns' | 'µs'
  /** Awaited code takes longer than a tight loop to be compiled. */
  readonly warmUpMs?: number
}

const { values: flags } = parseArgs({
  options: {
    rounds: { type: 'string', default: '21' },
    ms: { type: 'string', default: '100' },
    row: { type: 'string', default: '' },
    case: { type: 'string' },
  },
  strict: false,
})

/** Whether this process is one that `compare` started. */
export const isCase: boolean = flags.case !== undefined

function positive(name: 'rounds' | 'ms'): number {
  const value = Number(flags[name])
  if (Number.isInteger(value) && value > 0) return value
  throw new Error(`--${name} takes a positive integer.`)
}

function casesOf(row: Row): [string, Case][] {
  return [['keywright', row.ours], ...Object.entries(row.peers)]
}

async function serveCase(rows: readonly Row[]): Promise<void> {
  const [row, index] = String(flags.case).split('.').map(Number) as [number, number]
  const [, load] = casesOf(rows[row] as Row)[index] as [string, Case]
  const timer = load().then(timerOf)
  process.on('message', async (ms: number) => process.send?.(await (await timer)(ms)))
  process.on('disconnect', () => process.exit())
  await timer
}

function time(child: ChildProcess, ms: number): Promise<number> {
  return new Promise((resolve, reject) => {
    const failed = (): void => reject(new Error('A case ended before it was measured.'))
    child.once('exit', failed).once('message', (ns: number) => {
      child.off('exit', failed)
      resolve(ns)
    })
    child.send(ms)
  })
}

/** The time of a call in every round, by case. */
async function measure(children: readonly ChildProcess[], warmUpMs: number): Promise<number[][]> {
  for (const child of children) await time(child, warmUpMs)
  const cases = children.map((child) => ({ child, times: [] as number[] }))
  for (let round = 0; round < positive('rounds'); round++) {
    for (const { child, times } of round % 2 ? cases.toReversed() : cases) {
      times.push(await time(child, positive('ms')))
    }
  }
  return cases.map(({ times }) => times)
}

function report(row: Row, times: readonly number[][], nsPerUnit: number): void {
  const medians = times.map((rounds) => quantile(rounds, 0.5))
  const fastest = times[medians.indexOf(Math.min(...medians.slice(1)), 1)] as number[]
  const ratios = (times[0] as number[]).map((ns, round) => (fastest[round] as number) / ns)
  const [low, ratio, high] = [0.25, 0.5, 0.75].map((share) => quantile(ratios, share).toFixed(2))
  const figures = casesOf(row).map(
    ([name], at) => `${name} ${((medians[at] as number) / nsPerUnit / (row.keysPerCall ?? 1)).toFixed(0)}`,
  )
  const verdict = quantile(ratios, 0.5) >= row.target ? 'met' : 'missed'
  console.log(
    `| ${row.name} | ${figures.join(', ')} | ${ratio} (${low} to ${high}) | ${row.target.toFixed(2)}, ${verdict} |`,
  )
}

/**
 * Prints each row's median round beside its peers'. Every case runs `file` again in a process of its own, so that none
 * warms or pollutes another's compiled code. They take short turns, and the ratio is taken within each round, so that
 * noise hits them alike.
 */
export async function compare(
  file: string,
  rows: readonly Row[],
  { unit = 'ns', warmUpMs = 400 }: Settings = {},
): Promise<void> {
  if (isCase) return serveCase(rows)
  console.log(`Node ${process.version}, median of ${positive('rounds')} rounds of ${positive('ms')} ms\n`)
  console.log(`| Work | ${unit} | Times as fast (quartiles) | Target |\n|---|---|---|---|`)
  for (const [index, row] of rows.entries()) {
    if (!row.name.toLowerCase().includes(String(flags.row).toLowerCase())) continue
    const children = casesOf(row).map((_, at) => fork(fileURLToPath(file), [`--case=${index}.${at}`]))
    try {
      report(row, await measure(children, warmUpMs), unit === 'ns' ? 1 : 1000)
    } finally {
      for (const child of children) child.kill()
    }
  }
}
