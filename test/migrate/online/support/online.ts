import { setTimeout as sleep } from 'node:timers/promises'
import {
  type ApplyOptions,
  abortChange,
  applyChange,
  type ChangeRequest,
  changeStatus,
  finishChange,
  type OnlineStep,
  type RunOptions,
} from '@keywright/migrate/internal'
import { onTestFinished } from 'vitest'
import { databaseKinds } from '../../../harness/index.ts'
import type { ServerKind } from '../../../harness/selection.ts'
import { schemaOf } from '../../support/oracle.ts'
import { connectionOf, open } from '../../support/session.ts'
import type { AppShape } from './families.ts'
import { FLAVOURS } from './flavours.ts'
import { Load } from './writers.ts'

/** For `describe.each`, so that nothing is registered in a run without PostgreSQL. */
export const postgres = databaseKinds.filter((kind) => kind === 'postgres')

export const mysqlServers = databaseKinds.filter((kind) => kind === 'mariadb' || kind === 'mysql')

type Stops = (step: OnlineStep, index: number) => boolean

class Stopped extends Error {}

export async function until(condition: () => unknown) {
  while (!(await condition())) await sleep(10)
}

/** Runs a command up to the first step that `stops` picks. */
async function stopAt(stops: Stops, command: (options: ApplyOptions) => Promise<unknown>) {
  const onProgress: ApplyOptions['onProgress'] = ({ step, index }) => {
    if (stops(step as OnlineStep, index)) throw new Stopped()
  }
  await command({ onProgress }).catch((error) => {
    if (!(error.cause instanceof Stopped)) throw error
  })
}

/** What a change may leave behind outside the tables, and the statements like `?` that wait for a lock. */
const PROBES = {
  postgres: {
    leftovers: "select nspname from pg_namespace where nspname ~ 'keywright'",
    lockWaits:
      "select 1 from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock' and query ~* ?",
  },
  mysql: {
    leftovers: 'select routine_name from information_schema.routines where routine_schema = database()',
    lockWaits:
      "select 1 from information_schema.processlist where db = database() and state like 'Waiting for%lock' and info regexp ?",
  },
}

export type Online = Awaited<ReturnType<typeof openOnlineOn>>

export const SUFFIXED = { suffix: '_new' } as const

/** A database on which the old and the new application run side by side. */
export const openSideBySide = (script: string) => openOnline(script, SUFFIXED)

export const openOnline = (script: string, defaults?: ApplyOptions) =>
  openOnlineOn('postgres', script, defaults)

/** A database whose migrations run on a connection of their own. */
export async function openOnlineOn(kind: ServerKind, script: string, defaults: ApplyOptions = {}) {
  const session = await open(kind)
  const { database, rows } = session
  await database.exec(script)
  const migrator = await database.connect()
  const connection = connectionOf(database, migrator)
  const online = (change: ChangeRequest, options?: ApplyOptions) =>
    applyChange(connection, change, { ...defaults, ...options, online: true })
  const finish = (options?: ApplyOptions) => finishChange(connection, options)
  const { leftovers, lockWaits } = PROBES[kind === 'postgres' ? kind : 'mysql']
  const schema = async () => [...(await schemaOf(session)), ...(await rows(leftovers)).map(([name]) => name!)]
  return {
    ...session,
    migrator,
    online,
    finish,
    abort: () => abortChange(connection),
    status: async () => (await changeStatus(session.connection))[0]!,
    schema,
    /** Without the order of columns: one that is replaced moves to the end of its table. */
    unordered: async () => (await schema()).map((line) => line.replace(/^(column \S+) \d+/, '$1')).sort(),
    value: async (sql: string) => (await rows(sql))[0]?.[0],
    upTo: (change: ChangeRequest, stops: Stops) => stopAt(stops, (options) => online(change, options)),
    upToCutOver: () => stopAt(({ action }) => action.kind === 'cut-over', finish),
    upToCleanup: () => stopAt(({ phase }) => phase === 'cleanup', finish),
    /** Resolves once a statement of this database waits for a lock. */
    blocked: (pattern = '') =>
      until(async () => (await database.query(lockWaits, [pattern || '.'])).length > 0),
  }
}

/** The options for a `finish` whose cut-over ends the old application, and after which the new one starts. */
export function replacing(load: Load, next: AppShape): RunOptions {
  return {
    onProgress: ({ step }) => {
      const { action, phase } = step as OnlineStep
      if (action.kind === 'cut-over' || phase === 'cleanup') load.replaceAt(phase, next)
    },
  }
}

interface Size {
  readonly parents: number
  /** Between a writer's writes. */
  readonly pauseMs: number
  /** Of the children, on PostgreSQL. */
  readonly partitions?: number
}

export async function underLoad(
  kind: ServerKind,
  { parents, pauseMs, partitions = 0 }: Size,
  defaults?: ApplyOptions,
) {
  const flavour = FLAVOURS[kind]
  const db = await openOnlineOn(kind, flavour.script(parents, partitions), defaults)
  const load = await new Load(flavour, parents).start(db.database, 3, pauseMs)
  load.movesChildren = partitions > 0
  onTestFinished(() => load.stop())
  return { db, load }
}
