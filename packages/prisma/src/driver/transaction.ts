import { KeywrightError } from '@keywright/core'
import { failureOf, retryTransaction } from '@keywright/sql/internal'
import { type DriverTransaction, plainQuery } from './adapter-types.js'
import type { Guard, TransactionLog } from './guard.js'
import type { Marks } from './marks.js'
import { unreadable } from './refusal.js'
import { codeOf, verbOf } from './sql-text.js'

/** A statement that makes its transaction refuse to commit. Nothing else leads from a client to that transaction. */
export const SPOIL = '/* keywright: do not commit */ select 1'

const OWN_SAVEPOINT = /^(?:(release|rollback to) )?savepoint (keywright\w*)/

/**
 * A driver's transaction whose statements pass the guard. A caller can catch a loser's error and go
 * on to commit; a savepoint would undo the loser's earlier writes but cost every winner two
 * statements, so such a transaction refuses to commit instead.
 */
export function guardTransaction(
  inner: DriverTransaction,
  guard: Guard,
  marks: Marks,
  onEnd: () => void,
): DriverTransaction {
  const log: TransactionLog = {
    lastWriteAt: 0,
    spoiledAt: undefined,
    checked: false,
    matches: [],
    awaited: new Set(),
  }
  const savepoints = new Map<string, number>()
  const { usePhantomQuery } = inner.options

  let rolledBack: Promise<void> | undefined
  const rollback = (): Promise<void> => {
    rolledBack ??= inner.rollback().finally(onEnd)
    return rolledBack
  }

  async function commitOrUndo<T>(commit: () => Promise<T>, undo: () => Promise<unknown>): Promise<T> {
    const refusal = refusalToCommit(log)
    if (refusal) {
      await undo()
      throw refusal
    }
    try {
      return await commit()
    } catch (error) {
      // SQLite keeps a transaction open when its commit fails, and later statements would join it.
      if (inner.provider === 'sqlite') await undo().catch(() => {})
      throw log.checked && failureOf(error) === 'retry' ? retryTransaction(error) : error
    }
  }

  const guarded: DriverTransaction = {
    provider: inner.provider,
    adapterName: inner.adapterName,
    options: inner.options,
    queryRaw: (query) => guard.query(inner, query, log),
    executeRaw: async (query) => {
      if (query.sql.includes(SPOIL)) {
        log.spoiledAt ??= marks.now()
        return 0
      }
      const savepoint = asSavepoint(inner, query.sql)
      if (savepoint) return savepoint.then(() => 0)
      const verb = verbOf(codeOf(query.sql))
      if (verb === 'ROLLBACK') return inner.executeRaw(query)
      if (verb !== 'COMMIT' && verb !== 'END') return guard.execute(inner, query, log)
      return commitOrUndo(
        () => inner.executeRaw(query),
        () => inner.executeRaw(plainQuery('ROLLBACK')),
      ).catch(async (error) => {
        // Prisma 6 does not release the connection after a failed commit.
        await rollback().catch(() => {})
        throw error
      })
    },
    commit: () => {
      const commit = (): Promise<void> => inner.commit()
      return (usePhantomQuery ? commitOrUndo(commit, rollback) : commit()).finally(onEnd)
    },
    rollback,
  }
  if (!inner.createSavepoint) return guarded
  return {
    ...guarded,
    createSavepoint: async (name) => {
      await inner.createSavepoint?.(name)
      savepoints.set(name, marks.now())
    },
    rollbackToSavepoint: async (name) => {
      await inner.rollbackToSavepoint?.(name)
      if ((savepoints.get(name) ?? Infinity) < (log.spoiledAt ?? 0)) log.spoiledAt = undefined
    },
    releaseSavepoint: async (name) => inner.releaseSavepoint?.(name),
  }
}

/** MySQL cannot prepare a savepoint's statements, so ours go through the adapter's own methods, if it has them. */
function asSavepoint(inner: DriverTransaction, sql: string): Promise<void> | undefined {
  const [, action, name] = OWN_SAVEPOINT.exec(sql) ?? []
  if (name === undefined || inner.provider !== 'mysql') return undefined
  if (action === undefined) return inner.createSavepoint?.(name)
  return action === 'release' ? inner.releaseSavepoint?.(name) : inner.rollbackToSavepoint?.(name)
}

function refusalToCommit({ spoiledAt, awaited, lastWriteAt }: TransactionLog): KeywrightError | undefined {
  if (spoiledAt !== undefined) {
    return new KeywrightError(
      'RETRY_TRANSACTION',
      'This transaction was rolled back, because a call in it failed after some of its writes, as by losing a version check. Run all of it again, and let that error end the transaction.',
    )
  }
  // Some write followed the select, and it may have been this one without its check.
  const uncounted = [...awaited].filter(
    ({ call, selectedAt = Infinity }) => !call.failed && selectedAt < lastWriteAt,
  )
  for (const mark of uncounted) mark.uncounted = true
  return uncounted.length > 0 ? unreadable('the statement that checks it').cause : undefined
}
