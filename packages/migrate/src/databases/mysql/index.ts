import type { Database } from '../database.js'
import { bulk } from './bulk.js'
import { capabilities } from './capabilities.js'
import { costing } from './costing.js'
import { define } from './define.js'
import { examiningFor } from './examining.js'
import { lockingExecutor } from './executor.js'
import { generated } from './generated.js'
import { introspect } from './introspect.js'
import { locking } from './locking.js'
import { obstacles } from './obstacles.js'
import { online } from './online/planner.js'
import { copyingExecutor } from './online/run/executor.js'
import { lock } from './run-lock.js'
import { samplingFor } from './sampling.js'
import { syntaxFor } from './syntax.js'

export const mysql: Database = {
  introspect,
  sampling: samplingFor,
  examining: examiningFor,
  capabilities: () => capabilities,
  syntax: syntaxFor,
  define,
  obstacles,
  locking,
  costing,
  online,
  generated,
  bulk,
  executors: { locking: lockingExecutor, online: copyingExecutor },
  lock,
}
