import { KeywrightError } from '@keywright/core'
import {
  type Awaitable,
  type Dialect,
  dialects,
  type Lock,
  run,
  type Session,
  type Statement,
  type Task,
  type TextRow,
  wait,
} from '@keywright/sql/internal'
import { type SQL, sql } from 'drizzle-orm'
import type { DrizzleDb } from '../database.js'
import { driverOf, isTransaction } from '../drivers/detect.js'
import type { DrizzleDriver } from '../drivers/driver.js'
import { canRunAlone, runAlone } from '../hooks/alone.js'
import { withBorrowing } from '../hooks/borrowing.js'
import { isSynchronous, sessionOf, sqlBuilderOf, withSession } from '../hooks/database.js'
import type { WriteSession } from '../hooks/write-builder.js'
import { syntaxes, type WriteSyntax } from '../syntax.js'
import { gateOf } from './gate.js'
import { countOf, rowsOf } from './results.js'

/** How the names of Keywright's own tables begin. */
const OWN_TABLES = 'keywright_'

/** Runs work on one Drizzle database: in a transaction, or truly outside all of them. */
export class Sessions {
  readonly db: DrizzleDb
  readonly driver: DrizzleDriver
  readonly dialect: Dialect
  readonly syntax: WriteSyntax
  readonly synchronous: boolean
  /** Whether a write's result tells how many rows it changed. */
  readonly reportsCounts: boolean
  /** Whether a transaction of ours can take back nothing but its own writes. */
  readonly opensTransactions: boolean
  readonly #beside = new WeakMap<object, Session<DrizzleDb>>()
  readonly #gate: Lock | undefined
  readonly #outside: Session<DrizzleDb>

  /** `exclusive` if the application opens no transaction on `db`, so that any driver commits at once. */
  constructor(db: DrizzleDb, { exclusive = false }: { exclusive?: boolean } = {}) {
    const driver = driverOf(db)
    this.db = db
    this.driver = exclusive && driver.beside === 'unknown' ? { ...driver, beside: 'apart' } : driver
    this.dialect = dialects[driver.dialect]
    this.syntax = syntaxes[driver.dialect]
    this.synchronous = isSynchronous(db)
    // MySQL has no other way to tell, so all its drivers do.
    this.reportsCounts = driver.dialect === 'mysql' || (driver.beside !== 'unknown' && !driver.lastCount)
    this.opensTransactions =
      this.synchronous || this.driver.beside === 'apart' || this.driver.beside === 'blocks'
    const takesTurns = this.driver.beside === 'blocks' || this.driver.beside === 'joins'
    this.#gate = takesTurns && !this.synchronous ? gateOf(db) : undefined
    this.#outside = this.#open(undefined)
  }

  session(tx: unknown): Session<DrizzleDb> {
    if (tx === undefined) return this.#outside
    if (isTransaction(tx) && sqlBuilderOf(tx) === sqlBuilderOf(this.db)) return this.#open(tx)
    throw new KeywrightError(
      'INVALID_OPTION',
      '"tx" must be the argument of a db.transaction callback, on the database that this handle was made for.',
    )
  }

  /** Runs statements wherever one of the application's runs, without waiting for a turn. That may be a transaction. */
  beside({ session, dialect }: WriteSession): Session<DrizzleDb> {
    const beside = this.#beside.get(session) ?? this.#open(withSession(this.db, session, dialect))
    this.#beside.set(session, beside)
    return beside
  }

  /** The session of one of the application's statements. Where that may be in a transaction, it counts as in one. */
  at(place: WriteSession): Session<DrizzleDb> {
    return place.session === sessionOf(this.db) && this.opensTransactions ? this.#outside : this.beside(place)
  }

  databaseAt(place: WriteSession): DrizzleDb {
    return this.beside(place).tx as DrizzleDb
  }

  /** Whether one of the application's statements is known to run in a transaction. */
  *transactionOpenAt({ session }: WriteSession): Task<boolean> {
    if (session !== sessionOf(this.db)) return true
    return this.driver.beside === 'joins' && (yield* wait(this.driver.transactionOpen?.() ?? false))
  }

