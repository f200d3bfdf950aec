import { setTimeout as sleep } from 'node:timers/promises'
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import type { JobContext } from '../../harness/workers/child.ts'
import type { Event } from '../history.ts'
import { Workload } from './workload.ts'

export interface Pace {
  /** How many rounds a process runs at once. */
  readonly lanes?: number
  readonly pauseMs?: number
  /** Kept for good after each round, to show that a leak is noticed. */
  readonly leakBytes?: number
}

export type Report = { events: Event[]; answered: boolean } | { heapBytes: number } | { paused: true }
export type Command = 'run' | 'pause' | 'measure' | 'finish'

const AFTER_ERROR_MS = 100

/** Runs rounds and reports each, as the commands say. */
export async function work({ app, input, send, receive }: JobContext<Pace & { writer: string }>) {
  const { writer, lanes = 2, pauseMs = 0, leakBytes = 0 } = input
  if (app.target.orm === 'drizzle') {
    const mend = app.target.kind === 'postgres' ? releaseBrokenClients : releaseRefusedConnections
    mend((app.orm.$primary ?? app.orm).$client)
  }
  const workload = new Workload(app, writer, 1)
  const leaked: unknown[] = []
  let running = false
  let loops: Promise<void>[] = []
  const loop = async () => {
    while (running) {
      const answered = await workload.round()
      send({ events: workload.drain(), answered })
      if (leakBytes) leaked.push(new Array(leakBytes / 8).fill(0.5))
      await sleep(answered ? pauseMs : AFTER_ERROR_MS)
    }
  }
  for (;;) {
    const command: Command = await receive()
    running = false
    await Promise.all(loops)
    if (command === 'finish') return
    if (command === 'pause') send({ paused: true })
    if (command === 'measure') send({ heapBytes: heapBytes() })
    running = command !== 'pause'
    loops = Array.from({ length: lanes }, loop)
  }
}

/** Live objects and buffers. Compiled code is left out: it grows for as long as functions become hot. */
function heapBytes() {
  setFlagsFromString('--expose-gc')
  const collect = runInNewContext('gc')
  collect()
  collect()
  const spaces = getHeapSpaceStatistics().filter(({ space_name }) => !space_name.startsWith('code'))
  return spaces.reduce((sum, space) => sum + space.space_used_size, process.memoryUsage().arrayBuffers)
}

/**
 * Drizzle's transactions take a client from pg's pool without listening for its errors, which then end the
 * process, and never give it back if `begin` fails.
 */
function releaseBrokenClients(pool: any) {
  const lent = new WeakSet<object>()
  function onError(this: any) {
    if (!lent.has(this)) return
    const { release } = this
    this.release = () => {}
    release(true)
  }
  pool.on('acquire', (client: any) => lent.add(client.off('error', onError).on('error', onError)))
  pool.on('release', (_: unknown, client: object) => lent.delete(client))
}

/** Nor do they give a connection back to mysql2's pool if `begin` fails, as it does on an isolated Galera node. */
function releaseRefusedConnections(pool: any) {
  const mended = new WeakSet<object>()
  pool.on('acquire', (connection: any) => {
    if (mended.has(connection)) return
    mended.add(connection)
    const query = connection.query.bind(connection)
    connection.query = (statement: any, ...rest: any[]) => {
      if (statement.sql !== 'begin') return query(statement, ...rest)
      const done = rest.pop()
      return query(statement, ...rest, (error: unknown, ...results: unknown[]) => {
        if (error) connection.release()
        done(error, ...results)
      })
    }
  })
}
