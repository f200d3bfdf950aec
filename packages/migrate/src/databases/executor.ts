import type { Catalog } from '../catalog/catalog.js'
import type { MigrationConnection } from '../connection.js'
import type { StoredPlan, StoredProgress, StoredStep } from '../journal-format.js'
import type { Pace } from './online.js'

/**
 * How one database runs the steps of a locking change, or those of an online one. The runner does all else: the
 * order of steps, the journal, counting, verification and the wording of failures.
 */
export interface StepExecutor {
  /** Whether `enclose` is one transaction, so that a run that fails or dies leaves nothing behind. */
  readonly atomic: boolean
  /** Runs `work` in the transaction, or under the settings, that the steps need. `work` includes the journal's writes. */
  enclose<T>(work: () => Promise<T>, plan?: StoredPlan): Promise<T>
  /** Runs statements in order. Online they commit together, after `locks` were taken without holding anyone up. */
  execute(statements: readonly string[], locks?: StoredStep['locks']): Promise<unknown>
  /** Readies the connection for the run's next step, which is not the first if the run is resumed. */
  prepare?(run: ActiveRun): Promise<void>
  /**
   * Runs the run's next step. Unless `atomic`, it also saves that the step is done, and it must be safe to call again
   * after dying at any point. A cut-over calls `readSchema` just before it commits, and before `savingStep`.
   */
  runStep(step: StoredStep, run: ActiveRun, readSchema: () => Promise<Catalog>): Promise<unknown>
  /** Takes back the steps of a locking change that is not `atomic`. Returns `false` if it is too late for that. */
  undo?(run: ActiveRun): Promise<boolean>
  /** Runs a step of an online change's abort, where that cannot commit with its note. It must be safe to call again. */
  runAbortStep?(step: StoredStep, run: ActiveRun): Promise<void>
  /** Throws `MIGRATION_REFUSED` if a table has gone while an online change waited. */
  assertTablesExist?(run: ActiveRun): Promise<void>
}

export type CreateExecutor = (
  connection: MigrationConnection,
  pace: Pace,
) => StepExecutor | Promise<StepExecutor>

/** A run's entry in the journal. It gives statements, so that an executor can commit them with its own. */
export interface ActiveRun {
  readonly plan: StoredPlan
  readonly progress: StoredProgress
  /** The statement that saves `progress`, with these changes. */
  saving(changes?: Partial<StoredProgress>): string
  /** The statement that saves that the current step is done. */
  savingStep(): string
}

export async function executeAll(
  connection: MigrationConnection,
  statements: readonly string[],
): Promise<void> {
  for (const statement of statements) await connection.execute(statement)
}

/** For a database whose schema changes can roll back. `begin` opens the one transaction of the run. */
export function atomicExecutor(connection: MigrationConnection, begin: () => Promise<unknown>): StepExecutor {
  return {
    atomic: true,
    execute: (statements) => executeAll(connection, statements),
    runStep: ({ sql }) => executeAll(connection, sql),
    async enclose(work) {
      await begin()
      try {
        const result = await work()
        await connection.execute('commit')
        return result
      } catch (error) {
        await connection.execute('rollback').catch(() => {})
        throw error
      }
    },
  }
}