  /** Runs `work` on the session's transaction, or on the database once it is our turn. */
  use<T>({ tx }: Pick<Session<DrizzleDb>, 'tx'>, work: (db: DrizzleDb) => Task<T>): Awaitable<T> {
    if (tx || !this.#gate) return run(work(tx ?? this.db))
    return this.#gate.during(() => run(work(this.db)))
  }

  transaction<T>(work: (session: Session<DrizzleDb>) => Awaitable<T>): Awaitable<T> {
    if (this.driver.lacksTransactions) {
      throw new KeywrightError(
        'UNSUPPORTED',
        "This call needs a transaction, and this driver has none. Use one that has, such as Neon's over WebSocket or a Durable Object's.",
      )
    }
    if (!this.opensTransactions) {
      throw new KeywrightError(
        'UNSUPPORTED',
        "This call needs a transaction, and on a single connection its rollback could take the application's other writes along. Give Drizzle a pool, or pass { tx }.",
      )
    }
    const config = this.synchronous && !this.driver.nest ? { behavior: 'immediate' } : undefined
    const db = this.driver.borrow ? withBorrowing(this.db, this.driver.borrow) : this.db
    return db.transaction((tx) => work(this.#open(tx)), config)
  }

  #open(tx: DrizzleDb | undefined): Session<DrizzleDb> {
    const { driver, synchronous } = this
    return {
      tx,
      // A synchronous driver cannot wait for its turn, so a call joins whichever transaction is open.
      get inTransaction(): boolean {
        return synchronous && driver.transactionOpen ? driver.transactionOpen() === true : tx !== undefined
      },
      nest: driver.nest,
      query: (statement) => this.use({ tx }, (db) => this.#query(db, statement)),
      execute: (statement) => this.use({ tx }, (db) => this.#execute(db, statement)),
      ...(tx && !synchronous && canRunAlone(sessionOf(tx)) && { alone: (work) => this.#alone(tx, work) }),
    }
  }

  #alone<T>(tx: DrizzleDb, work: (session: Session<DrizzleDb>) => Awaitable<T>): Promise<T> {
    return runAlone(sessionOf(tx), (own) => work(this.#open(withSession(tx, own))))
  }

  *#query(db: DrizzleDb, statement: Statement): Task<readonly TextRow[]> {
    const rows = rowsOf(yield* this.#send(db, statement, 'all'), this.driver.dialect, statement)
    return this.driver.restoreNames?.(rows, statement) ?? rows
  }

  *#execute(db: DrizzleDb, statement: Statement): Task<number> {
    const result = yield* this.#send(db, statement, 'run')
    return this.driver.lastCount?.() ?? countOf(result, this.driver.dialect)
  }

  *#send(db: DrizzleDb, statement: Statement, sqliteMethod: 'all' | 'run'): Task<unknown> {
    // A transaction may begin while the statement waits in the client's queue, so this asks again after it.
    const mustCommit = db === this.db && statement.chunks.some((chunk) => chunk.includes(OWN_TABLES))
    if (mustCommit) yield* this.#assertCommitsAlone()
    const result = yield* wait(
      db[this.driver.dialect === 'sqlite' ? sqliteMethod : 'execute'](toSql(statement)),
    )
    if (mustCommit) yield* this.#assertCommitsAlone()
    return result
  }

  /** Without `{ tx }`, a lease or a mapping counts as committed. A later rollback would let its key be made again, or replaced. */
  *#assertCommitsAlone(): Task<void> {
    const { beside, transactionOpen } = this.driver
    if (beside === 'unknown') {
      throw new KeywrightError(
        'UNSUPPORTED',
        'Keywright cannot tell whether this Drizzle driver commits a statement by itself, which leases and key maps need. Pass { tx }, or use a driver that Keywright knows, such as node-postgres, mysql2 or libsql.',
      )
    }
    if (this.synchronous || !transactionOpen || !(yield* wait(transactionOpen()))) return
    throw new KeywrightError(
      'UNSUPPORTED',
      'The connection is inside a transaction that did not begin with db.transaction. Use db.transaction and pass { tx }.',
    )
  }
}

function toSql({ chunks, params }: Statement): SQL {
  return sql.fromList(
    chunks.flatMap((chunk, at) =>
      at === 0 ? [sql.raw(chunk)] : [sql.param(params[at - 1]), sql.raw(chunk)],
    ),
  )
}
