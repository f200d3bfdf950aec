import { type Awaitable, type DialectName, runAsync } from '@keywright/sql/internal'
import { withKit } from '../columns/kits.js'
import type { DrizzleDb } from '../database.js'
import { handlesOf } from '../handles.js'
import { guardBatches } from './batch.js'
import { guardBuilders, guardDeletes } from './builders.js'
import { hideBigintsFromCache } from './cache.js'
import { wrapOnce } from './changed.js'
import { isSynchronous, sqlBuilderOf } from './database.js'
import { keepNestedKeysExact } from './relations.js'
import { assertHooksWork, sampleBuilders } from './self-check.js'
import { spellKeys } from './spellings.js'

/** Adapts Drizzle's own queries on a database that has a handle. Throws `UNSUPPORTED` if Drizzle has changed. */
export function installHooks(primary: DrizzleDb, replicas: readonly DrizzleDb[], dialect: DialectName): void {
  const databases = [primary, ...replicas]
  for (const db of databases) {
    guardDeletes(db)
    guardBatches(db)
    spellKeys(db)
    keepNestedKeysExact(db, dialect)
    hideBigintsFromCache(db)
  }
  if (!isSynchronous(primary)) beginAfterStartUp(primary)
  // Until one of Keywright's columns is declared, the hooks on writes have nothing to do.
  withKit(dialect, (kit) => {
    // Under `require`, the application's Drizzle is another copy than the one that `key` has seen.
    for (const db of databases) guardBuilders(sampleBuilders(db, kit))
    assertHooksWork(primary, kit)
  })
}

/** An insert waits for start-up, which in turn could wait for the connection of the insert's transaction. */
function beginAfterStartUp(db: DrizzleDb): void {
  wrapOnce<DrizzleDb['transaction']>(
    db,
    'transaction',
    (transaction) =>
      function <T>(this: DrizzleDb, work: (tx: DrizzleDb) => Awaitable<T>, config?: object): Awaitable<T> {
        const begin = (): Awaitable<T> => (transaction<T>).call(this, work, config)
        const starting = handlesOf(sqlBuilderOf(db)).filter((handle) => !handle.started)
        if (starting.length === 0) return begin()
        // A failure is reported by the insert that needs the handle.
        return Promise.allSettled(starting.map((handle) => runAsync(handle.ready(false)))).then(begin)
      },
    'after-start-up',
  )
}
