// Walks a table along its key. Each batch commits with the place at which it ended.
import { readRows } from '../../../../connection.js'
import type { StoredStep } from '../../../../journal-format.js'
import type { ActiveRun } from '../../../executor.js'
import { estimateBackfill } from '../../../online.js'
import { nextBatchSize } from '../../../pacing.js'
import type { ReplicaWatch } from './replicas.js'
import type { CopyingSession } from './session.js'
import { withoutStaleRows } from './stale-rows.js'

/** Smaller batches would spend their time on round trips and commits. */
const FEWEST_ROWS = 500
const MOST_ROWS = 200_000

type RangeAction = Extract<StoredStep['action'], { kind: 'ranges' }>

export async function runRanges(
  session: CopyingSession,
  replicas: ReplicaWatch,
  run: ActiveRun,
  step: StoredStep,
  action: RangeAction,
): Promise<void> {
  const planned = run.plan.steps.reduce((sum, { rows = 0 }) => sum + rows, 0)
  // A replica builds an index in one go, and would fall behind meanwhile. Made first, it is filled batch by batch.
  if (session.pace.maxLagMs !== undefined) await session.retry(() => session.run(action.indexes ?? []))
  // Rows beyond this one were added since the triggers, so they are in the log.
  const last = await keyAt(session, action, 'true', 'desc', 0)
  if (!last) return
  const isWalked = compared(action, '<', '<=', last)
  for (let size = FEWEST_ROWS, startedAt = performance.now(); ; ) {
    await replicas.awaitAll()
    const sentAt = performance.now()
    const { after, backfill } = run.progress.online ?? {}
    const isLeft = `${after ? compared(action, '>', '>', after) : 'true'} and ${isWalked}`
    const end = await keyAt(session, action, isLeft, 'asc', size - 1)
    const done = (backfill?.done ?? 0) + (step.rewrites ? size : 0)
    const spentMs = Math.round((backfill?.spentMs ?? 0) + sentAt - startedAt)
    const online = {
      after: end ?? last,
      backfill: { done: Math.min(done, planned) || 1, total: planned || 1, spentMs },
    }
    const statement = `${step.sql[0]} and ${isLeft} and ${compared(action, '<', '<=', online.after)}`
    const tookMs = await withoutStaleRows(session, action.evict ? [action.evict] : [], () =>
      session.transaction(async () => {
        await session.run([run.saving({ online })])
        return session.timed([statement])
      }),
    )
    run.progress.online = online
    session.pace.onBatch?.(estimateBackfill(online.backfill))
    if (!end) return
    size = Math.max(FEWEST_ROWS, nextBatchSize(size, tookMs, session.batchMs, MOST_ROWS))
    startedAt = sentAt
  }
}

/** The key of one row, each column as a literal. */
async function keyAt(
  { connection }: CopyingSession,
  { source, key }: RangeAction,
  where: string,
  direction: 'asc' | 'desc',
  offset: number,
): Promise<string[] | undefined> {
  const literals = key.map(({ literal }, at) => `${literal} as literal_${at}`).join(', ')
  const order = key.map(({ column }) => `${column} ${direction}`).join(', ')
  const columns = key.map(({ column }) => column).join(', ')
  const found = `select ${columns} from ${source} where ${where} order by ${order} limit 1 offset ${offset}`
  const [row] = await readRows(connection, `select ${literals} from (${found}) as t`)
  return row && (Object.values(row) as string[])
}

/** Compares keys column by column, as the servers use no index to compare them as rows. */
function compared(
  { key }: RangeAction,
  first: '<' | '>',
  last: '<=' | '>',
  values: readonly string[],
): string {
  const cases = key.map(({ column }, at) => {
    const equal = key.slice(0, at).map((earlier, index) => `${earlier.column} = ${values[index]}`)
    return [...equal, `${column} ${at === key.length - 1 ? last : first} ${values[at]}`].join(' and ')
  })
  return `(${cases.join(' or ')})`
}
