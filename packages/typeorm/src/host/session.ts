import { KeywrightError } from '@keywright/core'
import type { Connection, Dialect, Session, Statement, TextRow } from '@keywright/sql/internal'
import type { DataSource, EntityManager, QueryResult, QueryRunner } from 'typeorm'
import { counted, usesSqlite3 } from '../internals/sqlite3.js'
import type { Transaction } from '../types.js'
import { inRawTransaction } from './raw-transactions.js'

/** Lends a query runner on the primary for the length of `work`. */
export type Lend = <T>(work: (runner: QueryRunner) => Promise<T>) => Promise<T>

/** Runs Keywright's statements through TypeORM, so that its logger sees them. */
export class RunnerConnection implements Connection {
  readonly lend: Lend
  readonly #dialect: Dialect

  constructor(dialect: Dialect, lend: Lend) {
    this.#dialect = dialect
    this.lend = lend
  }

  async query(statement: Statement): Promise<readonly TextRow[]> {
    return (await this.#send(statement)).records
  }

  async execute(statement: Statement): Promise<number> {
    return (await this.#send(statement, counted)).affected ?? 0
  }

  #send(statement: Statement, forSqlite3?: (text: string) => string): Promise<QueryResult> {
    const text = statement.text(this.#dialect)
    return this.lend((runner) => {
      const sent = forSqlite3 && usesSqlite3(runner.connection) ? forSqlite3(text) : text
      return runner.query(sent, [...statement.params], true)
    })
  }
}

/** The subscriber that follows transactions, and can stop one's commit. */
export interface CommitGuard {
  spoil(runner: QueryRunner, error: unknown): void
}

function isCommitGuard(subscriber: object): subscriber is CommitGuard {
  return 'spoil' in subscriber
}

export class RunnerSession extends RunnerConnection implements Session<Transaction> {
  readonly tx: EntityManager | undefined
  readonly inTransaction: boolean

  constructor(dialect: Dialect, lend: Lend, tx?: EntityManager, inTransaction: boolean = tx !== undefined) {
    super(dialect, lend)
    this.tx = tx
    this.inTransaction = inTransaction
  }

  spoil(cause: unknown): Promise<void> {
    return this.lend(async (runner) => {
      const subscribers: readonly object[] = runner.connection.subscribers
      subscribers.find(isCommitGuard)?.spoil(runner, cause)
    })
  }
}

export async function withNewRunner<T>(
  dataSource: DataSource,
  work: (runner: QueryRunner) => Promise<T>,
): Promise<T> {
  const runner = dataSource.createQueryRunner('master')
  try {
    return await work(runner)
  } finally {
    await runner.release()
  }
}

/** Runs `work` in the runner's transaction, or in a new one if it has none. */
export async function atomically<T>(runner: QueryRunner, work: () => Promise<T>): Promise<T> {
  // A second transaction on the connection would commit the first.
  const open = runner.isTransactionActive || (await inRawTransaction(runner))
  return open ? work() : runner.manager.transaction(work)
}

/** Lends a runner whose statements commit alone. Throws `UNSUPPORTED` if the pool gives one in a transaction. */
export function withIdleRunner<T>(
  dataSource: DataSource,
  work: (runner: QueryRunner) => Promise<T>,
): Promise<T> {
  return withNewRunner(dataSource, async (runner) => {
    if (!(await inRawTransaction(runner))) return await work(runner)
    throw new KeywrightError(
      'UNSUPPORTED',
      'A transaction was begun with raw SQL, and its connection went back to the pool. Begin it with dataSource.transaction or startTransaction(), and pass { tx } to kw.',
    )
  })
}
