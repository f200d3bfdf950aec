import { readRows, readValue } from '../../../../connection.js'
import type { StoredStep } from '../../../../journal-format.js'
import type { ActiveRun } from '../../../executor.js'
import { BACKFILLING, estimateBackfill } from '../../../online.js'
import { nextBatchSize } from '../../../pacing.js'
import { codeOf } from '../../locks.js'
import { syntax } from '../../syntax.js'
import { awaitReplicas } from './replicas.js'
import { asOne, type OnlineSession } from './session.js'

const FIRST_PAGES = 4
const MOST_PAGES = 2048
const CANCELLED = '57014'
const NO_SUCH_TABLE = '42P01'
/** The application has just moved one of the batch's rows to another partition. */
const ROW_MOVED = '40001'

/** A table, or one of its partitions. */
interface Heap {
  readonly name: string
  readonly file: string
  readonly pages: number
}

type BatchAction = Extract<StoredStep['action'], { kind: 'batches' }>

/** Walks a table, or each of its partitions in turn. One that is attached meanwhile is walked too. */
export async function runBatches(
  session: OnlineSession,
  run: ActiveRun,
  statement: string,
  action: BatchAction,
): Promise<void> {
  const later = await pagesOfLaterSteps(session, run)
  const walked = [...(run.progress.online?.cursor?.walked ?? [])]
  for (;;) {
    const left = (await heapsOf(session, action.source)).filter(
      ({ file, pages }) => pages > 0 && !walked.includes(file),
    )
    const heap = left.find(({ file }) => file === run.progress.online?.cursor?.file) ?? left[0]
    if (!heap) return
    const others = pagesOf(left) - heap.pages
    // A range of pages means nothing in a partitioned table, so the statement is turned on the partition.
    const own = heap.name === action.source ? statement : statement.replace(action.source, () => heap.name)
    const isDone = await walk(session, run, own, {
      ...action,
      heap,
      walked: [...walked],
      later: later + others,
    })
    if (isDone) walked.push(heap.file)
  }
}

interface Walk extends BatchAction {
  readonly heap: Heap
  readonly walked: readonly string[]
  /** The pages that come after this walk. */
  readonly later: number
}

/**
 * Walks a heap by its pages, which needs no key and reads it in order. It ends at the size that the heap had
 * once the triggers were in place: they fill every row that is written later, wherever it lands. Each batch
 * commits with its cursor. Returns `false` if the heap was rewritten or dropped meanwhile.
 */
async function walk(
  session: OnlineSession,
  run: ActiveRun,
  statement: string,
  { source, mutesTriggers, heap, walked, later }: Walk,
): Promise<boolean> {
  let size = FIRST_PAGES
  let failures = 0
  for (let startedAt = performance.now(); ; ) {
    const { cursor: saved, backfill } = run.progress.online ?? {}
    // `vacuum full` and `cluster` move rows behind the cursor.
    if ((await fileOf(session, heap)) !== heap.file) return false
    const cursor = saved?.file === heap.file ? saved : { file: heap.file, page: 0, pages: heap.pages, walked }
    if (cursor.page >= cursor.pages) return true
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
    const limitMs = size > 1 ? 2 * session.batchMs + session.waitMs(failures) : 0
    const batch = asOne([
      session.timeout(failures),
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
      if (codeOf(error) === NO_SUCH_TABLE && (await fileOf(session, heap)) === undefined) return false
      if (!overran && codeOf(error) !== ROW_MOVED) await session.giveWay(error, failures++, [source])
      size = Math.ceil(size / 2)
      continue
    }
    const tookMs = performance.now() - sentAt
    size = nextBatchSize(size, tookMs, session.batchMs, MOST_PAGES)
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

async function heapsOf({ connection }: OnlineSession, source: string): Promise<Heap[]> {
  const table = `${syntax.literal(source)}::regclass`
  const rows = await readRows(
    connection,
    `select nullif(oid, ${table})::regclass::text as partition, pg_relation_filenode(oid)::text as file,
      pg_relation_size(oid) / current_setting('block_size')::integer as pages
    from pg_class where relkind = 'r' and oid in (select ${table} union select relid from pg_partition_tree(${table}))
    order by oid`,
  )
  return rows.map(({ partition, file, pages }) => ({
    name: partition ?? source,
    file: file ?? '',
    pages: Number(pages),
  }))
}

function fileOf({ connection }: OnlineSession, { name }: Heap): Promise<string | undefined> {
  return readValue(connection, `select pg_relation_filenode(to_regclass(${syntax.literal(name)}))::text`)
}

function pagesOf(heaps: readonly Heap[]): number {
  return heaps.reduce((sum, { pages }) => sum + pages, 0)
}

async function pagesOfLaterSteps(session: OnlineSession, { plan, progress }: ActiveRun): Promise<number> {
  let pages = 0
  for (const { action } of plan.steps.slice(progress.step + 1))
    if (action?.kind === 'batches') pages += pagesOf(await heapsOf(session, action.source))
  return pages
}
