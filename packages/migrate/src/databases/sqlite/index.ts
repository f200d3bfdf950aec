import type { Database } from '../database.js'
import { capabilities } from './capabilities.js'
import { costing } from './costing.js'
import { define } from './define.js'
import { examining } from './examining.js'
import { lockingExecutor } from './executor.js'
import { generated } from './generated.js'
import { introspect } from './introspect.js'
import { locking } from './locking.js'
import { obstacles } from './obstacles.js'
import { sampling } from './sampling.js'
import { syntax } from './syntax.js'

export const sqlite: Database = {
  introspect,
  sampling: () => sampling,
  examining: () => examining,
  capabilities: () => capabilities,
  syntax: () => syntax,
  define,
  obstacles,
  locking,
  costing,
  generated,
  executors: { locking: lockingExecutor },
  // The run's write transaction shuts out a second one, which then finds that the journal has moved on.
  lock: async () => async () => undefined,
}
