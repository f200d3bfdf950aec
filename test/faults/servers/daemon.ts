import { type ChildProcess, execFile, type SpawnOptions, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chownSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { onTestFinished } from 'vitest'
import { connectTo, type DatabaseAddress } from '../../harness/databases/database.ts'
import { need } from '../../harness/needs.ts'
import type { ServerKind } from '../../harness/selection.ts'
import { isRoot, type Recipe } from '../../harness/servers/program.ts'
import { recipes, SERVER_PROGRAMS } from '../../harness/servers/recipes.ts'
import { until } from '../until.ts'

const NOBODY = { uid: 65534, gid: 65534 }

/** How to start a server. Without its programs, the running test ends as skipped. */
export function recipeFor(kind: ServerKind): Recipe {
  for (const name of SERVER_PROGRAMS[kind]) need(name)
  return recipes[kind]()!
}

export const addressOf = (kind: ServerKind, port: number, name: string): DatabaseAddress => ({
  kind,
  name,
  url: `${kind === 'postgres' ? 'postgres://postgres' : 'mysql://root'}@127.0.0.1:${port}/${name}`,
})

/** The same database behind another port. */
export const through = ({ kind, name }: DatabaseAddress, port: number) =>
  addressOf(kind as ServerKind, port, name)

/** One statement on a connection of its own. */
export async function ask(address: DatabaseAddress, statement: string) {
  const { query, close } = await connectTo(address)
  return query(statement).finally(close)
}

/** A server that can be killed and started again. It and its folder go when the test ends. */
export class Daemon {
  readonly folder = mkdtempSync(join(tmpdir(), 'keywright-faults-'))
  readonly #options: SpawnOptions
  readonly #prefix: readonly string[]
  #child: ChildProcess | undefined

  /** `namespace` names the network namespace to run in. */
  constructor({ unprivileged = true, namespace = '' } = {}) {
    const user = unprivileged && isRoot ? NOBODY : undefined
    const env = { PATH: `${process.env.PATH}:/usr/sbin`, LC_ALL: 'C' }
    // Only root can enter a namespace, so there the user changes afterwards.
    const becomeUser = user ? [`--setuid=${user.uid}`, `--setgid=${user.gid}`] : []
    this.#prefix = namespace ? [need('netns'), `--net=/run/netns/${namespace}`, ...becomeUser] : []
    this.#options = { ...(namespace ? {} : user), cwd: this.folder, env }
    if (user) chownSync(this.folder, user.uid, user.gid)
    const kill = () => void this.kill()
    process.once('exit', kill)
    onTestFinished(async () => {
      process.off('exit', kill)
      await this.kill()
      rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 })
    })
    need('procfs')
  }

  /** Runs a program to its end, as the server's user. */
  async run(command: readonly string[]): Promise<void> {
    const [program, ...args] = [...this.#prefix, ...command]
    await promisify(execFile)(program!, args, this.#options)
  }

  /** `ready` may reject while the server is starting. */
  async start(command: readonly string[], ready: () => Promise<unknown>): Promise<void> {
    const [program, ...args] = [...this.#prefix, ...command]
    const child = spawn(program!, args, { ...this.#options, stdio: ['ignore', 'ignore', 'pipe'] })
    this.#child = child
    let log = ''
    child.stderr.on('data', (chunk) => {
      log = (log + chunk).slice(-4000)
    })
    const isUp = () => {
      if (child.exitCode !== null || child.signalCode) throw new Error(`${command[0]} did not start:\n${log}`)
      return ready().catch(() => false)
    }
    await until(isUp, () => log)
  }

  /** SIGKILL for the server and every process that it started. */
  async kill(): Promise<void> {
    const child = this.#child
    this.#child = undefined
    if (!child || child.exitCode !== null || child.signalCode) return
    for (const pid of freeze(child.pid!)) signal(pid, 'SIGKILL')
    await once(child, 'exit')
  }
}

/** Stops a process and its descendants, so that none can react to another's death, and lists them. */
function freeze(pid: number): number[] {
  signal(pid, 'SIGSTOP')
  return [...childrenOf(pid).flatMap(freeze), pid]
}

function childrenOf(parent: number): number[] {
  const parentOf = (pid: number) => {
    try {
      return Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1])
    } catch {
      return undefined
    }
  }
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && parentOf(pid) === parent)
}

function signal(pid: number, name: NodeJS.Signals) {
  try {
    process.kill(pid, name)
  } catch {
    // It has ended by itself.
  }
}
