import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'

/** Loads what a case needs, in the case's own process, and returns one unit of its work. */
export type Case = () => Promise<() => unknown>

export interface Row {
  readonly name: string
  readonly ours: Case
  readonly peers: Readonly<Record<string, Case>>
  /** How many times faster than the fastest peer ours should be. */
  readonly target: number
  /** The keys in one unit of work. Default: 1. */
  readonly keysPerCall?: number
}

const OURS = 'keywright'

const { values: flags } = parseArgs({
  options: {
    rounds: { type: 'string', default: '6' },
    ms: { type: 'string', default: '300' },
    row: { type: 'string', default: '' },
    // Processor time varies less than the wall clock on a busy machine.
    cpu: { type: 'boolean', default: false },
    case: { type: 'string' },
  },
})

function positive(name: 'rounds' | 'ms'): number {
  const value = Number(flags[name])
  if (Number.isInteger(value) && value > 0) return value
  throw new Error(`--${name} takes a positive integer.`)
}

function nowNs(): number {
  if (!flags.cpu) return performance.now() * 1e6
  const { user, system } = process.cpuUsage()
  return (user + system) * 1e3
}

/** Reading a character flattens a string, as a driver would; keeping the result stops its being optimised away. */
const sink: { sum: number; last: unknown } = { sum: 0, last: undefined }
function consume(result: unknown): void {
  if (typeof result === 'string') sink.sum ^= result.charCodeAt(result.length >> 1)
  else if (Array.isArray(result)) for (const item of result) consume(item)
  sink.last = result
}

function repeat(work: () => unknown, calls: number): void {
  for (let call = 0; call < calls; call++) consume(work())
}

function nsPerCall(work: () => unknown, ms: number): number {
  const start = nowNs()
  let calls = 0
  let elapsed = 0
  for (let batch = 16; elapsed < ms * 1e6; batch = Math.min(2 * batch, 4096)) {
    repeat(work, batch)
    calls += batch
    elapsed = nowNs() - start
  }
  return elapsed / calls
}

function casesOf(row: Row): [string, Case][] {
  return [[OURS, row.ours], ...Object.entries(row.peers)]
}

async function runCase(rows: readonly Row[], place: string): Promise<void> {
  const [row, index] = place.split('.').map(Number) as [number, number]
  const [, load] = casesOf(rows[row] as Row)[index] as [string, Case]
  const work = await load()
  nsPerCall(work, positive('ms'))
  console.log(nsPerCall(work, positive('ms')))
}

function report(row: Row, best: readonly number[]): void {
  const [ours = 0, ...peers] = best
  const ratio = Math.min(...peers) / ours
  const figures = casesOf(row).map(
    ([name], at) => `${name} ${((best[at] ?? 0) / (row.keysPerCall ?? 1)).toFixed(0)}`,
  )
  const verdict = ratio >= row.target ? 'met' : 'MISSED'
  console.log(
    `| ${row.name} | ${figures.join(', ')} | ${ratio.toFixed(2)} | ${row.target.toFixed(2)} | ${verdict} |`,
  )
}

/**
 * Prints each row's best round beside its peers'. Every measurement runs `file` again in a new process, so that no
 * case warms or pollutes another's compiled code, and a round runs all of a row's cases, so that noise hits them alike.
 */
export async function compare(file: string, rows: readonly Row[]): Promise<void> {
  if (flags.case) return runCase(rows, flags.case)
  const command = [...process.execArgv, fileURLToPath(file), ...process.argv.slice(2)]
  console.log(
    `Node ${process.version}, best of ${positive('rounds')} rounds, ${flags.cpu ? 'processor' : 'wall'} time\n`,
  )
  console.log('| Work | ns a key | Speed over the fastest peer | Target | |\n|---|---|---|---|---|')
  for (const [index, row] of rows.entries()) {
    if (!row.name.toLowerCase().includes(flags.row.toLowerCase())) continue
    let best = casesOf(row).map(() => Infinity)
    for (let round = 0; round < positive('rounds'); round++) {
      best = best.map((ns, at) => {
        const output = execFileSync(process.execPath, [...command, `--case=${index}.${at}`], {
          encoding: 'utf8',
        })
        return Math.min(ns, Number(output))
      })
    }
    report(row, best)
  }
}
