import { KeywrightError } from '@keywright/core'
import type { EntitySubscriberInterface, ObjectLiteral, QueryRunner } from 'typeorm'
import type { TypeOrmModel } from '../host/model.js'
import type { CommitGuard } from '../host/session.js'
import type { Gate } from '../single-connection/gate.js'

/** What happened in one transaction or savepoint. */
interface Frame {
  readonly undo: (() => void)[]
  /** The error that stopped a save halfway. */
  spoiledBy?: unknown
}

interface TransactionEvent {
  readonly queryRunner: QueryRunner
}

/** Follows transactions, so that a rollback also takes back the keys and versions that it left on objects. */
export class TransactionJournal implements EntitySubscriberInterface, CommitGuard {
  readonly #frames = new WeakMap<QueryRunner, Frame[]>()
  readonly #gate: Gate | undefined

  constructor(gate: Gate | undefined) {
    this.#gate = gate
  }

  /** Restores the entities' present keys and versions if the runner's transaction rolls back. */
  remember(runner: QueryRunner, { stampedColumns }: TypeOrmModel, entities: readonly ObjectLiteral[]): void {
    const frame = this.#innermost(runner)
    if (!frame) return
    const rows = [...entities]
    for (const column of stampedColumns) {
      const values = rows.map((row) => column.getEntityValue(row))
      frame.undo.push(() => {
        for (const [at, row] of rows.entries()) {
          if (column.getEntityValue(row) !== values[at]) column.setEntityValue(row, values[at])
        }
      })
    }
  }

  /** Runs these steps, the last one first, if the runner's transaction rolls back. */
  onRollback(runner: QueryRunner, undo: readonly (() => void)[]): void {
    if (undo.length > 0) this.#innermost(runner)?.undo.push(...undo)
  }

  /** Makes the transaction refuse to commit, as it holds half of a call that failed. */
  spoil(runner: QueryRunner, error: unknown): void {
    const frame = this.#innermost(runner)
    if (frame) frame.spoiledBy ??= error
  }

  afterTransactionStart({ queryRunner }: TransactionEvent): void {
    this.#frames.set(queryRunner, [...(this.#frames.get(queryRunner) ?? []), { undo: [] }])
  }

  beforeTransactionCommit({ queryRunner }: TransactionEvent): void {
    const cause = this.#frames.get(queryRunner)?.at(-1)?.spoiledBy
    if (!cause) return
    throw new KeywrightError(
      'RETRY_TRANSACTION',
      'A call in this transaction failed after it had written other rows, as by losing a race, so it cannot commit. Roll it back and run all of it again.',
      { cause },
    )
  }

  afterTransactionCommit({ queryRunner }: TransactionEvent): void {
    const frame = this.#frames.get(queryRunner)?.pop()
    const outer = this.#innermost(queryRunner)
    if (outer) for (const undo of frame?.undo ?? []) outer.undo.push(undo)
  }

  /** Before, because no event follows a rollback on a lost connection. */
  beforeTransactionRollback({ queryRunner }: TransactionEvent): void {
    for (const undo of this.#frames.get(queryRunner)?.pop()?.undo.reverse() ?? []) undo()
  }

  #innermost(runner: QueryRunner): Frame | undefined {
    const owner = runner.isTransactionActive ? runner : this.#gate?.enclosing()
    return owner && this.#frames.get(owner)?.at(-1)
  }
}
