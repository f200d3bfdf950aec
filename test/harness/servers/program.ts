import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chownSync, mkdtempSync, rmSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { promisify } from 'node:util'
import type { Driver } from '../databases/raw-connection.ts'

export interface Server {
  readonly url: string
  stop(): Promise<void>
}

type Command = readonly [program: string, ...args: string[]]

/** How to run one kind of server from its installed programs. */
export interface Recipe {
  /** Whether the server refuses to run as root. */
  readonly unprivileged?: boolean
  readonly stopSignal: NodeJS.Signals
  initialise(folder: string): Command
  serve(folder: string, port: number): Command
  url(port: number): string
  connect(url: string): Promise<Driver>
}

export const isRoot = process.getuid?.() === 0
const NOBODY = 65534
const START_LIMIT_MS = 120_000

/** A server on a free loopback port, with its data in a temporary folder that `stop` removes. */
export async function startProgram(recipe: Recipe): Promise<Server> {
  const folder = mkdtempSync(join(tmpdir(), 'keywright-server-'))
  const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
  const user = recipe.unprivileged && isRoot ? { uid: NOBODY, gid: NOBODY } : undefined
  if (user) chownSync(folder, user.uid, user.gid)
  const options = { ...user, cwd: folder, env: { ...process.env, LC_ALL: 'C' } }
  const [initialise, ...initialiseArgs] = recipe.initialise(folder)
  await promisify(execFile)(initialise, initialiseArgs, options).catch((error) => {
    remove()
    throw error
  })

  const port = await freePort()
  const [serve, ...serveArgs] = recipe.serve(folder, port)
  const child = spawn(serve, serveArgs, { ...options, stdio: ['ignore', 'ignore', 'pipe'] })
  let log = ''
  child.stderr.on('data', (chunk) => {
    log = (log + chunk).slice(-4000)
  })
  const exited = once(child, 'exit')
  const kill = () => void child.kill(recipe.stopSignal)
  process.once('exit', kill)
  const stop = async () => {
    process.off('exit', kill)
    kill()
    await exited
    remove()
  }

  const url = recipe.url(port)
  const deadline = Date.now() + START_LIMIT_MS
  while (child.exitCode === null && child.signalCode === null && Date.now() < deadline) {
    const driver = await recipe.connect(url).catch(() => setTimeout(100, undefined))
    if (driver) return driver.close().then(() => ({ url, stop }))
  }
  await stop()
  throw new Error(`${serve} did not start:\n${log}`)
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}
