import { type Keywright, keywright } from 'keywright/typeorm'
import { DataSource, type DataSourceOptions } from 'typeorm'
import { afterAll, beforeAll, expect, vi } from 'vitest'
import {
  createDatabase,
  type Database,
  type DatabaseKind,
  DIALECT_OF,
  type Target,
  targets,
} from '../harness/index.ts'
import { connectionOptions } from '../harness/orms/typeorm.ts'
import { entities } from './entities.ts'

export const setups = targets.filter(({ orm }) => orm === 'typeorm')

export interface Library {
  readonly kind: DatabaseKind
  readonly driver: Target['driver']
  database: Database
  orm: DataSource
  kw: Keywright
  /** Another data source on the same database, without Keywright. It is destroyed with the suite. */
  open(options?: Partial<DataSourceOptions>): Promise<DataSource>
  /** Runs `work` once, when the next entity has been read: in a save, between its read and its writes. */
  afterNextRead(work: () => Promise<unknown>): void
}

/** The decorated entities on a new database, for the tests of the enclosing `describe`. */
export function useLibrary({ kind, driver }: Target): Library {
  const opened: DataSource[] = []
  let pending: (() => Promise<unknown>) | undefined
  const library = {
    kind,
    driver,
    open: async (options) => {
      const all = {
        ...connectionOptions(library.database, 10, driver),
        ...(DIALECT_OF[kind] === 'postgres' && { uuidExtension: 'pgcrypto' }),
        entities,
        ...options,
      } as DataSourceOptions
      const source = await new DataSource(all).initialize()
      opened.push(source)
      return source
    },
    afterNextRead: (work) => {
      pending = work
    },
  } as Library
  beforeAll(async () => {
    library.database = await createDatabase(kind)
    if (kind === 'sqlite') await library.database.exec('pragma journal_mode = wal')
    await library.database.setUp()
    library.orm = await library.open({ synchronize: true })
    library.orm.subscribers.push({
      afterLoad: () => {
        const work = pending
        pending = undefined
        return work?.()
      },
    })
    library.kw = await keywright(library.orm)
  })
  afterAll(async () => {
    await library.kw?.close()
    for (const source of opened) if (source.isInitialized) await source.destroy()
    await library.database?.drop()
  })
  return library
}

export const code = (expected: string) => ({
  name: expect.stringMatching(/^(KeywrightError|OptimisticLockVersionMismatchError)$/),
  code: expected,
})

/** How many calls ended in each way: `ok`, or the error's code. */
export async function outcomes(calls: Promise<unknown>[]) {
  const counts: Record<string, number> = {}
  for (const result of await Promise.allSettled(calls)) {
    const name = result.status === 'fulfilled' ? 'ok' : (result.reason.code ?? result.reason.message)
    counts[name] = (counts[name] ?? 0) + 1
  }
  return counts
}

export function signal() {
  let fire = () => {}
  const fired = new Promise<void>((resolve) => {
    fire = resolve
  })
  return { fire, fired }
}

/** The statements that `work` sends, without those that begin and end transactions. */
export async function statementsOf({ orm }: Library, work: () => Promise<unknown>) {
  const sent: string[] = []
  // Through the logger, as older releases tell no subscriber of better-sqlite3's statements.
  const logged = vi.spyOn(orm.logger, 'logQuery').mockImplementation((query) => void sent.push(query))
  await work().finally(() => logged.mockRestore())
  // A lease may be refilled in the background at any time.
  return sent.filter((sql) => !/^(BEGIN|START|COMMIT)|keywright_(counters|nodes)/.test(sql))
}
