import { KeywrightError } from '@keywright/core'
import { type Awaitable, Lock, type Patience } from '@keywright/sql/internal'
import type { DrizzleDb } from '../database.js'
import { wrapOnce } from '../hooks/changed.js'

const LONGEST_TURN_MS = 30_000

/** A transaction that waits for a call outside itself would never end. */
const PATIENCE: Patience = {
  ms: LONGEST_TURN_MS,
  error: () =>
    new KeywrightError(
      'UNSUPPORTED',
      `This driver runs one transaction at a time, and one has been open for ${LONGEST_TURN_MS / 1000} seconds. If this call belongs inside it, pass { tx }.`,
    ),
}

const GATE: unique symbol = Symbol.for('keywright.drizzle.gate')

/** The lock of a client that serves one transaction at a time. From now on `db.transaction` takes it too. */
export function gateOf(db: DrizzleDb): Lock {
  const client = db.$client as { [GATE]?: Lock }
  const gate = client[GATE] ?? new Lock(PATIENCE)
  Object.defineProperty(client, GATE, { value: gate })
  wrapOnce<DrizzleDb['transaction']>(
    db,
    'transaction',
    (transaction) =>
      <T>(work: (tx: DrizzleDb) => Awaitable<T>, config?: object): Promise<T> =>
        gate.during(() => (transaction<T>).call(db, work, config)),
  )
  return gate
}
