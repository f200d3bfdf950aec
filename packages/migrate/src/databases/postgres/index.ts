import { readValue } from '../../connection.js'
import type { Database } from '../database.js'
import { capabilities } from './capabilities.js'
import { costing } from './costing.js'
import { examiningFor } from './examining.js'
import { lockingExecutor } from './executor.js'
import { generated } from './generated.js'
import { introspect } from './introspect.js'
import { locking } from './locking.js'
import { online } from './online/planner.js'
import { onlineExecutor } from './online/run/executor.js'
import { sampling } from './sampling.js'
import { syntax } from './syntax.js'

/** The bytes of "keywrigh". Advisory locks are per database. */
const LOCK = '7738725075799402344'

export const postgres: Database = {
  introspect,
  sampling: () => sampling,
  examining: examiningFor,
  capabilities,
  syntax: () => syntax,
  define: (_before, after) => after,
  locking,
  costing,
  online,
  generated,
  executors: { locking: lockingExecutor, online: onlineExecutor },
  async lock(connection) {
    // A killed run holds the lock until its server process notices.
    for (let attempt = 0; attempt < 20; attempt++) {
      if ((await readValue(connection, `select pg_try_advisory_lock(${LOCK})::text`)) === 'true') {
        return () => connection.execute(`select pg_advisory_unlock(${LOCK})`)
      }
      await connection.execute('select pg_sleep(0.1)')
    }
    return undefined
  },
}
