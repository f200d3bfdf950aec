import type { Database } from '../database.js'
import { define } from './define.js'
import { generators } from './generators.js'
import { introspect } from './introspect.js'
import { steps } from './locking.js'
import { obstacles } from './obstacles.js'
import { ownTriggers } from './own-triggers.js'
import { samplingFor } from './sampling.js'
import { syntax } from './syntax.js'

export const sqlite: Database = {
  introspect,
  syntax: () => syntax,
  define,
  obstacles,
  steps,
  capabilities: () => ({ generators, ownTriggers, integersHave64Bits: true }),
  sampling: samplingFor,
  // The run's write transaction shuts out a second one, which then finds that the journal has moved on.
  lock: async () => async () => undefined,
}
