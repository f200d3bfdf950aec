import { readRows } from '../../../../connection.js'
import type { StoredStep } from '../../../../journal-format.js'
import { PARTITION_ADDED } from '../../../online.js'
import { codeOf } from '../../locks.js'
import { buildIndex } from './indexes.js'
import type { OnlineSession } from './session.js'

type PartitionAction = Extract<StoredStep['action'], { kind: 'partitions' }>
type PendingStatement = Readonly<Record<string, string | null>>

/** Does what is pending in each partition, and then calls `commit`. It goes round again for one that is added meanwhile. */
export async function runInPartitions(
  session: OnlineSession,
  action: PartitionAction,
  commit: () => Promise<unknown>,
): Promise<void> {
  const pending = (): Promise<PendingStatement[]> => readRows(session.connection, action.pending)
  for (;;) {
    const tasks = await pending()
    try {
      for (const task of tasks) {
        await runTask(session, action, task).catch(async (error: unknown) => {
          // Its partition may have been dropped.
          if ((await pending()).some(({ statement }) => statement === task.statement)) throw error
        })
      }
      if (tasks.length > 0) continue
      await commit()
      return
    } catch (error) {
      if (codeOf(error) !== PARTITION_ADDED) throw error
    }
  }
}

async function runTask(
  session: OnlineSession,
  { target }: PartitionAction,
  task: PendingStatement,
): Promise<void> {
  const statement = task.statement as string
  if (task.index) return buildIndex(session, task.index, statement)
  if (task.locked && target) {
    await session.commit([statement], { mode: 'share row exclusive', tables: [target, task.locked] })
    return
  }
  // Waiting for the lock of a validation holds no query up.
  await session.commit(['set local lock_timeout = 0', 'set local row_security = off', statement])
}
