import { AsyncLocalStorage } from 'node:async_hooks'
import { KeywrightError } from '@keywright/core'
import type { QueryRunner } from 'typeorm'
import { askIfOpen, mayBegin, mayEnd, type SendOnConnection } from '../host/raw-transactions.js'

/** A call of TypeORM that runs the user's code: a transaction's callback, or the listeners of a write. */
interface CallScope {
  readonly parent: CallScope | undefined
  readonly runner: QueryRunner | undefined
}

interface TransactionTurn {
  readonly runner: QueryRunner
  readonly scope: CallScope | undefined
}

interface TurnWaiter {
  readonly turn: CallScope
  resolve(): void
  reject(error: Error): void
}

/** The root of the scopes whose statements must commit alone. */
const OUTSIDE: CallScope = { parent: undefined, runner: undefined }

const SHORTEST_PATIENCE_MS = 10_000
const BEGIN = /^(BEGIN|START) TRANSACTION$/

/**
 * Lets callers take turns on one connection. While a transaction is open, only its own runner and the
 * code that it calls get through; a transaction begun by such code becomes a savepoint.
 */
export class Gate {
  readonly #scopes = new AsyncLocalStorage<CallScope | undefined>()
  readonly #open: TransactionTurn[] = []
  readonly #waiting = new Set<TurnWaiter>()
  readonly #patienceMs: number
  readonly #isOpen: () => boolean | undefined
  #running: CallScope | undefined
  #raw = false
  #timer: NodeJS.Timeout | undefined

  /** `isOpen` answers for a driver that knows at once whether its connection is in a transaction. */
  constructor(busyTimeoutMs: number | undefined, isOpen: () => boolean | undefined) {
    this.#isOpen = isOpen
    this.#patienceMs = Math.max(busyTimeoutMs ?? 0, SHORTEST_PATIENCE_MS)
  }

  /** Whatever `work` calls belongs to the transaction of `runner`, or to one that `work` begins. */
  scope<T>(runner: QueryRunner | undefined, work: () => T): T {
    return this.#scopes.run({ parent: this.#scopes.getStore(), runner }, work)
  }

  /** Whatever `work` calls waits for the open transaction, even if that transaction called it. */
  outside<T>(work: () => T): T {
    return this.#scopes.run(OUTSIDE, work)
  }

  /** Whether a transaction is open that was begun with raw SQL. All but `outside` work is part of it. */
  get inRawTransaction(): boolean {
    if (!this.#running && this.#open.length === 0) this.#raw = this.#isOpen() ?? this.#raw
    return this.#raw
  }

  isHeldBy(runner: QueryRunner): boolean {
    return this.#open.some((open) => open.runner === runner)
  }

  /** The runner of the innermost open transaction that the caller belongs to. */
  enclosing(): QueryRunner | undefined {
    const scope = this.#scopes.getStore()
    return this.#open.findLast((open) => belongs(scope, open))?.runner
  }

  async statement(runner: QueryRunner, sql: string, send: SendOnConnection): Promise<unknown> {
    // TypeORM also rolls back after it failed to begin, which would end the transaction of another.
    if (sql === 'ROLLBACK' && runner.isTransactionActive && !this.isHeldBy(runner)) return undefined
    const scope = this.#scopes.getStore()
    // A query subscriber may send statements of its own during another statement's turn.
    if (this.#running && within(scope, (outer) => outer === this.#running)) return send(sql)
    const turn: CallScope = { parent: scope, runner }
    if (!this.#take(turn)) await this.#wait(turn)
    try {
      return await this.#scopes.run(turn, () => this.#send({ runner, scope }, sql, send))
    } finally {
      this.#running = undefined
      this.#wake()
    }
  }

  async #send(sender: TransactionTurn, sql: string, send: SendOnConnection): Promise<unknown> {
    const depth = this.#open.length + Number(this.#raw)
    const holds = this.#open.at(-1)?.runner === sender.runner
    if (BEGIN.test(sql) && sender.runner.isTransactionActive && !holds) {
      const result = await send(depth === 0 ? sql : `SAVEPOINT keywright_${depth}`)
      this.#open.push(sender)
      return result
    }
    if (this.#open.length === 0) return this.#watch(sender.runner, sql, send)
    if (!holds || (sql !== 'COMMIT' && sql !== 'ROLLBACK')) return send(sql)
    const savepoint = `SAVEPOINT keywright_${depth - 1}`
    if (sql === 'COMMIT') {
      const result = await send(depth === 1 ? sql : `RELEASE ${savepoint}`)
      this.#open.pop()
      return result
    }
    // A rollback fails only if the database has ended the transaction already.
    this.#open.pop()
    if (depth === 1) return send(sql)
    await send(`ROLLBACK TO ${savepoint}`)
    return send(`RELEASE ${savepoint}`)
  }

  /** Sends a statement outside TypeORM's transactions, and learns whether it began or ended a raw one. */
  async #watch(runner: QueryRunner, sql: string, send: SendOnConnection): Promise<unknown> {
    let doubtful = this.#raw ? mayEnd(sql) : mayBegin(sql)
    try {
      return await send(sql)
    } catch (error) {
      // Some failures make SQLite roll back.
      doubtful ||= this.#raw
      throw error
    } finally {
      if (doubtful) this.#raw = await askIfOpen(runner.connection, (question) => runner.query(question))
    }
  }

  #take(turn: CallScope): boolean {
    if (this.inRawTransaction && within(turn, (outer) => outer === OUTSIDE)) return false
    const innermost = this.#open.at(-1)
    if (this.#running || (innermost && !belongs(turn, innermost))) return false
    this.#running = turn
    return true
  }

  #wait(turn: CallScope): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#waiting.add({ turn, resolve, reject })
      this.#timer ??= setTimeout(() => this.#giveUp(), this.#patienceMs)
    })
  }

  #wake(): void {
    for (const waiter of this.#waiting) {
      if (!this.#take(waiter.turn)) continue
      this.#waiting.delete(waiter)
      waiter.resolve()
      break
    }
    if (this.#waiting.size > 0) this.#timer?.refresh()
    else {
      clearTimeout(this.#timer)
      this.#timer = undefined
    }
  }

  /** A transaction that stays silent is probably waiting for one of the callers that wait for it. */
  #giveUp(): void {
    if (this.#running) return void this.#timer?.refresh()
    for (const waiter of this.#waiting) {
      // An outer transaction must get its commit or rollback through.
      if (this.isHeldBy(waiter.turn.runner as QueryRunner)) continue
      this.#waiting.delete(waiter)
      waiter.reject(
        new KeywrightError(
          'NOT_CONNECTED',
          `The database's one connection has been held by an idle transaction for ${this.#patienceMs / 1000} s. Inside a transaction, use its own manager, and pass { tx } to kw.`,
        ),
      )
    }
    this.#wake()
  }
}

function within(scope: CallScope | undefined, test: (scope: CallScope) => boolean): boolean {
  return scope !== undefined && (test(scope) || within(scope.parent, test))
}

function belongs(scope: CallScope | undefined, open: TransactionTurn): boolean {
  return within(scope, (outer) => outer === open.scope || outer.runner === open.runner)
}
