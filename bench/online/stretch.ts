// Times a stretch of work, and the application's statements during it.

/** An application that runs until it is stopped. */
export interface Application {
  onStatement: (ms: number) => void
  /** Resolves once each writer has made this many further writes. */
  advance(writes: number): Promise<void>
}

export interface Stretch {
  readonly seconds: number
  readonly statements: number
  readonly p99Ms: number
  readonly slowestMs: number
  /** The step that was running when the slowest statement returned. */
  readonly slowestAt: string
  /** The steps that took longest, with their seconds. */
  readonly longestSteps: readonly (readonly [string, number])[]
}

export type OnStep = (text: string) => void

const LONGEST_STEPS = 4

/** `work` may tell of each of its steps as it starts. */
export async function timed(
  application: Application,
  work: (onStep: OnStep) => Promise<unknown>,
): Promise<Stretch> {
  const times: number[] = []
  const steps: [string, number][] = []
  const start = performance.now()
  let [slowestMs, slowestAt] = [0, '']
  let [step, stepStart] = ['', start]
  const onStep: OnStep = (text) => {
    if (step) steps.push([step, (performance.now() - stepStart) / 1000])
    ;[step, stepStart] = [text, performance.now()]
  }
  application.onStatement = (ms: number): void => {
    times.push(ms)
    if (ms > slowestMs) [slowestMs, slowestAt] = [ms, step]
  }
  await work(onStep)
  onStep(step)
  const seconds = (performance.now() - start) / 1000
  // A statement that was held up may not have returned yet.
  await application.advance(1)
  const p99Ms = times.sort((a, b) => a - b)[Math.floor(times.length * 0.99)] ?? 0
  const longestSteps = steps.sort(([, a], [, b]) => b - a).slice(0, LONGEST_STEPS)
  return { seconds, statements: times.length, p99Ms, slowestMs, slowestAt, longestSteps }
}

/** Prints the stretch, and gives it back. */
export function show(name: string, stretch: Stretch): Stretch {
  const { seconds, statements, p99Ms, slowestMs, slowestAt, longestSteps } = stretch
  const line = (head: string, taken: number, rest: string): void =>
    console.log(`${head.padEnd(16)}${taken.toFixed(1).padStart(7)} s${rest}`.trimEnd())
  line(
    name,
    seconds,
    `, ${statements} statements, p99 ${p99Ms.toFixed(0)} ms, slowest ${slowestMs.toFixed(0)} ms ${slowestAt}`,
  )
  for (const [step, taken] of longestSteps) if (taken > seconds / 10) line('', taken, ` of it in ${step}`)
  return stretch
}

export function failOn(what: string, problems: readonly string[]): void {
  if (problems.length > 0) throw new Error(`${problems.length} ${what}:\n${problems.slice(0, 10).join('\n')}`)
}
