import { readValue } from '../../connection.js'
import type { Database } from '../database.js'
import { capabilities } from './capabilities.js'
import { define } from './define.js'
import { examiningFor } from './examining.js'
import { lockingExecutor } from './executor.js'
import { introspect } from './introspect.js'
import { locking } from './locking.js'
import { obstacles } from './obstacles.js'
import { samplingFor } from './sampling.js'
import { syntaxFor } from './syntax.js'

/** Named locks are per server, and their names are short. */
const LOCK = "concat('keywright:', left(sha2(coalesce(database(), ''), 256), 40))"

export const mysql: Database = {
  introspect,
  sampling: samplingFor,
  examining: examiningFor,
  capabilities: () => capabilities,
  syntax: syntaxFor,
  define,
  obstacles,
  locking,
  executors: { locking: lockingExecutor },
  async lock(connection) {
    const taken = (await readValue(connection, `select get_lock(${LOCK}, 2)`)) === '1'
    return taken ? () => connection.execute(`do release_lock(${LOCK})`) : undefined
  },
}
