/*
 * On a pool, a call of `kw` without `{ tx }` runs on a connection of its own, even if a transaction's callback
 * made it. It may then wait for a row or a connection that this transaction holds, while the transaction waits
 * for the call. The database sees no deadlock in that. So such a call gets a time limit, and a transaction of
 * its own: a statement that is already waiting must not take effect after its caller was told that it failed.
 */
import { AsyncLocalStorage } from 'node:async_hooks'
import { KeywrightError } from '@keywright/core'
import type { DataSource, QueryRunner } from 'typeorm'
import { around } from '../internals/around.js'
import { withIdleRunner } from './session.js'

const LONGEST_WAIT_MS = 10_000

const callers = new AsyncLocalStorage<readonly QueryRunner[]>()

/** The runners of the open transactions that called the running code. */
function openCallers(): QueryRunner[] {
  return callers.getStore()?.filter((runner) => runner.isTransactionActive) ?? []
}

/** Runs the application's code on behalf of the transaction of `runner`. */
export function calledBy<T>(runner: QueryRunner, work: () => T): T {
  return callers.run([...openCallers(), runner], work)
}

/**
 * Lends a runner that is part of none of the caller's transactions. Throws `NOT_CONNECTED`, and changes nothing,
 * if one of them stays open while `work` makes no progress.
 */
export function withSeparateRunner<T>(
  dataSource: DataSource,
  work: (runner: QueryRunner) => Promise<T>,
): Promise<T> {
  const holders = openCallers().filter((runner) => runner.connection === dataSource)
  if (holders.length === 0) return withIdleRunner(dataSource, work)

  return new Promise((resolve, reject) => {
    let failure: KeywrightError | undefined
    const timer = setTimeout(() => {
      if (!holders.some((runner) => runner.isTransactionActive)) return
      failure = waitedForCaller()
      reject(failure)
    }, LONGEST_WAIT_MS)

    const attempt = async (runner: QueryRunner): Promise<T> => {
      around(runner, 'query', (_, query: (...args: unknown[]) => Promise<unknown>, ...args) => {
        timer.refresh()
        return query(...args)
      })
      if (failure) throw failure
      const result = await work(runner)
      if (failure) throw failure
      // From here on the commit decides.
      clearTimeout(timer)
      return result
    }

    withIdleRunner(dataSource, (runner) => runner.manager.transaction(() => attempt(runner)))
      .finally(() => clearTimeout(timer))
      .then(resolve, reject)
  })
}

function waitedForCaller(): KeywrightError {
  return new KeywrightError(
    'NOT_CONNECTED',
    `A call of kw has waited ${LONGEST_WAIT_MS / 1000} s, probably for a row or a connection that is held by the transaction which made the call. Inside a transaction, pass { tx } to kw; in a subscriber, tx is event.manager.`,
  )
}
