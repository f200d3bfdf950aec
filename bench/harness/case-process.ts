import { type ChildProcess, fork } from 'node:child_process'
import { profile } from './profile.ts'
import { type Turn, timerOf, type Work } from './timing.ts'

/** Loads what a case needs, in the case's own process, and returns one unit of its work. */
export type Case = () => Promise<Work>

interface Order {
  readonly ms: number
  readonly profiled?: true
}

/** A case in a process of its own, so that it neither warms nor pollutes another's compiled code. */
export class CaseProcess {
  readonly #child: ChildProcess

  constructor(file: string, name: string) {
    this.#child = fork(file, [`--case=${name}`])
  }

  turn(ms: number): Promise<Turn> {
    return this.#ask({ ms })
  }

  /** The shares of `PROFILE_COLUMNS`. */
  profile(ms: number): Promise<number[]> {
    return this.#ask({ ms, profiled: true })
  }

  end(): void {
    this.#child.kill()
  }

  #ask<Answer>(order: Order): Promise<Answer> {
    const child = this.#child
    return new Promise((resolve, reject) => {
      const failed = (): void => reject(new Error('A case ended before it was measured.'))
      child.once('exit', failed).once('message', (answer) => {
        child.off('exit', failed)
        resolve(answer as Answer)
      })
      child.send(order)
    })
  }
}

/** The other end of a `CaseProcess`. */
export async function serveCase(load: Case): Promise<void> {
  const loading = load().then(timerOf)
  process.on('message', async ({ ms, profiled }: Order) => {
    const timer = await loading
    process.send?.(await (profiled ? profile(timer, ms) : timer(ms)))
  })
  process.on('disconnect', () => process.exit())
  await loading
}
