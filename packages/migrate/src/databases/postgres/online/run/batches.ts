import { readRows } from '../../../../connection.js'
import type { BatchCursor, StoredStep } from '../../../../journal-format.js'
import type { ActiveRun } from '../../../executor.js'
import { BACKFILLING, estimateBackfill } from '../../../online.js'
import { codeOf } from '../../locks.js'
import { syntax } from '../../syntax.js'
import { awaitReplicas } from './replicas.js'
import { asOne, type OnlineSession } from './session.js'

const FIRST_PAGES = 4
const MOST_PAGES = 2048
const CANCELLED = '57014'

/**
 * Walks a table by its pages, which needs no key and reads it in order. It ends at the size that the table had
 * once the triggers were in place: they fill every row that is written later, wherever it lands. Each batch
 * commits with its cursor.
 */
export async function runBatches(
  session: OnlineSession,
  run: ActiveRun,
  statement: string,
  { source, mutesTriggers }: Extract<StoredStep['action'], { kind: 'batches' }>,
): Promise<void> {
  const later = await pagesOfLaterSteps(session, run)
  let size = FIRST_PAGES
  let failures = 0
  for (let startedAt = performance.now(); ; ) {
    const { cursor: saved, backfill } = run.progress.online ?? {}
    const fresh = await measure(session, source)
    // `vacuum full` and `cluster` move rows behind the cursor.
    const cursor = saved?.file === fresh.file ? saved : fresh
    if (cursor.page >= cursor.pages) return
    await awaitReplicas(session)
    const page = Math.min(cursor.page + size, cursor.pages)
    const done = (backfill?.done ?? 0) + page - cursor.page
    const spentMs = Math.round((backfill?.spentMs ?? 0) + performance.now() - startedAt)
    const online = {
      cursor: { ...cursor, page },
      backfill: { done, total: done + cursor.pages - page + later, spentMs },
    }
    const sentAt = performance.now()
    // A batch that overruns is taken back, so that its row locks are never held for long. One page must get through.
    const limitMs = size > 1 ? 2 * session.batchMs + session.lockTimeoutMs : 0
    const batch = asOne([
      session.timeout(),
      `set local ${BACKFILLING} = on`,
      'set local enable_seqscan = off',
      'set local row_security = off',
      ...(mutesTriggers ? ['set local session_replication_role = replica'] : []),
      `${statement} and t.ctid >= '(${cursor.page},0)' and t.ctid < '(${page},0)'`,
      run.saving({ online }),
    ])
    try {
      await within(session, limitMs, batch)
    } catch (error) {
      const overran = codeOf(error) === CANCELLED && limitMs > 0 && performance.now() - sentAt >= limitMs
      if (!overran) await session.giveWay(error, failures++, [source])
      size = Math.ceil(size / 2)
      continue
    }
    const tookMs = performance.now() - sentAt
    size = Math.max(1, Math.min(MOST_PAGES, 2 * size, Math.round((size * session.batchMs) / tookMs)))
    failures = 0
    startedAt = sentAt
    run.progress.online = online
    session.pace.onBatch?.(estimateBackfill(online.backfill))
  }
}

async function within({ connection }: OnlineSession, limitMs: number, statement: string): Promise<void> {
  await connection.execute(`set statement_timeout = ${limitMs}`)
  try {
    await connection.execute(statement)
  } finally {
    // On a starved server, even this statement can outlast the limit.
    const lift = (): Promise<unknown> =>
      connection
        .execute('set statement_timeout = 0')
        .catch((error: unknown) => codeOf(error) === CANCELLED && lift())
    await lift()
  }
}

async function measure({ connection }: OnlineSession, source: string): Promise<BatchCursor> {
  const table = `${syntax.literal(source)}::regclass`
  const [row] = await readRows(
    connection,
    `select pg_relation_filenode(${table})::text as file, pg_relation_size(${table}) / current_setting('block_size')::integer as pages`,
  )
  return { file: row?.file ?? '', page: 0, pages: Number(row?.pages) }
}

async function pagesOfLaterSteps(session: OnlineSession, { plan, progress }: ActiveRun): Promise<number> {
  let pages = 0
  for (const { action } of plan.steps.slice(progress.step + 1))
    if (action?.kind === 'batches') pages += (await measure(session, action.source)).pages
  return pages
}
