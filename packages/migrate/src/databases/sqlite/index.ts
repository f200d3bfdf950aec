import type { Database } from '../database.js'
import { capabilities } from './capabilities.js'
import { define } from './define.js'
import { examining } from './examining.js'
import { lockingExecutor } from './executor.js'
import { introspect } from './introspect.js'
import { steps } from './locking.js'
import { obstacles } from './obstacles.js'
import { samplingFor } from './sampling.js'
import { syntax } from './syntax.js'

export const sqlite: Database = {
  introspect,
  syntax: () => syntax,
  define,
  obstacles,
  steps,
  capabilities: () => capabilities,
  examining: () => examining,
  sampling: samplingFor,
  executors: { locking: lockingExecutor },
  // The run's write transaction shuts out a second one, which then finds that the journal has moved on.
  lock: async () => async () => undefined,
}
