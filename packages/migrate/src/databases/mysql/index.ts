import { isLight } from '../../changes/draft/reshape.js'
import { readValue } from '../../connection.js'
import type { Database } from '../database.js'
import { capabilities } from './capabilities.js'
import { define } from './define.js'
import { examiningFor } from './examining.js'
import { lockingExecutor } from './executor.js'
import { introspect } from './introspect.js'
import { steps } from './locking.js'
import { obstacles } from './obstacles.js'
import { samplingFor } from './sampling.js'
import { syntaxFor } from './syntax.js'

/** Named locks are per server, and their names are short. */
const LOCK = "concat('keywright:', left(sha2(coalesce(database(), ''), 256), 40))"

const COMMITS_AT_ONCE =
  'MySQL and MariaDB commit each schema change at once, and writes to these tables pause or fail until the end. "keywright apply" resumes after a failure; an ORM\'s migrator does not.'

export const mysql: Database = {
  introspect,
  syntax: syntaxFor,
  define,
  obstacles,
  notes: (edits) => (edits.every(isLight) ? [] : [COMMITS_AT_ONCE]),
  steps,
  capabilities: () => capabilities,
  examining: examiningFor,
  sampling: samplingFor,
  executors: { locking: lockingExecutor },
  async lock(connection) {
    const taken = (await readValue(connection, `select get_lock(${LOCK}, 2)`)) === '1'
    return taken ? () => connection.execute(`do release_lock(${LOCK})`) : undefined
  },
}
